package parquetio

import (
	"math"
	"math/bits"
	"slices"

	"github.com/geoparq/geoparq/internal/radix"
	"github.com/geoparq/geoparq/internal/vector"
)

// fewestOrdered is the size below which a dictionary is not worth ordering.
const fewestOrdered = 256

// dictionaryOrder puts dictionaries of numbers in order. Neighbours then share their high bytes,
// and rounded ones repeat their low bytes at a steady distance, so the page takes about half the room.
type dictionaryOrder struct {
	ranks   []uint64
	entries []radix.Entry
	places  []int32 // new, by old
	values  []byte
}

// apply reorders a dictionary's values, and renumbers its indexes.
func (o *dictionaryOrder) apply(d *dictionary) {
	order, size := d.Order(), d.ValueSize
	if d.Count < fewestOrdered || order == Unordered || order >= Bytewise {
		return
	}
	o.values = append(o.values[:0], d.Values[vector.Headroom:]...)
	o.places = slices.Grow(o.places[:0], d.Count)[:d.Count]
	for place, entry := range o.sorted(order, size) {
		old := int(entry.Value())
		o.places[old] = int32(place)
		copy(d.Values[vector.Headroom+place*size:], o.values[old*size:][:size])
	}
	for i, old := range d.indexes {
		d.indexes[i] = o.places[old]
	}
}

// rankBits is how finely values are told apart. Those that it leaves tied are near enough.
const rankBits = 24

// sorted returns the old places in the order of their values.
func (o *dictionaryOrder) sorted(order Order, size int) []radix.Entry {
	o.ranks = o.ranks[:0]
	least, greatest := uint64(math.MaxUint64), uint64(0)
	for value := range slices.Chunk(o.values, size) {
		rank := order.rank(value)
		least, greatest = min(least, rank), max(greatest, rank)
		o.ranks = append(o.ranks, rank)
	}
	count, shift := len(o.ranks), max(bits.Len64(greatest-least)-rankBits, 0)
	o.entries = slices.Grow(o.entries[:0], 2*count)[:2*count]
	for place, rank := range o.ranks {
		o.entries[place] = radix.NewEntry(uint32((rank-least)>>shift), uint32(place))
	}
	return radix.Sort(o.entries[:count], o.entries[count:], bits.Len64((greatest-least)>>shift))
}
