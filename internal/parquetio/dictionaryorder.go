package parquetio

import (
	"math"
	"math/bits"
	"slices"

	"github.com/geoparq/geoparq/internal/vector"
)

// fewestOrdered is the size below which a dictionary is not worth ordering.
const fewestOrdered = 256

// dictionaryOrder puts dictionaries of numbers in order. Neighbours then share their high bytes,
// and rounded ones repeat their low bytes at a steady distance, so the page takes about half the room.
type dictionaryOrder struct {
	entries, spare []uint64 // a coarse rank, and below it a place in the dictionary
	places         []int32  // new, by old
	values         []byte
}

// apply reorders a dictionary's values, and renumbers its indexes.
func (o *dictionaryOrder) apply(d *dictionary) {
	order, size := d.Order(), d.ValueSize
	if d.Count < fewestOrdered || order == Unordered || order >= Bytewise {
		return
	}
	o.values = append(o.values[:0], d.Values[vector.Headroom:]...)
	o.rank(order, size)
	o.sort()
	o.places = slices.Grow(o.places[:0], d.Count)[:d.Count]
	for place, entry := range o.entries {
		old := int(uint32(entry))
		o.places[old] = int32(place)
		copy(d.Values[vector.Headroom+place*size:], o.values[old*size:][:size])
	}
	for i, old := range d.indexes {
		d.indexes[i] = o.places[old]
	}
}

// The ranks are sorted by so many digits of so many bits. Values that those leave tied are near enough.
const rankDigits, digitBits = 3, 8

// rank fills the entries.
func (o *dictionaryOrder) rank(order Order, size int) {
	o.entries = o.entries[:0]
	least, greatest := uint64(math.MaxUint64), uint64(0)
	for value := range slices.Chunk(o.values, size) {
		rank := order.rank(value)
		least, greatest = min(least, rank), max(greatest, rank)
		o.entries = append(o.entries, rank)
	}
	shift := max(bits.Len64(greatest-least)-rankDigits*digitBits, 0)
	for place, rank := range o.entries {
		o.entries[place] = (rank-least)>>shift<<32 | uint64(place)
	}
}

// sort is a radix sort of the entries.
func (o *dictionaryOrder) sort() {
	o.spare = slices.Grow(o.spare[:0], len(o.entries))[:len(o.entries)]
	for shift := 32; shift < 32+rankDigits*digitBits; shift += digitBits {
		var starts [1 << digitBits]int32
		for _, entry := range o.entries {
			starts[byte(entry>>shift)]++
		}
		sum := int32(0)
		for digit, count := range starts {
			starts[digit], sum = sum, sum+count
		}
		for _, entry := range o.entries {
			start := &starts[byte(entry>>shift)]
			o.spare[*start] = entry
			*start++
		}
		o.entries, o.spare = o.spare, o.entries
	}
}
