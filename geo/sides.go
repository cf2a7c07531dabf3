package geo

import "math"

// Side describes one of the two parts into which a ring divides the sphere.
type Side struct {
	// North and South say that it holds that pole. Either answer may come for a pole on the ring itself.
	North, South bool
	// Large says that it is half the sphere or more.
	Large bool
}

// LeftSide returns the side to the left of a ring of great-circle arcs, whose vertices are in degrees.
// Where rings are declared counter-clockwise, a polygon is what lies to the left of all its rings.
func (p Path) LeftSide() Side {
	var (
		turned float64 // radians of longitude, eastward
		swept  float64 // the area between the arcs and the equator, positive where they run east in the north
		noise  float64 // a bound on its rounding error
	)
	for i := 1; i < p.Len(); i++ {
		a, b := p.At(i-1), p.At(i)
		step := math.Remainder(b.X-a.X, 360) * math.Pi / 180
		if math.IsNaN(step + a.Y + b.Y) {
			continue
		}
		// The spherical excess of the trapezium between an arc and the equator.
		from, to := math.Tan(a.Y*math.Pi/360), math.Tan(b.Y*math.Pi/360)
		sin, cos := math.Sincos(step / 2)
		turned += step
		swept += 2 * math.Atan2(sin*(from+to), cos*(1+from*to))
		noise += math.Abs(step) * 0x1p-46
	}
	const hemisphere = 2 * math.Pi
	switch {
	case turned > math.Pi:
		return Side{North: true, Large: swept <= noise}
	case turned < -math.Pi:
		return Side{South: true, Large: swept <= noise}
	case swept > noise: // it runs clockwise round the side that has no pole
		return Side{North: true, South: true, Large: swept <= hemisphere+noise}
	}
	return Side{Large: -swept >= hemisphere-noise}
}

// smaller returns whichever is the smaller of this side and the other.
func (s Side) smaller() Side {
	if s.Large {
		return Side{North: !s.North, South: !s.South}
	}
	return s
}

// grow returns the box of the side, given that of its ring.
func (s Side) grow(box Box) Box {
	if s.North {
		box.YMax = max(box.YMax, 90)
	}
	if s.South {
		box.YMin = min(box.YMin, -90)
	}
	if s.North || s.South {
		return box.RoundTheGlobe()
	}
	return box
}
