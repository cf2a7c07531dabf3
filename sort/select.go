package sort

import (
	"cmp"
	"math/bits"
	"slices"
)

// direction orders entries along an axis, and then by position. No two have the same key.
type direction struct {
	axis int
	flip uint32
}

func newDirection(axis int, descending bool) direction {
	if descending {
		return direction{axis, ^uint32(0)}
	}
	return direction{axis, 0}
}

func (d direction) key(e *entry) uint64 {
	return uint64(e.centre[d.axis&1]^d.flip)<<32 | uint64(e.row)
}

// measure is that by which parts are made equal.
type measure bool

const (
	byRows  measure = false
	byBytes measure = true
)

func (m measure) of(entries []entry) (total int64) {
	if m == byRows {
		return int64(len(entries))
	}
	for i := range entries {
		total += int64(entries[i].size)
	}
	return total
}

// prefix returns how many entries from the start measure at most target.
func (m measure) prefix(entries []entry, target int64) int {
	if m == byRows {
		return int(target)
	}
	for i := range entries {
		target -= int64(entries[i].size)
		if target < 0 {
			return i
		}
	}
	return len(entries)
}

// selectFirst moves the first entries in a direction, as many as measure at most target,
// to the front, and returns their number. total is the measure of all, and is above target.
func selectFirst(spare cores, entries []entry, d direction, m measure, target, total int64) (n int) {
	// Bad luck with pivots ends in a plain sort.
	for tries := 2 * bits.Len(uint(len(entries))); len(entries) > 16 && tries > 0; tries-- {
		var below int
		if key := pivot(entries, d, float64(target)/float64(total)); len(entries) < manyEntries {
			below = partition(entries, d, key)
		} else {
			below = spare.partition(entries, func(piece []entry) int { return partition(piece, d, key) })
		}
		if part := spare.measure(m, entries[:below]); part > target {
			entries = entries[:below]
			total = part
		} else {
			entries = entries[below:]
			total -= part
			target -= part
			n += below
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(d.key(&a), d.key(&b)) })
	return n + m.prefix(entries, target)
}

// pivot picks a key near a quantile, erring towards the middle so that the quantile falls in the smaller part.
func pivot(entries []entry, d direction, quantile float64) uint64 {
	var space [256]uint64
	scale := bits.Len(uint(len(entries))) / 2
	sample := space[:min(1<<scale, len(space))]
	for i := range sample {
		sample[i] = d.key(&entries[(2*i+1)*len(entries)/(2*len(sample))])
	}
	slices.Sort(sample)
	rank := int(quantile * float64(len(sample)))
	if quantile < 0.5 {
		rank += scale / 2
	} else {
		rank -= scale / 2
	}
	return sample[min(max(rank, 1), len(sample)-1)]
}

// partition moves the entries below the pivot to the front. It swaps every entry, because
// a branch on shuffled data would be mispredicted half the time.
func partition(entries []entry, d direction, pivot uint64) (below int) {
	for i := range entries {
		_, less := bits.Sub64(d.key(&entries[i]), pivot, 0)
		entries[i], entries[below] = entries[below], entries[i]
		below += int(less)
	}
	return below
}
