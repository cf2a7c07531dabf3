package parquetio

import (
	"slices"

	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/internal/vector"
)

// hasPageBounds reports whether a column gets a column index, which only those gain by that the order follows.
func (t *Table) hasPageBounds(c *column) bool {
	return c.role == roleCovering || slices.Contains(t.sorting, format.SortingColumn{ColumnIdx: int32(c.leaf)})
}

// statistics returns those of a chunk, given its distinct values or else itself. If asked,
// it returns a column index too, unless a page has values but no bounds, which an index cannot say.
func (c *column) statistics(
	distinct *column, pageEnds []vector.Mark, withIndex bool,
) (s format.Statistics, index *format.ColumnIndex) {
	s.NullCount = nullsBetween(firstMark, c.End())
	var low, high []byte
	if withIndex {
		index, low, high = c.columnIndex(pageEnds)
	}
	if index == nil && c.role != roleGeometry {
		low, high = distinct.bounds(vector.Headroom, len(distinct.Values))
	}
	c.setBounds(&s, low, high)
	if c.countsNaNs() {
		s.NaNCount.Set(0)
		if low == nil { // a NaN leaves no bounds
			s.NaNCount.Set(c.nansBetween(vector.Headroom, len(c.Values)))
		}
	}
	return s, index
}

// columnIndex also returns the bounds of all the pages.
func (c *column) columnIndex(pageEnds []vector.Mark) (index *format.ColumnIndex, least, greatest []byte) {
	index, order, from := &format.ColumnIndex{}, c.Order(), firstMark
	for _, to := range pageEnds {
		var stated format.Statistics
		isNull := to.Count == from.Count
		if !isNull {
			low, high := c.bounds(from.Bytes, to.Bytes)
			if c.setBounds(&stated, low, high); stated.MaxValue == nil {
				return nil, nil, nil
			}
			if least == nil || order.Compare(low, least) < 0 {
				least = low
			}
			if greatest == nil || order.Compare(high, greatest) > 0 {
				greatest = high
			}
		}
		index.NullPages = append(index.NullPages, isNull)
		index.NullCounts = append(index.NullCounts, nullsBetween(from, to))
		index.MinValues = append(index.MinValues, stated.MinValue)
		index.MaxValues = append(index.MaxValues, stated.MaxValue)
		from = to
	}
	if c.countsNaNs() {
		index.NaNCounts = make([]int64, len(pageEnds))
	}
	return index, least, greatest
}

func nullsBetween(from, to vector.Mark) int64 {
	return int64(to.Entries - from.Entries - (to.Count - from.Count))
}
