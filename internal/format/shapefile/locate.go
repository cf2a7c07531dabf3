package shapefile

import (
	"slices"

	"github.com/geoparq/geoparq/geo"
)

// side is where a point lies with regard to a ring.
type side int

const (
	outside side = iota - 1
	onEdge
	inside
)

// outline is a ring, closed or not, in which points can be located.
type outline struct {
	geo.Path
	box  geo.Box
	tree int // where its nodes start in edgeIndex.boxes, or none
}

func newOutline(p geo.Path) outline { return outline{p, p.Box(), none} }

// boxAround returns the box of the vertices from first to last. It leaves out NaN.
func boxAround(p geo.Path, first, last int) geo.Box {
	return geo.Path{Ordinates: 2, Coords: p.Coords[16*first : 16*(last+1)]}.Box()
}

const edgesPerLeaf = 32

// edgeIndex locates points in rings by counting the edges that cross a ray to the right. Each ring
// is halved again and again into stretches, and only those whose box holds the point are looked into.
type edgeIndex struct {
	boxes []geo.Box // of the stretches; within a ring, node k has the children 2k and 2k+1
	steps int64     // left to take
}

func (e *edgeIndex) locate(o *outline, p geo.Point) side {
	last := o.Len() - 1
	if o.tree == none {
		size := treeSize(last, edgesPerLeaf)
		o.tree = len(e.boxes)
		e.boxes = slices.Grow(e.boxes, size)[:len(e.boxes)+size]
		e.build(o, 1, 0, last)
	}
	r := ray{from: p}
	r.meet(o.At(last), o.At(0))
	e.cast(&r, o, 1, 0, last)
	switch {
	case r.touched:
		return onEdge
	case r.odd:
		return inside
	}
	return outside
}

func (e *edgeIndex) build(o *outline, node, first, last int) (box geo.Box) {
	if last-first > edgesPerLeaf {
		middle := (first + last) / 2
		box = e.build(o, 2*node, first, middle).Union(e.build(o, 2*node+1, middle, last))
	} else {
		box = boxAround(o.Path, first, last)
	}
	e.boxes[o.tree+node] = box
	return box
}

func (e *edgeIndex) cast(r *ray, o *outline, node, first, last int) {
	e.steps--
	box := e.boxes[o.tree+node]
	p := r.from
	switch {
	case p.X < box.XMin: // wholly to the right, so only its ends matter
		r.odd = r.odd != r.separates(o.At(first), o.At(last))
	case p.X > box.XMax || p.Y < box.YMin || p.Y > box.YMax: // the ray misses it
	case last-first > edgesPerLeaf:
		e.cast(r, o, 2*node, first, (first+last)/2)
		e.cast(r, o, 2*node+1, (first+last)/2, last)
	default:
		e.steps -= int64(last - first)
		for i := first; i < last; i++ {
			r.meet(o.At(i), o.At(i+1))
		}
	}
}

// ray runs from a point to the right.
type ray struct {
	from    geo.Point
	odd     bool // it has crossed an odd number of edges
	touched bool // it starts on an edge
}

func (r *ray) separates(a, b geo.Point) bool { return (a.Y > r.from.Y) != (b.Y > r.from.Y) }

func (r *ray) meet(a, b geo.Point) {
	p := r.from
	if p.Y < min(a.Y, b.Y) || p.Y > max(a.Y, b.Y) {
		return
	}
	if t := turn(a, b, p); t == 0 && min(a.X, b.X) <= p.X && p.X <= max(a.X, b.X) {
		r.touched = true
	} else if r.separates(a, b) && (t > 0) == (b.Y > a.Y) {
		r.odd = !r.odd
	}
}

// turn is positive if a, b and c run counter-clockwise, and zero if they are in line.
func turn(a, b, c geo.Point) float64 {
	return float64((b.X-a.X)*(c.Y-a.Y)) - float64((c.X-a.X)*(b.Y-a.Y)) // the conversions forbid a fused multiply
}
