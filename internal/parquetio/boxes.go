package parquetio

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/geo"
)

// The places of xmin, ymin, xmax and ymax among a covering's leaves.
const west, south, east, north = 0, 1, 2, 3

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

// estimate returns the box that a query is priced by.
func (b groupBox) estimate() geo.Box {
	if b.likelyWraps {
		return b.RoundTheGlobe()
	}
	return b.Box
}

func (b groupBox) mayMeetByWrapping(window geo.Box) bool {
	return b.mayWrap && geo.Box{XMin: math.Inf(-1), YMin: b.YMin, XMax: math.Inf(1), YMax: b.YMax}.Meets(window)
}

// WindowTest returns the test that the rows of a column pass if their covering may meet one of some windows.
// It is for pages, after [Footer.GroupsMeeting], and asks nothing about a group that lies wholly within a window.
func (f *Footer) WindowTest(column string, covering *geo.Covering, windows []geo.Box) Test {
	leaves, covered := f.CoveringLeaves(covering)
	mayWrap := covered && leaves[west] != leaves[east] && f.rowsMayWrap(column)
	groups := f.groupBoxes(column, covering)
	return func(group int, evidenceOf func(int) Evidence) bool {
		if !covered || slices.ContainsFunc(windows, func(w geo.Box) bool { return w.Contains(groups[group].Box) }) {
			return true
		}
		var corners [4]Statistics
		for corner, leaf := range leaves {
			corners[corner] = evidenceOf(leaf).Statistics
		}
		box := pageBox(corners, mayWrap)
		return slices.ContainsFunc(windows, func(w geo.Box) bool { return box.Meets(w) || box.mayMeetByWrapping(w) })
	}
}

// pageBox returns what the statistics of a covering's leaves tell of some rows.
func pageBox(corners [4]Statistics, mayWrap bool) groupBox {
	var low, high [4]float64
	bounded, onlyNulls := true, true
	for corner, s := range corners {
		low[corner], high[corner] = Float(s.Min), Float(s.Max)
		bounded, onlyNulls = bounded && s.Max != nil, onlyNulls && s.OnlyNulls
	}
	switch {
	case onlyNulls:
		return groupBox{Box: geo.EmptyBox()}
	case !bounded:
		return groupBox{Box: geo.Everywhere()}
	}
	return boxWithin(low, high, mayWrap)
}

// GroupBoxes returns what statistics tell of where each row group's geometries in a column lie: those of the
// covering, else the column's own. A group without any gets geo.Everywhere, and one without coordinates an empty box.
//
// The boxes are for estimates: they may miss a row that both crosses the antimeridian
// and spans over half the globe. [Footer.GroupsMeeting] misses none.
func (f *Footer) GroupBoxes(column string, covering *geo.Covering) []geo.Box {
	boxes := make([]geo.Box, len(f.Groups))
	for i, group := range f.groupBoxes(column, covering) {
		boxes[i] = group.estimate()
	}
	return boxes
}

// GroupsMeeting returns the row groups that may hold a geometry whose box meets a window, in order and never nil.
// Where that turns on whether a row crosses the antimeridian, it reads the group's covering, within a scan's limits.
func (f *Footer) GroupsMeeting(column string, covering *geo.Covering, window geo.Box, limits Scan) []int {
	groups := []int{}
	var doubtful []int
	for i, group := range f.groupBoxes(column, covering) {
		if group.Meets(window) {
			groups = append(groups, i)
		} else if group.mayMeetByWrapping(window) {
			doubtful = append(doubtful, i)
		}
	}
	if len(doubtful) == 0 {
		return groups
	}
	limits.Groups, limits.Limit = doubtful, 0
	wrapping, err := f.groupsThatWrap(covering, limits)
	if err != nil { // the geometries themselves will tell
		wrapping = doubtful
	}
	groups = append(groups, wrapping...)
	slices.Sort(groups)
	return groups
}

