package sort

import (
	"context"
	"slices"
	"sync"

	"github.com/geoparq/geoparq/internal/parallel"
)

// orderer turns rows into row groups, and sends them out an arena at a time.
type orderer struct {
	Options
	ctx   context.Context
	plan  Plan
	out   chan<- cutArena
	spare cores

	arenas chan *arena // that are free to take rows from disk

	counted sync.Once // for Plan.Counted
	// latestFile is the number of the layout's file that the latest group belongs to. They count from 1.
	latestFile int
}

// section is a stretch of the curve, and its place among the files. The zero value is a whole input.
type section struct {
	orientation orientation
	// files is how many files it makes, or 0 if its partitions have not been told apart yet.
	files int
	// continues says that its first rows belong to the file before.
	continues bool
	partition string
	unchanged bool // as in Group
}

// sectionOf returns the section of a whole partition.
func (p Plan) sectionOf(partition string, bytes int64) section {
	s := section{files: 1, partition: partition}
	if p.FileBytes > 0 {
		s.files = int(max(ceilDiv(bytes, p.FileBytes), 1))
	}
	return s
}

// ceilDiv divides, and rounds up.
func ceilDiv[T int | int64](n, by T) T { return (n + by - 1) / by }

// count returns how many groups the plan asks for, and by what they should be equal.
func (p Plan) count(rows int, bytes int64) (int, measure) {
	n := 1
	if p.MinRows > 0 {
		n = max(n, rows/p.MinRows)
	}
	if p.MaxRows > 0 {
		n = max(n, ceilDiv(rows, p.MaxRows))
	}
	if p.MaxBytes > 0 && bytes > p.MaxBytes*int64(n) {
		// Cuts fall between rows, so aim a little low.
		return min(rows, int(bytes/(p.MaxBytes-p.MaxBytes/16))+1), byBytes
	}
	return n, byRows
}

// orderArena cuts rows that are in memory.
func (o *orderer) orderArena(a *arena, s section) error {
	parts, err := o.partitionsOf(a, s)
	if err != nil {
		return err
	}
	cells, err := o.cellsOf(a, parts, s.orientation)
	if err != nil {
		return err
	}
	groups := make([][]Group, len(parts))
	o.spare.each(0, len(parts), func(i int) {
		within := s
		if s.files == 0 {
			within = o.plan.sectionOf(parts[i].key, o.spare.measure(byBytes, parts[i].entries))
		}
		groups[i] = o.cutFiles(a, cells[i], within)
	})
	return o.send(a, slices.Concat(groups...))
}

// cutArena is the groups of one arena, and the work that went into them.
type cutArena struct {
	groups []Group
	work   parallel.Milestone
}

// send gives out the groups of an arena.
func (o *orderer) send(a *arena, groups []Group) error {
	if o.ctx.Err() != nil { // some groups may be missing
		return context.Cause(o.ctx)
	}
	a.used = parallel.NewMilestone()
	a.users.Store(int64(len(groups)))
	select {
	case o.out <- cutArena{groups, parallel.NewMilestone()}:
		return nil
	case <-o.ctx.Done():
		return context.Cause(o.ctx)
	}
}

// cutFiles cuts the cell of one partition into files, and those into groups.
func (o *orderer) cutFiles(a *arena, whole cell, s section) []Group {
	groups := o.divide(whole, s.files, byBytes, func(file cell) []Group {
		groups := o.groupsOfFile(a, file)
		if len(groups) > 0 {
			groups[0].StartsFile = true
		}
		return groups
	})
	for i := range groups {
		groups[i].arena = a
		groups[i].Partition = s.partition
		groups[i].Unchanged = s.unchanged
	}
	if s.continues && len(groups) > 0 {
		groups[0].StartsFile = false
	}
	return groups
}

func (o *orderer) groups(whole cell) []Group {
	if len(whole.entries) == 0 {
		return nil
	}
	bytes := o.spare.measure(byBytes, whole.entries)
	n, m := o.plan.count(len(whole.entries), bytes)
	if n == 1 {
		return []Group{{cell: whole, Bytes: bytes}}
	}
	return o.divide(whole, n, m, o.groups) // a part may still be too heavy or too long
}

// divide splits a cell into n equal parts along the curve, and joins what each makes of itself.
func (o *orderer) divide(whole cell, n int, m measure, each func(cell) []Group) []Group {
	if o.ctx.Err() != nil {
		return nil
	}
	if n == 1 || len(whole.entries) <= 1 {
		return each(whole)
	}
	first, second, _ := whole.splitOn(o.spare, n/2, n, m)
	var before, after []Group
	o.spare.both(
		func() { before = o.divide(first, n/2, m, each) },
		func() { after = o.divide(second, n-n/2, m, each) },
	)
	return append(before, after...)
}
