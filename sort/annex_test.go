package sort

import (
	"context"
	"errors"
	"io"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/geoparq/geoparq/geo"
)

// A bound leaves an annex only from half a gigabyte up, so these tests give one its size themselves.
const smallBound = 8 << 20

func addEach(t rapid.TB, s *Sorter, batches []geo.Batch) {
	for _, batch := range batches {
		finish, err := s.Add(batch)
		if err != nil {
			t.Fatal(err)
		}
		finish()
	}
}

// spilledAfter returns a sorter that took some batches into memory, and then began to spill.
func spilledAfter(t rapid.TB, dir string, batches []geo.Batch, annexSize int64) *Sorter {
	s := New(Options{Threads: 4, Memory: smallBound, TempDir: dir})
	addEach(t, s, batches)
	if err := s.startSpilling(annexSize); err != nil {
		t.Fatal(err)
	}
	return s
}

// sortedGroups returns the bytes of each group, and closes the sorter.
func sortedGroups(t rapid.TB, s *Sorter) (groups []string) {
	defer s.Close()
	var pages Pages
	for next := s.Groups(context.Background(), Plan{MaxRows: 500}); ; {
		group, err := next()
		if errors.Is(err, io.EOF) {
			return groups
		} else if err != nil {
			t.Fatal(err)
		}
		group.Order(&pages)
		groups = append(groups, string(slices.Concat(pages.Rows...)))
		group.Release()
	}
}

func TestAnnexChangesNoGroup(t *testing.T) {
	const total = 12 << 20
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		rowSize := rapid.SampledFrom([]int{1000, blockSize, 300_000}).Draw(t, "row size")
		batchSize := rapid.SampledFrom([]int{50_000, 2 * blockSize, 700_000}).Draw(t, "batch size")
		batches := pointBatches(total/rowSize, rowSize, max(batchSize/rowSize, 1))
		held := rapid.IntRange(0, len(batches)/2).Draw(t, "held")
		evicted := rapid.IntRange(held, 2*len(batches)).Draw(t, "evicted")

		plain := spilledAfter(t, dir, batches[:held], 0)
		addEach(t, plain, batches[held:])

		s := spilledAfter(t, dir, batches[:held], rapid.Int64Range(0, smallBound).Draw(t, "annex"))
		for i := held; i < len(batches); i++ {
			if i == evicted {
				if err := s.Spill(); err != nil || s.spilled.disk.annex.blocks != nil {
					t.Fatalf("the memory is kept, or it gave %v", err)
				}
			}
			addEach(t, s, batches[i:i+1])
		}
		if !slices.Equal(sortedGroups(t, s), sortedGroups(t, plain)) {
			t.Fatal("the groups differ")
		}
	})
}

func TestOnlyWhatPassesTheAnnexGoesToFiles(t *testing.T) {
	const total, annexSize = 10 << 20, 6 << 20
	batches := pointBatches(total/1024, 1024, 256)
	s := spilledAfter(t, t.TempDir(), batches[:len(batches)*3/4], annexSize)
	defer s.Close()
	addEach(t, s, batches[len(batches)*3/4:])
	var inFiles int64
	for _, stripe := range s.spilled.disk.stripes {
		info, err := stripe.Stat()
		if err != nil {
			t.Fatal(err)
		}
		inFiles += info.Size()
	}
	if least := int64(total - annexSize); inFiles < least || inFiles > least+smallBound/16 {
		t.Errorf("the files have %d bytes", inFiles)
	}
}

func TestAnnexMakesWayForARowThatPassesAnArena(t *testing.T) {
	for rowSize, evicts := range map[int]bool{smallBound / 2: false, smallBound/2 + 1: true} {
		s := spilledAfter(t, t.TempDir(), pointBatches(4000, 1000, 200), smallBound)
		addEach(t, s, pointBatches(1, rowSize, 1))
		sortedGroups(t, s)
		if evicted := s.spilled.disk.annex.file != nil; evicted != evicts {
			t.Errorf("a row of %d bytes: evicted is %v", rowSize, evicted)
		}
	}
}
