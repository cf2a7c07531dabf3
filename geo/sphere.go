package geo

import "math"

// arcMargin, in degrees, absorbs the rounding of the trigonometry below.
const arcMargin = 1e-9

// sphericalBox grows the box of a path's vertices until it covers the great-circle
// arcs between them and, for a shell, the poles inside it.
func (w *Walker) sphericalBox(p Path, box Box) Box {
	if box.IsEmpty() {
		return box
	}
	box = arcsBox(p, box)
	switch {
	case p.Role != RoleShell:
	case w.Oriented:
		inside := p.LeftSide()
		w.Extent.NeedsOrientation = w.Extent.NeedsOrientation || inside.Large
		return inside.grow(box)
	case box.XMax-box.XMin > 180: // the smaller side of a narrower ring has no pole
		return p.LeftSide().smaller().grow(box)
	}
	return box
}

// arcsBox grows the box of a path's vertices until it covers the arcs, on both sides of a crossed antimeridian.
func arcsBox(p Path, box Box) Box {
	wraps := false
	for i := 1; i < p.Len(); i++ {
		a, b := p.At(i-1), p.At(i)
		step := b.X - a.X
		if math.IsNaN(step + a.Y + b.Y) {
			continue
		}
		wraps = wraps || math.Abs(step) > 180
		if top, ok := arcExtreme(a, b); ok {
			box.YMin = min(box.YMin, max(top-arcMargin, -90))
			box.YMax = max(box.YMax, min(top+arcMargin, 90))
		}
	}
	if wraps {
		return box.RoundTheGlobe()
	}
	return box
}

// arcExtreme returns the latitude at which the arc from a to b turns from north to south or back, if it does.
func arcExtreme(a, b Point) (latitude float64, ok bool) {
	u, v := unitVector(a), unitVector(b)
	// (u+v) x (v-u) is twice u x v, and keeps its digits when the arc is short.
	sum := [3]float64{u[0] + v[0], u[1] + v[1], u[2] + v[2]}
	difference := [3]float64{v[0] - u[0], v[1] - u[1], v[2] - u[2]}
	normal := cross(sum, difference)
	riseAtStart, riseAtEnd := cross(normal, u)[2], cross(normal, v)[2]
	if riseAtStart*riseAtEnd >= 0 {
		return 0, false
	}
	tilt := math.Atan2(math.Hypot(normal[0], normal[1]), math.Abs(normal[2])) * 180 / math.Pi
	return math.Copysign(tilt, riseAtStart), true
}

func unitVector(p Point) [3]float64 {
	sinLon, cosLon := math.Sincos(p.X * math.Pi / 180)
	sinLat, cosLat := math.Sincos(p.Y * math.Pi / 180)
	return [3]float64{cosLat * cosLon, cosLat * sinLon, sinLat}
}

func cross(a, b [3]float64) [3]float64 {
	return [3]float64{a[1]*b[2] - a[2]*b[1], a[2]*b[0] - a[0]*b[2], a[0]*b[1] - a[1]*b[0]}
}
