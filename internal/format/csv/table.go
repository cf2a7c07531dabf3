package csv

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/geo/crs"
	"github.com/geoparq/geoparq/internal/celltext"
	"github.com/geoparq/geoparq/internal/charsets"
	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/geomcolumn"
	"github.com/geoparq/geoparq/internal/geotext"
	"github.com/geoparq/geoparq/internal/infer"
	"github.com/geoparq/geoparq/internal/suggest"
)

// table says how records become rows. Workers share it and do not change it.
type table struct {
	*dialect
	charset charsets.Charset
	feed    *decode.Feed
	names   []string
	width   int // cells in a record: more than there are names if lines end with a delimiter

	place     geomcolumn.Geometry
	axes      []int // the columns of x, y and any z
	commaAxes bool  // the sample's coordinates have decimal commas
	geometry  *geo.Geometry
	srid      int // the first in the sample, or 0

	before, after []int // the columns that are kept, on each side of the geometry
	typed         []typedColumn
	inferred      []int // the columns whose evidence is needed
}

// typedColumn is a column whose type the user gave.
type typedColumn struct {
	index int
	parse geo.Conversion
}

func newTable(l *layout, charset charsets.Charset, feed *decode.Feed) (*table, error) {
	if len(l.names) > decode.MaxColumns {
		return nil, fmt.Errorf("it has more than %d columns, which is the limit", decode.MaxColumns)
	}
	if l.headerLine > 0 && !charset.Valid([]byte(strings.Join(l.names, ","))) {
		return nil, fmt.Errorf("line %d: %w", l.headerLine, charset.Invalid())
	}
	t := &table{dialect: l.dialect, charset: charset, feed: feed}
	names := l.usedNames()
	t.width = commonest(l.sample, func(r sampled) int {
		if r.cells > len(names) && r.cells <= len(l.names)+1 && usedWidth(r.values) <= len(names) {
			return r.cells
		}
		return len(names)
	})
	if err := l.checkHeader(names, &feed.Options); err != nil {
		return nil, err
	}
	t.names, t.width = feed.UniqueNames(names), max(t.width, len(names))
	var err error
	if t.place, err = geomcolumn.Find(t.names, l.holdsGeometry, &feed.Options); err != nil {
		return nil, err
	}
	if l.titles > 0 {
		feed.Note("the header is on line %d; the text above it was skipped", l.headerLine)
	}
	t.axes = slices.DeleteFunc([]int{t.place.X, t.place.Y, t.place.Z}, func(i int) bool { return i == geomcolumn.None })
	t.commaAxes = slices.ContainsFunc(l.sample, func(r sampled) bool {
		return len(t.axes) > 0 && r.cells == t.width && slices.Contains(r.values[t.place.X], ',')
	})
	t.srid, t.geometry = l.firstSRID(t.place.Column), &geo.Geometry{}
	if t.geometry.CRS, err = feed.ChooseCRS(t.declaredCRS); err != nil {
		return nil, err
	}
	return t, t.chooseColumns()
}

// usedNames returns the names without the empty ones that delimiters at the end of each line leave.
func (l *layout) usedNames() []string {
	used := usedWidth(l.names)
	for _, r := range l.sample {
		if r.cells <= len(l.names) {
			used = max(used, usedWidth(r.values))
		}
	}
	return l.names[:used]
}

// checkHeader refuses a first row of data in place of a header.
func (l *layout) checkHeader(names []string, options *source.Options) error {
	if l.headerLine == 0 || l.namesGeometry {
		return nil
	}
	numbers := countNumbers(names)
	isRow := slices.ContainsFunc(names, func(name string) bool { return geotext.IsGeometry([]byte(name)) })
	if place, err := geomcolumn.Find(names, l.holdsGeometry, options); err != nil {
		isRow = isRow || numbers >= 2
	} else if place.Column != geomcolumn.None && names[place.Column] == "" { // a row without a geometry
		isRow = isRow || numbers >= 1
	}
	if isRow {
		return fmt.Errorf("it has no header: line %d holds %s; name its %d columns with --header", l.headerLine, suggest.List(names[:min(len(names), 6)]), len(l.names))
	}
	return nil
}

