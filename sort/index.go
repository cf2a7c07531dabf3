package sort

import (
	"encoding/binary"
	"slices"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/hugepage"
	"github.com/geoparq/geoparq/internal/parallel"
)

// One goroutine indexes so many batches at once, a stride of rows from each.
const (
	interleaved = 16
	stride      = 16
)

// extremes tells of the rarest rows, so that the search for them can be skipped.
type extremes struct {
	longestSide uint16 // as in an address
	hasNowhere  bool
}

// index returns an entry for each row: in order, or at the place that is given for each.
func (a *arena) index(threads int, keepOrder bool, places []uint32) []entry {
	if a.isIndexed && places == nil {
		return a.entries[:a.rows]
	}
	if cap(a.entries) < a.rows || cap(a.entries) > a.rows+a.rows/4 {
		a.entries, a.addresses, a.spareAddresses = nil, nil, nil // so that a collection on the way frees them
		room := a.rows + a.rows/16
		a.entries = hugepage.Make[entry](room)
		a.addresses = hugepage.Make[address](room)
	}
	found := make([]extremes, ceilDiv(len(a.batches), interleaved))
	_ = parallel.For(threads, len(found), func(i int) error {
		x := indexer{arena: a, keepOrder: keepOrder, places: places}
		x.indexBatches(a.batches[i*interleaved : min((i+1)*interleaved, len(a.batches))])
		found[i] = x.found
		return nil
	})
	a.extremes, a.isIndexed = extremes{}, true
	for _, f := range found {
		a.extremes = extremes{max(a.longestSide, f.longestSide), a.hasNowhere || f.hasNowhere}
	}
	return a.entries[:a.rows]
}

// moveNowhereLast is the function of that name, for entries of this arena.
func (a *arena) moveNowhereLast(entries []entry) {
	if a.hasNowhere {
		moveNowhereLast(entries)
	}
}

type indexer struct {
	*arena
	keepOrder bool
	places    []uint32

	found   extremes
	touched byte // keeps the compiler from dropping the loads of warmUp
}

func (x *indexer) indexBatches(batches []storedBatch) {
	left := slices.Clone(batches)
	for len(left) > 0 {
		rows := stride
		for _, b := range left {
			rows = min(rows, b.rows)
		}
		x.warmUp(left, rows)
		for i := range left {
			x.indexRows(&left[i], rows)
		}
		left = slices.DeleteFunc(left, func(b storedBatch) bool { return b.rows == 0 })
	}
}

// warmUp fetches the headers of the next rows of each batch. A row's address follows from the one before,
// so a batch is a chain of cache misses. Those of all the batches overlap only in a loop as short as this.
func (x *indexer) warmUp(batches []storedBatch, rows int) {
	var space [interleaved][]byte
	rests := space[:len(batches)]
	for i, b := range batches {
		rests[i] = x.slabs[b.slab][b.offset:]
	}
	touched := x.touched
	for range rows {
		for i, rest := range rests {
			touched += rest[geo.RowHeaderSize-1]
			rests[i] = rest[binary.LittleEndian.Uint32(rest):]
		}
	}
	x.touched = touched
}

// indexRows takes rows off the start of a batch.
func (x *indexer) indexRows(b *storedBatch, rows int) {
	slab, at, found := x.slabs[b.slab], b.address, x.found
	for position := b.firstRow; position < b.firstRow+rows; position++ {
		row := geo.FirstRow(slab[at.offset:])
		at.side = max(sideOf(row.Corner(0), row.Corner(2)), sideOf(row.Corner(1), row.Corner(3)))
		x.addresses[position] = at
		at.offset += uint32(len(row))

		place := position
		if x.places != nil {
			place = int(x.places[position])
		}
		e := &x.entries[place]
		e.set(row, position, x.keepOrder)
		found = extremes{max(found.longestSide, at.side), found.hasNowhere || e.centre[0] == nowhere}
	}
	b.address, x.found = at, found
	b.firstRow += rows
	b.rows -= rows
}

// sideOf returns a length as an address holds it, which compares as the length does. That of an empty box is 0.
func sideOf(low, high float32) uint16 {
	if length := high - low; length > 0 {
		return truncateFloat(length)
	}
	return 0
}

// placeByNumber turns each row's number, which is below n, into its place in the order of the numbers.
// Rows with the same number keep their order. It returns where those of each start, and then the end.
func placeByNumber(threads int, numbers []uint32, n int) (starts []uint32) {
	// Each piece counts every number, so that there are few of them where the numbers are many.
	pieces := slices.Collect(slices.Chunk(numbers, max(pieceEntries, 16*n)))
	next := make([][]uint32, len(pieces)) // the place for each number's next row
	_ = parallel.For(threads, len(pieces), func(i int) error {
		counts := parallel.Private[uint32](n, n)
		for _, number := range pieces[i] {
			counts[number]++
		}
		next[i] = counts
		return nil
	})
	starts = make([]uint32, n+1)
	for number := range n {
		place := starts[number]
		for _, counts := range next {
			counts[number], place = place, place+counts[number]
		}
		starts[number+1] = place
	}
	_ = parallel.For(threads, len(pieces), func(i int) error {
		piece, places := pieces[i], next[i]
		for j, number := range piece {
			piece[j] = places[number]
			places[number]++
		}
		return nil
	})
	return starts
}
