package projection

import "math"

// formulas are the mathematics of a method, and work in place. Longitudes count from the central meridian,
// and lengths are in semi-major axes. A result that is not finite means that there is none.
//
// The common methods take all points through one short step at a time. The processor then overlaps
// the points, where it would wait on one point's long chain of arithmetic.
type formulas interface {
	forward([]Point)
	inverse([]Point) // takes batchSize points at most
}

const batchSize = 16

// pointFormulas are formulas that take one point at a time.
type pointFormulas interface {
	forward(Point) Point
	inverse(Point) Point
}

type pointwise struct{ pointFormulas }

func (f pointwise) forward(points []Point) {
	for i, p := range points {
		points[i] = f.pointFormulas.forward(p)
	}
}

func (f pointwise) inverse(points []Point) {
	for i, p := range points {
		points[i] = f.pointFormulas.inverse(p)
	}
}

const (
	// angleSlack forgives the rounding in a change of units, so that 180° and 90° are still themselves.
	angleSlack = 1e-12
	// rimSlack, about a centimetre, lets a point on the rim of a map come back after it was rounded.
	rimSlack = 2e-9
)

var nowhere = Point{math.NaN(), math.NaN()}

// A sheet does what all methods share: it places the formulas on the globe and on the grid, and guards their domain.
type sheet struct {
	formulas formulas
	meridian float64

	// The domain: how far east and west of the meridian it reaches, and its latitudes.
	reach, south, north float64
	cut                 bool // along the opposite meridian
	repeats             bool // to the east and west, as a cylinder does when it is rolled on

	origin      Point // in the formulas' plane
	falseOrigin Point // the same place on the grid
	scale       Point
	perMetre    Point // the reciprocal of scale

	// What comes before and after the formulas, for points that need no special care.
	fromGlobe, toGrid, fromGrid, toGlobe move
}

// A move takes a point to (p - from) × scale + to, if p - from lies between low and high.
type move struct{ from, scale, to, low, high Point }

func newSheet(f formulas, meridian float64, falseOrigin Point) *sheet {
	return &sheet{
		formulas:    f,
		meridian:    meridian,
		reach:       math.Pi,
		south:       -halfPi,
		north:       halfPi,
		falseOrigin: falseOrigin,
		scale:       Point{1, 1},
	}
}

func (s *sheet) stretched(x, y float64) *sheet {
	s.scale = Point{s.scale.X * x, s.scale.Y * y}
	return s
}

func (s *sheet) scaled(factor float64) *sheet { return s.stretched(factor, factor) }

// resize is the last step in making a sheet.
func (s *sheet) resize(semiMajor float64) {
	s.scaled(semiMajor)
	s.perMetre = Point{1 / s.scale.X, 1 / s.scale.Y}

	nothing := math.Copysign(0, -1) // to add, since 0 would change the sign of a zero
	same, low, high := Point{1, 1}, Point{-s.reach, s.south}, Point{s.reach, s.north}
	lowest, highest := Point{-math.MaxFloat64, -math.MaxFloat64}, Point{math.MaxFloat64, math.MaxFloat64}
	s.fromGlobe = move{Point{s.meridian, 0}, same, Point{nothing, nothing}, low, high}
	s.toGrid = move{s.origin, s.scale, s.falseOrigin, lowest, highest}
	s.fromGrid = move{s.falseOrigin, s.perMetre, s.origin, lowest, highest}
	s.toGlobe = move{Point{}, same, Point{s.meridian, nothing}, low, high}
}

func (s *sheet) withSeam() *sheet {
	s.cut = true
	return s
}

func (s *sheet) asCylinder() *sheet {
	s.repeats = true
	return s.withSeam()
}

func (s *sheet) reaching(longitude float64) *sheet {
	s.reach = longitude
	return s
}

// around limits the domain to a distance in longitude and latitude from a point on the central meridian.
func (s *sheet) around(latitude, distance float64) *sheet {
	s.south = max(latitude-distance, -halfPi)
	s.north = min(latitude+distance, halfPi)
	return s.reaching(distance)
}

func (s *sheet) Seam() (longitude float64, ok bool) {
	if !s.cut {
		return 0, false
	}
	return math.Remainder(s.meridian+math.Pi, 2*math.Pi), true
}

func (s *sheet) Forward(points []Point) {
	for i := s.fromGlobe.applyInLanes(points); i < len(points); i++ {
		p := points[i]
		p.X -= s.meridian
		if !s.contains(p) {
			p = s.admit(p)
		}
		points[i] = p
	}
	s.formulas.forward(points)
	for i := s.toGrid.applyInLanes(points); i < len(points); i++ {
		p := points[i]
		p.X = (p.X-s.origin.X)*s.scale.X + s.falseOrigin.X
		p.Y = (p.Y-s.origin.Y)*s.scale.Y + s.falseOrigin.Y
		if !isFinite(p.X + p.Y) {
			p = nowhere
		}
		points[i] = p
	}
}

func (s *sheet) Inverse(points []Point) {
	var plane [batchSize]Point // what the formulas were given, for rescue
	for len(points) > 0 {
		batch := points[:min(len(points), len(plane))]
		points = points[len(batch):]
		for i := s.fromGrid.applyInLanes(batch); i < len(batch); i++ {
			p := &batch[i]
			p.X = (p.X-s.falseOrigin.X)*s.perMetre.X + s.origin.X
			p.Y = (p.Y-s.falseOrigin.Y)*s.perMetre.Y + s.origin.Y
		}
		copy(plane[:], batch)
		s.formulas.inverse(batch)
		for i := s.toGlobe.applyInLanes(batch); i < len(batch); i++ {
			if !s.contains(batch[i]) {
				batch[i] = s.rescue(batch[i:i+1], plane[i])
			}
			batch[i].X += s.meridian
		}
	}
}

func (s *sheet) contains(place Point) bool {
	return math.Abs(place.X) <= s.reach && place.Y >= s.south && place.Y <= s.north
}

func (s *sheet) nearest(place Point) Point {
	return Point{clamp(place.X, -s.reach, s.reach), clamp(place.Y, s.south, s.north)}
}

// admit takes a place that is outside the domain only by whole turns or by rounding into it.
func (s *sheet) admit(place Point) Point {
	if math.Abs(place.X) > math.Pi+angleSlack {
		place.X = math.Remainder(place.X, 2*math.Pi)
	}
	inside := s.nearest(place)
	sameMeridian := math.Abs(inside.X-place.X) <= angleSlack || isPole(place.Y) && isFinite(place.X)
	if sameMeridian && math.Abs(inside.Y-place.Y) <= angleSlack {
		return inside
	}
	return nowhere
}

// rescue judges a place outside the domain that the formulas gave for a point of the plane.
// The place comes in a slice of one, which is overwritten.
func (s *sheet) rescue(slot []Point, point Point) Point {
	place := slot[0]
	inside := s.nearest(place)
	if s.repeats && math.Abs(place.X) <= 2*math.Pi+rimSlack {
		inside.X = place.X // maps of the Pacific run on past 180°
	}
	slot[0] = inside
	s.formulas.forward(slot)
	if rim := slot[0]; norm(rim.X-point.X, rim.Y-point.Y) <= rimSlack {
		return inside
	}
	return nowhere
}
