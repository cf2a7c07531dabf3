package parquetio

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestNumberBounds(t *testing.T) {
	signed := func(value []byte) int64 { return int64(topOf(value)) }
	orders := map[Order]func(a, b []byte) int{
		Signed:   func(a, b []byte) int { return cmp.Compare(signed(a), signed(b)) },
		Unsigned: func(a, b []byte) int { return cmp.Compare(topOf(a), topOf(b)) },
		Floating: func(a, b []byte) int { return cmp.Compare(Float(a), Float(b)) }, // a NaN comes first
	}
	random := rand.NewChaCha8([32]byte{})
	for _, order := range []Order{Signed, Unsigned, Floating} {
		for round := range 2000 {
			size := 4 << (round % 2)
			values := make([]byte, size*(1+round/20))
			random.Read(values) //nolint:errcheck // it cannot fail
			all := slices.SortedFunc(slices.Chunk(values, size), orders[order])
			wantLow, wantHigh := all[0], all[len(all)-1]
			if f := Float(wantLow); order == Floating && f != f {
				wantLow, wantHigh = nil, nil
			}
			low, high := order.numberBounds(values, size)
			if !bytes.Equal(low, wantLow) || !bytes.Equal(high, wantHigh) {
				t.Fatalf("order %d: %x spans %x to %x, want %x to %x", order, values, low, high, wantLow, wantHigh)
			}
			lowest, highest := order.ranking().extremes(values, size)
			if low, high := order.ranking().plainExtremes(values, size); low != lowest || high != highest {
				t.Fatalf("order %d: the twins disagree on %x", order, values)
			}
		}
	}
}

func TestArrayBounds(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		var values []byte
		all := make([][]byte, 1+random.IntN(30))
		for i := range all {
			for range random.IntN(12) {
				all[i] = append(all[i], "\x00aaaaaaaaa\xff"[random.IntN(11)])
			}
			values = append(binary.LittleEndian.AppendUint32(values, uint32(len(all[i]))), all[i]...)
		}
		low, high := arrayBounds(slices.Grow(values, 8))
		slices.SortFunc(all, bytes.Compare)
		if !bytes.Equal(low, all[0]) || !bytes.Equal(high, all[len(all)-1]) {
			t.Fatalf("%q has bounds %q and %q", all, low, high)
		}
	}
}

func BenchmarkNumberBounds(b *testing.B) {
	values := make([]byte, 80_000)
	rand.NewChaCha8([32]byte{}).Read(values) //nolint:errcheck // it cannot fail
	b.SetBytes(int64(len(values)))
	for b.Loop() {
		Signed.numberBounds(values, 8)
	}
}
