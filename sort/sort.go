// Package sort puts rows in Hilbert order and cuts them into files, row groups and pages.
//
// The curve splits at medians, not on a fixed grid, and each split falls where
// a file, row group or page ends. So every one of them is a rectangular cell, and
// the centres of its rows lie in no other. The package knows boxes and sizes, and no format.
//
// Rows that do not fit in memory go to a scratch file. The top splits then come from
// a sample, and each of the resulting cells is finished in memory, like a small input.
package sort

import (
	"context"
	"io"
	"math"
	"sync"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/parallel"
)

// Options configure a [Sorter]. The zero value sorts in memory on every core.
type Options struct {
	Threads int
	// KeepOrder cuts the rows as they came, without sorting them.
	KeepOrder bool
	// Memory bounds the rows in memory and their index; 0 is no bound. No row should be larger than half of it.
	Memory int64
	// TempDir is where the rest goes; "" is the system's choice.
	TempDir string
	// Collect is called when a large block of memory has been let go, before the next is taken. It may be nil.
	// A caller whose bound is strict passes [runtime.GC], so that the two never count together.
	Collect func()
}

// Plan says how the rows are cut. Limits that are zero do not apply.
type Plan struct {
	// MinRows asks for as many groups as can each have this many rows.
	MinRows int
	// MaxRows and MaxBytes cap a group, and win over MinRows. A single row may pass MaxBytes.
	MaxRows  int
	MaxBytes int64
	// GroupCost is what one more group costs every query, in bytes of rows. With it, a few
	// features far larger than their neighbours get small groups of their own, where that makes queries cheaper.
	GroupCost int64
	// FileBytes asks for as few files as have about this many bytes of rows each, or less.
	FileBytes int64
	// Partition appends a row's key. Rows are sorted within each key, and a file has only one. It is called concurrently.
	Partition func(dst []byte, row geo.Row) ([]byte, error)
}

// Sorter takes batches in, and gives row groups out. It must be closed.
type Sorter struct {
	options Options
	census  Census
	sample  entrySample

	held    table
	copying sync.WaitGroup
	// spool is nil until memory runs out, and then has all the rows.
	spool *pile

	stop       context.CancelFunc
	background sync.WaitGroup
}

// New returns an empty Sorter.
func New(options Options) *Sorter {
	options.Threads = parallel.Threads(options.Threads)
	if options.Memory <= 0 {
		options.Memory = math.MaxInt64
	}
	if options.Collect == nil {
		options.Collect = func() {}
	}
	return &Sorter{options: options, held: table{slabLimit: int(min(options.Memory/16, largestSlab))}, stop: func() {}}
}

// Add takes the next batch; calls to it must not overlap. The batch is copied by the function
// returned, which may run beside other calls, and must not wait for them. All must have run before [Sorter.Groups].
func (s *Sorter) Add(batch geo.Batch) (finish func(), err error) {
	rows := 0
	for row := range batch.All() {
		s.sample.add(row, s.census.Rows, s.census.add(row), s.options.KeepOrder)
		rows++
	}
	if s.spool == nil && (footprint(s.census.Bytes, s.census.Rows) > s.options.Memory || s.census.Rows > math.MaxUint32 || len(s.held.slabs) == math.MaxUint16) {
		if err := s.Spill(); err != nil {
			return nil, err
		}
	}
	if rows == 0 {
		return func() {}, nil
	}
	if s.spool != nil {
		segment := s.spool.reserve(len(batch), rows)
		return func() { _ = s.spool.disk.write(segment, batch) }, s.spool.disk.err() // which tells of earlier writes
	}
	room := s.held.reserve(len(batch), rows)
	s.copying.Add(1)
	return func() {
		copy(room, batch)
		s.copying.Done()
	}, nil
}

// Spill frees the memory that the rows take, and sends later ones straight to disk. It must not overlap with Add.
func (s *Sorter) Spill() error {
	if s.spool != nil {
		return nil
	}
	d, err := newDisk(s.options.TempDir)
	if err != nil {
		return err
	}
	s.copying.Wait()
	s.spool = &pile{disk: d}
	for _, r := range s.held.runs {
		if err := d.write(s.spool.reserve(r.size, r.rows), s.held.batch(r)); err != nil {
			return err
		}
	}
	s.held = table{}
	s.options.Collect() // so that the next stage reuses this memory, and does not add to it
	return nil
}

// Spilled reports whether the rows went to disk.
func (s *Sorter) Spilled() bool { return s.spool != nil }

// Census describes the rows added so far.
func (s *Sorter) Census() *Census { return &s.census }

// Visit calls f with every batch of the rows added so far, on several cores and in no particular order.
// It must not overlap with Add, nor follow [Sorter.Groups].
func (s *Sorter) Visit(ctx context.Context, f func(geo.Batch) error) error {
	if s.spool == nil {
		runs := s.held.runs
		return parallel.For(s.options.Threads, len(runs), func(i int) error { return f(s.held.batch(runs[i])) })
	}
	if err := s.spool.disk.err(); err != nil {
		return err
	}
	o := &orderer{Options: s.options, ctx: ctx}
	return o.scan(s.spool, false, func() visitor {
		return func(batch geo.Batch, _ int64, _ *parallel.Turn) error { return f(batch) }
	})
}

// Groups returns a function that gives each row group in order, and then io.EOF. Each must be released.
// Null and empty geometries come last. The groups are the same for any number of threads.
func (s *Sorter) Groups(ctx context.Context, plan Plan) (next func() (Group, error)) {
	ctx, s.stop = context.WithCancel(ctx)
	var err error
	cells := make(chan []Group)
	o := &orderer{Options: s.options, ctx: ctx, plan: plan, out: cells, spare: make(chan struct{}, s.options.Threads-1)}
	s.background.Go(func() {
		defer close(cells)
		if s.spool == nil {
			err = o.orderTable(&s.held, course{})
		} else if err = s.spool.disk.err(); err == nil {
			err = o.orderSpool(s.spool, s.sample.entries(s.census.Rows))
		}
	})
	var groups []Group
	return func() (g Group, _ error) {
		for len(groups) == 0 {
			var more bool
			if groups, more = <-cells; !more && err != nil {
				return g, err
			} else if !more {
				return g, io.EOF
			}
		}
		g, groups = groups[0], groups[1:]
		return g, nil
	}
}

// Close stops the work in the background, and frees the rows.
func (s *Sorter) Close() {
	s.stop()
	s.background.Wait()
	if s.held = (table{}); s.spool != nil {
		s.spool.disk.file.Close()
	}
}
