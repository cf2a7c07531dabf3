package wkbzstd

import "github.com/geoparq/geoparq/geo"

// geometryFinder searches WKB values, each after its 32-bit length.
type geometryFinder struct {
	ordinateFinder
	// searched is where the search has come to, and lastVertex where the latest vertex starts.
	searched, lastVertex int
	// gaps holds, by hash, the latest position of what lies between runs of vertices.
	gaps [1 << 10]int32
}

func (f *geometryFinder) search(to *frameWriter, at int) {
	f.start(to)
	f.searched, f.lastVertex = 0, 0
	clear(f.gaps[:])
	page, wkbAt := f.page, 0
	walker := geo.Walker{Unmeasured: true, Visit: func(p geo.Path) {
		f.path(wkbAt+p.Offset, len(p.Coords), 8*p.Ordinates)
	}}
	for len(page)-at >= 4 {
		size := int(load32(page, at))
		wkbAt = at + 4
		if size < 0 || size > len(page)-wkbAt {
			return
		}
		if points := pointRun(page[at:]); points > 1 {
			f.points(at, points, 4+size)
			at += points * (4 + size)
			continue
		}
		at = wkbAt + size
		_ = walker.Walk(page[wkbAt:at]) // what it cannot walk stays literal
	}
}

// path searches a run of vertices of stride bytes each, and the gap before it.
func (f *geometryFinder) path(first, size, stride int) {
	if size == 0 {
		return
	}
	page, end := f.page, first+size
	zeros := zeroLowBytes(page[first:min(end, first+32)])
	at, second := first+zeros, first+zeros+stride
	back := first - f.lastVertex
	isAligned := f.gap(at)
	f.searched, f.lastVertex = end, end-stride

	isClosed := size > 2*stride && size < window && string(page[first:first+stride]) == string(page[end-stride:end])
	if isClosed {
		end -= stride - zeros
	}
	if isAligned { // with an earlier path of as many vertices, whose offset now costs nothing
		stop := min(end, at+f.room(at))
		if size > stride && sameTop(load64(page, first), load64(page, first+stride)) > minMatch {
			stop = min(stop, second) // vertices that lie this close share more with each other
		}
		at = tops(&f.ordinateFinder, at, at+(stop-at)&^7)
	}
	if at < second {
		if back < window {
			f.ordinates(at, min(second, end), back)
		}
		at = second
	}
	f.ordinates(at, end, stride)
	if isClosed {
		f.room(end)
		f.match(end, stride-zeros, size-stride)
	}
}

// gap searches the lengths, types and counts that end at a position, and reports whether they repeat as a whole.
func (f *geometryFinder) gap(end int) bool {
	const shortest, longest = 4, 40
	page, at := f.page, f.searched
	if end-at < shortest || end-at > longest {
		return false
	}
	last := load64(page, end-8)
	slot := &f.gaps[(uint64(load32(page, at))+last>>(8*max(8-(end-at), 0)))*goldenMix>>54]
	earlier := int(*slot)
	*slot = int32(at)
	if at-earlier >= window || earlier == at || string(page[at:end]) != string(page[earlier:earlier+end-at]) {
		return false
	}
	f.room(at)
	f.match(at, end-at, at-earlier)
	return true
}

// pointHeader is a value's length, byte order and type.
const pointHeader = 9

// pointRun returns how many points of one type the values start with.
// They need no walk, which would cost more than the search.
func pointRun(values []byte) (n int) {
	if len(values) < pointHeader || values[4] != 1 {
		return 0
	}
	t := geo.GeometryType(load32(values, 5))
	if t >= 4000 || t.Flat() != geo.TypePoint || int(load32(values, 0)) != 5+8*t.Ordinates() {
		return 0
	}
	header := [pointHeader]byte(values)
	size := pointHeader + 8*t.Ordinates()
	for ; len(values) >= size && [pointHeader]byte(values) == header; values = values[size:] {
		n++
	}
	return n
}

// points searches two or more values of a size that are points of one type. Each header goes with the top before it.
func (f *geometryFinder) points(at, count, size int) {
	page, stride, end := f.page, size-pointHeader, at+count*size
	zeros := min(zeroLowBytes(page[at+pointHeader:at+size]), zeroLowBytes(page[end-stride:end]))
	f.path(at+pointHeader, stride, stride)
	for at += size; at < end; at += size {
		f.room(at)
		if from := max(at, f.covered); from+minMatch <= at+pointHeader {
			f.match(from, at+pointHeader-from, size)
		}
		stop, header := min(at+size+zeros, end), 0
		if stop < end && load64(page, stop+1) == load64(page, stop+1-size) {
			header = pointHeader
		}
		ordinate := at + pointHeader + zeros
		for ordinate+8 < stop {
			ordinate = f.ordinate(ordinate, stop, size, 0)
		}
		if ordinate+8 == stop {
			f.ordinate(ordinate, stop, size, header)
		}
	}
	f.searched, f.lastVertex = end, end-stride
}
