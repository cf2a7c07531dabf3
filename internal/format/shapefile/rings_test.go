package shapefile_test

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/twpayne/go-geom"
	"github.com/twpayne/go-geom/encoding/wkb"
	"pgregory.net/rapid"

	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/geo"
)

// square runs clockwise, as a shell does in a shapefile.
func square(x, y, size float64) xy {
	return xy{x, y, x, y + size, x + size, y + size, x + size, y, x, y}
}

func reversed(ring xy) (out xy) {
	for i := len(ring) - 2; i >= 0; i -= 2 {
		out = append(out, ring[i], ring[i+1])
	}
	return out
}

// polygonText shows clockwise rings as they must come out.
func polygonText(shell xy, holes ...xy) string {
	var rings []string
	for _, ring := range append([]xy{reversed(shell)}, holes...) {
		var vertices []string
		for v := range slices.Chunk(ring, 2) {
			vertices = append(vertices, fmt.Sprint(v[0], v[1]))
		}
		rings = append(rings, "("+strings.Join(vertices, ", ")+")")
	}
	return "(" + strings.Join(rings, ", ") + ")"
}

func multiText(polygons ...string) string {
	if len(polygons) == 1 {
		return "POLYGON " + polygons[0]
	}
	return "MULTIPOLYGON (" + strings.Join(polygons, ", ") + ")"
}

func ringCases() []outcome {
	var (
		land     = square(0, 0, 10)
		lake     = square(1, 1, 8)
		island   = square(2, 2, 6)
		pond     = square(3, 3, 1)
		far      = square(20, 0, 5)
		jutting  = square(1, 1, 6)
		touching = xy{0, 5, 2, 6, 2, 4, 0, 5}
		diamond  = xy{0, 5, 5, 10, 10, 5, 5, 0, 0, 5}
		wedge    = xy{0, 0, 0, 10, 10, 0, 0, 0}
		poking   = xy{5, 5.000001, 4, 1, 1, 1, 1, 4, 5, 5.000001}
		looped   = xy{0, 0, 0, 5, 2, 4, 2, 6, 0, 5, 0, 10, 10, 10, 10, 0, 0, 0}
		bowTie   = xy{0, 0, 0, 8, 4, 4, 6, 2, 6, 6, 4, 4, 0, 0}
	)
	p := polygonText
	rings := func(name string, paths []xy, want ...string) outcome {
		return drawn(name, parts(5, nil, paths...), multiText(want...))
	}
	return []outcome{
		rings("a hole drawn as a loop of its shell", []xy{looped, far},
			p(xy{0, 0, 0, 5, 0, 10, 10, 10, 10, 0, 0, 0}, touching), p(far)),
		rings("a bow tie with a vertex at its knot", []xy{bowTie, far}, p(bowTie), p(far)),
		rings("two shells", []xy{land, far}, p(land), p(far)),
		rings("hole first", []xy{reversed(lake), far, land}, p(far), p(land, lake)),
		rings("island in a lake", []xy{reversed(pond), land, island, reversed(lake)}, p(land, lake), p(island, pond)),
		rings("island that fills a lake", []xy{land, lake, reversed(lake)}, p(land, lake), p(lake)),
		rings("touching at one corner", []xy{land, reversed(touching)}, p(land, touching)),
		rings("touching at every corner", []xy{land, reversed(diamond)}, p(land, diamond)),
		rings("touching but for rounding", []xy{wedge, reversed(poking)}, p(wedge, poking)),
		rings("in the box but not the shell", []xy{wedge, reversed(square(8, 8, 1))}, p(wedge), p(square(8, 8, 1))),
		rings("overlapping shells", []xy{wedge, jutting}, p(wedge), p(jutting)),
		rings("repeated shell", []xy{land, land}, p(land), p(land)),
		rings("lone hole", []xy{reversed(land)}, p(land)),
		rings("all reversed", []xy{reversed(land), lake}, p(land, lake)),
		rings("all clockwise", []xy{land, lake}, p(land, lake)),
		rings("unclosed", []xy{land[:8], reversed(lake)[:8], reversed(far)[:8]}, p(land, lake), p(far)),
	}
}

func TestRings(t *testing.T) { check(t, ringCases()) }

// polygonsOf reads one record, and returns the rings of each polygon.
func polygonsOf(t *testing.T, rings []xy) (polygons [][]xy, err error) {
	table, err := readPath(t, shapes(parts(5, nil, rings...)).stored(t), source.Options{})
	if err != nil {
		return nil, err
	}
	g, err := wkb.Unmarshal(table.Rows[0].Cells().At(0))
	if err != nil {
		return nil, err
	}
	endss := [][]int{g.Ends()}
	if _, multi := g.(*geom.MultiPolygon); multi {
		endss = g.Endss()
	}
	start := 0
	for _, ends := range endss {
		var polygon []xy
		for _, end := range ends {
			polygon = append(polygon, g.FlatCoords()[start:end])
			start = end
		}
		polygons = append(polygons, polygon)
	}
	return polygons, nil
}

