package radix_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/geoparq/geoparq/internal/radix"
)

func randomEntries(random *rand.Rand, count, keyBits int) []radix.Entry {
	entries := make([]radix.Entry, count)
	for i := range entries {
		entries[i] = radix.NewEntry(uint32(random.Uint64N(1<<keyBits)), random.Uint32())
	}
	return entries
}

func TestSortIsStable(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for keyBits := range 33 {
		for _, count := range []int{0, 1, 7, 1000} {
			entries := randomEntries(random, count, keyBits)
			want := slices.Clone(entries)
			slices.SortStableFunc(want, func(a, b radix.Entry) int { return cmp.Compare(a>>32, b>>32) })
			if got := radix.Sort(entries, make([]radix.Entry, count), keyBits); !slices.Equal(got, want) {
				t.Errorf("%d keys of %d bits are out of order", count, keyBits)
			}
		}
	}
}

func BenchmarkSort(b *testing.B) {
	const count, keyBits = 256, 12
	shuffled := randomEntries(rand.New(rand.NewPCG(1, 2)), count, keyBits)
	entries, spare := make([]radix.Entry, count), make([]radix.Entry, count)
	for b.Loop() {
		copy(entries, shuffled)
		radix.Sort(entries, spare, keyBits)
	}
}