// holdsGeometry reports whether at least half of the first values in a column are geometries.
func (l *layout) holdsGeometry(column int) bool {
	values, geometries := 0, 0
	for _, r := range l.sample {
		if column >= len(r.values) || len(r.values[column]) == 0 {
			continue
		}
		if geotext.IsGeometry(r.values[column]) {
			geometries++
		}
		if values++; values == 10 {
			break
		}
	}
	return geometries > 0 && 2*geometries >= values
}

func (l *layout) firstSRID(column int) int {
	var wkb []byte
	for _, r := range l.sample {
		if column == geomcolumn.None || column >= len(r.values) {
			continue
		}
		var srid int
		if wkb, srid, _ = geotext.Append(wkb[:0], r.values[column]); srid != 0 {
			return srid
		}
	}
	return 0
}

func (t *table) declaredCRS() (crs.CRS, error) {
	switch {
	case t.place.LonLat, t.srid == geotext.SRIDLonLat:
		return crs.LonLat(), nil
	case t.srid != 0:
		return crs.FromCode("EPSG", t.srid)
	}
	return crs.CRS{}, nil
}

func (t *table) chooseColumns() error {
	for i, name := range t.names {
		given, isTyped := t.feed.Types[name]
		isAxis, isKept := slices.Contains(t.axes, i), i != t.place.Column && t.feed.Keeps(name)
		// Evidence on projected coordinates tells whether 300,400 is a fraction.
		if !isTyped && (isKept && !isAxis || isAxis && !t.geometry.CRS.InDegrees() && !t.place.LonLat) {
			t.inferred = append(t.inferred, i)
		}
		if !isKept {
			continue
		}
		if given >= geo.WKB {
			return fmt.Errorf("--type: column %q cannot be read as %v; --geometry picks the geometry", name, given)
		}
		if parse := celltext.Parser(given); parse != nil {
			t.typed = append(t.typed, typedColumn{i, parse})
		}
		if t.place.Column == geomcolumn.None || i < t.place.Column {
			t.before = append(t.before, i)
		} else {
			t.after = append(t.after, i)
		}
	}
	return nil
}

// schema settles the types from what the workers saw.
func (t *table) schema(workers []*worker) (geo.Schema, error) {
	evidence := make([]infer.Evidence, len(t.names))
	for _, w := range workers {
		for i := range evidence {
			evidence[i].Merge(w.evidence[i])
		}
	}
	if err := t.checkCommas(evidence); err != nil {
		return geo.Schema{}, err
	}
	s := geo.Schema{Primary: len(t.before)}
	commas := t.commaAxes || slices.ContainsFunc(evidence, infer.Evidence.DecimalCommas)
	for _, i := range slices.Concat(t.before, t.after) {
		if commas {
			evidence[i].ExpectDecimalCommas()
		}
		column := evidence[i].Column(t.names[i])
		if given, ok := t.feed.Types[column.Name]; ok {
			column.Type, column.Fits = given, geo.TypesOf(given, geo.Text)
		} else if slices.Contains(t.axes, i) {
			column.Type, column.Fits = geo.Float64, geo.TypesOf(geo.Float64, geo.Text)
		}
		s.Columns = append(s.Columns, column)
	}
	name := geo.FreeName("geometry", s.Names())
	if name != "geometry" && t.place.Column != geomcolumn.None {
		name = t.names[t.place.Column]
	}
	s.Columns = slices.Insert(s.Columns, s.Primary, geo.Column{Name: name, Type: geo.WKB, Geometry: t.geometry})
	return s, nil
}

// checkCommas refuses coordinates that were read as fractions but may be thousands.
func (t *table) checkCommas(evidence []infer.Evidence) error {
	var all infer.Evidence
	for _, i := range t.axes {
		all.Merge(evidence[i])
	}
	for _, i := range t.axes {
		if evidence[i].UnclearCommas() && all.UnclearCommas() {
			return fmt.Errorf("column %q: %w; remove them, or if they mark decimals say so with --type %s", t.names[i], errUnclearCommas, suggest.Quote(t.names[i]+"=double"))
		}
	}
	return nil
}

var errUnclearCommas = errors.New("the commas in coordinates such as 1,234 may set off thousands")
