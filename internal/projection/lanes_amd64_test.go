//go:build amd64 && !amd64.v3 && !purego

// From level 3 on, the compiler fuses products with sums, and Go's last bits are other ones.

package projection

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/geoparq/geoparq/internal/simd"
)

// lanedLoops returns what goes through each loop that has a twin in assembly.
func lanedLoops() map[string]func([]Point) {
	earth := newFigure(1 / 298.257223563)
	t := &transverseMercator{
		earth:      earth,
		toGrid:     kruegerSeries(kruegerForward, earth.thirdFlattening),
		toSphere:   kruegerSeries(kruegerInverse, earth.thirdFlattening),
		maxEasting: 1.5,
	}
	s := newSheet(t, 0.01, Point{0.02, -0.1}).reaching(halfPi)
	s.resize(1.1)
	return map[string]func([]Point){
		"isometric": earth.toIsometric, "forward": t.forward, "inverse": t.inverse,
		"sheet forward": s.Forward, "sheet inverse": s.Inverse,
	}
}

func withoutLanes(run func()) {
	defer func(had bool) { simd.HasAVX2 = had }(simd.HasAVX2)
	simd.HasAVX2 = false
	run()
}

func TestLanesGiveTheBitsOfGo(t *testing.T) {
	if !simd.HasAVX2 {
		t.Skip("the processor lacks AVX2")
	}
	random := rand.New(rand.NewPCG(1, 2))
	ordinate := func(bound float64) float64 {
		if random.IntN(40) > 0 {
			return bound * (2*random.Float64() - 1)
		}
		return []float64{0, math.Copysign(0, -1), halfPi, -halfPi, math.Pi, 1.0 / 8, math.NaN()}[random.IntN(7)]
	}
	same := func(a, b float64) bool {
		return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
	}
	for name, loop := range lanedLoops() {
		for range 20_000 {
			count := random.IntN(batchSize + 1)
			reach := Point{[]float64{0.03, 0.13, 2}[random.IntN(3)], []float64{1, halfPi, 3.2}[random.IntN(3)]}
			given := make([]Point, count+4) // the last of which must stay as they are
			for i := range given {
				given[i] = Point{ordinate(reach.X), ordinate(reach.Y)}
			}
			got, want := slices.Clone(given), slices.Clone(given)
			loop(got[:count])
			withoutLanes(func() { loop(want[:count]) })
			for i, p := range got {
				if !same(p.X, want[i].X) || !same(p.Y, want[i].Y) {
					t.Fatalf("%s: %v, which is point %d of %d, gives %v, want %v", name, given[i], i, count, p, want[i])
				}
			}
		}
	}
}

func BenchmarkLanes(b *testing.B) {
	for name, loop := range lanedLoops() {
		run := func(b *testing.B) {
			var points [batchSize]Point
			for b.Loop() {
				for i := range points {
					points[i] = Point{0.002 * float64(i), 0.9}
				}
				loop(points[:])
			}
		}
		b.Run(name, run)
		withoutLanes(func() { b.Run(name+" in Go", run) })
	}
}
