package geo

import "math"

// Role says what a run of vertices is to its geometry.
type Role uint8

// The roles of a [Path].
const (
	RolePoint Role = iota
	RoleLine
	RoleShell
	RoleHole
)

// missingVertices returns how many more vertices a run of so many needs. It may have none.
func (r Role) missingVertices(count int) int {
	switch {
	case count >= 4 || count == 0 || r == RolePoint:
		return 0
	case r == RoleLine:
		return max(2-count, 0)
	}
	return 4 - count
}

// Path is a run of vertices in canonical WKB.
type Path struct {
	Role      Role
	Ordinates int    // per vertex
	Offset    int    // of Coords in the WKB
	Coords    []byte // little-endian doubles
}

// Len returns the number of vertices.
func (p Path) Len() int { return len(p.Coords) / (8 * p.Ordinates) }

// At returns the X and Y of a vertex.
func (p Path) At(i int) Point { return placeOf(p.Coords[i*8*p.Ordinates:]) }

// Box returns the box of the vertices. It leaves out each ordinate that is NaN.
func (p Path) Box() Box { return planarBox(p.Coords, 8*p.Ordinates) }

// Reverse turns the vertices round, in place.
func (p Path) Reverse() {
	size := 8 * p.Ordinates
	for i, j := 0, len(p.Coords)-size; i < j; i, j = i+size, j-size {
		for k := range size {
			p.Coords[i+k], p.Coords[j+k] = p.Coords[j+k], p.Coords[i+k]
		}
	}
}

// SignedArea returns the area of a ring, positive when it runs counter-clockwise.
func (p Path) SignedArea() float64 { return RingArea(p.Coords, 8*p.Ordinates) }

// RingArea is [Path.SignedArea] for vertices that lie stride bytes apart.
func RingArea(coords []byte, stride int) float64 {
	if len(coords) < 3*stride {
		return 0
	}
	return twiceArea(coords, stride) / 2
}

// portableTwiceArea measures from the first vertex, which keeps the digits of small rings far from the origin.
func portableTwiceArea(coords []byte, stride int) (twice float64) {
	origin, previous := placeOf(coords), Point{}
	for at := stride; at <= len(coords)-16; at += stride {
		v := placeOf(coords[at : at+16 : at+16]).minus(origin)
		twice += previous.cross(v)
		previous = v
	}
	return twice
}

// portableBox returns the box of vertices that lie stride bytes apart. It leaves out each ordinate that is NaN.
func portableBox(coords []byte, stride int) Box {
	b := EmptyBox()
	for at := 0; at <= len(coords)-16; at += stride {
		p := placeOf(coords[at : at+16 : at+16])
		b = b.Union(Box{p.X, p.Y, p.X, p.Y})
	}
	if b.IsEmpty() { // min and max have no branches, but one NaN spoils them
		x, y := axisRange(coords, 0, stride), axisRange(coords, 8, stride)
		return Box{x.Min, y.Min, x.Max, y.Max}
	}
	return b
}

// laterRange is [axisRange] for Z or M, which it measures as if that were Y.
func laterRange(coords []byte, first, stride int) Range {
	if len(coords) == 0 {
		return emptyRange()
	}
	box := planarBox(coords[first-8:], stride)
	return Range{box.YMin, box.YMax}
}

func axisRange(coords []byte, first, stride int) Range {
	r := emptyRange()
	for at := first; at < len(coords); at += stride {
		if v := ordinate(coords[at:]); !math.IsNaN(v) {
			r = Range{min(r.Min, v), max(r.Max, v)}
		}
	}
	return r
}
