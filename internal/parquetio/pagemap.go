package parquetio

import (
	"slices"

	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/parallel"
)

// PageMap is what the page index of a row group tells a reader that looks for a window.
type PageMap struct {
	Group int
	// IndexBytes is the size of the covering's column indexes, and of every leaf's offset index.
	IndexBytes int64
	// Cells are the stretches of rows in which no leaf of the covering begins a page.
	// There are none if the group has no sound index of the covering.
	Cells []PageCell
	// Pages are the data pages of every leaf. A chunk without a sound offset index counts as one.
	Pages []PageSpan
}

// PageCell is the box of the rows that lie before EndRow, and in no earlier cell.
type PageCell struct {
	Box    geo.Box
	EndRow int64
}

// PageSpan is the rows that a page holds, and its size in the file.
type PageSpan struct{ FirstRow, EndRow, Bytes int64 }

// indexedGroup is where the indexes of a row group lie.
type indexedGroup struct {
	group      int
	statistics [4]Statistics // of the covering's chunks
	bounds     [4]byteRange
	offsets    []byteRange // by leaf; nil unless the covering has a column index
}

func (g *indexedGroup) ranges() []byteRange {
	if g.offsets == nil {
		return nil
	}
	bounds := g.bounds[:]
	if bounds[west] == bounds[east] { // x and y stand for the corners
		bounds = bounds[:2]
	}
	return slices.Concat(bounds, g.offsets)
}

// PageMaps reads the page indexes of some row groups together. Where they are too large to be held,
// it reads those of evenly spaced ones. It returns what use, which is called concurrently, makes of each map.
func PageMaps[T any](f *Footer, column string, covering *geo.Covering, groups []int, use func(PageMap) T) ([]T, error) {
	leaves, ok := f.CoveringLeaves(covering)
	if !ok {
		return nil, nil
	}
	indexed, err := f.locateIndexes(groups, leaves)
	if err != nil {
		return nil, err
	}
	indexed, ranges := withinBatch(indexed)
	found, err := readTogether(f.file, ranges)
	if err != nil {
		return nil, err
	}
	mayWrap := leaves[west] != leaves[east] && f.rowsMayWrap(column)
	results := make([]T, len(indexed))
	return results, parallel.For(parallel.Threads(0), len(indexed), func(i int) error {
		results[i] = use(f.pageMap(&indexed[i], leaves, mayWrap, found))
		return nil
	})
}

func (f *Footer) locateIndexes(groups []int, covering [4]int) ([]indexedGroup, error) {
	indexed := make([]indexedGroup, len(groups))
	return indexed, parallel.For(parallel.Threads(0), len(groups), func(i int) error {
		entry, err := f.RowGroup(groups[i])
		if err == nil {
			indexed[i] = f.indexesOf(groups[i], entry, covering)
		}
		return err
	})
}

func (f *Footer) indexesOf(group int, entry *format.RowGroup, covering [4]int) indexedGroup {
	g := indexedGroup{group: group}
	for corner, leaf := range covering {
		chunk := &entry.Columns[leaf]
		g.statistics[corner] = f.Statistics(group, entry, leaf)
		g.bounds[corner] = f.rangeAt(chunk.ColumnIndexOffset, int64(chunk.ColumnIndexLength))
		if g.bounds[corner].size() == 0 {
			return g
		}
	}
	for leaf := range entry.Columns {
		chunk := &entry.Columns[leaf]
		g.offsets = append(g.offsets, f.rangeAt(chunk.OffsetIndexOffset, int64(chunk.OffsetIndexLength)))
	}
	if !isIndexSized(byteRange{0, sizeOf(g.ranges())}) {
		g.offsets = nil
	}
	return g
}

// withinBatch leaves out every other group until the indexes of the rest fit in a batch.
func withinBatch(groups []indexedGroup) (kept []indexedGroup, ranges []byteRange) {
	for step := 1; ; step *= 2 {
		kept, ranges = kept[:0], ranges[:0]
		for i := 0; i < len(groups); i += step {
			kept, ranges = append(kept, groups[i]), append(ranges, groups[i].ranges()...)
		}
		if sizeOf(ranges) <= indexBatch/4 {
			return kept, ranges
		}
	}
}

func (f *Footer) pageMap(g *indexedGroup, covering [4]int, mayWrap bool, found map[byteRange][]byte) PageMap {
	m := PageMap{Group: g.group, IndexBytes: sizeOf(g.ranges())}
	if g.offsets == nil {
		return m
	}
	rows := f.Groups[g.group].Rows
	var corners [4][]pageStatistics
	for leaf, chunk := range f.Chunks(g.group) {
		pages := pagesOf(found[g.offsets[leaf]], f.rangeAt(chunk.Offset, chunk.Bytes), rows)
		if pages == nil {
			m.Pages = append(m.Pages, PageSpan{0, rows, chunk.Bytes})
		}
		for _, page := range pages {
			m.Pages = append(m.Pages, PageSpan{page.rows.first, page.rows.end, page.size()})
		}
		for corner := range corners {
			if covering[corner] == leaf {
				corners[corner] = f.pageStatisticsOf(leaf, found[g.bounds[corner]], pages, g.statistics[corner])
			}
		}
	}
	m.Cells = cellsOf(corners, mayWrap)
	return m
}

// cellsOf returns none unless each corner has pages. They all end at the same row.
func cellsOf(corners [4][]pageStatistics, mayWrap bool) (cells []PageCell) {
	for !slices.ContainsFunc(corners[:], func(left []pageStatistics) bool { return len(left) == 0 }) {
		var statistics [4]Statistics
		end := corners[0][0].endRow
		for corner, left := range corners {
			statistics[corner], end = left[0].Statistics, min(end, left[0].endRow)
		}
		for corner, left := range corners {
			if left[0].endRow == end {
				corners[corner] = left[1:]
			}
		}
		cells = append(cells, PageCell{pageBox(statistics, mayWrap).estimate(), end})
	}
	return cells
}
