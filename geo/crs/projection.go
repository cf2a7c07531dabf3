package crs

import "math"

// A projection is a conversion reduced to what decides where a point lands.
type projection struct {
	code   int              // the method's EPSG code
	name   string           // the method's folded name, when it has no code
	values map[role]float64 // in degrees, metres or as ratios
	sphere bool
}

// projectionOf returns the zero projection for a CRS that has none.
func projectionOf(d *document) projection {
	op := d.horizontal().Conversion
	if op == nil {
		return projection{}
	}
	major, minor := d.datum().semiAxes()
	p := projection{code: op.Method.ID.epsg(), values: map[role]float64{}, sphere: major == minor}
	if p.code == 0 {
		p.code = methodNamed(fold(op.Method.Name)).code
	}
	if p.code == 0 {
		p.name = fold(op.Method.Name)
	}
	for _, parameter := range op.Parameters {
		r := roleOf(parameter)
		if _, taken := p.values[r]; taken {
			r = role(fold(parameter.Name)) // a few methods have two latitudes of origin
		}
		p.values[r] = parameter.Unit.standard(parameter.Value.number)
	}

	if second, ok := p.values[parallel2]; ok && second < p.values[parallel1] {
		p.values[parallel1], p.values[parallel2] = second, p.values[parallel1]
	}
	if p.code == mercatorB {
		// A standard parallel is another way to state the scale at the equator.
		sin, cos := math.Sincos(p.values[parallel1] * radiansPerDegree)
		eccentricitySquared := 1 - minor*minor/(major*major)
		p.code = mercatorA
		p.values[scale] = cos / math.Sqrt(1-eccentricitySquared*sin*sin)
		delete(p.values, parallel1)
	}
	return p
}

func (p projection) value(r role) float64 {
	if value, ok := p.values[r]; ok {
		return value
	}
	return neutral(r)
}

// origin is one number that differs between most projections on a datum.
func (p projection) origin() float64 {
	return p.values[easting] + p.values[northing] + 1e5*math.Sin(p.values[longitude]*radiansPerDegree)
}

func (p projection) equal(o projection, loose bool) bool {
	sameMethod := p.code == o.code || (loose || p.sphere) && familyOf(p.code) == familyOf(o.code)
	return sameMethod && p.name == o.name && p.valuesAreIn(o) && o.valuesAreIn(p)
}

func (p projection) valuesAreIn(o projection) bool {
	for r, value := range p.values {
		if !sameValue(r, value, o.value(r)) {
			return false
		}
	}
	return true
}

func sameValue(r role, a, b float64) bool {
	switch r {
	case easting, northing, height:
		return near(a, b, metreTolerance)
	case longitude, azimuth, skew:
		return sameAngle(a, b)
	case latitude, parallel1, parallel2:
		return near(a, b, degreeTolerance)
	}
	return near(a, b, scaleTolerance)
}
