package parquetio

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"math"
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/internal/vector"
)

// dictionary holds the distinct values of a column chunk, in order of first appearance.
type dictionary struct {
	column          // of the distinct values
	indexes []int32 // for each value of the chunk
	slots   []int32 // a hash table of indexes, plus one
	keys    []key
	seed    maphash.Seed
}

// build fills the dictionary, and reports whether the chunk is smaller with it than without.
func (d *dictionary) build(c *column) bool {
	if c.Count == 0 || c.Type.V == format.Boolean {
		return false
	}
	// zstd finds repeats too, at about three bytes each. So a dictionary pays only where
	// values recur several times, and a start with next to no repeats settles the matter early.
	most, probe := c.Count/3+1, max(c.Count/8, 512)
	d.Leaf = c.Leaf
	d.Reset(c.ValueSize, 0)
	d.keys = d.keys[:0]
	shift := (bits.LeadingZeros64(uint64(most)) - 1) & 63
	d.slots = append(d.slots[:0], make([]int32, 1<<(64-shift))...)
	d.indexes = slices.Grow(d.indexes[:0], c.Count)[:c.Count]
	c.Values = slices.Grow(c.Values, 8)
	slots, at := d.slots, vector.Headroom
	for i := range d.indexes {
		value, end := c.Next(at)
		k := key{prefix(value), uint32(len(value)), uint32(end - len(value))}
		hash := k.prefix
		if len(value) > 8 {
			hash = maphash.Bytes(d.seed, value)
		}
		slot := int((hash ^ hash>>32) * 0x9e3779b97f4a7c15 >> shift)
		for ; slots[slot] != 0; slot = (slot + 1) & (len(slots) - 1) {
			if held := &d.keys[slots[slot]-1]; held.prefix == k.prefix && held.size == k.size &&
				(k.size <= 8 || bytes.Equal(c.Values[held.at:held.at+k.size], value)) {
				break
			}
		}
		if slots[slot] == 0 {
			if d.Count == most || i >= probe && d.Count > i-i/5 || len(d.Values) > maxDictionaryBytes {
				return false
			}
			d.keys, d.Values = append(d.keys, k), append(d.Values, c.Values[at:end]...)
			d.Count++
			slots[slot] = int32(d.Count)
		}
		d.indexes[i], at = slots[slot]-1, end
	}
	return len(d.Values)+c.Count*bits.Len(uint(d.Count-1))/8+dictionaryOverhead < len(c.Values)
}

const (
	// maxDictionaryBytes bounds what a reader of a single page must fetch besides it.
	maxDictionaryBytes = 1 << 20
	// dictionaryOverhead is the header and frame of the extra page.
	dictionaryOverhead = 32
)

// key stands for a distinct value: most are no longer than its prefix.
type key struct {
	prefix   uint64
	size, at uint32 // in the chunk's values
}

// prefix returns the first eight bytes of a value, padded with zeros, as a number that compares as they do.
// The value must have that much capacity.
func prefix(value []byte) uint64 {
	return binary.BigEndian.Uint64(value[:8]) &^ (math.MaxUint64 >> (8 * min(uint(len(value)), 8)))
}
