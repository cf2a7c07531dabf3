package geo_test

import (
	"math"
	"testing"

	"github.com/twpayne/go-geom"
	"github.com/twpayne/go-geom/encoding/wkb"
	"pgregory.net/rapid"

	"github.com/geoparq/geoparq/geo"
)

func TestRowBoxIsTheTightestThatCovers(t *testing.T) {
	check := func(t rapid.TB, v float64) {
		row := make(geo.Row, geo.RowHeaderSize)
		inf := float32(math.Inf(1))
		row.Seal(geo.Box{XMin: v, YMin: v, XMax: v, YMax: v}, 0)
		for axis := range 2 {
			low, high := row.Corner(axis), row.Corner(axis+2)
			covers := float64(low) <= v && v <= float64(high)
			tight := v < float64(math.Nextafter32(low, inf)) && float64(math.Nextafter32(high, -inf)) < v
			if !covers || !tight {
				t.Fatalf("%v became %v to %v", v, low, high)
			}
		}
	}
	for _, edge := range []float64{0, 1, math.SmallestNonzeroFloat32, 0x1p-126, math.MaxFloat32, 1e300} {
		for _, v := range []float64{edge, math.Nextafter(edge, -1), math.Nextafter(edge, math.Inf(1))} {
			check(t, v)
			check(t, -v)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		check(t, rapid.Float64().Draw(t, "any"))
		check(t, rapid.Float64Range(-180, 180).Draw(t, "degrees"))
	})
}

func TestSphericalBoxCoversTheArc(t *testing.T) {
	const radian, slack = math.Pi / 180, 1e-7
	rapid.Check(t, func(t *rapid.T) {
		var flat []float64
		var ends [2][3]float64
		for i := range ends {
			x := float64(rapid.IntRange(-1800, 1800).Draw(t, "x")) / 10
			y := float64(rapid.IntRange(-899, 899).Draw(t, "y")) / 10
			flat = append(flat, x, y)
			sinX, cosX := math.Sincos(x * radian)
			sinY, cosY := math.Sincos(y * radian)
			ends[i] = [3]float64{cosY * cosX, cosY * sinX, sinY}
		}
		w := geo.Walker{Spherical: true}
		if err := w.Walk(iso(geom.NewLineStringFlat(geom.XY, flat), wkb.NDR)); err != nil {
			t.Fatal(err)
		}
		for share := 0.005; share < 1; share += 0.01 {
			along := func(i int) float64 { return ends[0][i]*(1-share) + ends[1][i]*share }
			x := math.Atan2(along(1), along(0)) / radian
			y := math.Atan2(along(2), math.Hypot(along(0), along(1))) / radian
			near := func(x float64) bool {
				around := geo.Box{XMin: x - slack, YMin: y - slack, XMax: x + slack, YMax: y + slack}
				return w.Extent.Box.Intersects(around)
			}
			if !near(x) && !near(x-360) && !near(x+360) {
				t.Fatalf("%v misses %v %v", w.Extent.Box, x, y)
			}
		}
	})
}

func TestSphericalBoxes(t *testing.T) {
	for text, want := range map[string][4]float64{
		"LINESTRING (0 0, 10 10)":                      {0, 0, 10, 10},
		"LINESTRING (-45 45, 45 45)":                   {-45, 45, 45, 54.735610317},
		"LINESTRING (0 80, 180 80)":                    {0, 80, 180, 90},
		"LINESTRING (179 0, -179 0)":                   {-180, 0, 180, 0},
		"LINESTRING (359 0, 1 0)":                      {0, 0, 360, 0},
		"POLYGON ((0 80, 120 80, -120 80, 0 80))":      {-180, 80, 180, 90},
		"POLYGON ((0 -80, 120 -80, -120 -80, 0 -80))":  {-180, -90, 180, -80},
		"POLYGON ((0 -80, -120 -80, 120 -80, 0 -80)) ": {-180, -90, 180, -80},
	} {
		w := geo.Walker{Spherical: true}
		err := w.Walk(fromWKT(text))
		b := w.Extent.Box
		off := math.Hypot(b.XMin-want[0], b.YMin-want[1]) + math.Hypot(b.XMax-want[2], b.YMax-want[3])
		if err != nil || !(off < 1e-6) {
			t.Errorf("%s: got %v, %v; want %v", text, b, err, want)
		}
	}
}
