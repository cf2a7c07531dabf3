package shapefile

import (
	"math"
	"math/bits"

	"github.com/geoparq/geoparq/geo"
)

// loops finds holes that are drawn as part of their shell. Where a hole touches the shell, Esri's
// ring leaves the outline at that vertex, runs round the hole and comes back. In GeoParquet's
// geometry model such a ring is invalid, and the same area is a shell with a hole of its own.
//
// As in GDAL 3.13, only records of several rings are split, so that both give the same geometry.
type loops struct {
	slots    []int32 // a hash table of vertices, plus one
	order    []int   // the vertices of the new rings
	kept     []int   // what is left of the ring at hand
	place    []int   // of each of its vertices in kept
	paths    []path
	xy, z, m []byte
	probe    []byte
	edges    edgeIndex
}

// fewestLoopVertices is those of a triangle with a triangular hole.
const fewestLoopVertices = 6

// separate gives each such hole a ring of its own. Other rings that touch or cross themselves stay as they are.
func (l *loops) separate(s *shape) {
	touching := false
	for _, p := range s.paths {
		touching = touching || l.revisits(s.coords(p), nil)
	}
	if !touching {
		return
	}
	l.order, l.paths = l.order[:0], l.paths[:0]
	for _, p := range s.paths {
		orderAt, pathsAt := len(l.order), len(l.paths)
		if l.cut(s, p) {
			continue
		}
		// Undo the attempt, and keep the ring whole.
		l.order, l.paths = l.order[:orderAt], l.paths[:pathsAt]
		for i := p.from; i < p.to; i++ {
			l.order = append(l.order, i)
		}
		l.paths = append(l.paths, path{orderAt, len(l.order), p.part})
	}
	s.paths = append(s.paths[:0], l.paths...)
	s.xy = pick(&l.xy, s.xy, 16, l.order)
	s.z = pick(&l.z, s.z, 8, l.order)
	s.m = pick(&l.m, s.m, 8, l.order)
}

// pick copies the items of the given indexes into a buffer, and returns it, or nil if from is.
func pick(buffer *[]byte, from []byte, size int, indexes []int) []byte {
	if from == nil {
		return nil
	}
	*buffer = (*buffer)[:0]
	for _, i := range indexes {
		*buffer = append(*buffer, from[size*i:][:size]...)
	}
	return *buffer
}

// revisits reports whether a ring comes back to a vertex before its end. If visit
// is not nil, it gets each vertex but the closing one, with the latest before it at that spot or none.
func (l *loops) revisits(xy []byte, visit func(vertex, earlier int)) (found bool) {
	n := len(xy) / 16
	if n > 0 && isClosed(xy) {
		n--
	}
	if n < fewestLoopVertices {
		return false
	}
	// The table is at most a quarter full. For a short ring it is emptier, since a collision is a branch mispredicted.
	const fewestSlots = 256
	shift := bits.LeadingZeros64(uint64(max(4*n, fewestSlots-1))) & 63
	l.slots = resize(l.slots, 1<<(64-shift))
	slots := l.slots
	clear(slots)
	for i := range n {
		spot := spotOf(xy, i)
		slot := int(spot.hash() >> shift)
		for slots[slot] != 0 && spotOf(xy, int(slots[slot]-1)) != spot {
			slot = (slot + 1) & (len(slots) - 1)
		}
		earlier := int(slots[slot]) - 1
		slots[slot] = int32(i + 1)
		if earlier != none && i-earlier > 2 {
			found = true
		}
		if visit != nil {
			visit(i, earlier)
		}
	}
	return found
}

// spot is the bits of a vertex.
type spot struct{ x, y uint64 }

func spotOf(xy []byte, i int) spot {
	vertex := xy[16*i : 16*i+16 : 16*i+16]
	return spot{le.Uint64(vertex), le.Uint64(vertex[8:])}
}

func (s spot) hash() uint64 { return (s.x*0x9e3779b97f4a7c15 + s.y) * 0xd6e8feb86659fd93 }

// cut splits a ring at the vertices that it revisits, and reports whether that gave one outline with holes in it.
func (l *loops) cut(s *shape, p path) bool {
	ring := s.flat(p)
	first := len(l.paths)
	l.kept = l.kept[:0]
	l.place = resize(l.place, ring.Len())
	closeRing := func(vertices []int) {
		start := len(l.order)
		l.order = append(l.order, vertices...)
		l.order = append(l.order, vertices[0])
		l.paths = append(l.paths, path{start, len(l.order), p.part})
	}
	l.revisits(ring.Coords, func(i, earlier int) {
		if earlier != none {
			if at := l.place[earlier]; at+2 < len(l.kept) && l.kept[at] == p.from+earlier {
				closeRing(l.kept[at:])
				l.kept = l.kept[:at]
			}
		}
		l.place[i] = len(l.kept)
		l.kept = append(l.kept, p.from+i)
	})
	if len(l.paths) == first || len(l.kept) < 3 {
		return false
	}
	closeRing(l.kept)
	return l.isOutlineWithHoles(s, l.paths[first:])
}

// isOutlineWithHoles reports whether every ring but the largest runs the other way round, inside that one.
func (l *loops) isOutlineWithHoles(s *shape, rings []path) bool {
	from := rings[0].from
	xy := pick(&l.probe, s.xy, 16, l.order[from:])
	flat := func(p path) geo.Path {
		return geo.Path{Ordinates: 2, Coords: xy[16*(p.from-from) : 16*(p.to-from)]}
	}
	largest, area := rings[0], 0.0
	for _, p := range rings {
		if a := flat(p).SignedArea(); math.Abs(a) > math.Abs(area) {
			largest, area = p, a
		}
	}
	shell := newOutline(flat(largest))
	l.edges = edgeIndex{boxes: l.edges.boxes[:0], steps: stepsPerVertex * int64(len(xy)/16)}
	for _, p := range rings {
		hole := flat(p)
		if p == largest {
			continue
		}
		if !(hole.SignedArea()*area < 0) {
			return false
		}
		for i := range hole.Len() {
			if l.edges.locate(&shell, hole.At(i)) == outside || l.edges.steps < 0 {
				return false
			}
		}
	}
	return true
}
