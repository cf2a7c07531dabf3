package parquetio

import (
	"errors"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/geo"
)

// The places of xmin and xmax among a covering's leaves.
const west, east = 0, 2

// groupBox is what statistics tell of a row group.
//
// A row's covering may cross the antimeridian, with xmin > xmax. The least xmin and the greatest xmax
// of the group then do not bound that row, and the statistics need show no sign of it.
type groupBox struct {
	geo.Box
	// mayWrap says that nothing rules out such a row.
	mayWrap bool
	// likelyWraps says that there is one, or that there could be one that spans less than half the globe.
	likelyWraps bool
}

// GroupBoxes returns what statistics tell of where each row group's geometries in a column lie: those of the
// covering, else the column's own. A group without any gets geo.Everywhere, and one without coordinates an empty box.
//
// The boxes are for estimates: they may miss a row that both crosses the antimeridian
// and spans over half the globe. [Footer.GroupsMeeting] misses none.
func (f *Footer) GroupBoxes(column string, covering *geo.Covering) []geo.Box {
	boxes := make([]geo.Box, len(f.RowGroups))
	for i, group := range f.groupBoxes(column, covering) {
		boxes[i] = group.Box
		if group.likelyWraps {
			boxes[i] = group.RoundTheGlobe()
		}
	}
	return boxes
}

// GroupsMeeting returns the row groups that may hold a geometry whose box meets a window, in order and never nil.
// Where that turns on whether a row crosses the antimeridian, it reads the group's covering.
func (f *Footer) GroupsMeeting(file io.ReaderAt, g *GeometryField, window geo.Box, scan Scan) []int {
	groups, doubtful := []int{}, []int{}
	for i, group := range f.groupBoxes(g.Name, g.Metadata.Covering) {
		latitudes := geo.Box{XMin: math.Inf(-1), YMin: group.YMin, XMax: math.Inf(1), YMax: group.YMax}
		if group.Meets(window) {
			groups = append(groups, i)
		} else if group.mayWrap && latitudes.Meets(window) {
			doubtful = append(doubtful, i)
		}
	}
	if len(doubtful) == 0 {
		return groups
	}
	scan.Groups = doubtful
	wrapping, err := f.groupsThatWrap(file, g.Metadata.Covering, scan)
	if err != nil { // the geometries themselves will tell
		wrapping = doubtful
	}
	groups = append(groups, wrapping...)
	slices.Sort(groups)
	return groups
}

// groupsThatWrap returns those of a scan's groups in which a row has xmin > xmax.
func (f *Footer) groupsThatWrap(file io.ReaderAt, covering *geo.Covering, scan Scan) (groups []int, err error) {
	leaves, _ := f.CoveringLeaves(covering)
	scan.Fields = nil
	for i, field := range f.Fields {
		if field.Name == covering.BBox.XMin[0] || field.Name == covering.BBox.XMax[0] {
			scan.Fields = append(scan.Fields, i)
		}
	}
	if f.Leaves[leaves[west]].MaxRepetition+f.Leaves[leaves[east]].MaxRepetition > 0 {
		return nil, errors.New("the covering is repeated")
	}
	reader, err := NewReader(file, f, scan)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	for {
		span, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return slices.Compact(groups), nil
		} else if err != nil {
			return nil, err
		}
		for range span.Rows {
			xmin, xmax := Float(span.Leaves[leaves[west]].Next()), Float(span.Leaves[leaves[east]].Next())
			if xmin > xmax && !math.IsInf(xmin, 0) {
				groups = append(groups, span.Group)
				break
			}
		}
		span.Release()
	}
}

// CoveringLeaves returns the leaves of xmin, ymin, xmax and ymax, and whether all exist and hold floats.
func (f *Footer) CoveringLeaves(covering *geo.Covering) (leaves [4]int, ok bool) {
	if covering == nil {
		return leaves, false
	}
	for i, path := range covering.Paths() {
		if leaves[i] = f.Leaf(path); leaves[i] < 0 || f.Leaves[leaves[i]].Order() != Floating {
			return leaves, false
		}
	}
	return leaves, true
}

