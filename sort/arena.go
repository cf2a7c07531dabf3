package sort

import (
	"math"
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

// interleaved is how many batches one goroutine indexes at once.
const interleaved = 8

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

	entries   []entry
	addresses []address // of each row
	// spareAddresses is where they go when the rows are numbered anew.
	spareAddresses []address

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

// boxSize returns the longer side of a row's box, roughly, without fetching the row.
func (a *arena) boxSize(e entry) float64 {
	return float64(math.Float32frombits(uint32(a.addresses[e.row].side) << 16))
}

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
	a.rows = 0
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

// index returns an entry for each row, in order.
func (a *arena) index(threads int, keepOrder bool) []entry {
	if cap(a.entries) < a.rows || cap(a.entries) > a.rows+a.rows/4 {
		a.entries, a.addresses, a.spareAddresses = nil, nil, nil // so that a collection on the way frees them
		room := a.rows + a.rows/16
		a.entries = hugepage.Make[entry](room)
		a.addresses = hugepage.Make[address](room)
	}
	_ = parallel.For(threads, ceilDiv(len(a.batches), interleaved), func(i int) error {
		a.indexBatches(a.batches[i*interleaved:], keepOrder)
		return nil
	})
	return a.entries[:a.rows]
}

// indexBatches indexes the first few batches, taking a row from each in turn. A row's address follows
// from the one before, so a batch is a chain of cache misses, and those of several batches overlap.
func (a *arena) indexBatches(batches []storedBatch, keepOrder bool) {
	var left [interleaved]storedBatch
	copy(left[:], batches)
	for busy := true; busy; {
		busy = false
		for i := range left {
			b := &left[i]
			if b.rows == 0 {
				continue
			}
			row := geo.FirstRow(a.slabs[b.slab][b.offset:])
			width := row.Corner(2) - row.Corner(0)
			height := row.Corner(3) - row.Corner(1)
			b.side = truncateFloat(max(width, height, 0))
			a.entries[b.firstRow] = newEntry(row, b.firstRow, keepOrder)
			a.addresses[b.firstRow] = b.address
			b.offset += uint32(len(row))
			b.firstRow++
			b.rows--
			busy = true
		}
	}
}

func (a *arena) row(e entry) geo.Row {
	at := a.addresses[e.row]
	return a.slabs[at.slab][at.offset:][:e.size]
}

// release says that one group needs its rows no more.
func (a *arena) release() {
	a.used.Reach()
	if a.users.Add(-1) == 0 && a.pool != nil {
		a.pool <- a
	}
}
