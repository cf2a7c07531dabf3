// Package stream gives the typed rows of any inputs to a consumer, in their order and on every core.
// It is the sink of everything but a conversion.
//
// Where the inputs declare their table, as GeoParquet does, rows pass straight through. Others wait, in memory or
// in a scratch file, until the last of them has had its say in the types.
package stream

import (
	"context"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/shape"
	"github.com/geoparq/geoparq/sort"
)

// Consumer takes the rows of a table.
type Consumer interface {
	// Begin comes before any row, and even if there is none. Its table may have no extents.
	Begin(Table) error
	// NewWorker returns what takes rows on one core. Calls to it do not overlap.
	NewWorker() Worker
}

// Worker takes some consecutive rows at a time.
type Worker interface {
	// Add takes a row's value in each column, which is nil for a null. They last until it returns.
	// Workers add side by side.
	Add(values [][]byte) error
	// Flush follows the last of those rows. Calls to it are in the order of the rows, and never overlap.
	Flush() error
}

// Table is what a consumer is told of the rows to come.
type Table struct {
	geo.Schema
	// Preview is set with Options.Hold. It passes all the rows through other workers first.
	Preview func(newWorker func() Worker) error
}

// Options say what is read, and how.
type Options struct {
	shape.Options
	// Hold keeps all the rows before any is given out.
	Hold bool
	// Memory bounds the rows that wait in memory.
	Memory int64
}

// Result is what has been read.
type Result struct {
	*shape.Table
	Rows int64
}

// Run reads the inputs into a consumer.
func Run(ctx context.Context, inputs []shape.Input, options Options, consumer Consumer) (Result, error) {
	s := &sink{memory: options.Memory, waiting: sort.New(sort.Options{
		Threads:   options.Threads,
		KeepOrder: true,
		Memory:    options.Memory,
		TempDir:   options.TempDir,
		Collect:   options.Collect,
	})}
	defer s.waiting.Close()
	if !options.Hold {
		options.Foreseen = func(table *shape.Table) error {
			s.passing = newPassage(table, options.Threads, consumer.NewWorker)
			s.passing.err = consumer.Begin(Table{Schema: table.Schema})
			return s.passing.err
		}
	}
	table, err := shape.Read(ctx, inputs, options.Options, s)
	if s.passing != nil {
		return Result{table, s.passing.rows}, s.passing.end(err)
	}
	if err != nil {
		return Result{}, err
	}
	replay := func(newWorker func() Worker) error {
		p := newPassage(table, options.Threads, newWorker)
		return p.end(s.waiting.Replay(ctx, p.add))
	}
	if err := consumer.Begin(Table{Schema: table.Schema, Preview: replay}); err != nil {
		return Result{}, err
	}
	return Result{table, s.waiting.Census().Rows}, replay(consumer.NewWorker)
}

// sink is the [shape.Sink] of a stream.
type sink struct {
	memory  int64
	waiting *sort.Sorter
	passing *passage // nil unless the table was foreseen
}

func (s *sink) Add(batch geo.Batch, rows int) (func(), error) {
	if s.passing != nil {
		return s.passing.add(batch)
	}
	return s.waiting.AddCounted(batch, rows)
}

func (s *sink) MakeRoom(size int64) error {
	if held := s.waiting.Census().Bytes; held > 0 && held+size > s.memory {
		return s.waiting.Spill()
	}
	return nil
}

func (*sink) EndInput(geo.Schema) {}
