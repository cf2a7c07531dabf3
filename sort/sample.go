package sort

import (
	"math"
	"math/bits"
	"slices"

	"github.com/geoparq/geoparq/geo"
)

// sample keeps the items whose priority reaches a threshold, and raises the threshold when it is full.
type sample[T any] struct {
	items     []sampled[T]
	threshold int
	size      int
}

type sampled[T any] struct {
	value          T
	priority, size int
}

// priorityOf is at least n for one position in 2^n. Hashing keeps it from following any rhythm in the input.
func priorityOf(position int64) int {
	h := uint64(position+1) * 0x9e3779b97f4a7c15
	return bits.LeadingZeros64((h ^ h>>32) * 0xd6e8feb86659fd93)
}

func (s *sample[T]) add(value T, priority, size, limit int) {
	s.items = append(s.items, sampled[T]{value, priority, size})
	s.size += size
	s.shrink(limit)
}

// merge takes in the sample of the items that follow.
func (s *sample[T]) merge(next *sample[T], limit int) {
	s.raise(next.threshold)
	if len(s.items)+len(next.items) > cap(s.items) { // append would grow it by just a quarter
		s.items = slices.Grow(s.items, len(s.items)+len(next.items))
	}
	for _, item := range next.items {
		if item.priority >= s.threshold {
			s.add(item.value, item.priority, item.size, limit)
		}
	}
}

func (s *sample[T]) shrink(limit int) {
	for s.size > limit {
		s.raise(s.threshold + 1)
	}
}

func (s *sample[T]) raise(threshold int) {
	if threshold <= s.threshold {
		return
	}
	s.threshold = threshold
	kept, size := 0, 0
	for _, item := range s.items { // without a branch, which would be mispredicted half the time
		s.items[kept] = item
		isKept := int(uint(threshold-1-item.priority) >> (bits.UintSize - 1))
		kept += isKept
		size += isKept * item.size
	}
	clear(s.items[kept:])
	s.items, s.size = s.items[:kept], size
}

func (s *sample[T]) values() []T {
	values := make([]T, len(s.items))
	for i, item := range s.items {
		values[i] = item.value
	}
	return values
}

// entrySample stands for rows on disk. Heavy rows are likelier to be in it, so that none is overlooked.
type entrySample struct{ sample[positioned] }

// positioned is an entry with its whole position, for which the entry itself may lack the room.
type positioned struct {
	entry
	position int64
}

const sampleEntries = 1 << 16

// priorityOfSize is what a row's size adds to its priority.
func priorityOfSize(size int) int { return bits.Len(uint(size)) }

func (s *entrySample) add(row geo.Row, position int64, priority int, keepOrder bool) {
	priority += priorityOfSize(len(row))
	if priority >= s.threshold {
		s.sample.add(positioned{newEntry(row, 0, keepOrder), position}, priority, 1, sampleEntries)
	}
}

// entries returns the sample of so many rows as a cell holds it.
func (s *entrySample) entries(rows int64) []entry {
	entries := make([]entry, len(s.items))
	for i, item := range s.items {
		entries[i] = item.value.weighted(s.threshold, rows)
	}
	moveNowhereLast(entries)
	return entries
}

// weighted returns an entry with the size of all that it stands for, in a sample of so many rows.
func (p positioned) weighted(threshold int, rows int64) entry {
	e := p.entry
	e.row = uint32(coarsePosition(p.position, rows))
	rarity := max(threshold-priorityOfSize(int(e.size)), 0) // one in 2^rarity rows of this size was kept
	e.size = uint32(min(uint64(e.size)<<rarity, math.MaxUint32))
	return e
}

// coarsePosition fits a position among so many rows into an entry. Past 2^32 rows neighbours share one,
// which keeps their order: they are distributed to the same bucket, and told apart there.
func coarsePosition(position, rows int64) int {
	return int(position >> bits.Len64(uint64(rows)>>32))
}
