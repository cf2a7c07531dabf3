package decode

import (
	"errors"
	"fmt"
	"slices"

	"github.com/geoparq/geoparq/geo"
)

// geometryColumn is one worker's view of a geometry column.
type geometryColumn struct {
	cell   int
	walker geo.Walker // its extent is that of the row at hand
	// plain is where a geometry must lie to be taken as it is.
	plain     geo.Box
	inDegrees bool

	kept  geo.Extent // of the chunk's rows
	moved bool       // some row has another box than in the input
}

func newGeometryColumn(g describedGeometry) geometryColumn {
	c := geometryColumn{cell: g.cell, walker: g.declared.Walker(), plain: geo.RealPlaces()}
	c.inDegrees = g.declared.CRS.InDegrees()
	if c.inDegrees {
		c.plain = geo.Degrees()
	}
	return c
}

// Geometry adds ISO or extended WKB of either byte order, or a null if wkb is empty. Every row needs one call
// for each geometry column, which is given by its index in [geo.Schema.GeometryColumns].
// It closes rings, turns curve types into simple ones, and mends what readers would refuse.
// An error makes the row a bad one.
func (r *Rows) Geometry(column int, wkb []byte) (err error) {
	g := &r.geometries[column]
	r.SRID = 0
	if len(wkb) > 0 {
		if g.walker.Walk(wkb) != nil {
			if wkb, err = r.makeCanonical(g, wkb); err != nil {
				return err
			}
		}
		if g.needsMending() {
			if wkb, err = r.mend(g, wkb); err != nil {
				return err
			}
		}
	}
	r.lastGeometry = len(wkb)
	if len(wkb) == 0 {
		g.walker.Extent.Clear()
		r.Null()
		return nil
	}
	if len(wkb) > ChunkSize { // so that the cells after it do not move it all again
		r.buffer.Data = slices.Grow(r.buffer.Data, len(wkb)+2*ChunkSize)
	}
	r.Bytes(wkb)
	return nil
}

// makeCanonical returns the canonical form of any WKB, and measures that.
func (r *Rows) makeCanonical(g *geometryColumn, wkb []byte) ([]byte, error) {
	wkb, quirks, err := g.walker.WalkAny(wkb, &r.scratch)
	if quirks.Curve && errors.Is(err, geo.ErrCurve) {
		wkb, err = r.straighten(g, wkb)
	}
	if err == nil {
		r.SRID = quirks.SRID
	}
	return wkb, err
}

// needsMending reports whether anything is unusual about the geometry that has just been walked.
func (g *geometryColumn) needsMending() bool {
	extent := &g.walker.Extent
	return g.walker.Flaws != 0 || !g.plain.Contains(extent.Box) || extent.Box.IsEmpty() || !extent.HasRealZM()
}

var linearizedNote = fmt.Sprintf("geometries whose arcs became lines, of %d segments to a quarter circle: %%d",
	geo.SegmentsPerQuarter)

// straighten returns a geometry with simple types in place of its curve types, and measures that.
func (r *Rows) straighten(g *geometryColumn, curved []byte) (wkb []byte, err error) {
	straightener := geo.Straightener{Linearize: r.feed.Linearize, MaxSize: r.feed.MaxRowSize}
	var hadArcs bool
	r.mended, hadArcs, err = straightener.Straighten(r.mended[:0], curved)
	switch {
	case errors.Is(err, geo.ErrCurve):
		return nil, fmt.Errorf("%w; turn them into lines with Options.Input.Linearize", err)
	case errors.Is(err, geo.ErrTooManyVertices):
		return nil, fmt.Errorf("%w: %w", err, r.feed.TooLarge(int64(len(r.mended))))
	case err != nil:
		return nil, err
	case hadArcs:
		r.Count(linearizedNote)
	}
	// This closes the rings, and leaves r.mended free for the mender.
	if r.scratch, _, err = geo.Canonical(r.scratch[:0], r.mended, false); err != nil {
		return nil, err
	}
	return r.scratch, g.walker.Walk(r.scratch)
}