// groupsThatWrap returns those of a scan's groups in which a row has xmin > xmax.
func (f *Footer) groupsThatWrap(covering *geo.Covering, scan Scan) (groups []int, err error) {
	leaves, _ := f.CoveringLeaves(covering)
	if f.Leaves[leaves[west]].MaxRepetition+f.Leaves[leaves[east]].MaxRepetition > 0 {
		return nil, errors.New("the covering is repeated")
	}
	scan.Fields = []int{f.FieldOf(leaves[west]), f.FieldOf(leaves[east])}
	for span, err := range Spans(f.file, f, scan) {
		if err != nil {
			return nil, err
		}
		for range span.Rows {
			xmin := Float(span.Leaves[leaves[west]].Next())
			xmax := Float(span.Leaves[leaves[east]].Next())
			if xmin > xmax && !math.IsInf(xmin, 0) {
				groups = append(groups, span.Group)
				break
			}
		}
	}
	return slices.Compact(groups), nil
}

// CoveringLeaves returns the leaves of xmin, ymin, xmax and ymax, and whether all exist and hold floats.
func (f *Footer) CoveringLeaves(covering *geo.Covering) (leaves [4]int, ok bool) {
	if covering == nil {
		return leaves, false
	}
	for i, path := range covering.Paths() {
		leaves[i] = f.Leaf(path)
		if leaves[i] < 0 || f.Leaves[leaves[i]].Order() != Floating {
			return leaves, false
		}
	}
	return leaves, true
}

func (f *Footer) groupBoxes(column string, covering *geo.Covering) []groupBox {
	leaves, covered := f.CoveringLeaves(covering)
	mayWrap := covered && leaves[west] != leaves[east] && f.rowsMayWrap(column)
	native := f.Leaf([]string{column})
	boxes := make([]groupBox, len(f.Groups))
	for i := range f.Groups {
		var ok bool
		if covered {
			boxes[i], ok = f.coveringBox(i, leaves, mayWrap)
		}
		if (!ok || boxes[i].mayWrap) && native >= 0 {
			if box, found := f.nativeBox(i, native); found {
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

// cornerRanges returns the bounds of a covering's leaves in a row group, and whether its statistics give them all.
func (f *Footer) cornerRanges(group int, leaves [4]int) (low, high [4]float64, ok bool) {
	var entry *format.RowGroup // needed only for leaves with unusual names
	for i, leaf := range leaves {
		var bounds geo.Range
		if kept := f.corners[leaf]; len(kept) == len(f.Groups) {
			bounds = kept[group]
		} else {
			if entry == nil {
				entry, _ = f.RowGroup(group)
			}
			if entry == nil {
				return low, high, false
			}
			bounds = floatRange(&entry.Columns[leaf].MetaData.Statistics)
		}
		if math.IsNaN(bounds.Min) || math.IsNaN(bounds.Max) {
			return low, high, false
		}
		low[i], high[i] = bounds.Min, bounds.Max
	}
	return low, high, true
}

func (f *Footer) coveringBox(group int, leaves [4]int, mayWrap bool) (groupBox, bool) {
	if f.Chunk(group, leaves[west]).allNull {
		return groupBox{Box: geo.EmptyBox()}, true
	}
	low, high, ok := f.cornerRanges(group, leaves)
	if !ok {
		return groupBox{}, false
	}
	return boxWithin(low, high, mayWrap), true
}

// boxWithin returns what the bounds of each corner tell.
func boxWithin(low, high [4]float64, mayWrap bool) groupBox {
	box := geo.Box{XMin: low[west], YMin: low[south], XMax: high[east], YMax: high[north]}.Unwrapped()
	// A row that wraps leaves out some of these longitudes. Some writers mark empty geometries with infinite ones.
	gap := geo.Box{XMin: low[east], XMax: high[west]}
	surelyWraps := gap.FitsDegrees() && (low[west] > low[east] || high[west] > high[east])
	mayWrap = mayWrap && gap.XMin < gap.XMax && box.FitsDegrees()
	wideGap := gap.FitsDegrees() && gap.XMax-gap.XMin >= 180
	return groupBox{Box: box, mayWrap: mayWrap || surelyWraps, likelyWraps: mayWrap && wideGap || surelyWraps}
}

func (f *Footer) nativeBox(group, leaf int) (geo.Box, bool) {
	b := f.NativeStatistics(group, leaf).BBox
	if b == (format.BoundingBox{}) || math.IsNaN(b.XMin+b.XMax+b.YMin+b.YMax) {
		chunk := f.Chunk(group, leaf)
		return geo.EmptyBox(), chunk.Entries > 0 && chunk.allNull
	}
	return geo.Box{XMin: b.XMin, YMin: b.YMin, XMax: b.XMax, YMax: b.YMax}.Unwrapped(), true
}
