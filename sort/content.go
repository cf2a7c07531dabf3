package sort

import (
	"bytes"
	"cmp"
	"context"
	"hash/crc32"
	"maps"
	"slices"
	"sync"

	"github.com/geoparq/geoparq/geo"
)

// This file picks and orders rows by what they hold, so that their order of arrival plays no part.

// hashOf takes the place of a row's position where ties are broken.
func hashOf(row geo.Row) uint32 { return crc32.Checksum(row.Cells(), castagnoli()) }

// mixed spreads a hash over 64 bits, in a way that is not linear as a CRC is.
func mixed(hash uint32) uint64 {
	h := (uint64(hash) + 1) * 0x9e3779b97f4a7c15
	h = (h ^ h>>32) * 0xd6e8feb86659fd93
	return h ^ h>>32
}

// isDrawn reports whether a row is in a sample that has one for every so many bytes.
// Such a row is in every denser sample too.
func isDrawn(hash uint32, size, spacing int64) bool {
	return float64(mixed(hash)>>32)*float64(spacing) < float64(size)*(1<<32)
}

// SampleByContent is like [Census.Sample], but the same for any order of the same rows. It reads them all.
func (s *Sorter) SampleByContent(ctx context.Context) ([]geo.Row, error) {
	var mutex sync.Mutex
	drawn := map[uint32]geo.Row{} // by hash, so that a row which is repeated counts once
	err := s.Visit(ctx, func(batch geo.Batch) error {
		for row := range batch.All() {
			hash := hashOf(row)
			if !isDrawn(hash, sampleBytes, s.Census().Bytes) || len(row) > sampleBytes/2 {
				continue
			}
			mutex.Lock()
			if other := drawn[hash]; other == nil || compareContent(row, other) < 0 {
				drawn[hash] = bytes.Clone(row)
			}
			mutex.Unlock()
		}
		return nil
	})
	return slices.SortedFunc(maps.Values(drawn), compareAcross), err
}

// SampleAcross is [Census.Sample] without repeats and in the order of [Sorter.SampleByContent],
// so that it compresses as that does.
func (c *Census) SampleAcross() []geo.Row {
	isSame := func(a, b geo.Row) bool { return bytes.Equal(a.Cells(), b.Cells()) }
	return slices.CompactFunc(slices.SortedFunc(slices.Values(c.Sample()), compareAcross), isSame)
}

func compareAcross(a, b geo.Row) int {
	return cmp.Or(cmp.Compare(a.Corner(0), b.Corner(0)), compareContent(a, b))
}

func compareContent(a, b geo.Row) int {
	return cmp.Or(bytes.Compare(a.Cells(), b.Cells()), cmp.Compare(a.Input(), b.Input()))
}

// sortByContent orders entries by their centres, and then by their rows.
func (a *arena) sortByContent(entries []entry) {
	sortByX(entries)
	for start, end := 0, 0; start < len(entries); start = end {
		for end < len(entries) && entries[end].centre[0] == entries[start].centre[0] {
			end++
		}
		if end-start == 1 {
			continue
		}
		slices.SortFunc(entries[start:end], func(x, y entry) int {
			if x.centre[1] != y.centre[1] {
				return cmp.Compare(x.centre[1], y.centre[1])
			}
			return compareContent(a.row(x), a.row(y))
		})
	}
}

// sortByX is a radix sort, in an even number of passes so that it ends where it began.
func sortByX(entries []entry) {
	from, to := entries, make([]entry, len(entries))
	for shift := 0; shift < 32; shift += 8 {
		var starts [256]int
		for _, e := range from {
			starts[uint8(e.centre[0]>>shift)]++
		}
		sum := 0
		for digit, count := range starts {
			starts[digit] = sum
			sum += count
		}
		for _, e := range from {
			digit := uint8(e.centre[0] >> shift)
			to[starts[digit]] = e
			starts[digit]++
		}
		from, to = to, from
	}
}
