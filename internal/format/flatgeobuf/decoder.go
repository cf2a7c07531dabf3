package flatgeobuf

import (
	"encoding/hex"
	"errors"

	"github.com/geoparq/geoparq/internal/celltext"
	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/flatbuf"
	"github.com/geoparq/geoparq/internal/parallel"
)

// The slots of Feature in feature.fbs.
const featureGeometry, featureProperties, featureColumns = 0, 1, 2

var (
	errMalformed  = errors.New("it is malformed")
	errOwnColumns = errors.New("it declares columns of its own, which differ from the header's")
)

// decoder turns the chunks of one worker into rows.
type decoder struct {
	header     *header
	reader     flatbuf.Reader
	properties propertyReader
	writer     wkbWriter
}

func newDecoder(h *header, t *attributes, feed *decode.Feed) *decoder {
	d := &parallel.Private[decoder](1, 1)[0]
	d.header, d.properties = h, newPropertyReader(t)
	d.writer = wkbWriter{reader: &d.reader, feed: feed, out: decode.Scratch()}
	return d
}

func (d *decoder) decode(c *chunk, rows *decode.Rows) error {
	for rest, position := c.Data, c.first+1; len(rest) > 0; position++ {
		size := featureSize(rest)
		feature := rest[prefixSize:size]
		rest = rest[size:]
		place := func() decode.Place { return decode.Place{Unit: "feature", Position: position} }
		raw := func() []byte {
			// The attributes that could be read, and on a second line the whole feature in hexadecimal.
			attributes := append(celltext.Describe(d.properties.kept, rows.Pending()), '\n')
			return hex.AppendEncode(attributes, feature)
		}
		if err := rows.End(decode.InColumn(d.row(feature, rows)), place, raw); err != nil {
			return err
		}
	}
	return nil
}

// row adds one feature. If it is bad, row names any column at fault.
func (d *decoder) row(feature []byte, rows *decode.Rows) (column string, err error) {
	r := &d.reader
	root := r.Open(feature)
	geometry := r.Table(root, featureGeometry)
	properties := r.Vector(root, featureProperties, 1)
	agrees := d.agrees(r.Tables(root, featureColumns))
	if r.Failed {
		return "", errMalformed
	}
	if !agrees {
		return "", errOwnColumns
	}
	if column, err := d.properties.add(properties, rows); err != nil {
		return column, err
	}
	wkb, err := d.writer.write(geometry, d.header.kind, d.header.dimensions)
	if err != nil {
		return "", err
	}
	return "", rows.Geometry(0, wkb)
}

// agrees reports whether any columns that a feature declares are the header's.
func (d *decoder) agrees(own flatbuf.Tables) bool {
	if own.Len > len(d.header.columns) {
		return false
	}
	r := &d.reader
	for i, c := range d.header.columns[:own.Len] {
		t := r.At(own, i)
		if string(r.Vector(t, columnName, 1)) != c.name || kind(r.Uint(t, columnKind, 1, 0)) != c.kind {
			return false
		}
	}
	return true
}
