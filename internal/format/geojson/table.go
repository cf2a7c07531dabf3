package geojson

import (
	"cmp"
	"slices"
	"strings"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/geo/crs"
	"github.com/geoparq/geoparq/internal/charsets"
	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/infer"
	"github.com/geoparq/geoparq/internal/suggest"
)

// surveyed is how many features are looked at before any becomes a row.
const surveyed = 100

// table says how features become rows. Workers share it.
type table struct {
	feed    *decode.Feed
	charset charsets.Charset
	columns *columns

	geometry     *geo.Geometry
	geometryCell int
	stated       crs.CRS // as far as the start of the file tells
	crs          crs.CRS // that, or the user's
}

func newTable(feed *decode.Feed, charset charsets.Charset) *table {
	return &table{feed: feed, charset: charset, columns: newColumns(feed), geometry: &geo.Geometry{}}
}

// survey chooses the CRS from the start of the file, and gives the geometry the cell after the first
// features' properties. Most files have no others, so their rows are already in the output's order.
func (t *table) survey(first *chunk, chunks *splitter) (err error) {
	var (
		w       = newWorker(t)
		named   *crs.CRS
		walker  geo.Walker
		outside int // how many more geometries are out of range for degrees than in it
	)
	for _, s := range first.features[:min(len(first.features), surveyed)] {
		if _, err := w.parse(first.text[s.start:s.end]); err != nil {
			continue // it is reported when it is decoded
		}
		if c, found, err := w.ownCRS(); named == nil && found && err == nil {
			named = &c
		}
		if walker.Walk(w.wkb) != nil {
			continue
		}
		if outside++; walker.Extent.Box.FitsDegrees() {
			outside -= 2
		}
	}
	t.geometryCell = t.columns.reserve()
	t.crs, err = t.feed.ChooseCRS(func() (crs.CRS, error) {
		t.stated, err = chunks.crs.declared(*cmp.Or(named, new(crs.LonLat())))
		return t.stated, err
	})
	// Projected coordinates may be explained by a crs member after the features, so their range is checked at the end.
	mayFollow := t.feed.CRS == nil && named == nil && chunks.crs.last == nil && chunks.place != topLevel
	if !mayFollow || outside <= 0 {
		t.geometry.CRS = t.crs
	}
	return err
}

// schema settles the names and types from what the workers found.
func (t *table) schema(found *findings) geo.Schema {
	found.reach(len(t.columns.all) - 1)
	var (
		cells []int
		names []string
	)
	for _, c := range t.columns.all[idCell+1:] {
		if found.columns[c.cell].present {
			cells, names = append(cells, c.cell), append(names, c.name)
		}
	}
	if found.columns[idCell].present {
		name := "id"
		if slices.ContainsFunc(names, func(n string) bool { return strings.EqualFold(n, name) }) {
			name = geo.FreeName("feature_id", names)
		}
		cells, names = slices.Insert(cells, 0, idCell), slices.Insert(names, 0, name)
	}
	names = t.feed.UniqueNames(names)
	s := geo.Schema{Columns: slices.Repeat([]geo.Column{{Dropped: true}}, len(t.columns.all)), Primary: t.geometryCell, PrimaryLast: true}
	for i, cell := range cells {
		if t.feed.Keeps(names[i]) {
			s.Columns[cell] = found.columns[cell].column(names[i])
		}
	}
	s.Columns[s.Primary] = geo.Column{Name: geo.FreeName("geometry", s.Names()), Type: geo.WKB, Geometry: t.geometry}
	if len(found.foreign) > 0 {
		t.feed.Note("members of features that GeoJSON does not define were left out, such as %s", suggest.List(found.foreign))
	}
	return s
}

// findings is what rows show about the table. The order in which they are taken in makes no difference.
type findings struct {
	columns  []evidence
	foreign  []string // the alphabetically first few names of foreign members
	namedCRS bool     // a feature or geometry has a crs member
	rejected bool
}

func (f *findings) reach(cell int) {
	if cell >= len(f.columns) {
		f.columns = append(f.columns, make([]evidence, cell+1-len(f.columns))...)
	}
}

func (f *findings) addForeign(name []byte) {
	const few = 5
	i := 0
	for i < len(f.foreign) && f.foreign[i] < string(name) {
		i++
	}
	if i < few && (i == len(f.foreign) || f.foreign[i] != string(name)) {
		f.foreign = slices.Insert(f.foreign[:min(len(f.foreign), few-1)], i, string(name))
	}
}

func (f *findings) merge(other *findings) {
	f.reach(len(other.columns) - 1)
	for i, e := range other.columns {
		all := &f.columns[i]
		all.present, all.kinds = all.present || e.present, all.kinds|e.kinds
		all.scalars.Merge(e.scalars)
	}
	for _, name := range other.foreign {
		f.addForeign([]byte(name))
	}
	f.namedCRS, f.rejected = f.namedCRS || other.namedCRS, f.rejected || other.rejected
}

// evidence is what the values of one column show about its type.
type evidence struct {
	present bool // in a feature that is not a bad row
	kinds   kind
	scalars infer.Evidence
}

func (e *evidence) add(v value) {
	switch e.kinds |= v.kind; v.kind {
	case scalar:
		e.scalars.Add(v.text)
	case nonFinite:
		e.scalars.Add([]byte("0.5")) // like it, a double and nothing else
	}
}

func (e evidence) column(name string) geo.Column {
	c := e.scalars.Column(name)
	switch {
	case e.kinds&nested != 0:
		c.Type, c.Fits = geo.JSON, geo.TypesOf(geo.JSON, geo.Text)
	case e.kinds&str != 0:
		c.Type, c.Fits = geo.Text, geo.TypesOf(geo.Text)
	}
	c.Tagged = e.kinds&^(null|str) != 0
	return c
}
