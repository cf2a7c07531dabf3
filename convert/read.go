package convert

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/shape"
	"github.com/geoparq/geoparq/sort"
)

// read sends every input's rows to the sorter, and returns the table that they make together.
func (j *job) read(ctx context.Context, from Source, sorter *sort.Sorter, rejects *rejects) (*shape.Table, error) {
	ctx, release := context.WithCancel(ctx) // closes pipes
	defer release()
	inputs, options, err := j.prepareReading(ctx, from, rejects)
	if err != nil {
		return nil, err
	}
	table, err := shape.Read(ctx, inputs, options, sortingSink{j, sorter})
	if err != nil {
		return nil, withRemedy(err)
	}
	rows := sorter.Census().Rows
	if err := rejects.checkShare(rows); err != nil {
		return nil, err
	}
	return table, j.checkEnough(rows)
}

// prepareReading finds the inputs, and says what is to be made of them. rejects may be nil.
func (j *job) prepareReading(
	ctx context.Context, from Source, rejects *rejects,
) (inputs []shape.Input, options shape.Options, err error) {
	if from.open == nil {
		return nil, options, errors.New("there is no input")
	}
	if inputs, err = from.open(ctx, j); err != nil {
		return nil, options, err
	}
	options, err = j.shapeOptions(ctx, rejects)
	return inputs, options, err
}

func (j *job) shapeOptions(ctx context.Context, rejects *rejects) (shape.Options, error) {
	options := shape.Options{
		Options:   j.Input,
		Limits:    j.limits(),
		OneOfMany: j.catalog != nil,
		Version2:  strings.HasPrefix(j.Version, "2"),
		Reject:    j.onBadRow,
		Note:      func(text string) { j.note("%s", text) },
		Progress:  func(fraction float64) { j.Progress(Progress{"reading", fraction}) },
	}
	if j.earlier != nil {
		options.Continuity = shape.Continuity{EarlierType: j.earlierType, Declared: j.checkDeclared}
	}
	if rejects != nil {
		options.Reject = rejects.add
	}
	err := j.addAids(ctx, &options)
	return options, err
}

func (j *job) checkEnough(rows int64) error {
	if rows < j.MinRows {
		return fmt.Errorf("%w: there are only %d rows, and Options.MinRows is %d, so nothing was written",
			ErrTooFewRows, rows, j.MinRows)
	}
	return nil
}

func (j *job) limits() decode.Limits {
	return decode.Limits{
		Threads:    j.Threads,
		TempDir:    j.TempDir,
		MaxRowSize: j.memory.largestRow(),
		Buffers:    j.memory.buffers(),
		Collect:    j.collect,
	}
}

// withRemedy adds to an error of reading the option that would get past it.
func withRemedy(err error) error {
	err = withMemoryRemedy(err)
	if _, ok := errors.AsType[*source.BadRow](err); ok {
		err = fmt.Errorf("%w\n(Options.Rejects FILE sets bad rows aside and converts the rest)", err)
	}
	return err
}

func withMemoryRemedy(err error) error {
	if needed := memoryNeeded(err); needed > 0 {
		return fmt.Errorf("%w; raise Options.Memory to %s", err, formatMemory(needed))
	}
	return err
}

// sortingSink is the [shape.Sink] of a conversion.
type sortingSink struct {
	*job
	sorter *sort.Sorter
}

func (s sortingSink) Add(batch geo.Batch, rows int) (func(), error) {
	finish, err := s.sorter.AddCounted(batch, rows)
	return func() {
		finish()
		s.verifier.noteRead(batch)
	}, err
}

func (s sortingSink) MakeRoom(size int64) error {
	if s.sorter.Census().Bytes+size > int64(s.memory)*4/5 {
		return s.sorter.Spill()
	}
	return nil
}

func (s sortingSink) EndInput(schema geo.Schema) { s.verifier.noteInput(schema) }
