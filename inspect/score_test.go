package inspect_test

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/inspect"
)

func layoutOf(n int, box func(i float64) geo.Box) (l inspect.Layout) {
	for i := range n {
		l.Groups = append(l.Groups, inspect.Group{Box: box(float64(i)), Rows: 1, Bytes: 1})
	}
	return l
}

func strip(i float64) geo.Box { return geo.Box{XMin: i, XMax: i + 1, YMax: 1} }

// The figures are those that the Portolan specification gives for such layouts.
func TestScore(t *testing.T) {
	heavy := layoutOf(7, func(i float64) geo.Box {
		x, y := math.Mod(i, 3), math.Floor(i/3)
		if i == 6 {
			return geo.Box{YMin: 2, XMax: 3, YMax: 3}
		}
		return geo.Box{XMin: x, YMin: y, XMax: x + 1, YMax: y + 1}
	})
	heavy.Groups = append(heavy.Groups, inspect.Group{Box: geo.Box{XMax: 3, YMax: 3}, Rows: 1, Bytes: 93})
	for name, c := range map[string]struct {
		layout inspect.Layout
		want   inspect.Score
	}{
		"a line": {
			layoutOf(8, func(i float64) geo.Box { return geo.Box{XMin: i, XMax: i + 1} }),
			inspect.Score{Skip: 0.864062, Efficiency: 1},
		},
		"equal boxes":     {layoutOf(8, func(float64) geo.Box { return strip(0) }), inspect.Score{}},
		"one heavy group": {heavy, inspect.Score{Skip: 0.058383, Efficiency: 0.068042}},
	} {
		got, ok := c.layout.Score()
		if !ok || math.Abs(got.Skip-c.want.Skip)+math.Abs(got.Efficiency-c.want.Efficiency) > 2e-6 ||
			got.Passes() != (c.want.Efficiency == 1) {
			t.Errorf("%s: got %+v, %v; want %+v", name, got, ok, c.want)
		}
	}

	blind := layoutOf(9, strip)
	blind.Groups[3].Box = geo.Everywhere()
	for name, layout := range map[string]inspect.Layout{
		"seven groups":  layoutOf(7, strip),
		"no statistics": blind,
		"one point":     layoutOf(8, func(float64) geo.Box { return geo.Box{} }),
	} {
		if got, ok := layout.Score(); ok {
			t.Errorf("%s: got the score %+v", name, got)
		}
	}
}

func TestScoreIgnoresUnitsAndOrigin(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v := rapid.SliceOfN(rapid.IntRange(1, 50), 40, 40).Draw(t, "corners")
		score := func(scale, shift float64) inspect.Score {
			s, _ := layoutOf(10, func(i float64) geo.Box {
				c := v[4*int(i):]
				x, y := float64(c[0])*scale+shift, float64(c[1])
				return geo.Box{XMin: x, YMin: y, XMax: x + float64(c[2])*scale, YMax: y + float64(c[3])}
			}).Score()
			return s
		}
		a, b := score(1, 0), score(1000, -7e5)
		if !(math.Abs(a.Efficiency-b.Efficiency) < 1e-9 && a.Skip >= 0 && a.Skip < 1) {
			t.Fatalf("got %+v and %+v", a, b)
		}
	})
}
