package geo_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/twpayne/go-geom/encoding/wkb"
	"pgregory.net/rapid"

	"github.com/geoparq/geoparq/geo"
)

func circularString(dimensions geo.GeometryType, vertices ...[]float64) []byte {
	data := geo.AppendCount(geo.AppendHeader(nil, geo.TypeCircularString+dimensions), len(vertices))
	for _, v := range slices.Concat(vertices...) {
		data = geo.AppendOrdinate(data, v)
	}
	return data
}

func linearized(t rapid.TB, dimensions geo.GeometryType, vertices ...[]float64) [][]float64 {
	s := geo.Straightener{Linearize: true, MaxSize: 1 << 20}
	data, _, err := s.Straighten(nil, circularString(dimensions, vertices...))
	if err != nil {
		t.Fatal(err)
	}
	line := must(wkb.Unmarshal(data))
	return slices.Collect(slices.Chunk(line.FlatCoords(), line.Stride()))
}

func TestArcsFollowTheirCircleBothWays(t *testing.T) {
	const step = math.Pi / 2 / geo.SegmentsPerQuarter
	rapid.Check(t, func(t *rapid.T) {
		x, y := rapid.Float64Range(-1e6, 1e6).Draw(t, "x"), rapid.Float64Range(-1e6, 1e6).Draw(t, "y")
		radius := rapid.Float64Range(1, 1e4).Draw(t, "radius")
		start := rapid.Float64Range(0, 7).Draw(t, "start")
		sweep := rapid.Float64Range(0.1, 6.2).Draw(t, "sweep")
		at := func(share float64) []float64 { // Z is the share, and M is constant
			sin, cos := math.Sincos(start + share*sweep)
			return []float64{x + radius*cos, y + radius*sin, share, 7}
		}
		a, b, c := at(0), at(rapid.Float64Range(0.1, 0.9).Draw(t, "middle")), at(1)
		line := linearized(t, geo.WithZ+geo.WithM, a, b, c)
		if !slices.Equal(line[0], a) || !slices.Equal(line[len(line)-1], c) {
			t.Fatalf("it runs from %v to %v", line[0], line[len(line)-1])
		}
		for i, v := range line[1:] {
			want, turn := at(v[2]), (v[2]-line[i][2])*sweep
			if math.Hypot(v[0]-want[0], v[1]-want[1]) > 1e-6*radius || v[3] != 7 || turn <= 0 || turn > step*1.001 {
				t.Fatalf("got %v after a turn of %v, want %v", v, turn, want)
			}
		}
		back := linearized(t, geo.WithZ+geo.WithM, c, b, a)
		slices.Reverse(back)
		if !slices.EqualFunc(line, back, slices.Equal) {
			t.Fatal("the way back has other vertices")
		}
	})
}

func TestFullCircle(t *testing.T) {
	for _, end := range [][]float64{{1, 0}, {1, 1e-16}, {1, -2.4e-16}} {
		line := linearized(t, 0, []float64{1, 0}, []float64{-1, 0}, end)
		if len(line) != 4*geo.SegmentsPerQuarter+1 {
			t.Fatalf("to %v: %d vertices", end, len(line))
		}
		for _, v := range line {
			if math.Abs(math.Hypot(v[0], v[1])-1) > 1e-14 {
				t.Errorf("%v is off the circle", v)
			}
		}
		if first, third := line[32][1], line[96][1]; math.Abs(first*third+1) > 1e-14 {
			t.Errorf("its quarters end at y = %v and %v", first, third)
		}
	}
}

func TestArcsStopAtTheLimit(t *testing.T) {
	circles := slices.Repeat([][]float64{{0, 0}, {1, 0}}, 100)
	s := geo.Straightener{Linearize: true, MaxSize: 10_000}
	out, _, err := s.Straighten(nil, circularString(0, circles[:199]...))
	if !errors.Is(err, geo.ErrTooManyVertices) || len(out) > 2*s.MaxSize {
		t.Errorf("got %d bytes, %v", len(out), err)
	}
}

// The validator counts on this.
func TestWalkAnyRefusesCurveTypes(t *testing.T) {
	_, _, err := new(geo.Walker).WalkAny(geo.AppendCount(geo.AppendHeader(nil, geo.TypeMultiSurface), 0), new([]byte))
	if !errors.Is(err, geo.ErrCurve) {
		t.Errorf("got %v", err)
	}
}

func FuzzStraighten(f *testing.F) {
	data := circularString(0, []float64{0, 0}, []float64{1, 1}, []float64{2, 0})
	for _, t := range []geo.GeometryType{
		geo.TypeCompoundCurve, geo.TypeCurvePolygon, geo.TypeMultiSurface, geo.TypeCollection,
	} {
		data = append(geo.AppendCount(geo.AppendHeader(nil, t), 1), data...)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		curved, _, err := geo.Canonical(nil, data, false)
		if err != nil {
			return
		}
		s := geo.Straightener{Linearize: true, MaxSize: 1 << 20}
		plain, _, err := s.Straighten(nil, curved)
		if err != nil {
			return
		}
		if _, quirks, err := geo.Canonical(nil, plain, false); err != nil || quirks.Curve {
			t.Fatalf("%x: %+v, %v", plain, quirks, err)
		}
	})
}
