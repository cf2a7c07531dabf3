package decode

import (
	"errors"
	"fmt"
	"slices"

	"github.com/geoparq/geoparq/geo"
)

// geometryColumn is one worker's view of a geometry column.
type geometryColumn struct {
	walker geo.Walker // its extent is that of the row being built
	// plain is where a geometry must lie to be taken as it is.
	plain     geo.Box
	inDegrees bool
	geography bool

	// What was done to the row being built, and its box before that.
	mends    geo.Mends
	unmended geo.Box

	// What the chunk's rows add up to.
	kept   geo.Extent
	mended mendCounts
}

func newGeometryColumn(feed *Feed, g *geo.Geometry) geometryColumn {
	c := geometryColumn{walker: g.Walker(), plain: geo.RealPlaces(), inDegrees: g.CRS.InDegrees()}
	c.geography = feed.writesGeography(g) && (c.inDegrees || !g.CRS.Known())
	if c.geography {
		c.plain = geo.Globe()
	} else if c.inDegrees {
		c.plain = geo.Degrees()
	}
	return c
}

// writesGeography reports whether a column is sure to get Parquet's GEOGRAPHY type, which only GeoParquet 2.0 has.
func (f *Feed) writesGeography(g *geo.Geometry) bool {
	version2 := f.AllowsM || g.DeclaresM && !f.DropM || g.Edges != "spherical"
	return g.Edges != "" && version2
}

// keep adds the row being built to the chunk's sums.
func (g *geometryColumn) keep() {
	g.kept.Add(&g.walker.Extent)
	if g.mends == (geo.Mends{}) {
		return
	}
	for mend, made := range g.mends {
		if made {
			g.mended[mend]++
		}
	}
}

// Geometry adds ISO or extended WKB of either byte order, or a null if wkb is empty. Every row needs
// one call for each geometry column, which is given by its index among those passed to [Run].
// It closes rings and makes the changes that [geo.Mend] lists. An error makes the row a bad one.
func (r *Rows) Geometry(column int, wkb []byte) error {
	g := &r.geometries[column]
	r.SRID, g.mends = 0, geo.Mends{}
	if len(wkb) == 0 {
		r.nullGeometry(g)
		return nil
	}
	extent := &g.walker.Extent
	err := g.walker.Walk(wkb)
	if err != nil || r.feed.DropM && extent.Types.HasM() {
		var quirks geo.Quirks
		if r.scratch, quirks, err = geo.Canonical(r.scratch[:0], wkb, r.feed.DropM); err != nil {
			return WithRemedy(err)
		}
		wkb, r.SRID = r.scratch, quirks.SRID
		if err := g.walker.Walk(wkb); err != nil {
			return err
		}
	}
	if g.walker.Flaws != 0 || !g.plain.Contains(extent.Box) || !extent.HasRealZM() {
		if wkb, err = r.mend(g, wkb); err != nil {
			return err
		}
		if len(wkb) == 0 {
			r.nullGeometry(g)
			return nil
		}
	}
	if len(wkb) > ChunkSize { // so that the cells after it do not move it all again
		r.data = slices.Grow(r.data, len(wkb)+2*ChunkSize)
	}
	r.Bytes(wkb)
	r.lastGeometry = len(wkb)
	return nil
}

func (r *Rows) nullGeometry(g *geometryColumn) {
	g.walker.Extent, r.lastGeometry = geo.EmptyExtent(), 0
	r.Null()
}

// mend returns what to write for the geometry that has just been walked, and measures that.
func (r *Rows) mend(g *geometryColumn, wkb []byte) (_ []byte, err error) {
	box := g.walker.Extent.Box
	g.unmended = box
	r.mended, g.mends, err = r.mender.Mend(r.mended[:0], wkb, g.geography && box.FitsDegrees())
	switch {
	case err != nil || g.mends[geo.Nulled]:
		return nil, err
	case g.inDegrees && !box.FitsDegrees():
		return nil, outOfRange(box)
	}
	return r.mended, g.walker.Walk(r.mended)
}

// LastGeometry returns the canonical form of the geometry that has just been added. It is empty for a null.
func (r *Rows) LastGeometry() []byte { return r.data[len(r.data)-r.lastGeometry:] }

// Box returns the box of the primary geometry of the row being built, in the input's own longitudes.
func (r *Rows) Box() geo.Box {
	g := &r.geometries[0]
	if g.mends[geo.Turned] {
		return g.unmended
	}
	return g.walker.Extent.Box
}

// mendCounts says how many geometries had each change.
type mendCounts [geo.MendCount]int64

func (c *mendCounts) add(other *mendCounts) {
	for mend, n := range other {
		c[mend] += n
	}
}

// noteMends tells of the changes to all geometry columns, which have one count each.
func (f *Feed) noteMends(geometries []*geo.Geometry, counts []mendCounts) {
	var total mendCounts
	for i, g := range geometries {
		total.add(&counts[i])
		if counts[i][geo.Nulled]+counts[i][geo.Turned] > 0 {
			g.Covering = nil // the input's own boxes are true no more
		}
	}
	for mend, what := range [geo.MendCount]string{
		geo.Nulled:     `geometries made null because their X or Y is "no data" (a number beyond ±1e38)`,
		geo.Blanked:    `geometries in which a Z or M of "no data" (a number beyond ±1e38) became NaN`,
		geo.Lengthened: "geometries whose last vertex was repeated to give a line 2 vertices or a ring 4",
		geo.Turned:     "geometries whose coordinates were brought within ±180 and ±90, the range of GEOGRAPHY",
	} {
		if total[mend] > 0 {
			f.Note("%s: %d", what, total[mend])
		}
	}
}

// HasM reports whether the geometry last added to a column has M values.
func (r *Rows) HasM(column int) bool { return r.geometries[column].walker.Extent.Types.HasM() }

// WithRemedy adds to the error for a curve what can be done about it.
func WithRemedy(err error) error {
	if errors.Is(err, geo.ErrCurve) {
		return fmt.Errorf("%w; turn them into lines first (--linearize for PostGIS, or ogr2ogr -nlt CONVERT_TO_LINEAR)", err)
	}
	return err
}

func outOfRange(b geo.Box) error {
	worst := geo.Point{X: b.XMax, Y: b.YMax}
	if -b.XMin > b.XMax {
		worst.X = b.XMin
	}
	if -b.YMin > b.YMax {
		worst.Y = b.YMin
	}
	remedy := "the coordinates are in another CRS: name it with --crs"
	if (geo.Box{XMin: b.YMin, YMin: b.XMin, XMax: b.YMax, YMax: b.XMax}).FitsDegrees() {
		remedy = "the axes may be swapped (x is longitude; --x and --y pick the columns)"
	}
	return fmt.Errorf("longitude %.10g, latitude %.10g is out of range; %s", worst.X, worst.Y, remedy)
}
