package sort

import (
	"math"
	"sync/atomic"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/parallel"
)

// Slabs double in size, so that a small job stays small and a large one gets huge pages.
const (
	firstSlab   = 256 << 10
	largestSlab = 32 << 20
)

// footprint returns the memory that rows take in a table.
func footprint(bytes, rows int64) int64 {
	const indexBytes = 28 // an entry, a place and a partition
	return bytes + rows*indexBytes
}

// table holds rows in memory, in a few large slabs that the garbage collector need not scan.
type table struct {
	slabLimit int
	slabs     [][]byte
	runs      []run
	rows      int

	entries []entry
	places  []place // of each row

	users atomic.Int64 // groups not yet released
	home  chan *table  // where it goes after them, to be filled again
}

// run is a batch's place in the table.
type run struct {
	place
	size, firstRow, rows int
}

type place struct {
	offset uint32
	slab   uint16
	box    uint16 // the longer side of a row's box, as the top half of a float32
}

func (p place) boxSize() float64 { return float64(math.Float32frombits(uint32(p.box) << 16)) }

// reserve returns room for a batch.
func (t *table) reserve(size, rows int) []byte {
	last := len(t.slabs) - 1
	if last < 0 || cap(t.slabs[last])-len(t.slabs[last]) < size {
		t.slabs = append(t.slabs, allocate[byte](max(size, min(firstSlab<<min(last+1, 10), t.slabLimit)))[:0])
		last++
	}
	start := len(t.slabs[last])
	t.slabs[last] = t.slabs[last][:start+size]
	t.runs = append(t.runs, run{place{offset: uint32(start), slab: uint16(last)}, size, t.rows, rows})
	t.rows += rows
	return t.slabs[last][start:]
}

// reset empties the table, and leaves it one slab of at least a size and not much more than a limit.
func (t *table) reset(size, limit int64, collect func()) {
	t.runs, t.rows = t.runs[:0], 0
	if len(t.slabs) != 1 || int64(cap(t.slabs[0])) < size || int64(cap(t.slabs[0])) > max(size, limit) {
		if t.slabs != nil { // the old slab must be gone before the new one comes
			t.slabs = nil
			collect()
		}
		t.slabs = [][]byte{allocate[byte](int(max(size, min(size+size/8, limit))))}
	}
	t.slabs[0] = t.slabs[0][:0]
}

func (t *table) batch(r run) geo.Batch { return t.slabs[r.slab][r.offset:][:r.size] }

// index returns an entry for each row, in order.
func (t *table) index(threads int, keepOrder bool) []entry {
	if cap(t.entries) < t.rows || cap(t.entries) > t.rows+t.rows/4 {
		t.entries, t.places = nil, nil
		t.entries, t.places = allocate[entry](t.rows+t.rows/16), allocate[place](t.rows+t.rows/16)
	}
	// Each row's place follows from the one before, so a run is a chain of cache misses. Those of several runs overlap.
	const together = 8
	_ = parallel.For(threads, (len(t.runs)+together-1)/together, func(i int) error {
		var left [together]run
		copy(left[:], t.runs[i*together:])
		for busy := true; busy; {
			busy = false
			for j := range left {
				r := &left[j]
				if r.rows == 0 {
					continue
				}
				row := geo.FirstRow(t.slabs[r.slab][r.offset:])
				r.box = uint16(math.Float32bits(max(row.Corner(2)-row.Corner(0), row.Corner(3)-row.Corner(1), 0)) >> 16)
				t.entries[r.firstRow], t.places[r.firstRow] = newEntry(row, r.firstRow, keepOrder), r.place
				r.offset, r.firstRow, r.rows, busy = r.offset+uint32(len(row)), r.firstRow+1, r.rows-1, true
			}
		}
		return nil
	})
	return t.entries[:t.rows]
}

func (t *table) row(e entry) geo.Row {
	at := t.places[e.row]
	return t.slabs[at.slab][at.offset:][:e.size]
}
