package crs

import (
	"math"
	"slices"
	"strings"
)

// Values this close are one value rounded in two ways. Each moves a point by a millimetre or so.
const (
	metreTolerance  = 5e-4
	degreeTolerance = 1e-8
	scaleTolerance  = 1e-10
	unitTolerance   = 2e-9 // relative; Benoit's two feet differ by 5e-9
)

func near(a, b, tolerance float64) bool { return math.Abs(a-b) <= tolerance }

func sameAngle(a, b float64) bool { return near(math.Remainder(a-b, 360), 0, degreeTolerance) }

// fold drops what the dialects spell differently: case, punctuation, and ESRI's prefix for datums.
// It keeps "+", since CH1903+ is not CH1903.
func fold(name string) string {
	name = strings.TrimPrefix(strings.ToLower(name), "d_")
	name = strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' || r == '+' {
			return r
		}
		return -1
	}, name)
	return strings.TrimSuffix(name, "ensemble")
}

// isLonLat recognises two-dimensional WGS 84 in degrees without opening the table.
func isLonLat(d *document) bool {
	wgs84 := wgs84()
	return slices.Contains([]string{"worldgeodeticsystem1984", "wgs1984", "wgs84"}, fold(d.datum().Name)) &&
		d.Base == nil && sameFigure(d.datum(), wgs84.Datum) && sameAxes(d, wgs84)
}

func wgs84() *document {
	return &document{
		Type: geographicCRS, Name: "WGS 84", ID: epsg(4326),
		Datum: &datum{
			Type: "GeodeticReferenceFrame", Name: "World Geodetic System 1984",
			Ellipsoid: &ellipsoid{Name: "WGS 84", SemiMajor: measure{Value: 6378137}, InverseFlattening: 298.257223563},
		},
		System: &system{ellipsoidal, []axis{
			newAxis(ellipsoidal, "north", degree()),
			newAxis(ellipsoidal, "east", degree()),
		}},
	}
}

func equivalent(a, b *document) bool { return new(reader).equivalent(a, b) }

func (t *reader) equivalent(a, b *document) bool {
	return a != nil && b != nil && t.sameDatum(a, b) && t.agree(a.unbound(), b.unbound(), false)
}

func (t *reader) sameDatum(a, b *document) bool {
	x, y := t.datumsLike(a.datum()), t.datumsLike(b.datum())
	if len(x) > 0 || len(y) > 0 {
		return len(x) > 0 && len(y) > 0 && x[0] == y[0]
	}
	// Only its shift to WGS 84 places a datum that the table lacks.
	sameName := fold(a.datum().Name) == fold(b.datum().Name)
	return sameName && sameFigure(a.datum(), b.datum()) && sameShift(a.Shift, b.Shift)
}

func sameShift(a, b *operation) bool {
	if a == nil || b == nil {
		return a == b
	}
	return fold(a.Method.Name) == fold(b.Method.Name) && slices.EqualFunc(a.Parameters, b.Parameters, sameParameter)
}

func sameParameter(p, q parameter) bool {
	return p.Value.file == q.Value.file &&
		near(p.Unit.standard(p.Value.number), q.Unit.standard(q.Value.number), scaleTolerance)
}

// sameFigure compares ellipsoids and prime meridians.
func sameFigure(a, b *datum) bool {
	majorA, minorA := a.semiAxes()
	majorB, minorB := b.semiAxes()
	return near(majorA, majorB, 2*metreTolerance) && near(minorA, minorB, 2*metreTolerance) &&
		sameAngle(a.primeMeridian(), b.primeMeridian())
}

// agree compares all but the horizontal datum. If loose, it lets b supply what WKT1 leaves unsaid in a:
// which method of a family is meant, and where the axes point when they are not stated.
func (t *reader) agree(a, b *document, loose bool) bool {
	if len(a.Components) > 0 || len(b.Components) > 0 {
		return slices.EqualFunc(a.Components, b.Components, t.equivalent)
	}
	if a.Base != nil && a.Base.Base != nil || b.Base != nil && b.Base.Base != nil {
		return false // derived from a derived CRS, which projectionOf does not follow
	}
	if loose && a.axesAssumed && len(b.axes()) >= 2 {
		turned := *a
		turned.System = &system{a.System.Subtype, slices.Clone(a.axes())}
		for i := range 2 {
			turned.System.Axes[i].Direction = b.axes()[i].Direction
		}
		a = &turned
	}
	return sameAxes(a, b) && projectionOf(a).equal(projectionOf(b), loose)
}

func sameAxes(a, b *document) bool {
	if a.System == nil || b.System == nil || !strings.EqualFold(a.System.Subtype, b.System.Subtype) {
		return false
	}
	return slices.EqualFunc(inXYOrder(a.axes()), inXYOrder(b.axes()), func(x, y axis) bool {
		return x.Direction == y.Direction && near(x.Unit.standard(1)/y.Unit.standard(1), 1, unitTolerance)
	})
}

// inXYOrder puts east before north. Grids that count west or south keep their order, as they do in GDAL and PROJ.
func inXYOrder(axes []axis) []axis {
	axes = slices.Clone(axes)
	switch {
	case len(axes) < 2:
	case axes[0].Direction == "north" && axes[1].Direction == "east":
		axes[0], axes[1] = axes[1], axes[0]
	case aroundPole(axes):
		axes[0].Direction, axes[1].Direction = "east", "north"
	}
	return axes
}

// aroundPole reports whether easting and northing both point north, or both south, along different meridians.
func aroundPole(axes []axis) bool {
	return axes[0].Direction == axes[1].Direction && (axes[0].Direction == "north" || axes[0].Direction == "south")
}
