package parquetio

import (
	"bytes"
	"hash/maphash"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/internal/vector"
)

// roundedNumbers returns a column of doubles with two decimals, and its dictionary.
func roundedNumbers(t testing.TB) (*column, *dictionary) {
	c := &column{Leaf: &Leaf{}, Vector: new(vector.Vector)}
	c.Type.Set(format.Double)
	c.Reset(8, 1)
	random := rand.New(rand.NewPCG(1, 1))
	for range 10_000 {
		must(0, c.Add(plainDouble(float64(100+random.IntN(2000))/100)))
	}
	d := &dictionary{column: column{Vector: new(vector.Vector)}, seed: maphash.MakeSeed()}
	if !d.build(c) {
		t.Fatal("there is no dictionary")
	}
	return c, d
}

func TestOrderedDictionaryHoldsTheValues(t *testing.T) {
	c, d := roundedNumbers(t)
	new(dictionaryOrder).apply(d)
	distinct := slices.Collect(d.All())
	if !slices.IsSortedFunc(distinct, Floating.Compare) {
		t.Error("the dictionary is not in order")
	}
	for row, value := range slices.Collect(c.All()) {
		if got := distinct[d.indexes[row]]; !bytes.Equal(got, value) {
			t.Fatalf("row %d has %v, not %v", row, Float(got), Float(value))
		}
	}
}

func BenchmarkDictionaryOrder(b *testing.B) {
	_, d := roundedNumbers(b)
	var order dictionaryOrder
	for b.Loop() {
		order.apply(d)
	}
}
