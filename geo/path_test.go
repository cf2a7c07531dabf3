package geo

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"testing"
)

func bitsOf(b Box) [4]uint64 {
	bits := math.Float64bits
	return [4]uint64{bits(b.XMin), bits(b.YMin), bits(b.XMax), bits(b.YMax)}
}

// awkwardOrdinates returns so many ordinates, of which some are zeros of either sign, NaN or infinite.
func awkwardOrdinates(random *rand.Rand, count int) (coords []byte) {
	awkward := []float64{0, math.Copysign(0, -1), math.NaN(), math.Inf(1), math.Inf(-1)}
	for range count {
		v := random.NormFloat64() + 1
		if random.IntN(12) == 0 {
			v = awkward[random.IntN(len(awkward))]
		}
		coords = AppendOrdinate(coords, v)
	}
	return coords
}

func TestPathsMeasureTheSameOnEveryProcessor(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		ordinates := 2 + random.IntN(3)
		path := Path{Ordinates: ordinates, Coords: awkwardOrdinates(random, ordinates*random.IntN(9))}
		if got, want := path.Box(), portableBox(path.Coords, 8*ordinates); bitsOf(got) != bitsOf(want) {
			t.Fatalf("the box of %x is %v, want %v", path.Coords, got, want)
		}
		if path.Len() < 3 {
			continue
		}
		if got, want := path.SignedArea(), portableTwiceArea(path.Coords, 8*ordinates)/2; cmp.Compare(got, want) != 0 {
			t.Fatalf("the area of %x is %v, want %v", path.Coords, got, want)
		}
	}
}

func TestLonePathsAreMeasuredAsByAWalk(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	quick, walking := Walker{}, Walker{Visit: func(Path) {}}
	for range 50_000 {
		var wkb []byte
		kind, vertices := TypePoint+GeometryType(random.IntN(3)), random.IntN(7)
		if random.IntN(2) == 0 {
			wkb = AppendCount(AppendHeader(wkb, kind+3), 1)
		}
		wkb = AppendHeader(wkb, kind)
		coords := awkwardOrdinates(random, 2*vertices)
		switch {
		case kind == TypePoint:
			coords = awkwardOrdinates(random, 2)
		case kind == TypePolygon && vertices > 0:
			wkb = AppendCount(AppendCount(wkb, 1), vertices)
			copy(coords[len(coords)-16:], coords)
		default:
			wkb = AppendCount(wkb, vertices)
		}
		wkb = append(wkb, coords...)
		if random.IntN(4) == 0 {
			wkb[random.IntN(len(wkb))] ^= 1 << random.IntN(3)
		}
		got, want := quick.Walk(wkb), walking.Walk(wkb)
		if !errors.Is(got, want) || want == nil && (quick.Extent != walking.Extent || quick.Flaws != walking.Flaws) {
			t.Fatalf("%x gives %v, %v, %v; want %v, %v, %v",
				wkb, got, quick.Extent, quick.Flaws, want, walking.Extent, walking.Flaws)
		}
	}
}

func TestCutDownIsRoundDown(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 200_000 {
		digits := random.Uint64() >> random.IntN(64) << random.IntN(64)
		if random.IntN(2) == 0 {
			digits = ^digits
		}
		v := math.Float64frombits(random.Uint64()<<63 | uint64(880+random.IntN(290))<<52 | digits>>12)
		got, ok := cutDown(v)
		if want := math.Float32bits(roundDown(v)); ok && got != want || !ok && math.Abs(math.Log2(math.Abs(v))) < 125 {
			t.Fatalf("%x is cut to %x, %v; want %x", v, got, ok, want)
		}
	}
}

func BenchmarkPath(b *testing.B) {
	path := Path{Ordinates: 2}
	for i := range 2000 {
		path.Coords = AppendOrdinate(path.Coords, 5+math.Sin(float64(i)))
	}
	for name, measure := range map[string]func(){
		"box":          func() { path.Box() },
		"portable box": func() { portableBox(path.Coords, 16) },
		"area":         func() { path.SignedArea() },
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(path.Coords)))
			for b.Loop() {
				measure()
			}
		})
	}
}