var mendNotes = [geo.MendCount]string{
	geo.Nulled:     `geometries made null because their X or Y is "no data" (a number beyond ±1e38): %d`,
	geo.Blanked:    `geometries in which a Z or M of "no data" (a number beyond ±1e38) became NaN: %d`,
	geo.Lengthened: "geometries whose last vertex was repeated to give a line 2 vertices or a ring 4: %d",
	geo.Placeless:  "geometries made null because every vertex lacks its X or Y: %d",
}

// mend returns what to write for the geometry that has just been walked, and measures that.
func (r *Rows) mend(g *geometryColumn, wkb []byte) (_ []byte, err error) {
	var mends geo.Mends
	if r.mended, mends, err = r.mender.Mend(r.mended[:0], wkb, false); err != nil {
		return nil, err
	}
	for mend, made := range mends {
		if made {
			r.Count(mendNotes[mend])
		}
	}
	if mends[geo.Nulled] || mends[geo.Placeless] {
		g.moved = true
		return nil, nil
	}
	if box := g.walker.Extent.Box; g.inDegrees && !box.FitsDegrees() {
		return nil, outOfRange(box)
	}
	return r.mended, g.walker.Walk(r.mended)
}

// LastGeometry returns the canonical form of the geometry that has just been added. It is empty for a null.
func (r *Rows) LastGeometry() []byte { return r.buffer.Data[len(r.buffer.Data)-r.lastGeometry:] }

// Box returns the box of the primary geometry of the row at hand.
func (r *Rows) Box() geo.Box { return r.geometries[0].walker.Extent.Box }

// Extent returns that of one of the geometries of the row at hand.
func (r *Rows) Extent(column int) *geo.Extent { return &r.geometries[column].walker.Extent }

// WKB returns one of the geometries of the row at hand, or nil.
func (r *Rows) WKB(column int) []byte {
	wkb, _ := r.cellsFrom(r.geometries[column].cell).Next()
	return wkb
}

// cellsFrom returns the cells of the row at hand from one on.
func (r *Rows) cellsFrom(cell int) geo.Cells {
	cells, at := r.Pending(), 0
	for ; cell > 0 && at < len(cells); cell-- {
		at = cells.Skip(at)
	}
	return cells[at:]
}

// ReplaceGeometry puts canonical WKB, which must not lie in the row, in the place of one of its geometries.
// With flat, its edges are straight, whatever the column declares.
func (r *Rows) ReplaceGeometry(column int, wkb []byte, flat bool) error {
	g := &r.geometries[column]
	before := g.walker.Extent.Box
	spherical := g.walker.Spherical
	g.walker.Spherical = spherical && !flat
	err := g.walker.Walk(wkb)
	if g.walker.Spherical = spherical; err != nil {
		return err
	}
	g.moved = g.moved || g.walker.Extent.Box != before
	from := r.cellsFrom(g.cell)
	old, after := from.Next()
	if len(old) == len(wkb) {
		copy(old, wkb)
		return nil
	}
	r.scratch = append(r.scratch[:0], after...)
	r.buffer.Data = r.buffer.Data[:len(r.buffer.Data)-len(from)]
	r.Bytes(wkb)
	r.Cells(r.scratch)
	return nil
}

func outOfRange(b geo.Box) error {
	worst := geo.Point{X: b.XMax, Y: b.YMax}
	if -b.XMin > b.XMax {
		worst.X = b.XMin
	}
	if -b.YMin > b.YMax {
		worst.Y = b.YMin
	}
	remedy := "the coordinates are in another CRS: name it with Options.Input.CRS"
	if (geo.Box{XMin: b.YMin, YMin: b.XMin, XMax: b.YMax, YMax: b.XMax}).FitsDegrees() {
		remedy = "the axes may be swapped (x is longitude; Options.Input.X and Options.Input.Y pick the columns)"
	}
	return fmt.Errorf("longitude %.10g, latitude %.10g is out of range; %s", worst.X, worst.Y, remedy)
}
