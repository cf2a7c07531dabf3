package csv

import (
	"fmt"
	"slices"
	"strings"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/geo/crs"
	"github.com/geoparq/geoparq/internal/charsets"
	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/geomcolumn"
	"github.com/geoparq/geoparq/internal/geotext"
	"github.com/geoparq/geoparq/internal/suggest"
)

// rowPlan says how records become rows. Workers share it and do not change it.
type rowPlan struct {
	*dialect
	charset charsets.Charset
	feed    *decode.Feed
	names   []string
	width   int // cells in a record: more than there are names if lines end with a delimiter

	plain    bool // it has no geometry, and place names no column
	place    geomcolumn.Geometry
	numbers  pointReading
	axes     []int // the columns of x, y and any z
	geometry *geo.Geometry
	srid     int // the first in the sample, or 0

	before, after         []int       // the columns that are kept, on each side of the geometry
	runsBefore, runsAfter []columnRun // the same
}

func newRowPlan(l *layout, charset charsets.Charset, feed *decode.Feed) (*rowPlan, error) {
	if len(l.names) > decode.MaxColumns {
		return nil, fmt.Errorf("it has more than %d columns, which is the limit", decode.MaxColumns)
	}
	if l.headerLine > 0 && !charset.Valid([]byte(strings.Join(l.names, ","))) {
		return nil, fmt.Errorf("line %d: %w", l.headerLine, charset.Invalid())
	}
	p := &rowPlan{dialect: l.dialect, charset: charset, feed: feed}
	names := l.usedNames()
	p.width = commonest(l.sample, func(r sampled) int {
		if r.cells > len(names) && r.cells <= len(l.names)+1 && usedWidth(r.values) <= len(names) {
			return r.cells
		}
		return len(names)
	})
	feed.FitNamed(names)
	if err := l.checkHeader(names, feed.Named); err != nil {
		return nil, err
	}
	p.names, p.width = feed.UniqueNames(names...), max(p.width, len(names))
	var err error
	if p.place, err = geomcolumn.Find(p.names, l, feed.Named); feed.TakesAsPlain(err) {
		p.plain = true
	} else if err != nil {
		return nil, err
	}
	if l.titled {
		feed.Note("the header is on line %d; the text above it was skipped", l.headerLine)
	}
	if p.place.Note != "" {
		feed.Note("%s", p.place.Note)
	}
	if p.place.X != geomcolumn.None {
		l.skipUnits(p.place.X, p.place.Y, feed)
	}
	p.axes = slices.DeleteFunc([]int{p.place.X, p.place.Y, p.place.Z}, func(i int) bool { return i == geomcolumn.None })
	p.srid, p.geometry = l.firstSRID(p.place.Column), &geo.Geometry{}
	if p.geometry.CRS, err = feed.ChooseCRS(p.declaredCRS); err != nil {
		return nil, err
	}
	p.declareColumns(l.sample)
	p.runsBefore, p.runsAfter = runsOf(p.before), runsOf(p.after)
	return p, nil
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
func (l *layout) checkHeader(names []string, options geomcolumn.Named) error {
	if l.headerLine == 0 || l.namesGeometry {
		return nil
	}
	numbers := countNumbers(names)
	isRow := slices.ContainsFunc(names, isPlace)
	if place, err := geomcolumn.Find(names, l, options); err != nil {
		isRow = isRow || numbers >= 2
	} else if place.Column != geomcolumn.None && names[place.Column] == "" { // a row without a geometry
		isRow = isRow || numbers >= 1
	}
	if isRow {
		return fmt.Errorf("it has no header: line %d holds %s; name its %d columns with Options.Input.Header",
			l.headerLine, suggest.List(names[:min(len(names), 6)]), len(l.names))
	}
	return nil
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

func (p *rowPlan) declaredCRS() (crs.CRS, error) {
	switch {
	case p.place.LonLat && p.srid == 0, p.srid == geotext.SRIDLonLat:
		return crs.LonLat(), nil
	case p.srid != 0:
		return crs.FromCode("EPSG", p.srid)
	}
	return crs.CRS{}, nil
}
