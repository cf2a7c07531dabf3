package geo_test

import (
	"math"
	"testing"

	"github.com/twpayne/go-geom"
	"github.com/twpayne/go-geom/encoding/wkb"
	"pgregory.net/rapid"

	"github.com/geoparq/geoparq/geo"
)

// travel returns the place at a distance and compass bearing from another, all in degrees.
func travel(from geo.Point, distance, bearing float64) geo.Point {
	const radian = math.Pi / 180
	sinY, cosY := math.Sincos(from.Y * radian)
	sinD, cosD := math.Sincos(distance * radian)
	sinB, cosB := math.Sincos(bearing * radian)
	up := sinY*cosD + cosY*sinD*cosB
	east := sinD * sinB
	out := cosY*cosD - sinY*sinD*cosB
	return geo.Point{
		X: math.Remainder(from.X+math.Atan2(east, out)/radian, 360),
		Y: math.Atan2(up, math.Hypot(east, out)) / radian,
	}
}

func TestOrientedCirclesOfAnySize(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		// Whole and half degrees keep the circle clear of the poles and of being a great one.
		centre := geo.Point{
			X: float64(rapid.IntRange(-180, 180).Draw(t, "x")),
			Y: float64(rapid.IntRange(-89, 89).Draw(t, "y")),
		}
		radius := float64(rapid.IntRange(0, 179).Draw(t, "radius")) + 0.5
		var ring []float64
		for bearing := 360.0; bearing > 0; bearing -= 2 {
			p := travel(centre, radius, bearing)
			ring = append(ring, p.X, p.Y)
		}
		ring = append(ring, ring[:2]...)
		w := geo.Walker{Spherical: true, Oriented: true}
		if err := w.Walk(iso(geom.NewPolygonFlat(geom.XY, ring, []int{len(ring)}), wkb.NDR)); err != nil {
			t.Fatal(err)
		}
		box := w.Extent.Box
		south, north := max(centre.Y-radius, -90), min(centre.Y+radius, 90)
		if math.Abs(box.YMin-south) > 0.1 || math.Abs(box.YMax-north) > 0.1 || !geo.Globe().Contains(box) {
			t.Fatalf("the box is %v, and should run from latitude %v to %v", box, south, north)
		}
		if w.Extent.NeedsOrientation != (radius > 90) {
			t.Fatalf("NeedsOrientation is %v", w.Extent.NeedsOrientation)
		}
		distance := radius * rapid.Float64Range(0, 0.99).Draw(t, "share")
		p := travel(centre, distance, rapid.Float64Range(0, 360).Draw(t, "way"))
		if !box.Contains(geo.Box{XMin: p.X, YMin: p.Y, XMax: p.X, YMax: p.Y}) {
			t.Fatalf("%v misses %v", box, p)
		}
	})
}

func TestOrientedRingsOnTheEdge(t *testing.T) {
	for text, want := range map[string]geo.Box{
		"POLYGON ((0 0, 90 0, 0 90, 0 0))":                   {XMax: 90, YMax: 90},
		"POLYGON ((0 0, 0 90, 90 0, 0 0))":                   geo.Globe(),
		"POLYGON ((0 0, 120 0, -120 0, 0 0))":                {XMin: -180, XMax: 180, YMax: 90},
		"POLYGON ((0 0, -120 0, 120 0, 0 0))":                {XMin: -180, YMin: -90, XMax: 180},
		"POLYGON ((7 50, 7.0000001 50, 7 50.0000001, 7 50))": {XMin: 7, YMin: 50, XMax: 7, YMax: 50},
		"POLYGON ((7 50, 7 50.0000001, 7.0000001 50, 7 50))": geo.Globe(),
		"POLYGON ((1 2, 3.3 4.7, 1 2, 1 2))":                 {XMin: 1, YMin: 2, XMax: 3.3, YMax: 4.7},
	} {
		w := geo.Walker{Spherical: true, Oriented: true}
		err := w.Walk(fromWKT(text))
		b := w.Extent.Box
		off := math.Hypot(b.XMin-want.XMin, b.YMin-want.YMin) + math.Hypot(b.XMax-want.XMax, b.YMax-want.YMax)
		if err != nil || !(off < 1e-6) {
			t.Errorf("%s: got %v, %v; want %v", text, b, err, want)
		}
	}
}
