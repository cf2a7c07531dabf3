// Package sort puts rows in Hilbert order and cuts them into files, row groups and pages.
//
// The curve splits at medians, not on a fixed grid, and each split falls where
// a file, row group or page ends. So every one of them is a rectangular cell, and
// the centres of its rows lie in no other. The package knows boxes and sizes, and no format.
//
// Rows that do not fit in memory go to scratch files. The top splits then come from
// a sample, and each of the resulting cells is finished in memory, like a small input.
//
// Ties, and so the groups, depend on the order in which rows come, unless the plan has a [Layout].
//
// With [Plan.Key], rows are ordered by key first, and each key's rows have a curve of their own.
package sort

import (
	"cmp"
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
	// KeepOrder leaves the rows as they came, as far as the plan's partitions and keys allow.
	KeepOrder bool
	// Memory bounds the rows in memory and their index; 0 is no bound.
	// No row should be larger than half of it.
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
	// GroupCost is what one more group costs every query, in bytes of rows. With it, a few features
	// far larger than their neighbours get small groups of their own, where that makes queries cheaper.
	GroupCost int64
	// FileBytes asks for as few files as have about this many bytes of rows each, or less.
	FileBytes int64
	// Partition appends a row's key. Rows are sorted within each key, and a file has only one.
	// It is called concurrently.
	Partition func(dst []byte, row geo.Row) ([]byte, error)
	// Counted, if not nil, is told the bytes of rows that each key has, in no order, before any group is given out.
	// Its error ends the sort.
	Counted func(partitionBytes []int64) error
	// Key appends at most [MaxKeySize] bytes by which the rows of a partition are ordered before their place counts.
	// Files and groups may hold many keys. It is called concurrently, and several times for a row.
	Key func(dst []byte, row geo.Row) ([]byte, error)
	// Layout, from [Sorter.Survey], settles the files. The groups of each then follow from its rows alone.
	Layout *Layout
	// BlockBytes is the size of the blocks into which a layout's files are cut, and which are finished in memory.
	// It must be at most half of Options.Memory, or else the groups depend on that.
	BlockBytes int64
}

// Sorter takes batches in, and gives row groups out. It must be closed.
type Sorter struct {
	options Options
	taker   censusTaker

	held       arena
	unfinished sync.WaitGroup // batches
	// spilled is nil until memory runs out, and then has all the rows.
	spilled *bucket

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
	slabLimit := int(min(options.Memory/16, largestSlab))
	return &Sorter{
		options: options,
		taker:   newCensusTaker(options.KeepOrder),
		held:    arena{slabLimit: slabLimit},
		stop:    func() {},
	}
}

// Add takes the next batch; calls to it must not overlap. The batch is sampled and copied by the function
// returned, which may run beside other calls, and must not wait for them.
// All must have run before [Sorter.Groups], and before the census is asked for more than its totals.
func (s *Sorter) Add(batch geo.Batch) (finish func(), err error) {
	rows := 0
	for range batch.All() {
		rows++
	}
	return s.AddCounted(batch, rows)
}

// AddCounted is [Sorter.Add] for a caller who knows the number of rows. It does not read them, and so takes no time.
func (s *Sorter) AddCounted(batch geo.Batch, rows int) (finish func(), err error) {
	census := s.Census()
	first := census.Rows
	census.Rows += int64(rows)
	census.Bytes += int64(len(batch))
	if s.spilled == nil && s.full() {
		if err := s.startSpilling(s.options.annexSize()); err != nil {
			return nil, err
		}
	}
	if rows == 0 {
		return func() {}, nil
	}
	if s.spilled != nil {
		if err := s.spilled.disk.err(); err != nil {
			return nil, err
		}
		segment := s.spilled.reserve(len(batch), rows)
		s.unfinished.Add(1)
		return func() {
			_ = s.spilled.disk.write(segment, batch) // the disk keeps a failure, so a later call tells of it
			s.taker.take(batch, first)
			s.unfinished.Done()
		}, nil
	}
	room := s.held.reserve(len(batch), rows)
	s.unfinished.Add(1)
	return func() {
		copy(room, batch) // first, since it brings the rows back into the cache faster than a walk over them
		s.taker.take(batch, first)
		s.unfinished.Done()
	}, nil
}

// full reports whether the rows counted so far pass the memory bound, or what an arena can address.
func (s *Sorter) full() bool {
	return footprint(s.Census().Bytes, s.Census().Rows) > s.options.Memory ||
		s.Census().Rows > math.MaxUint32 ||
		len(s.held.slabs) == math.MaxUint16
}

// Spilled reports whether the rows went to disk.
func (s *Sorter) Spilled() bool { return s.spilled != nil }

// Census describes the rows added so far.
func (s *Sorter) Census() *Census { return &s.taker.census }

// Prepare does ahead, beside the caller's planning, the part of [Sorter.Groups] that needs no plan.
// It is of no use for a plan with partitions or a layout, and must follow the last batch.
func (s *Sorter) Prepare() {
	if s.spilled != nil {
		return
	}
	s.background.Go(func() {
		defer parallel.Step("indexing").End()
		s.held.index(s.options.Threads, s.options.KeepOrder, nil)
	})
}

// Groups returns a function that gives each row group in order, and then io.EOF. Each must be released.
// Null and empty geometries come last in their key. The groups are the same for any number of threads.
func (s *Sorter) Groups(ctx context.Context, plan Plan) (next func() (Group, error)) {
	s.background.Wait()
	ctx, s.stop = context.WithCancel(ctx)
	ready := make(chan cutArena)
	spare := make(cores, s.options.Threads-1)
	o := &orderer{Options: s.options, ctx: ctx, plan: plan, out: ready, spare: spare}
	var err error // to be read once ready is closed
	s.background.Go(func() {
		defer s.closeDisk() // beside the writing of the last groups
		defer close(ready)
		defer parallel.Step("sorting").End()
		err = s.order(o)
	})
	var groups []Group
	return func() (Group, error) {
		for len(groups) == 0 {
			more, open := <-ready
			if !open {
				return Group{}, cmp.Or(err, io.EOF)
			}
			more.work.Follow()
			groups = more.groups
		}
		first := groups[0]
		groups = groups[1:]
		return first, nil
	}
}

func (s *Sorter) order(o *orderer) error {
	if s.spilled == nil && o.plan.Layout != nil {
		return o.orderBlocks(&s.held, 0, len(o.plan.Layout.blocks))
	}
	if s.spilled == nil {
		return o.orderArena(&s.held, section{})
	}
	if err := s.spilled.disk.err(); err != nil {
		return err
	}
	if s.spilled.largestSegment() > s.options.cellLimit() { // an arena may then take more than its share
		if err := s.Spill(); err != nil {
			return err
		}
	}
	return o.orderSpilled(s.spilled, s.taker.entries.entries(s.Census().Rows))
}

// Close stops the work in the background, and frees the rows.
func (s *Sorter) Close() {
	s.stop()
	s.background.Wait()
	s.held = arena{}
	s.closeDisk()
}

func (s *Sorter) closeDisk() {
	if s.spilled != nil {
		s.spilled.disk.close()
	}
}
