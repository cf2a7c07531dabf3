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
	shift   uint
	// The distinct values as they are compared: numbers of 4 or 8 bytes, or else keys.
	numbers []uint64
	keys    []key
	seed    maphash.Seed
}

const (
	// maxDictionaryBytes bounds what a reader of a single page must fetch besides it.
	maxDictionaryBytes = 1 << 20
	// dictionaryOverhead is the header and frame of the extra page.
	dictionaryOverhead = 32
)

// build fills the dictionary, and reports whether it pays.
//
// An index takes about half as many bits as a repeat that zstd finds, and a fifth of the time,
// but new values need one too. So a dictionary pays if at most half of the values are new.
func (d *dictionary) build(c *column) bool {
	if c.Count == 0 || c.Type.V == format.Boolean {
		return false
	}
	d.Leaf = c.Leaf
	d.Reset(c.ValueSize, 0)
	d.numbers, d.keys = d.numbers[:0], d.keys[:0]
	size := bits.Len(uint(c.Count))
	d.slots, d.shift = append(d.slots[:0], make([]int32, 1<<size)...), uint(64-size)
	d.indexes = slices.Grow(d.indexes[:0], c.Count)[:c.Count]
	c.Values = slices.Grow(c.Values, keyBytes)
	index := d.indexArrays
	if c.ValueSize == 4 || c.ValueSize == 8 {
		index = d.indexNumbers
	}
	return index(c) && len(d.Values)+c.Count*bits.Len(uint(d.Count-1))/8+dictionaryOverhead < len(c.Values)
}

// add adds the value that is new at an index, unless too many have been. A start with next to no repeats settles it.
func (d *dictionary) add(value []byte, index int) bool {
	count := len(d.indexes)
	isHopeless := index >= max(count/8, 512) && d.Count > index-index/12
	if d.Count >= (count+1)/2 || isHopeless || len(d.Values) > maxDictionaryBytes {
		return false
	}
	d.Values = append(d.Values, value...)
	d.Count++
	return true
}

func (d *dictionary) firstSlot(hash uint64) int {
	return int((hash ^ hash>>32) * 0x9e3779b97f4a7c15 >> (d.shift & 63))
}

func (d *dictionary) indexNumbers(c *column) bool {
	values, width := c.Values[vector.Headroom:cap(c.Values)], c.ValueSize
	mask := uint64(math.MaxUint64) >> (64 - 8*width)
	slots, indexes := d.slots, d.indexes
	for i := range indexes {
		number := binary.LittleEndian.Uint64(values[i*width:i*width+8]) & mask
		slot := d.firstSlot(number)
		held := slots[slot]
		for held != 0 && d.numbers[held-1] != number {
			slot = (slot + 1) & (len(slots) - 1)
			held = slots[slot]
		}
		if held == 0 {
			if !d.add(values[i*width:][:width], i) {
				return false
			}
			d.numbers = append(d.numbers, number)
			held, slots[slot] = int32(d.Count), int32(d.Count)
		}
		indexes[i] = held - 1
	}
	return true
}

// key stands for a distinct value: most are no longer than its start.
type key struct {
	start    [2]uint64 // padded with zeros
	size, at uint32    // in the chunk's values
}

const keyBytes = 16

// startMasks holds, for each size, the bits of a key's start that belong to the value.
var startMasks = func() (masks [keyBytes + 1][2]uint64) {
	for size := range masks {
		masks[size] = [2]uint64{1<<(8*size) - 1, 1<<(8*max(size-8, 0)) - 1}
	}
	return masks
}()

func (d *dictionary) indexArrays(c *column) bool {
	slots, indexes, at := d.slots, d.indexes, vector.Headroom
	for i := range indexes {
		value, end := c.Next(at)
		size, mask := uint32(len(value)), &startMasks[min(len(value), keyBytes)]
		first := binary.LittleEndian.Uint64(value[:8]) & mask[0]
		second := binary.LittleEndian.Uint64(value[8:keyBytes]) & mask[1]
		hash := first + bits.RotateLeft64(second*0xff51afd7ed558ccd, 31)
		if size > keyBytes {
			hash = maphash.Bytes(d.seed, value)
		}
		slot := d.firstSlot(hash)
		for ; slots[slot] != 0; slot = (slot + 1) & (len(slots) - 1) {
			k := &d.keys[slots[slot]-1]
			if k.start[0] == first && k.start[1] == second && k.size == size &&
				(size <= keyBytes || bytes.Equal(c.Values[k.at:k.at+size], value)) {
				break
			}
		}
		if slots[slot] == 0 {
			if !d.add(c.Values[at:end], i) {
				return false
			}
			d.keys = append(d.keys, key{[2]uint64{first, second}, size, uint32(end) - size})
			slots[slot] = int32(d.Count)
		}
		indexes[i], at = slots[slot]-1, end
	}
	return true
}
