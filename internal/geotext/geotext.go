// Package geotext turns geometries written as text into WKB: WKT, EWKT, hex WKB, hex EWKB and GeoJSON.
//
// The parsers append little-endian ISO WKB to the caller's buffer in one pass, and allocate only for errors.
// They leave it to [decode.Rows] to close rings and check ranges.
package geotext

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/geo/crs"
	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/suggest"
)

// SRIDLonLat is the SRID of GeoJSON that names no other.
const SRIDLonLat = 4326

// Append appends the WKB of a geometry in any of the forms, and returns its SRID or 0. Blank text appends nothing.
func Append(dst, text []byte) (wkb []byte, srid int, err error) {
	switch text = bytes.TrimSpace(text); {
	case len(text) == 0:
		return dst, 0, nil
	case text[0] == '{':
		return AppendGeoJSON(dst, text)
	case text[0] == '0' || text[0] == '\\':
		return AppendHex(dst, text)
	}
	return AppendWKT(dst, text)
}

// IsGeometry reports whether text is a geometry in any of the forms, even one with curves.
func IsGeometry(text []byte) bool {
	wkb, _, err := Append(nil, text)
	return err == nil && len(wkb) > 0 || errors.Is(err, geo.ErrCurve)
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
		return dst, 0, decode.WithRemedy(err)
	}
	return append(both[:len(dst)], both[len(decoded):]...), quirks.SRID, nil
}

var errNesting = fmt.Errorf("collections nest more than %d deep", geo.MaxNesting)

// errWider makes a parser start again, having met a vertex with more ordinates than it assumed.
var errWider = errors.New("a vertex has more ordinates than assumed")

// cursor is a place in the text, with the WKB written so far.
type cursor struct {
	language string
	text     []byte
	at       int
	out      []byte
}

// peek skips white space and returns the next byte, or 0 at the end.
func (c *cursor) peek() byte {
	for ; c.at < len(c.text); c.at++ {
		if b := c.text[c.at]; b > ' ' || b != ' ' && b != '\n' && b != '\r' && b != '\t' {
			return b
		}
	}
	return 0
}

// take moves past a byte if it comes next.
func (c *cursor) take(b byte) bool {
	if c.peek() != b {
		return false
	}
	c.at++
	return true
}

func (c *cursor) expected(what string) error {
	found := "its end"
	if c.peek(); c.at < len(c.text) {
		found = suggest.Quote(c.text[c.at:])
	}
	return fmt.Errorf("not %s: expected %s at character %d, found %s", c.language, what, c.at+1, found)
}

// finish returns the WKB if nothing follows the geometry.
func (c *cursor) finish(dst []byte, srid int, err error) ([]byte, int, error) {
	if c.peek(); err == nil && c.at < len(c.text) {
		err = c.expected("nothing more")
	}
	if err != nil {
		return dst, 0, err
	}
	return c.out, srid, nil
}

// reserveCount leaves room for a count that is not yet known, and returns its place.
func (c *cursor) reserveCount() int {
	c.out = geo.AppendCount(c.out, 0)
	return len(c.out) - 4
}

func (c *cursor) set(place int, value uint32) { binary.LittleEndian.PutUint32(c.out[place:], value) }

// pad appends NaNs, which stand for ordinates that are not there.
func (c *cursor) pad(ordinates int) {
	for range ordinates {
		c.out = geo.AppendNoOrdinate(c.out)
	}
}

// dimensionsOf returns what is added to a type whose vertices have three or four ordinates, and no tag.
func dimensionsOf(ordinates int) geo.GeometryType {
	if ordinates == 3 {
		return geo.WithZ
	}
	return geo.WithZ + geo.WithM
}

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
		return fmt.Errorf("its SRID is %d, but the first rows have none; if all are in that CRS, give --crs EPSG:%d", row, row)
	}
	declared, _ := crs.FromCode("EPSG", row) // --crs is how a private SRID is explained
	feed.Override(declared)
	s.last = row
	return nil
}
