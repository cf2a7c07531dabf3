package parquetio

import (
	"math"
	"slices"

	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/geo"
)

// GroupBoxes returns what statistics tell of where each row group's geometries in a column lie: those of the
// covering, else the column's own. A group without any gets geo.Everywhere, and one without coordinates an empty box.
func (f *Footer) GroupBoxes(column string, covering *geo.Covering) []geo.Box {
	leaves := [4]int{-1, -1, -1, -1}
	if covering != nil {
		for i, path := range covering.Paths() {
			if leaf := f.Leaf(path); leaf >= 0 && f.Leaves[leaf].Order() == Floating {
				leaves[i] = leaf
			}
		}
	}
	native := f.Leaf([]string{column})
	boxes := make([]geo.Box, len(f.RowGroups))
	for i, g := range f.RowGroups {
		var ok bool
		if slices.Min(leaves[:]) >= 0 {
			boxes[i], ok = coveringBox(g.Columns, leaves)
		}
		if !ok && native >= 0 {
			boxes[i], ok = nativeBox(&g.Columns[native].MetaData)
		}
		if !ok {
			boxes[i] = geo.Everywhere()
		}
	}
	return boxes
}

func coveringBox(chunks []format.ColumnChunk, leaves [4]int) (geo.Box, bool) {
	if m := &chunks[leaves[0]].MetaData; m.Statistics.NullCount == m.NumValues {
		return geo.EmptyBox(), true
	}
	var low, high [4]float64
	for i, leaf := range leaves {
		s := &chunks[leaf].MetaData.Statistics
		if low[i], high[i] = Float(s.MinValue), Float(s.MaxValue); s.MinValue == nil {
			low[i], high[i] = Float(s.Min), Float(s.Max)
		}
		if math.IsNaN(low[i]) || math.IsNaN(high[i]) {
			return geo.Box{}, false
		}
	}
	return unwrapped(geo.Box{XMin: low[0], YMin: low[1], XMax: high[2], YMax: high[3]}), true
}

func nativeBox(m *format.ColumnMetaData) (geo.Box, bool) {
	b := m.GeospatialStatistics.BBox
	if b == (format.BoundingBox{}) || math.IsNaN(b.XMin+b.XMax+b.YMin+b.YMax) {
		return geo.EmptyBox(), m.NumValues > 0 && m.Statistics.NullCount == m.NumValues
	}
	return unwrapped(geo.Box{XMin: b.XMin, YMin: b.YMin, XMax: b.XMax, YMax: b.YMax}), true
}

// unwrapped widens a box that crosses the antimeridian, which statistics show as xmin > xmax.
func unwrapped(b geo.Box) geo.Box {
	if b.XMin > b.XMax && b.YMin <= b.YMax {
		b.XMin, b.XMax = min(b.XMax, -180), max(b.XMin, 180)
	}
	return b
}
