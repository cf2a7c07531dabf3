package sort

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/parallel"
)

// tally is what a survey finds in one cell. Those of any parts of the rows add up to that of all.
type tally struct {
	rows, bytes int64
	digest      uint64
	sample      []drawnRow
}

// drawnRow is a row of a sample. Its entry has its hash for a position.
type drawnRow struct {
	entry
	key string
}

// longestDrawnKey bounds the memory of a sample. The start of a key serves as well to cut by.
const longestDrawnKey = 256

func (t *tally) add(other *tally) {
	t.rows += other.rows
	t.bytes += other.bytes
	t.digest += other.digest
	t.sample = append(t.sample, other.sample...)
}

func (t *tally) footprint() int64 { return footprint(t.bytes, t.rows) }

// cell returns the part of the sample that has a row for every so many bytes. Each has the size that it stands for.
func (t *tally) cell(spacing int64, facing orientation) (cell, sampleKeys) {
	slices.SortFunc(t.sample, func(a, b drawnRow) int {
		if a.key != b.key {
			return cmp.Compare(a.key, b.key)
		}
		return cmp.Or(cmp.Compare(a.row, b.row), cmp.Compare(a.centre[0], b.centre[0]))
	})
	var entries []entry
	var keys [][]byte
	for _, drawn := range t.sample {
		if e := drawn.entry; isDrawn(e.row, int64(e.size), spacing) {
			e.size = uint32(min(max(int64(e.size), spacing), math.MaxUint32))
			entries, keys = append(entries, e), append(keys, []byte(drawn.key))
		}
	}
	return sampleCell(entries, keys, facing)
}

// locator finds out what a row is routed by, for one goroutine.
type locator struct {
	plan *Plan
	// These are of the latest row. The entry has its hash for a position.
	partition, key []byte
	entry          entry
}

func newLocator(plan *Plan) *locator {
	l := &parallel.Private[locator](1, 1)[0]
	l.plan, l.partition = plan, parallel.Private[byte](0, 256)
	if plan.Key != nil {
		l.key = parallel.Private[byte](0, 256)
	}
	return l
}

// locate takes the next row, and returns its entry.
func (l *locator) locate(row geo.Row) (e *entry, err error) {
	e = &l.entry
	if l.plan.Partition != nil {
		if l.partition, err = l.plan.Partition(l.partition[:0], row); err != nil {
			return e, err
		}
	}
	if l.plan.Key != nil {
		l.key, err = l.plan.keyOf(l.key, row)
	}
	e.set(row, int(hashOf(row)), false)
	return e, err
}

// surveyor tallies the rows that one worker sees.
type surveyor struct {
	*locator
	trees   map[string]*tree
	spacing int64
	found   map[string]*surveyedPartition
}

type surveyedPartition struct {
	tree    *tree
	tallies []tally // by leaf
}

func (s *surveyor) visit(batch geo.Batch) error {
	for row := range batch.All() {
		e, err := s.locate(row)
		if err != nil {
			return err
		}
		p := s.found[string(s.partition)]
		if p == nil {
			if len(s.found) == MaxPartitions {
				return ErrTooManyPartitions
			}
			known := cmp.Or(s.trees[string(s.partition)], &tree{})
			p = &surveyedPartition{known, make([]tally, len(known.nodes)+1)}
			s.found[string(s.partition)] = p
		}
		t := &p.tallies[p.tree.leafOf(s.key, e)]
		t.rows++
		t.bytes += int64(len(row))
		t.digest += mixed(e.row)
		if isDrawn(e.row, int64(len(row)), s.spacing) {
			t.sample = append(t.sample, drawnRow{*e, string(s.key[:min(len(s.key), longestDrawnKey)])})
		}
	}
	return nil
}

// survey reads all the rows to fill in the tally of each file. The forest gains and loses whole partitions.
func (s *Sorter) survey(ctx context.Context, plan *Plan, f forest, spacing int64) error {
	trees, files := map[string]*tree{}, map[string][]*branch{}
	for partition, root := range f {
		t, leaves := root.flatten()
		trees[partition], files[partition] = &t, leaves
		for _, file := range leaves {
			file.tally = tally{}
		}
	}
	var surveyors []*surveyor
	err := s.visit(ctx, func() func(geo.Batch) error {
		worker := &surveyor{newLocator(plan), trees, spacing, map[string]*surveyedPartition{}}
		surveyors = append(surveyors, worker)
		return worker.visit
	})
	if err != nil {
		return err
	}
	for _, worker := range surveyors {
		for partition, found := range worker.found {
			if f[partition] == nil {
				f[partition] = &branch{}
				files[partition] = []*branch{f[partition]}
			}
			for leaf := range found.tallies {
				files[partition][leaf].tally.add(&found.tallies[leaf])
			}
		}
		worker.found = nil
	}
	for partition, root := range f {
		if root.bytes() == 0 {
			delete(f, partition)
		}
	}
	if len(f) > MaxPartitions {
		return ErrTooManyPartitions
	}
	return nil
}
