package convert

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/locate"
	"github.com/geoparq/geoparq/internal/shape"
	"github.com/geoparq/geoparq/internal/store"
)

// readTask is consecutive splits, which one task surveys or deals.
type readTask struct {
	Number int
	Splits []split
}

// split is an input, or a part of one.
type split struct {
	decode.Split
	// Number is its place among all splits, and Input that of its input among all inputs.
	Number, Input int
	Address       locate.Address
	Bytes         int64
}

const (
	// A split is a 16th of the input within bounds, where its format allows.
	usualSplits, largestSplit = 16, 128 << 20
	// mostReadTasks bounds the files of dealt rows, and so the requests that a district makes for its own.
	// However many splits there are, a task then takes more of them, and deals them into blocks that stay large.
	mostReadTasks = 1000
	// costOfOpening is about how many bytes could be read in the time that it takes to open a file.
	costOfOpening = 64 << 10
)

// planReading goes by the sizes of the inputs, and opens none.
func planReading(inputs []shape.Input, smallestSplit int64) (tasks []readTask, total int64, err error) {
	wholes, isDivisible := make([]split, len(inputs)), make([]bool, len(inputs))
	for i, in := range inputs {
		if wholes[i].Address, isDivisible[i], err = in.Address(); err != nil {
			return nil, 0, fmt.Errorf("%s: %w", in.Name, err)
		}
		wholes[i].Input, wholes[i].Bytes = i, wholes[i].Address.Size+costOfOpening
		total += wholes[i].Bytes
	}
	return cutIntoTasks(wholes, isDivisible, total, smallestSplit), total, nil
}

func cutIntoTasks(wholes []split, isDivisible []bool, total, smallestSplit int64) (tasks []readTask) {
	splitBytes := min(max(total/usualSplits, smallestSplit), largestSplit)
	taskBytes := max(splitBytes, total/mostReadTasks+1)
	var planned, latestTask int64
	number := 0
	for i, s := range wholes {
		if s.Count = 1; isDivisible[i] {
			s.Count = int((s.Bytes + splitBytes - 1) / splitBytes)
		}
		s.Bytes /= int64(s.Count)
		for s.Index = range s.Count {
			if task := (planned + s.Bytes/2) / taskBytes; tasks == nil || task > latestTask {
				tasks, latestTask = append(tasks, readTask{Number: len(tasks)}), task
			}
			s.Number = number
			tasks[len(tasks)-1].Splits = append(tasks[len(tasks)-1].Splits, s)
			planned += s.Bytes
			number++
		}
	}
	return tasks
}

// splitSink is the [shape.Sink] of a task.
type splitSink struct {
	add      func(geo.Batch) error
	makeRoom func() error
}

func (s splitSink) Add(batch geo.Batch, _ int) (func(), error) { return func() {}, s.add(batch) }
func (s splitSink) MakeRoom(int64) error                       { return s.makeRoom() }
func (splitSink) EndInput(geo.Schema)                          {}

func (w *stepJob) newSplitReader(
	ctx context.Context, sink splitSink, reject func(*source.BadRow) error,
) (*shape.SplitReader, error) {
	options, err := w.shapeOptions(ctx, nil)
	if err != nil {
		return nil, err
	}
	options.OneOfMany, options.Reject = w.OneOfMany, reject
	return shape.NewSplitReader(w.Inputs, options, sink)
}

func (w *stepJob) readSplit(ctx context.Context, reader *shape.SplitReader, s split) (shape.Findings, error) {
	ctx, release := context.WithCancel(ctx)
	defer release()
	located, err := w.locator.Reopen(ctx, s.Address)
	if err != nil {
		return shape.Findings{}, fmt.Errorf("%s: %w", s.Address.Name, err)
	}
	findings, err := reader.Read(ctx, s.Input, fileInputs([]locate.Input{located})[0], s.Split)
	if errors.Is(err, fs.ErrNotExist) && !store.IsRemote(s.Address.Origin) {
		err = fmt.Errorf("%w; a local input must be on a file system that every executor has at the same path", err)
	}
	return findings, withRemedy(err)
}
