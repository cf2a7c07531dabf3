package projection

import "math"

// A figure is an ellipsoid whose semi-major axis is 1, with the latitudes that map it onto spheres:
// the conformal one keeps angles, the authalic one areas, and the rectifying one distances along a meridian.
type figure struct {
	flattening      float64
	thirdFlattening float64
	e2              float64 // the square of the eccentricity

	authalicRadius, rectifyingRadius float64

	toConformal, fromConformal   series
	toAuthalic, fromAuthalic     series
	toRectifying, fromRectifying series
}

func newFigure(flattening float64) *figure {
	if flattening == 0 {
		return &figure{authalicRadius: 1, rectifyingRadius: 1}
	}
	n := flattening / (2 - flattening)
	f := &figure{flattening: flattening, thirdFlattening: n, e2: flattening * (2 - flattening)}
	e := math.Sqrt(f.e2)

	f.toConformal = fitSeries(func(latitude float64) float64 {
		isometric := math.Asinh(math.Tan(latitude)) - e*math.Atanh(e*math.Sin(latitude))
		return math.Atan(math.Sinh(isometric)) - latitude
	})
	f.fromConformal = f.toConformal.reversed()

	areaBelow := func(sin float64) float64 { return (1 - f.e2) * (sin/(1-f.e2*sin*sin) + math.Atanh(e*sin)/e) }
	f.authalicRadius = math.Sqrt(areaBelow(1) / 2)
	f.toAuthalic = fitSeries(func(latitude float64) float64 {
		return math.Asin(areaBelow(math.Sin(latitude))/areaBelow(1)) - latitude
	})
	f.fromAuthalic = f.toAuthalic.reversed()

	krueger := kruegerSeries(kruegerForward, n)
	f.rectifyingRadius = polynomial([]float64{1, 1.0 / 4, 1.0 / 64, 1.0 / 256}, n*n) / (1 + n)
	f.toRectifying = fitSeries(func(latitude float64) float64 {
		return krueger.apply(f.toConformal.apply(latitude)) - latitude
	})
	f.fromRectifying = f.toRectifying.reversed()
	return f
}

func (f *figure) isSphere() bool { return f.flattening == 0 }

// normalRadius is the radius of curvature across the meridian.
func (f *figure) normalRadius(latitude angle) float64 {
	return 1 / math.Sqrt(1-f.e2*latitude.sin*latitude.sin)
}

// meridianRadius is the radius of curvature along the meridian.
func (f *figure) meridianRadius(latitude angle) float64 {
	normal := f.normalRadius(latitude)
	return (1 - f.e2) * normal * normal * normal
}

func (f *figure) parallelRadius(latitude float64) float64 {
	a := angleOf(latitude)
	return a.cos * f.normalRadius(a)
}

// arc is the distance from the equator.
func (f *figure) arc(latitude float64) float64 {
	return f.rectifyingRadius * f.toRectifying.apply(latitude)
}

func (f *figure) withArc(arc float64) float64 {
	return f.fromRectifying.apply(arc / f.rectifyingRadius)
}

// isometric is Mercator's northing.
func (f *figure) isometric(latitude float64) float64 {
	return f.toConformal.toAngle(latitude).isometric()
}

func (f *figure) withIsometric(northing float64) float64 {
	return f.fromConformal.toRadians(withIsometric(northing))
}

// toIsometric replaces the latitudes of places.
func (f *figure) toIsometric(places []Point) {
	f.toConformal.applyToAll(places)
	places = places[isometricsInLanes(places):]
	for i, p := range places {
		places[i].Y = isometricOf(p.Y)
	}
}

// fromIsometric undoes toIsometric.
func (f *figure) fromIsometric(places []Point) {
	for i, p := range places {
		places[i].Y = math.Exp(-p.Y) // the tangent of half the way to the north pole
	}
	for i, p := range places {
		places[i].Y = halfPi - 2*atan2(p.Y, 1)
	}
	f.fromConformal.applyToAll(places)
}

// area is that between the equator and a parallel, for one radian of longitude.
func (f *figure) area(latitude float64) float64 {
	return f.authalicRadius * f.authalicRadius * f.toAuthalic.toAngle(latitude).sin
}

func (f *figure) withArea(area float64) float64 {
	return f.fromAuthalic.toRadians(withSine(area / (f.authalicRadius * f.authalicRadius)))
}
