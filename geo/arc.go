package geo

import "math"

// SegmentsPerQuarter is how many segments stand for a quarter of a circle, as in PostGIS.
// They stray from it by at most 0.031% of its radius.
const SegmentsPerQuarter = 32

func placeOf(vertex []byte) Point { return Point{ordinate(vertex), ordinate(vertex[8:])} }

func (p Point) minus(o Point) Point { return Point{p.X - o.X, p.Y - o.Y} }

func (p Point) length() float64 { return math.Hypot(p.X, p.Y) }

func (p Point) precedes(o Point) bool { return p.X < o.X || p.X == o.X && p.Y < o.Y }

// The conversions forbid a fused multiply, with which the order of the operands would change the last digit.
func (p Point) cross(o Point) float64 { return float64(p.X*o.Y) - float64(p.Y*o.X) }
func (p Point) dot(o Point) float64   { return float64(p.X*o.X) + float64(p.Y*o.Y) }

// sweeps returns the angles through which an arc turns from a to b and from b to c, positive counter-clockwise.
// Both are 0 if the points lie in a line, as far as their digits can tell, or are not finite.
func sweeps(a, b, c Point) (before, after float64) {
	largest := max(a.length(), b.length(), c.length())
	rounding := largest * 0x1p-50
	toA, toC := a.minus(b), c.minus(b)
	if isCircle := a.minus(c).length() <= rounding && min(toA.length(), toC.length()) > rounding; isCircle {
		if c.precedes(a) {
			return -math.Pi, -math.Pi
		}
		return math.Pi, math.Pi
	}
	if bends := math.Abs(toA.cross(toC)) > rounding*max(toA.length(), toC.length()); !bends {
		return 0, 0
	}
	return sweep(a, b, c), sweep(b, c, a)
}

// sweep is twice the angle under which an arc's ends are seen from another point of its circle.
// That needs no centre, which for a flat arc is far away and has few good digits.
func sweep(from, to, other Point) float64 {
	u, v := from.minus(other), to.minus(other)
	return 2 * math.Atan2(u.cross(v), u.dot(v))
}

// appendArc appends the vertices that follow from, in equal steps along an arc that turns through an angle.
// The last is to, exactly. Z and M change evenly along the way.
func appendArc(dst, from, to []byte, angle float64) []byte {
	const step = math.Pi / 2 / SegmentsPerQuarter
	const slack = 1e-6 // so that rounding gives a quarter circle no further segment
	segments := math.Ceil(math.Abs(angle)/step - slack)
	// Neighbours run along a shared arc in opposite directions. Both measure from the same end, and so leave no gap.
	backward := placeOf(to).precedes(placeOf(from))
	for i := 1.0; i < segments; i++ {
		if backward {
			dst = appendOnArc(dst, to, from, -angle, (segments-i)/segments)
		} else {
			dst = appendOnArc(dst, from, to, angle, i/segments)
		}
	}
	return append(dst, to...)
}

// appendOnArc appends the vertex that lies a share of the way along an arc.
func appendOnArc(dst, from, to []byte, angle, share float64) []byte {
	// The chord to that vertex is the whole arc's chord, scaled and turned.
	start := placeOf(from)
	chord := placeOf(to).minus(start)
	scale := math.Sin(share*angle/2) / math.Sin(angle/2)
	sin, cos := math.Sincos((share - 1) * angle / 2)
	dst = AppendOrdinate(dst, start.X+scale*(chord.X*cos-chord.Y*sin))
	dst = AppendOrdinate(dst, start.Y+scale*(chord.X*sin+chord.Y*cos))
	for at := 16; at < len(from); at += 8 {
		first, last := ordinate(from[at:]), ordinate(to[at:])
		if known := math.Abs(first) <= largestReal && math.Abs(last) <= largestReal; known {
			dst = AppendOrdinate(dst, first+share*(last-first))
		} else {
			dst = AppendNoOrdinate(dst)
		}
	}
	return dst
}
