// Package geotext turns geometries written as text into WKB: WKT, EWKT, hex WKB, hex EWKB and GeoJSON.
//
// The parsers append little-endian ISO WKB to the caller's buffer in one pass, and allocate only for errors.
// They leave it to [decode.Rows] to close rings, straighten curves and check ranges.
package geotext

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/geo/crs"
	"github.com/geoparq/geoparq/internal/celltext"
	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/suggest"
	"github.com/geoparq/geoparq/internal/textcursor"
)

// SRIDLonLat is the SRID of GeoJSON that names no other.
const SRIDLonLat = 4326

// Append appends the WKB of a geometry in any of the forms, and returns its SRID or 0.
// Text for which [IsMissing] holds appends nothing.
func Append(dst, text []byte) (wkb []byte, srid int, err error) {
	text = bytes.TrimSpace(text)
	switch {
	case IsMissing(text):
		return dst, 0, nil
	case text[0] == '{':
		return AppendGeoJSON(dst, text)
	case text[0] == '0' || text[0] == '\\':
		return AppendHex(dst, text)
	}
	return AppendWKT(dst, text)
}

// IsGeometry reports whether text is a geometry in any of the forms, even one with curves or without a place.
func IsGeometry(text []byte) bool {
	_, _, err := Append(nil, text)
	return err == nil && !IsMissing(text)
}

// IsMissing reports whether text is blank, or what R, pandas, a spreadsheet or a database writes for no value.
// It is no evidence of what its column holds.
func IsMissing(text []byte) bool {
	switch text = bytes.TrimSpace(text); string(text) {
	case "", "None", "NaN", "nan", "{}":
		return true
	}
	return celltext.IsNullMark(text)
}

// AppendHex appends WKB or EWKB that is written in hexadecimal, after any \x or 0x, and returns its SRID or 0.
func AppendHex(dst, text []byte) (wkb []byte, srid int, err error) {
	digits := text
	if len(text) > 2 && text[1] == 'x' {
		digits = text[2:]
	}
	decoded, err := hex.AppendDecode(dst, digits)
	if err != nil {
		return dst, 0, fmt.Errorf("%s is not hexadecimal WKB", suggest.Quote(text))
	}
	both, quirks, err := geo.Canonical(decoded, decoded[len(dst):], false)
	if err != nil {
		return dst, 0, err
	}
	return append(both[:len(dst)], both[len(decoded):]...), quirks.SRID, nil
}

var errNesting = fmt.Errorf("collections nest more than %d deep", geo.MaxNesting)

// errWider makes a parser start again, having met a vertex with more ordinates than it assumed.
var errWider = errors.New("a vertex has more ordinates than assumed")

// parser is a place in the text, with the WKB written so far.
type parser struct {
	textcursor.Cursor
	language string
	out      []byte
}

func newParser(language string, text, dst []byte) parser {
	return parser{Cursor: textcursor.Cursor{Text: text}, language: language, out: dst}
}

func (p *parser) expected(what string) error {
	found := "its end"
	if !p.AtEnd() {
		found = suggest.Quote(p.Rest())
	}
	return fmt.Errorf("not %s: expected %s at character %d, found %s", p.language, what, p.At+1, found)
}

// finish returns the WKB if nothing follows the geometry.
func (p *parser) finish(dst []byte, srid int, err error) ([]byte, int, error) {
	if err == nil && !p.AtEnd() {
		err = p.expected("nothing more")
	}
	if err != nil {
		return dst, 0, err
	}
	return p.out, srid, nil
}

// reserveCount leaves room for a count that is not yet known, and returns its place.
func (p *parser) reserveCount() int {
	p.out = geo.AppendCount(p.out, 0)
	return len(p.out) - 4
}

func (p *parser) set(place int, value uint32) { binary.LittleEndian.PutUint32(p.out[place:], value) }

// takeVertices reads as many vertices of a list as the quick way can, which may be none.
func (p *parser) takeVertices(ordinates int, syntax celltext.VertexSyntax) (n int) {
	p.out, n, p.At = celltext.AppendVertices(p.out, p.Text, p.At, ordinates, syntax)
	return n
}

// oneByOne makes a reader of runs of items out of one that reads a single item.
func oneByOne(item func() error) func() (int, error) {
	return func() (int, error) { return 1, item() }
}

// pad appends NaNs, which stand for ordinates that are not there.
func (p *parser) pad(ordinates int) {
	for range ordinates {
		p.out = geo.AppendNoOrdinate(p.out)
	}
}

// union returns the Z and M that either has. The thousands of a type hold a bit for each.
func union(a, b geo.GeometryType) geo.GeometryType { return (a/geo.WithZ | b/geo.WithZ) * geo.WithZ }

// memberOf returns the type of the members of a multipoint, multiline or multipolygon.
func memberOf(multi geo.GeometryType) geo.GeometryType {
	return multi - geo.TypeMultiPoint + geo.TypePoint
}

// SRIDs holds the rows of one column to one CRS. Each worker needs its own.
type SRIDs struct {
	// First is the SRID of the first rows, or 0 if they have none.
	First int
	last  int
}

// Check returns an error if a row's SRID, which is 0 for none, contradicts that of the first rows.
func (s *SRIDs) Check(row int, feed *decode.Feed) error {
	switch {
	case row == 0 || row == s.First || row == s.last:
		return nil
	case s.First != 0:
		return fmt.Errorf("its SRID is %d, but that of earlier rows is %d; a column has one CRS", row, s.First)
	case feed.CRS == nil:
		return fmt.Errorf("its SRID is %d, but the first rows have none; "+
			"if all are in that CRS, give Options.Input.CRS EPSG:%d", row, row)
	}
	declared, _ := crs.FromCode("EPSG", row) // Options.Input.CRS is how a private SRID is explained
	feed.Override(declared)
	s.last = row
	return nil
}
