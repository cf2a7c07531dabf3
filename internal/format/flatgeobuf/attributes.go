package flatgeobuf

import (
	"fmt"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/charsets"
	"github.com/geoparq/geoparq/internal/decode"
)

// kind is a member of ColumnType in header.fbs.
type kind uint8

const (
	kindByte kind = iota
	kindUByte
	kindBool
	kindShort
	kindUShort
	kindInt
	kindUInt
	kindLong
	kindULong
	kindFloat
	kindDouble
	kindString
	kindJSON
	kindDateTime
	kindBinary
)

// layout returns the narrowest type that holds a kind, and the size of its values, or 0 if each follows its own.
func (k kind) layout() (t geo.Type, size int) {
	switch k {
	case kindBool:
		return geo.Bool, 1
	case kindByte, kindUByte:
		return geo.Int16, 1
	case kindShort:
		return geo.Int16, 2
	case kindUShort:
		return geo.Int32, 2
	case kindInt:
		return geo.Int32, 4
	case kindUInt:
		return geo.Int64, 4
	case kindLong:
		return geo.Int64, 8
	case kindULong:
		return geo.Uint64, 8
	case kindFloat:
		return geo.Float32, 4
	case kindDouble:
		return geo.Float64, 8
	case kindBinary:
		return geo.Binary, 0
	}
	return geo.Text, 0
}

// attributes is the columns of a file.
type attributes struct {
	names   []string
	fields  []field
	kept    []geo.Column
	charset charsets.Charset
}

type field struct {
	kind kind
	size int
	kept bool
	cell int
}

func newAttributes(h *header, feed *decode.Feed) (t *attributes, err error) {
	t = new(attributes)
	if feed.Encoding != "" {
		if t.charset, err = charsets.LookUp(feed.Encoding); err != nil {
			return nil, err
		}
	}
	for i, c := range h.columns {
		name, err := t.charset.NewDecoder().String(c.name)
		if err != nil || !t.charset.Valid([]byte(name)) {
			return nil, fmt.Errorf("the name of column %d: %w", i+1, t.charset.Invalid())
		}
		if c.kind > kindBinary {
			return nil, fmt.Errorf("column %q has the unknown type %d", name, c.kind)
		}
		t.names = append(t.names, name)
	}
	t.names = feed.UniqueNames(t.names...)
	for i, c := range h.columns {
		cellType, size := c.kind.layout()
		f := field{kind: c.kind, size: size, kept: feed.Wants(t.names[i])}
		if f.kept {
			declared := geo.Column{Name: t.names[i], Type: cellType}
			switch c.kind { // these wait as text, until the last row has shown whether they are what they claim
			case kindJSON:
				declared.Type, declared.Fits = geo.JSON, geo.TypesOf(geo.JSON, geo.Text)
			case kindDateTime:
				declared.Type, declared.Typing = geo.Timestamp, geo.Inferred
				declared.Fits = geo.TypesOf(geo.Date, geo.Timestamp, geo.TimestampUTC, geo.Text)
			}
			f.cell, t.kept = feed.AddColumn(declared), append(t.kept, declared)
		}
		t.fields = append(t.fields, f)
	}
	return t, nil
}