// star runs clockwise, with its corners at alternate distances from the centre.
func star(centre geo.Point, near, far float64, corners int) (ring xy) {
	for i := range corners {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(corners))
		radius := [2]float64{near, far}[i%2]
		ring = append(ring, centre.X+radius*sin, centre.Y+radius*cos)
	}
	return append(ring, ring[:2]...)
}

func TestNestingSurvivesAnyOrderAndWinding(t *testing.T) {
	sorted := func(polygons [][]xy) [][]xy {
		for _, p := range polygons {
			slices.SortFunc(p[1:], slices.Compare)
		}
		slices.SortFunc(polygons, func(a, b []xy) int { return cmp.Or(slices.Compare(a[0], b[0]), len(a)-len(b)) })
		return polygons
	}
	rapid.Check(t, func(r *rapid.T) {
		var want [][]xy
		var rings []xy
		var grow func(centre geo.Point, radius float64, depth, polygon int)
		grow = func(centre geo.Point, radius float64, depth, polygon int) {
			for _, offset := range []geo.Point{{X: -1, Y: -1}, {X: -1, Y: 1}, {X: 1, Y: -1}, {X: 1, Y: 1}} {
				if depth == 4 || len(rings) > 0 && rapid.Bool().Draw(r, "skip") {
					continue
				}
				at := geo.Point{X: centre.X + offset.X*radius/4, Y: centre.Y + offset.Y*radius/4}
				ring := star(at, radius/6, radius/5, 2*rapid.IntRange(4, 100).Draw(r, "spikes"))
				if depth%2 == 0 {
					polygon = len(want)
					want = append(want, []xy{reversed(ring)})
				} else {
					want[polygon] = append(want[polygon], ring)
				}
				if rapid.Bool().Draw(r, "reversed") {
					ring = reversed(ring)
				}
				rings = append(rings, ring)
				grow(at, radius/5, depth+1, polygon)
			}
		}
		grow(geo.Point{}, 1000, 0, 0)
		got, err := polygonsOf(t, rapid.Permutation(rings).Draw(r, "order"))
		samePolygon := func(a, b []xy) bool { return slices.EqualFunc(a, b, slices.Equal) }
		if err != nil || !slices.EqualFunc(sorted(got), sorted(want), samePolygon) {
			r.Fatalf("got %d polygons, want %d: %v", len(got), len(want), err)
		}
	})
}

// The reader refuses a shape that takes too many steps, so these also show that none takes quadratic time.
func TestManyRings(t *testing.T) {
	const n = 100_000
	var islands, lakes, concentric []xy
	for i := range n {
		x, y := float64(i%316*4), float64(i/316*4)
		islands = append(islands, square(x, y, 3))
		lakes = append(lakes, reversed(square(x+1, y+1, 1)))
		concentric = append(concentric, square(float64(-i), float64(-i), float64(2*i+1)))
	}
	for name, c := range map[string]struct {
		rings           []xy
		polygons, holes int
	}{
		"islands with lakes": {slices.Concat(lakes[:n/2], islands[:n/2]), n / 2, 1},
		"one huge shell":     {append(lakes, star(geo.Point{X: 600, Y: 600}, 1000, 1100, 500_000)), 1, n},
		"concentric":         {concentric, n / 2, 1},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := polygonsOf(t, c.rings)
			wrongHoles := func(p []xy) bool { return len(p) != 1+c.holes }
			if err != nil || len(got) != c.polygons || slices.ContainsFunc(got, wrongHoles) {
				t.Errorf("got %d polygons, %v", len(got), err)
			}
		})
	}
}

func TestEntangledRingsAreRefused(t *testing.T) {
	var corners []xy // each lies in the box of every later one, but not inside it
	for i := range 20_000 {
		near, far := float64(2*i+1), float64(2*i+2)
		corners = append(corners, xy{0, near, 0, far, far, far, far, 0, near, 0, near, near, 0, near})
	}
	if got, err := polygonsOf(t, corners[:1000]); err != nil || len(got) != 1000 {
		t.Errorf("got %d polygons, %v", len(got), err)
	}
	if _, err := polygonsOf(t, corners); err == nil || !strings.Contains(err.Error(), "too entangled") {
		t.Errorf("got %v", err)
	}
}
