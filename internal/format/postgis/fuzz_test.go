package postgis

import (
	"context"
	"io"
	"testing"
	"unicode/utf8"

	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/format/formattest"
)

// FuzzCopy decodes a COPY of a geometry and one value, whose type the fuzzer picks.
func FuzzCopy(f *testing.F) {
	conversions := []geo.Conversion{appendInt16, appendSwapped, appendDate, appendTimestamp, jsonbOf(nil)}
	for _, modifier := range []int32{-1, 5<<16 + 2 + 4, 18<<16 + 4, 38<<16 + 10 + 4, 76<<16 + 4, 90<<16 + 4} {
		_, convert := numericType(modifier, "", false)
		conversions = append(conversions, convert)
	}
	for _, element := range conversions {
		conversions = append(conversions, arrayOf(element))
	}
	const (
		start   = "PGCOPY\n\xff\r\n\x00\x00\x00\x00\x00\x00\x00\x00\x00" + "\x00\x02\xff\xff\xff\xff"
		numeric = "\x00\x00\x00\x0c" + "\x00\x02\x00\x00\x40\x00\x00\x02\x00\x0c\x0d\x48"
		header  = "\x00\x00\x00\x01\x00\x00\x00\x01\x00\x00\x06\xa4" // one dimension of numerics, with nulls
		bounds  = "\x00\x00\x00\x02\x00\x00\x00\x01"
		array   = "\x00\x00\x00\x28" + header + bounds + "\xff\xff\xff\xff" + numeric
	)
	for i := range conversions {
		f.Add(uint8(i), []byte(start+numeric))
		f.Add(uint8(i), []byte(start+array))
	}
	f.Fuzz(func(t *testing.T, pick uint8, message []byte) {
		var received int
		read := func(ctx context.Context, feed *decode.Feed) error {
			g := &geometryColumn{Geometry: &geo.Geometry{}}
			feed.AddGeometry(g.Geometry)
			feed.AddColumn(geo.Column{Name: "v", Type: geo.Binary})
			e := &export{feed: feed, geometries: []*geometryColumn{g}, columns: []column{
				{geometry: g, display: displayGeometry},
				{convert: conversions[int(pick)%len(conversions)], display: displayArray(displayNumeric)},
			}}
			r := &receiver{ctx: ctx, feed: feed, queue: make(chan *chunk, 1), chunk: new(chunk)}
			if _, err := r.Write(message); err != nil {
				return err
			}
			received = r.chunk.rows
			fill := func(c *chunk) error {
				if r.chunk == nil {
					return io.EOF
				}
				*c = *r.chunk
				r.chunk = nil
				return nil
			}
			return decode.Run(ctx, feed, fill, e.newDecoder)
		}
		got, err := formattest.Run(t.Context(), read, source.Options{}, true)
		if err == nil && len(got.Rows)+len(got.Rejected) < received {
			t.Error("a row was neither kept nor rejected")
		}
	})
}

// FuzzDisplay checks that any bytes are shown as valid text, and in a space that they account for.
func FuzzDisplay(f *testing.F) {
	displays := []display{displayGeometry}
	for _, oid := range []uint32{numericOID, boolOID, uuidOID, dateOID, timeOID, timestampOID} {
		scalar := displayOf(oid, geo.UUID, nil)
		displays = append(displays, scalar, displayArray(scalar))
	}
	const (
		point      = "\x01\x01\x00\x00\x00" + "\x00\x00\x00\x00\x00\x00\xf0\x3f" + "\x00\x00\x00\x00\x00\x00\x00\x40"
		collection = "\x01\x07\x00\x00\x00\xff\xff\xff\xff" + point
		header     = "\x00\x00\x00\x02\x00\x00\x00\x00\x00\x00\x00\x10"
		hollow     = header + "\xff\xff\xff\xff\x00\x00\x00\x01" + "\x00\x00\x00\x00\x00\x00\x00\x01"
	)
	for i := range displays {
		for _, seed := range []string{"", point, collection, hollow} {
			f.Add(uint8(i), []byte(seed))
		}
	}
	f.Fuzz(func(t *testing.T, pick uint8, value []byte) {
		const longestNumeric = 200_000
		text := displays[int(pick)%len(displays)](value)
		if text == "" || !utf8.ValidString(text) || len(text) > longestNumeric*(1+len(value)/8) {
			t.Errorf("got %.200q", text)
		}
	})
}
