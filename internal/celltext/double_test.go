package celltext_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/geoparq/geoparq/internal/celltext"
)

func TestAppendDoubleAgreesWithAppendFloat(t *testing.T) {
	values := []float64{0, 1e-6, 1e7, 9999999.99999999, math.NaN(), math.Inf(1), math.MaxFloat64}
	random := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		short := float64(random.Int64N(1<<random.IntN(60))) / math.Pow10(random.IntN(12))
		values = append(values, short, math.Nextafter(short, 0), math.Float64frombits(random.Uint64()))
		// Those with few bits are where a decimal lies halfway.
		mantissa := (1<<52 + random.Int64N(1<<52)) &^ (1<<random.IntN(53) - 1)
		values = append(values, math.Ldexp(float64(mantissa), 2-random.IntN(68)))
	}
	for exponent := -13; exponent < 55; exponent++ {
		power := math.Ldexp(1, exponent)
		values = append(values, power, math.Nextafter(power, 0), math.Nextafter(power, 2*power))
	}
	for _, size := range values {
		for _, v := range []float64{size, -size} {
			got, want := celltext.AppendDouble([]byte("0"), v), celltext.AppendFloat([]byte("0"), v, 64)
			if string(got) != string(want) {
				t.Fatalf("got %s, want %s", got, want)
			}
		}
	}
}

func BenchmarkAppendDouble(b *testing.B) {
	for name, v := range map[string]float64{"rounded": -103.9675091, "full": -103.96750912345678} {
		b.Run(name, func(b *testing.B) {
			var text []byte
			for b.Loop() {
				text = celltext.AppendDouble(text[:0], v)
			}
		})
	}
}
