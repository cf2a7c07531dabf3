package sort

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/geoparq/geoparq/geo"
)

func randomEntries(n int) []entry {
	random := rand.New(rand.NewPCG(1, 2))
	entries := make([]entry, n)
	for i := range entries {
		centre := [2]uint32{1<<31 + random.Uint32N(1000), 1<<31 + random.Uint32N(900)}
		entries[i] = entry{centre, uint32(i), 1 + random.Uint32N(50)}
	}
	return entries
}

func TestLargeSplitIsExactAndTheSameOnAnyCores(t *testing.T) {
	shuffled := randomEntries(manyEntries + pieceEntries + 77)
	byX := func(a, b entry) int { return cmp.Compare(a.centre[0], b.centre[0]) }
	sorted := slices.SortedFunc(slices.Values(shuffled), byX)
	for _, entries := range [][]entry{shuffled, sorted} {
		for _, m := range []measure{byRows, byBytes} {
			alone, helped := cell{entries: slices.Clone(entries)}, cell{entries: slices.Clone(entries)}
			alone.split(1, 3, m)
			first, second, along := helped.splitOn(make(cores, 7), 1, 3, m)
			if !slices.Equal(alone.entries, helped.entries) {
				t.Fatal("spare cores changed the order")
			}
			if short := m.of(entries)/3 - m.of(first.entries); short < 0 || short > 50 {
				t.Errorf("the first part is %d short of a third", short)
			}
			edge := nodeBefore(second, along).pivot
			seen := make([]bool, len(entries))
			for i, e := range helped.entries {
				if seen[e.row] || (along.key(&e) < edge) != (i < len(first.entries)) {
					t.Fatalf("entry %d is repeated, or on the wrong side", i)
				}
				seen[e.row] = true
			}
		}
	}
}

func TestPlacesKeepTheOrderOfEqualNumbers(t *testing.T) {
	const n = 7
	var numbers []uint32
	for _, e := range randomEntries(2*pieceEntries + 5) {
		numbers = append(numbers, e.size%(n-1)) // the last has no rows
	}
	places := slices.Clone(numbers)
	starts := placeByNumber(3, places, n)
	next := slices.Clone(starts)
	for i, number := range numbers {
		if places[i] != next[number] {
			t.Fatalf("row %d has the place %d, want %d", i, places[i], next[number])
		}
		next[number]++
	}
	if starts[0] != 0 || !slices.Equal(next[:n], starts[1:]) {
		t.Errorf("the numbers start at %v and end at %v", starts, next[:n])
	}
}

// pointBatches returns rows of a size in batches of so many.
func pointBatches(rows, size, perBatch int) (batches []geo.Batch) {
	for entries := range slices.Chunk(randomEntries(rows), perBatch) {
		batch := make(geo.Batch, len(entries)*size)
		for i, e := range entries {
			x, y := float64(e.centre[0]%1000), float64(e.row)
			geo.Row(batch[i*size:][:size]).Seal(geo.Box{XMin: x, YMin: y, XMax: x + 1, YMax: y + 1}, 0)
		}
		batches = append(batches, batch)
	}
	return batches
}

// addAll finishes the batches of each run of so many backwards.
func addAll(tb testing.TB, batches []geo.Batch, run int) *Sorter {
	s := New(Options{})
	for some := range slices.Chunk(batches, run) {
		var finishes []func()
		for _, batch := range some {
			finish, err := s.Add(batch)
			if err != nil {
				tb.Fatal(err)
			}
			finishes = append(finishes, finish)
		}
		for _, finish := range slices.Backward(finishes) {
			finish()
		}
	}
	return s
}

func TestCensusDependsOnTheRowsAlone(t *testing.T) {
	const rows = 3*sampleEntries + 11
	one := addAll(t, pointBatches(rows, 30, rows), 1)
	many := addAll(t, pointBatches(rows, 30, 777), 9)
	want, got := one.Census(), many.Census()
	if !slices.Equal(got.Boxes(), want.Boxes()) || !slices.EqualFunc(got.Sample(), want.Sample(), slices.Equal) ||
		!slices.Equal(many.taker.entries.entries(rows), one.taker.entries.entries(rows)) {
		t.Error("the samples differ")
	}
	if n := len(got.Boxes()); n <= sampleBoxes/4 || n > sampleBoxes {
		t.Errorf("the sample has %d boxes", n)
	}
	for _, c := range []*Census{want, got} {
		for start := int64(0); start < rows; start += 4096 {
			end := min(start+4096, rows)
			if box := c.InputBox(start, end); box.YMin != float64(start) || box.YMax != float64(end) {
				t.Fatalf("the rows from %d to %d have the box %v", start, end, box)
			}
		}
	}
}

func TestDistributingKeepsTheOrderInEachBucket(t *testing.T) {
	const buckets = 3
	s := New(Options{Threads: 4, Memory: 16 << 20, TempDir: t.TempDir()})
	defer s.Close()
	if err := s.Spill(); err != nil {
		t.Fatal(err)
	}
	var want, got [buckets][]byte
	position := 0
	for _, size := range []int{1000, bufferSize, 64, bufferSize + 1, bufferSize / 2, 30_000} {
		for _, batch := range pointBatches(3<<20/size, size, 300_000/size+1) {
			for row := range batch.All() {
				want[position%buckets] = append(want[position%buckets], row...)
				position++
			}
			finish, err := s.Add(batch)
			if err != nil {
				t.Fatal(err)
			}
			finish()
		}
	}
	o := &orderer{Options: s.options, ctx: t.Context()}
	filled, err := o.distribute(s.spilled, buckets, func() router {
		return func(_ geo.Row, position int64) (int, error) { return int(position % buckets), nil }
	})
	for i := 0; i < buckets && err == nil; i++ {
		err = o.scanInOrder(filled[i], func(batch geo.Batch, _ int64) error {
			got[i] = append(got[i], batch...)
			return nil
		})
		if !slices.Equal(got[i], want[i]) {
			t.Errorf("bucket %d has %d bytes that differ from the %d dealt to it", i, len(got[i]), len(want[i]))
		}
	}
	if err != nil {
		t.Fatal(err)
	}
}

func BenchmarkCensus(b *testing.B) {
	batches := pointBatches(500_000, 80, 4000)
	for b.Loop() {
		census := NewCensus(0)
		for _, batch := range batches {
			census.Add(batch)
		}
	}
}

func BenchmarkIndex(b *testing.B) {
	a := &addAll(b, pointBatches(500_000, 280, 1500), 1).held
	for b.Loop() {
		a.isIndexed = false
		a.index(1, false, nil)
	}
}

func BenchmarkSplit(b *testing.B) {
	entries := randomEntries(500_000)
	c := cell{entries: slices.Clone(entries)}
	for b.Loop() {
		copy(c.entries, entries)
		c.split(1, 2, byRows)
	}
}

func BenchmarkGrid(b *testing.B) {
	entries := randomEntries(1000)
	page := slices.Clone(entries)
	var g grid
	for b.Loop() {
		copy(page, entries)
		g.sort(page, orientation{})
	}
}
