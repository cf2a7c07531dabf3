// Package shape is the one owner of the table. It reads the inputs through their formats, passes each row through
// the row operators into a [Sink], and settles which cell of which input is which column, and of what type.
//
// Rows reach the sink as they were decoded, because a column's type may not be known until the last of them.
// The [Table] that [Read] returns says how they become typed columns.
package shape

import (
	"context"
	"errors"
	"sync"

	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/geo/crs"
	"github.com/geoparq/geoparq/internal/dataset"
	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/locate"
	"github.com/geoparq/geoparq/internal/region"
	"github.com/geoparq/geoparq/internal/reproject"
	"github.com/geoparq/geoparq/internal/suggest"
)

// Input is one split of the job. It holds nothing open before Read, or after.
type Input struct {
	// Name is the input as messages show it.
	Name string
	// Layer is what is left of source.Options.Layer for the format to pick.
	Layer string
	// Small says that it takes so little memory to open that it can be read beside others.
	Small bool
	Read  func(context.Context, *decode.Feed) error

	located locate.Input   // without a File, unless it is one
	format  *decode.Format // of that file
	part    *decode.Part   // or nil
	// ruledOut, if not nil, is the extent of other files of its dataset, which are not read.
	ruledOut *geo.Box
}

// dataset returns the manifest that lists the input, or nil.
func (in Input) dataset() *dataset.Manifest {
	if in.located.File == nil {
		return nil
	}
	return in.located.File.Manifest
}

// FileInput returns the input for a file that has been located.
func FileInput(in locate.Input, format *decode.Format) Input {
	file := in.File
	var part *decode.Part
	if format.Part != nil {
		part = format.Part(file)
	}
	return Input{
		located: in,
		format:  format,
		part:    part,
		Name:    in.Name(),
		Layer:   in.Layer,
		Small:   file.IsSmall(),
		Read: func(ctx context.Context, feed *decode.Feed) error {
			defer file.Hold()()
			return format.Read(ctx, file, feed)
		},
	}
}

// Sink takes the rows, in the order of the inputs and of the rows in them. Calls never overlap.
type Sink interface {
	// Add takes a batch of so many rows.
	// The function that it returns is called next, beside other work; then the batch is reused.
	Add(batch geo.Batch, rows int) (finish func(), err error)
	// MakeRoom frees the memory that a huge row will take on its way.
	MakeRoom(size int64) error
	// EndInput follows the last batch of an input, with the schema of its cells.
	EndInput(geo.Schema)
}

// Options say what is read, and what is made of it.
type Options struct {
	source.Options
	decode.Limits
	Continuity
	// Shape and Grids hold what Intersects and source.Options.Grids name.
	Shape *region.Shape
	Grids []*reproject.Grid
	// Version2 says that the rows are to be GeoParquet 2.0, whatever they hold.
	Version2 bool
	// OneOfMany says that the inputs are one table of several, to all of which the options apply. It may then
	// have no geometry, and lack the columns that they name, except those of the condition. See [CheckNamed].
	OneOfMany bool
	// MayBePlain says that a table that is alone may have no geometry too.
	MayBePlain bool
	// Limit, if not 0, ends the reading after so many rows have been kept. Types then come from those alone.
	Limit int64
	// Foreseen, if set, is given the table before the first row, where the rows cannot change it. It has no extents.
	Foreseen func(*Table) error
	// Reject takes each bad row, in order. If it is nil, a bad row is an error.
	Reject func(*source.BadRow) error
	// Note tells the user of something that was done to the input, or that it lacks.
	Note func(text string)
	// Progress tells how much has been read: from 0 to 1, or -1 if that is not known.
	Progress func(fraction float64)
}

// job is one call to [Read]. Only the input whose turn it is may change it.
type job struct {
	Options
	sink      Sink
	inputs    []Input
	selection selection
	merger    merger
	labels    relabelling
	foreseen  *Table // or nil
	// left is what remains of the limit. With one, inputs are read one at a time.
	left int64

	areas        memo[areaKey, []area]
	extents      []placedExtent
	foundInPlace bool // some row met the window and the shape

	transformers    memo[crs.CRS, *reproject.Transformer]
	transformations []Transformation

	precision tolerance
	rounding  Rounding
	rounded   roundingSample
}

// Read sends the rows of the inputs to a sink, and returns the table that they make together.
func Read(ctx context.Context, inputs []Input, options Options, sink Sink) (*Table, error) {
	j, err := newJob(inputs, options, sink)
	if err != nil {
		return nil, err
	}
	j.inputs = j.openingAhead(j.withoutRuledOut(inputs))
	if err := j.readAll(ctx); err != nil {
		return nil, err
	}
	return j.finish()
}

func newJob(inputs []Input, options Options, sink Sink) (j *job, err error) {
	if len(inputs) == 0 {
		return nil, errors.New("there is no input")
	}
	j = &job{Options: options, sink: sink, inputs: inputs, left: options.Limit}
	if j.selection, err = newSelection(options.Options); err != nil {
		return nil, err
	}
	j.selection.mayLack = options.OneOfMany
	j.merger.inputName = func(number int) string { return j.inputs[number].Name }
	if options.Precision != "" {
		j.precision, err = parseTolerance(options.Precision)
	}
	return j, err
}

// finish follows the last input.
func (j *job) finish() (*Table, error) {
	if err := j.selection.checkFound(); err != nil {
		return nil, err
	}
	if err := j.endCondition(); err != nil {
		return nil, err
	}
	asked, err := j.selection.afterRenaming()
	if err != nil {
		return nil, err
	}
	table, err := j.merger.finish(&asked, j.EarlierType)
	if err != nil {
		return nil, err
	}
	j.merger.tell(&asked, j.noteList)
	j.noteList("columns keep the types that they had, which their values fit", j.merger.kept)
	j.merger.tellOfCells(&asked, j.noteList)
	j.tellOfMiss()
	if j.SourceColumn != "" {
		table.addSourceColumn(j.SourceColumn, j.inputs)
	}
	table.InputColumns = j.selection.names
	table.Transformations = j.transformations
	if j.Precision != "" && !table.Schema.IsPlain() {
		j.rounded.describe(&j.rounding)
		table.Rounding = &j.rounding
	}
	return table, nil
}

// readAll reads a few inputs at a time. Each passes its rows on only in its turn, so timing changes nothing.
func (j *job) readAll(ctx context.Context) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var running sync.WaitGroup
	places := make(chan struct{}, j.inputsAtOnce())
	turn := make(chan struct{})
	close(turn)
	for number := 0; number < len(j.inputs) && ctx.Err() == nil; number++ {
		places <- struct{}{}
		if j.Limit > 0 && j.left == 0 {
			break
		}
		r := newReading(ctx, j, number, turn)
		next := make(chan struct{})
		turn = next
		running.Go(func() {
			if err := r.run(); err != nil {
				fail(r.named(err))
			}
			close(next)
			<-places
		})
	}
	running.Wait()
	return context.Cause(ctx)
}

func (j *job) inputsAtOnce() int {
	if j.Limit > 0 {
		return 1
	}
	return 2*j.Threads - 1
}

func (j *job) note(input, text string) { j.Note(suggest.Line(input + ": " + text)) }
