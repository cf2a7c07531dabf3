package shapefile

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/jonas-p/go-shp"

	"github.com/geoparq/geoparq/geo"
)

// noMeasure is what GDAL writes for a missing M. The format takes any number below -1e38 so.
const noMeasure = -math.MaxFloat64

// tally counts what a shape would hold of one geometry.
type tally struct {
	kind            geo.GeometryType // 0 for a null
	parts, vertices int
	// members counts those of a multi-geometry, and kept those that are not empty.
	members, kept int

	walker geo.Walker
}

func newTally() *tally {
	t := new(tally)
	t.walker.Visit = func(p geo.Path) { t.count(p) }
	return t
}

// read takes canonical WKB, or nil.
func (t *tally) read(wkb []byte) error {
	t.kind, t.parts, t.vertices, t.members, t.kept = 0, 0, 0, 0, 0
	const headerSize = 5
	if len(wkb) < headerSize {
		return nil
	}
	t.kind = geo.GeometryType(binary.LittleEndian.Uint32(wkb[1:]))
	if err := t.walker.Walk(wkb); err != nil {
		return err
	}
	if t.kind.Flat() == geo.TypeCollection && !t.isNull() {
		return fmt.Errorf("a shapefile cannot hold a %s; %s, or leave out such rows with Options.Input.Where",
			t.kind, otherFormat)
	}
	if t.kind.Flat() >= geo.TypeMultiPoint {
		t.members = int(binary.LittleEndian.Uint32(wkb[headerSize:]))
	}
	return nil
}

// isNull holds for an empty geometry too, since the format has only the null shape for it.
func (t *tally) isNull() bool { return t.vertices == 0 }

// count returns how many of a path's vertices a shape keeps.
func (t *tally) count(p geo.Path) int {
	if len(p.Coords) == 0 || p.Role == geo.RolePoint && math.IsNaN(p.At(0).X) {
		return 0
	}
	if p.Role != geo.RoleHole {
		t.kept++
	}
	vertices := p.Len()
	t.parts++
	t.vertices += vertices
	return vertices
}

// outline is one geometry, laid out as a shape is: its rings turned so that the inside is on their right.
type outline struct {
	tally
	shapeType
	starts []int32 // of the parts
	points []shp.Point
	// These are empty unless the type has a Z or an M.
	heights, measures []float64

	line shp.PolyLine // which spares the most common shape an allocation
}

func newOutline(t shapeType) *outline {
	o := &outline{shapeType: t}
	o.walker.Visit = o.addPath
	return o
}

func (o *outline) read(wkb []byte) error {
	o.starts, o.points, o.heights, o.measures = o.starts[:0], o.points[:0], o.heights[:0], o.measures[:0]
	return o.tally.read(wkb)
}

func (o *outline) addPath(p geo.Path) {
	vertices, start := o.count(p), len(o.points)
	if vertices == 0 {
		return
	}
	o.starts = append(o.starts, int32(start))
	for i := range vertices {
		o.points = append(o.points, shp.Point(p.At(i)))
	}
	isTurned := p.Role == geo.RoleShell && p.SignedArea() > 0 || p.Role == geo.RoleHole && p.SignedArea() < 0
	if isTurned {
		slices.Reverse(o.points[start:])
	}
	if !o.z && !o.m {
		return
	}
	for i := range vertices {
		z, m := 0.0, noMeasure
		if o.kind.HasZ() {
			z = ordinate(p, i, 2)
		}
		if last := ordinate(p, i, p.Ordinates-1); o.kind.HasM() && !math.IsNaN(last) {
			m = last
		}
		o.heights, o.measures = append(o.heights, z), append(o.measures, m)
	}
	if isTurned {
		slices.Reverse(o.heights[start:])
		slices.Reverse(o.measures[start:])
	}
}

func ordinate(p geo.Path, vertex, axis int) float64 {
	return math.Float64frombits(binary.LittleEndian.Uint64(p.Coords[8*(vertex*p.Ordinates+axis):]))
}

// shape returns the outline as a shape. It lasts until the next read.
func (o *outline) shape() shp.Shape {
	extent := &o.walker.Extent
	box, zRange, mRange := boxOf(extent.Box), ends(extent.Z, 0), ends(extent.M, noMeasure)
	parts, count, first := int32(len(o.starts)), int32(len(o.points)), o.points[0]
	// A polygon's record is that of a line, and go-shp takes the type from the writer, not from the shape.
	switch o.code() {
	case shp.POINT:
		return &o.points[0]
	case shp.POINTZ:
		return &shp.PointZ{X: first.X, Y: first.Y, Z: o.heights[0], M: o.measures[0]}
	case shp.POINTM:
		return &shp.PointM{X: first.X, Y: first.Y, M: o.measures[0]}
	case shp.MULTIPOINT:
		return &shp.MultiPoint{Box: box, NumPoints: count, Points: o.points}
	case shp.MULTIPOINTZ:
		return &shp.MultiPointZ{Box: box, NumPoints: count, Points: o.points,
			ZRange: zRange, ZArray: o.heights, MRange: mRange, MArray: o.measures}
	case shp.MULTIPOINTM:
		return &shp.MultiPointM{Box: box, NumPoints: count, Points: o.points, MRange: mRange, MArray: o.measures}
	case shp.POLYLINEZ, shp.POLYGONZ:
		return &shp.PolyLineZ{Box: box, NumParts: parts, NumPoints: count, Parts: o.starts, Points: o.points,
			ZRange: zRange, ZArray: o.heights, MRange: mRange, MArray: o.measures}
	case shp.POLYLINEM, shp.POLYGONM:
		return &shp.PolyLineM{Box: box, NumParts: parts, NumPoints: count, Parts: o.starts, Points: o.points,
			MRange: mRange, MArray: o.measures}
	}
	o.line = shp.PolyLine{Box: box, NumParts: parts, NumPoints: count, Parts: o.starts, Points: o.points}
	return &o.line
}

func boxOf(b geo.Box) shp.Box {
	if b.IsEmpty() {
		return shp.Box{}
	}
	return shp.Box{MinX: b.XMin, MinY: b.YMin, MaxX: b.XMax, MaxY: b.YMax}
}

func ends(r geo.Range, ifEmpty float64) [2]float64 {
	if r.IsEmpty() {
		return [2]float64{ifEmpty, ifEmpty}
	}
	return [2]float64{r.Min, r.Max}
}