func (f *Footer) groupBoxes(column string, covering *geo.Covering) []groupBox {
	leaves, covered := f.CoveringLeaves(covering)
	mayWrap := covered && leaves[west] != leaves[east] && f.rowsMayWrap(column)
	native := f.Leaf([]string{column})
	boxes := make([]groupBox, len(f.RowGroups))
	for i, g := range f.RowGroups {
		var ok bool
		if covered {
			boxes[i], ok = coveringBox(g.Columns, leaves, mayWrap)
		}
		if (!ok || boxes[i].mayWrap) && native >= 0 {
			if box, found := nativeBox(&g.Columns[native].MetaData); found {
				boxes[i], ok = groupBox{Box: box}, true
			}
		}
		if !ok {
			boxes[i] = groupBox{Box: geo.Everywhere()}
		}
	}
	return boxes
}

// rowsMayWrap reports whether the file's metadata leaves it open that a row's box crosses the antimeridian.
func (f *Footer) rowsMayWrap(column string) bool {
	geometries, _ := f.Geometries()
	i := slices.IndexFunc(geometries, func(g GeometryField) bool { return g.Name == column })
	if i < 0 {
		return true
	}
	g := &geometries[i]
	system, err := g.CRS()
	projected := err == nil && system.Known() && !system.InDegrees()
	ours := i == 0 && strings.HasPrefix(f.CreatedBy, "geoparq ") // the coverings of further columns are only copied
	return !projected && !ours && !holdsOnlyPoints(g.Metadata) && !keepsOffAntimeridian(g.Metadata)
}

func holdsOnlyPoints(m geo.ColumnMetadata) bool {
	isOther := func(name string) bool { return !strings.HasPrefix(name, "Point") }
	return len(m.GeometryTypes) > 0 && !slices.ContainsFunc(m.GeometryTypes, isOther)
}

// keepsOffAntimeridian reports whether the column's bbox shows that every row has a plain box, which is its smallest.
func keepsOffAntimeridian(m geo.ColumnMetadata) bool {
	if len(m.BBox) < 4 {
		return false
	}
	xmin, xmax := m.BBox[0], m.BBox[len(m.BBox)/2]
	return -180 < xmin && xmin <= xmax && xmax < 180 && xmax-xmin < 180
}

func coveringBox(chunks []format.ColumnChunk, leaves [4]int, mayWrap bool) (groupBox, bool) {
	if m := &chunks[leaves[0]].MetaData; m.Statistics.NullCount == m.NumValues {
		return groupBox{Box: geo.EmptyBox()}, true
	}
	var low, high [4]float64
	for i, leaf := range leaves {
		s := &chunks[leaf].MetaData.Statistics
		if low[i], high[i] = Float(s.MinValue), Float(s.MaxValue); s.MinValue == nil {
			low[i], high[i] = Float(s.Min), Float(s.Max)
		}
		if math.IsNaN(low[i]) || math.IsNaN(high[i]) {
			return groupBox{}, false
		}
	}
	box := geo.Box{XMin: low[west], YMin: low[1], XMax: high[east], YMax: high[3]}.Unwrapped()
	// A row that wraps leaves out some of these longitudes. Some writers mark empty geometries with infinite ones.
	gap := geo.Box{XMin: low[east], XMax: high[west]}
	surelyWraps := gap.FitsDegrees() && (low[west] > low[east] || high[west] > high[east])
	mayWrap = mayWrap && gap.XMin < gap.XMax && box.FitsDegrees()
	wideGap := gap.FitsDegrees() && gap.XMax-gap.XMin >= 180
	return groupBox{Box: box, mayWrap: mayWrap || surelyWraps, likelyWraps: mayWrap && wideGap || surelyWraps}, true
}

func nativeBox(m *format.ColumnMetaData) (geo.Box, bool) {
	b := m.GeospatialStatistics.BBox
	if b == (format.BoundingBox{}) || math.IsNaN(b.XMin+b.XMax+b.YMin+b.YMax) {
		return geo.EmptyBox(), m.NumValues > 0 && m.Statistics.NullCount == m.NumValues
	}
	return geo.Box{XMin: b.XMin, YMin: b.YMin, XMax: b.XMax, YMax: b.YMax}.Unwrapped(), true
}
