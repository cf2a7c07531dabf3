package sort

import (
	"cmp"
	"context"
	"fmt"
	"math/bits"
	"slices"
	"sync"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/parallel"
)

// MaxKeySize is the longest key that Plan.Key may give. It bounds the memory of samples.
const MaxKeySize = 64 << 10

// parallelEntries is the fewest entries that are worth sharing between two goroutines.
const parallelEntries = 4096

// keyOf returns a row's key, in the memory of a buffer.
func (p Plan) keyOf(buffer []byte, row geo.Row) ([]byte, error) {
	key, err := p.Key(buffer[:0], row)
	if err == nil && len(key) > MaxKeySize {
		err = fmt.Errorf("a row's key has %d bytes, and the most is %d", len(key), MaxKeySize)
	}
	return key, err
}

// cellsOf returns the cell of each partition, in the order of the keys if there are any.
func (o *orderer) cellsOf(a *arena, parts []partitionEntries, facing orientation) ([]cell, error) {
	cells := make([]cell, len(parts))
	if o.plan.Key == nil {
		for i, part := range parts {
			a.moveNowhereLast(part.entries)
			cells[i] = cell{entries: part.entries, orientation: facing}
		}
		return cells, nil
	}
	s := keySorter{orderer: o, arena: a}
	s.buffers.New = func() any { return new(parallel.Private[byte](0, 256)) }
	errs := make([]error, len(parts)) // so that the first is the same for any number of threads
	_ = parallel.For(o.Threads, len(parts), func(i int) error {
		entries := parts[i].entries
		starts := make([]bool, len(entries))
		errs[i] = s.sort(entries, starts)
		cells[i] = keyedCell(entries, starts, facing, orientation{})
		return errs[i]
	})
	return cells, cmp.Or(errs...)
}

// keySorter puts entries in the order of their rows' keys, and stores no key. While it works, each
// entry holds a [keyCode] in place of its centre, and those that their codes leave tied get new ones.
type keySorter struct {
	*orderer
	arena   *arena
	buffers sync.Pool // of *[]byte, for keys
}

// sort takes entries that are in the input's order, and marks where each key starts among them.
func (s *keySorter) sort(entries []entry, starts []bool) error {
	if len(entries) == 0 {
		return nil
	}
	if err := s.encode(entries); err != nil {
		return err
	}
	if !slices.IsSortedFunc(entries, compareCodes) {
		s.sortByCode(entries, 2*bits.Len(uint(len(entries))))
	}
	return s.breakTies(entries, starts)
}

// inTwo calls f for the indexes before one and for the rest up to n, side by side if a core is spare.
func (s *keySorter) inTwo(at, n int, f func(start, end int) error) error {
	if s.ctx.Err() != nil {
		return context.Cause(s.ctx)
	}
	var before, after error
	s.spare.both(
		func() { before = f(0, at) },
		func() { after = f(at, n) },
	)
	return cmp.Or(before, after)
}

// encode gives each entry its code against the key of the middle one.
func (s *keySorter) encode(entries []entry) (err error) {
	base := s.buffers.Get().(*[]byte)
	defer s.buffers.Put(base)
	if *base, err = s.plan.keyOf(*base, s.arena.row(entries[len(entries)/2])); err != nil {
		return err
	}
	return s.encodeAgainst(*base, entries)
}

func (s *keySorter) encodeAgainst(base []byte, entries []entry) (err error) {
	if n := len(entries); n >= parallelEntries {
		return s.inTwo(n/2, n, func(start, end int) error { return s.encodeAgainst(base, entries[start:end]) })
	}
	buffer := s.buffers.Get().(*[]byte)
	defer s.buffers.Put(buffer)
	key := *buffer
	for i := range entries {
		if key, err = s.plan.keyOf(key, s.arena.row(entries[i])); err != nil {
			return err
		}
		entries[i].setCode(newKeyCode(key, base))
	}
	*buffer = key
	return nil
}

// sortByCode is a quicksort whose halves run side by side. Bad luck with pivots ends in a plain sort.
func (s *keySorter) sortByCode(entries []entry, tries int) {
	if len(entries) <= 12 || tries == 0 {
		slices.SortFunc(entries, compareCodes)
		return
	}
	var below int
	if middle := middleByCode(entries); len(entries) < manyEntries {
		below = partitionByCode(entries, middle)
	} else {
		below = s.spare.partition(entries, func(piece []entry) int { return partitionByCode(piece, middle) })
	}
	if len(entries) < parallelEntries {
		s.sortByCode(entries[:below], tries-1)
		s.sortByCode(entries[below:], tries-1)
		return
	}
	s.spare.both(
		func() { s.sortByCode(entries[:below], tries-1) },
		func() { s.sortByCode(entries[below:], tries-1) },
	)
}

// breakTies finishes entries that are in the order of their codes.
func (s *keySorter) breakTies(entries []entry, starts []bool) error {
	if n := len(entries); n >= parallelEntries {
		if at := codeEdgeNearMiddle(entries); at > 0 {
			return s.inTwo(at, n, func(start, end int) error {
				return s.breakTies(entries[start:end], starts[start:end])
			})
		}
	}
	for start, end := 0, 0; start < len(entries); start = end {
		code := entries[start].code()
		if entries[len(entries)-1].code() == code { // which spares the largest keys a pass
			end = len(entries)
		}
		for end < len(entries) && entries[end].code() == code {
			end++
		}
		starts[start] = true
		switch tied := entries[start:end]; {
		case len(tied) == 1:
			tied[0].centre = [2]uint32{nowhere, nowhere} // a row alone needs no place, so it is not fetched
		case code.isWhole():
			s.restoreCentres(tied)
			s.arena.moveNowhereLast(tied)
		default:
			if err := s.sort(tied, starts[start:end]); err != nil {
				return err
			}
		}
	}
	return nil
}

// codeEdgeNearMiddle returns an index at which the code changes, or 0 if it never does.
func codeEdgeNearMiddle(entries []entry) int {
	firstFrom := func(code keyCode) int {
		var earliest entry
		earliest.setCode(code)
		at, _ := slices.BinarySearchFunc(entries, earliest, compareCodes)
		return at
	}
	middle := entries[len(entries)/2].code()
	start, end := firstFrom(middle), firstFrom(middle+1)
	if len(entries)-end > start {
		return end
	}
	return start
}

func (s *keySorter) restoreCentres(entries []entry) {
	if len(entries) >= parallelEntries {
		half := len(entries) / 2
		s.spare.both(
			func() { s.restoreCentres(entries[:half]) },
			func() { s.restoreCentres(entries[half:]) },
		)
		return
	}
	for i, e := range entries {
		entries[i].set(s.arena.row(e), int(e.row), s.KeepOrder)
	}
}
