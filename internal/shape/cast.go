package shape

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/celltext"
	"github.com/geoparq/geoparq/internal/parquetio"
)

// Storage is how an input's cells hold the values of a column.
type Storage struct {
	Type geo.Type
	// AsText says that they hold the text of the values, and Tagged is as in [geo.Column].
	AsText, Tagged bool
	Spelling       geo.Spelling
}

// StorageOf returns that of a column of an input.
func StorageOf(c geo.Column) Storage {
	if c.Fits != 0 || c.Type == geo.Text {
		return Storage{Type: geo.Text, AsText: true, Tagged: c.Tagged, Spelling: c.Spelling}
	}
	return Storage{Type: c.Type, Spelling: c.Spelling}
}

// In returns the storage with what a column of the table adds to it: the spelling, where the input left that open.
func (s Storage) In(column geo.Column) Storage {
	s.Spelling = s.Spelling.Or(column.Spelling)
	return s
}

// Cast says how a cell becomes a value of the table.
type Cast struct {
	From Storage
	To   geo.Type
	// Exact makes it an error for an integer to lose digits as a double. The user may ask for that, a merge may not.
	Exact bool
	// Leaves, if not nil, rearranges a nested cell.
	Leaves parquetio.LeafMapping
	// Rewrite follows all that: see [Table.MakePortable].
	Rewrite Rewrite
}

// Conversion returns the function that carries the cast out, or nil if there is nothing to do.
func (c Cast) Conversion() geo.Conversion { return c.Rewrite.After(c.toType()) }

// numeralReader returns a quicker way to carry the cast out on the usual cells, or nil.
func (c Cast) numeralReader() celltext.NumeralReader {
	isPlainText := c.From.AsText && !c.From.Tagged && c.From.Spelling.Thousands != '.'
	if !isPlainText || c.Leaves != nil || c.Rewrite.Nodes != nil {
		return nil
	}
	return celltext.NumeralReaderOf(c.To)
}

// toType goes by way of text, so that each type is parsed in one place.
func (c Cast) toType() geo.Conversion {
	parse := celltext.SpeltParser(c.To, c.From.Spelling)
	switch {
	case c.Leaves != nil:
		return c.Leaves.Append
	case c.From.Tagged:
		return celltext.TaggedParser(c.To, c.From.Spelling)
	case c.From.AsText:
		return parse
	case c.From.Type == c.To:
		return nil
	case c.From.Type == geo.Float32 && c.To == geo.Float64:
		return func(dst, value []byte) ([]byte, error) {
			return binary.LittleEndian.AppendUint64(dst, math.Float64bits(parquetio.Float(value))), nil
		}
	case parse == nil:
		return func(dst, value []byte) ([]byte, error) { return celltext.AppendText(dst, c.From.Type, value), nil }
	}
	return func(dst, value []byte) ([]byte, error) {
		var room [16]byte // for the value, which is written over the text's memory
		scratch := celltext.AppendText(append(dst, room[:]...), c.From.Type, value)
		text := scratch[len(dst)+len(room):]
		if c.To == geo.Float64 && c.Exact && !celltext.FitsDouble(text) {
			return dst, fmt.Errorf("another input makes it a double, which cannot hold %s; "+
				"keep every digit with Options.Input.Types NAME=text", text)
		}
		return parse(scratch[:len(dst)], text)
	}
}

// checkCastable refuses a type that the user gives to a column whose values have no text.
func checkCastable(c geo.Column, wanted geo.Type) error {
	if wanted == 0 || wanted == c.Type || c.Dropped || wanted < geo.Binary && StorageOf(c).Type < geo.Binary {
		return nil
	}
	return fmt.Errorf("Options.Input.Types: column %q is %s, and cannot become %v", c.Name, typeName(c), wanted)
}

func typeName(c geo.Column) string {
	if c.Type == geo.Other {
		return parquetio.TypeName(parquetio.NodesOf(c))
	}
	return c.Type.String()
}
