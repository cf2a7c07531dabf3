package sort

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/hugepage"
	"github.com/geoparq/geoparq/internal/parallel"
)

// Slabs double in size, so that a small job stays small and a large one gets huge pages.
const (
	firstSlab   = 256 << 10
	largestSlab = 32 << 20
)

// footprint returns the memory that rows take in an arena.
func footprint(bytes, rows int64) int64 {
	const indexBytes = 28 // an entry, an address and a partition's number
	return bytes + rows*indexBytes
}

// arena holds rows in memory, in a few large slabs that the garbage collector need not scan.
type arena struct {
	slabLimit int
	slabs     [][]byte
	batches   []storedBatch
	rows      int

	isIndexed bool
	entries   []entry
	addresses []address // of each row
	// spareAddresses is where they go when the rows are numbered anew.
	spareAddresses []address
	extremes

	users atomic.Int64 // groups not yet released
	pool  chan *arena  // where it goes after them, to be filled again
	used  parallel.Milestone
}

// storedBatch is where a batch lies in the arena.
type storedBatch struct {
	address
	size, firstRow, rows int
}

// address is where a row lies in the arena.
type address struct {
	offset uint32
	slab   uint16
	side   uint16 // the longer side of the row's box, as the top half of a float32
}

func truncateFloat(f float32) uint16 { return uint16(math.Float32bits(f) >> 16) }

func widenFloat(top uint16) float64 { return float64(math.Float32frombits(uint32(top) << 16)) }

// boxSize returns the longer side of a row's box, roughly, without fetching the row.
func (a *arena) boxSize(e entry) float64 { return widenFloat(a.addresses[e.row].side) }

// reserve returns room for a batch.
func (a *arena) reserve(size, rows int) []byte {
	last := len(a.slabs) - 1
	if last < 0 || cap(a.slabs[last])-len(a.slabs[last]) < size {
		doubled := firstSlab << min(len(a.slabs), 10)
		slab := hugepage.Make[byte](max(size, min(doubled, a.slabLimit)))
		a.slabs = append(a.slabs, slab[:0])
		last++
	}
	start := len(a.slabs[last])
	a.slabs[last] = a.slabs[last][:start+size]
	at := address{offset: uint32(start), slab: uint16(last)}
	a.batches = append(a.batches, storedBatch{address: at, size: size, firstRow: a.rows, rows: rows})
	a.rows += rows
	return a.slabs[last][start:]
}

// reset empties the arena, and leaves it one slab of at least a size and not much more than a limit.
func (a *arena) reset(size, limit int64, collect func()) {
	a.batches = a.batches[:0]
	a.rows, a.isIndexed = 0, false
	if len(a.slabs) == 1 {
		if room := int64(cap(a.slabs[0])); size <= room && room <= max(size, limit) {
			a.slabs[0] = a.slabs[0][:0]
			return
		}
	}
	if a.slabs != nil { // the old slab must be gone before the new one comes
		a.slabs = nil
		collect()
	}
	room := max(size, min(size+size/8, limit)) // a little more, so that the next rows may fit too
	a.slabs = [][]byte{hugepage.Make[byte](int(room))[:0]}
}

func (a *arena) batch(b storedBatch) geo.Batch { return a.slabs[b.slab][b.offset:][:b.size] }

func (a *arena) row(e entry) geo.Row {
	at := a.addresses[e.row]
	return a.slabs[at.slab][at.offset:][:e.size]
}

// appendRows appends the row of each entry.
func (a *arena) appendRows(rows []geo.Row, entries []entry) []geo.Row {
	var found [256]address
	for some := range slices.Chunk(entries, len(found)) {
		for i := range some { // a loop this short has many of its cache misses under way at once
			found[i] = a.addresses[some[i].row]
		}
		for i, at := range found[:len(some)] {
			rows = append(rows, a.slabs[at.slab][at.offset:][:some[i].size])
		}
	}
	return rows
}

// release says that one group needs its rows no more.
func (a *arena) release() {
	a.used.Reach()
	if a.users.Add(-1) == 0 && a.pool != nil {
		a.pool <- a
	}
}
