package geoscan

import (
	"fmt"
	"math"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/celltext"
	"github.com/geoparq/geoparq/internal/geomcolumn"
	"github.com/geoparq/geoparq/internal/geotext"
	"github.com/geoparq/geoparq/internal/parquetio"
	"github.com/geoparq/geoparq/internal/suggest"
)

// Column gives a geometry for each row: from one field, or as a point from two or three.
type Column struct {
	// Geometry holds the indexes of those fields.
	geomcolumn.Geometry
	// Declared is nil if it was found by its values or its name.
	Declared *parquetio.GeometryField
	// Parsed says that its values are text, or WKB whose SRIDs count. SRID is then that of the first, or 0.
	Parsed bool
	SRID   int

	footer *parquetio.Footer
	axes   []axis
}

// axis is a field that holds one ordinate of points.
type axis struct {
	field  int
	number func([]byte) (float64, bool)
	// doubtful is what a text must not show, if [File.LearnMarks] has settled how it is read.
	doubtful celltext.Marks
}

// ColumnOf returns the Column for a declared one.
func (f *File) ColumnOf(g *parquetio.GeometryField) *Column {
	const none = geomcolumn.None
	place := geomcolumn.Geometry{Column: g.Field, X: none, Y: none, Z: none}
	return &Column{Geometry: place, Declared: g, Parsed: g.IsText(), footer: f.Footer}
}

func (f *File) pointsAt(place geomcolumn.Geometry, names []string) (*Column, error) {
	c := &Column{Geometry: place, footer: f.Footer}
	for _, field := range c.Fields() {
		nodes := f.Footer.Fields[field].Nodes
		number := numberReader(nodes)
		if number == nil {
			return nil, fmt.Errorf("column %q: it is %s, which cannot be a coordinate",
				names[field], parquetio.TypeName(nodes))
		}
		c.axes = append(c.axes, axis{field: field, number: number})
	}
	return c, nil
}

// Fields returns the fields that a scan must read for [Column.Next].
func (c *Column) Fields() []int {
	switch {
	case c.Column != geomcolumn.None:
		return []int{c.Column}
	case c.Pairs != nil:
		return []int{c.Pairs.Column}
	case c.Z != geomcolumn.None:
		return []int{c.X, c.Y, c.Z}
	}
	return []int{c.X, c.Y}
}

// Value is the geometry of one row.
type Value struct {
	// WKB is empty for a null. It is not checked, and need not be canonical.
	WKB []byte
	// Stored is what the file holds, or the WKB where that is not one value.
	Stored []byte
	// SRID is the one that a value of a parsed column names, or 0.
	SRID int
}

// Next takes the geometry of a span's next row, even if that fails. It may be built in the scratch buffer.
func (c *Column) Next(span *parquetio.Span, scratch *[]byte) (v Value, err error) {
	switch {
	case c.Parsed:
		v.Stored = c.nextOf(span, c.Column)
		*scratch, v.SRID, err = appendParsed((*scratch)[:0], v.Stored)
		v.WKB = *scratch
	case c.Declared != nil:
		v.WKB, err = c.Declared.Next(span, scratch)
		v.Stored = v.WKB
	case c.Pairs != nil:
		var point [3]float64
		v.Stored = c.nextOf(span, c.Pairs.Column)
		point, _, err = c.Pairs.Point(v.Stored)
		*scratch = geomcolumn.AppendPoint((*scratch)[:0], point)
		v.WKB = *scratch
	default:
		point := [3]float64{math.NaN(), math.NaN(), math.NaN()}
		for i, axis := range c.axes {
			var fault error
			if point[i], fault = c.Ordinate(i, c.nextOf(span, axis.field)); err == nil {
				err = fault
			}
		}
		*scratch = geomcolumn.AppendPoint((*scratch)[:0], point)
		v.WKB, v.Stored = *scratch, *scratch
	}
	return v, err
}

func (c *Column) nextOf(span *parquetio.Span, field int) []byte {
	return span.Leaves[c.footer.Fields[field].FirstLeaf].Next()
}

// Ordinate returns the number in a value of X, Y or Z, which are axes 0 to 2. That of a null is NaN.
func (c *Column) Ordinate(axis int, value []byte) (float64, error) {
	if len(value) == 0 {
		return math.NaN(), nil
	}
	number, ok := c.axes[axis].number(value)
	if !ok && celltext.IsNullMark(value) {
		return math.NaN(), nil
	}
	if !ok {
		return number, fmt.Errorf("%s is not a number", suggest.Quote(value))
	}
	return number, c.axes[axis].checkMarks(value)
}

// appendParsed appends the WKB for a value that is either WKB, which starts with its byte order, or text.
func appendParsed(dst, value []byte) (wkb []byte, srid int, err error) {
	if len(value) > 0 && value[0] <= 1 {
		wkb, quirks, err := geo.Canonical(dst, value, false)
		return wkb, quirks.SRID, err
	}
	return geotext.Append(dst, value)
}
