package flatgeobuf

import (
	"fmt"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/charsets"
	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/infer"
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
	return geo.Text, 0 // until the last row has shown whether JSON and times are what they claim
}

// table is the columns of a file.
type table struct {
	names   []string
	fields  []field
	kept    []geo.Column // as their cells are, before [table.settle]
	charset charsets.Charset
}

type field struct {
	kind kind
	size int
	kept bool
}

func newTable(h *header, feed *decode.Feed) (t *table, err error) {
	t = new(table)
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
	t.names = feed.UniqueNames(t.names)
	for i, c := range h.columns {
		cellType, size := c.kind.layout()
		kept := feed.Keeps(t.names[i])
		if t.fields = append(t.fields, field{c.kind, size, kept}); kept {
			t.kept = append(t.kept, geo.Column{Name: t.names[i], Type: cellType})
		}
	}
	return t, nil
}

// findings is what the values of a JSON or DateTime column show.
type findings struct {
	notJSON bool
	times   infer.Evidence
}

func (f *findings) merge(other findings) {
	f.notJSON = f.notJSON || other.notJSON
	f.times.Merge(other.times)
}

// settle returns the kept columns with their final types. found has an element for each field.
func (t *table) settle(found []findings, feed *decode.Feed) (columns []geo.Column) {
	for i, f := range t.fields {
		if !f.kept {
			continue
		}
		c := t.kept[len(columns)]
		_, forced := feed.Types[c.Name]
		switch f.kind {
		case kindJSON:
			if !found[i].notJSON {
				c.Type = geo.JSON
			} else if !forced {
				feed.Note("column %q is declared as JSON but holds something else, so it is text", c.Name)
			}
		case kindDateTime:
			if c = timeColumn(c.Name, found[i].times); c.Type == geo.Text && !forced {
				feed.Note("column %q is declared as DateTime but no one type of date or timestamp holds all its values, so it is text", c.Name)
			}
		}
		columns = append(columns, c)
	}
	return columns
}

func timeColumn(name string, evidence infer.Evidence) geo.Column {
	c := evidence.Column(name)
	if evidence.Blank() {
		c.Type = geo.Timestamp
		return c
	}
	c.Fits &= geo.TypesOf(geo.Date, geo.Timestamp, geo.TimestampUTC, geo.Text) // 2024 is a year, not a number
	c.Type = infer.Narrowest(c.Fits)
	return c
}
