package sort

import (
	"slices"
	"strings"

	"github.com/geoparq/geoparq/geo"
)

// Districts divides the rows of a dataset among sorters, each of which makes whole files. It is plain data,
// and its size goes by the number of districts alone.
type Districts struct {
	Count int
	// Spans are in the order of their partitions, and the first starts at "".
	Spans []Span
	// Crowds are rows that are identical, and too many for a district.
	Crowds []Crowd
	// KeepOrder says that rows are divided by their splits, and not by their places.
	KeepOrder bool
}

// Span is one large partition, with a district for each leaf of a tree.
// Without a tree, it is one district for all the partitions up to the next span.
type Span struct {
	PartitionCells
	// First is the number of its first district.
	First int
}

// Crowd is dealt round to districts of its own, since no cut can part it.
type Crowd struct {
	Hash         uint32
	Centre       [2]uint32
	First, Count int
}

// Router tells the district of each row, for one goroutine.
type Router struct {
	*Districts
	by     *locator
	trees  []tree                // by span
	latest int                   // span
	crowds map[Crowd]*dealtCrowd // by hash and centre alone
}

type dealtCrowd struct {
	Crowd
	rows int
}

// NewRouter returns a router for rows whose partitions and keys a plan gives.
func (d *Districts) NewRouter(plan Plan) (*Router, error) {
	r := &Router{Districts: d, by: newLocator(&plan), trees: make([]tree, len(d.Spans))}
	r.crowds = map[Crowd]*dealtCrowd{}
	for _, c := range d.Crowds {
		r.crowds[Crowd{Hash: c.Hash, Centre: c.Centre}] = &dealtCrowd{Crowd: c}
	}
	for i, span := range d.Spans {
		if span.Cells == nil {
			continue
		}
		root, _ := takeBranch(span.Cells)
		if root == nil {
			return nil, ErrDamagedCells
		}
		r.trees[i], _ = root.flatten()
	}
	return r, nil
}

// Route returns the district of a row from a split, and its partition, which lasts until the next call.
func (r *Router) Route(row geo.Row, split int) (district int, partition []byte, err error) {
	e, err := r.by.locate(row)
	if err != nil {
		return 0, nil, err
	}
	if r.KeepOrder {
		e.set(row, split, true)
	}
	if c := r.crowds[Crowd{Hash: e.row, Centre: e.centre}]; c != nil {
		c.rows++
		return c.First + (split+c.rows)%c.Count, r.by.partition, nil
	}
	if r.Spans[r.latest].Partition != string(r.by.partition) {
		r.latest = r.spanOf(string(r.by.partition))
	}
	return r.Spans[r.latest].First + r.trees[r.latest].leafOf(r.by.key, e), r.by.partition, nil
}

func (d *Districts) spanOf(partition string) int {
	i, found := slices.BinarySearchFunc(d.Spans, partition, func(s Span, partition string) int {
		return strings.Compare(s.Partition, partition)
	})
	if found {
		return i
	}
	return i - 1
}
