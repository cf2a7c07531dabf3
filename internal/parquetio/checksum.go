package parquetio

import (
	"encoding/binary"
	"hash/maphash"
	"strings"

	"github.com/geoparq/geoparq/geo"
)

// ColumnHash hashes the cells of a column, each value together with the names that lead to it.
// A row's cells add up to the same whatever the order of its columns and their fields, however its lists
// are spelled, and whichever null columns it lacks. So an input and an output compare without any [Mapping].
type ColumnHash struct {
	seed   maphash.Seed
	nested bool
	leaves []leafHash
}

type leafHash struct {
	name  uint64 // odd, so that multiplying by it loses nothing
	steps []uint16
}

// NewColumnHash returns the hash for a column. As in a merge, the letter case
// of its name plays no part, nor does the name of the primary geometry.
func NewColumnHash(seed maphash.Seed, nodes []Node, primary bool) ColumnHash {
	type identity struct {
		primary      bool
		column, leaf string
	}
	id := identity{primary: primary}
	if !primary {
		id.column = strings.ToLower(nodes[0].Name)
	}
	h := ColumnHash{seed: seed, nested: IsNested(nodes)}
	for _, r := range routesOf(nodes) {
		id.leaf = r.path
		h.leaves = append(h.leaves, leafHash{maphash.Comparable(seed, id) | 1, r.steps})
	}
	return h
}

// RowHasher sums the hashes of rows. It is for one goroutine.
type RowHasher struct {
	// Sum is that of the rows ended so far.
	Sum uint64

	row     uint64
	entries []byte
}

// Add takes in a cell of the current row.
func (r *RowHasher) Add(column *ColumnHash, cell []byte) {
	if cell == nil {
		return
	}
	if !column.nested {
		r.row += column.leaves[0].name * maphash.Bytes(column.seed, cell)
		return
	}
	for _, leaf := range column.leaves {
		r.entries = r.entries[:0]
		var count uint64
		for count, cell = entryCount(cell); count > 0; count-- {
			var e entry
			e, cell = nextEntry(cell)
			passed := leaf.steps[e.definition]
			if passed == 0 {
				return // the whole column is null
			}
			r.entries = binary.LittleEndian.AppendUint16(r.entries, passed)
			r.entries = geo.AppendValue(append(r.entries, e.repetition), e.value)
		}
		r.row += leaf.name * maphash.Bytes(column.seed, r.entries)
	}
}

// EndRow adds the current row to the sum. It hashes the row again, so that cells cannot change rows unseen.
func (r *RowHasher) EndRow(seed maphash.Seed) {
	r.Sum += maphash.Comparable(seed, r.row)
	r.row = 0
}
