package projection

import "math"

// transverseMercator maps the conformal sphere, and carries that map to the ellipsoid by Krüger's series.
// Its domain is the hemisphere around the central meridian, less the parts where the series drift.
type transverseMercator struct {
	earth            *figure
	toGrid, toSphere series
	maxEasting       float64
}

// Each term of the series is about n·e^2x times the one before. This bound keeps the first that is left out
// below 0.2 mm, and ends the map 9,500 km out on the earth. It is also more than the series moves a point.
const maxTermRatio = 0.034

func newTransverseMercator(d *definition) *sheet {
	n := d.earth.thirdFlattening
	t := &transverseMercator{
		earth:      d.earth,
		toGrid:     kruegerSeries(kruegerForward, n),
		toSphere:   kruegerSeries(kruegerInverse, n),
		maxEasting: min(math.Log(maxTermRatio/n)/2, 3),
	}
	s := d.countFrom(naturalLatitude, d.naturalSheet(t))
	scale := d.number(naturalScale)
	if scale != -1 { // ESRI's way to orientate a grid to the south
		scale = d.scale(naturalScale)
	}
	return s.scaled(scale * d.earth.rectifyingRadius).reaching(halfPi)
}

func (t *transverseMercator) forward(points []Point) {
	t.earth.toConformal.applyToAll(points)
	points = points[t.forwardInLanes(points):]
	for i, p := range points {
		// On the sphere: the sine of the distance from the central meridian, and the distance along it.
		latitude, longitude := angleOf(p.Y), angleOf(p.X)
		points[i] = Point{latitude.cos * longitude.sin, atan2(latitude.sin, latitude.cos*longitude.cos)}
	}
	for i, p := range points {
		points[i].X = angle{p.X, math.Sqrt(1 - p.X*p.X)}.isometric()
	}
	for i, p := range points {
		shift := t.toGrid.complexShift(angleOf(p.Y), hyperbolicOf(p.X))
		grid := Point{p.X + imag(shift), p.Y + real(shift)}
		if max(math.Abs(grid.X), math.Abs(p.X)-maxTermRatio) > t.maxEasting {
			grid = nowhere
		}
		points[i] = grid
	}
}

func (t *transverseMercator) inverse(points []Point) {
	if done := t.inverseInLanes(points); done < len(points) {
		t.toConformalSphere(points[done:])
	}
	t.earth.fromConformal.applyToAll(points)
}

func (t *transverseMercator) toConformalSphere(points []Point) {
	var northings [batchSize]angle
	var eastings [batchSize]hyperbolic
	var shifts [batchSize]complex128
	for i, p := range points {
		if math.Abs(p.X) > t.maxEasting || math.Abs(p.Y) > math.Pi {
			points[i] = nowhere
		}
		northings[i], eastings[i] = angleOf(p.Y), hyperbolicOf(p.X)
	}
	for i, p := range points {
		shifts[i] = t.toSphere.complexShift(northings[i], eastings[i])
		points[i] = Point{p.X + imag(shifts[i]), p.Y + real(shifts[i])}
	}
	for i, p := range points {
		northings[i], eastings[i] = northings[i].nudged(real(shifts[i])), hyperbolicOf(p.X)
	}
	for i, p := range points {
		points[i] = fromTransverseSphere(eastings[i].sinh, northings[i], p.Y)
	}
}

// fromTransverseSphere takes the sinh of an easting on the unit sphere, and the northing in both its forms.
// The northing is the latitude of the foot point on the central meridian.
func fromTransverseSphere(sinh float64, foot angle, northing float64) Point {
	fromAxis := norm(sinh, foot.cos)
	if math.Abs(sinh) >= foot.cos/8 {
		return Point{atan2(sinh, foot.cos), atan2(foot.sin, fromAxis)}
	}
	// Within 7° of the meridian, the longitude and the drop from the foot point's latitude are small angles.
	excess := fromAxis - foot.cos
	drop := tinyAtan(foot.sin * excess / (1 + foot.cos*excess))
	return Point{smallAtan(sinh / foot.cos), northing - drop}
}
