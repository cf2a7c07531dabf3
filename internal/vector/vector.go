// Package vector holds typed values column by column, as they are on their way from rows to a columnar file.
package vector

import (
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/geoparq/geoparq/geo"
)

// Vector is the values of one leaf in a run of rows, with levels that say where the nulls and lists are.
type Vector struct {
	// ValueSize is the size of a value, or 0 if each follows its own as a uint32.
	ValueSize int
	// Values holds, after the Headroom, the Count values that are not null. A boolean is a byte.
	Values []byte
	Count  int
	// Definitions and Repetitions hold a level for each entry, as in Parquet.
	Definitions, Repetitions []byte
	// Sparse says that Definitions is empty, and that Places lists the rows that have a value.
	Sparse bool
	Places []uint32
	// Marks holds where each page may end. The last is the end of the vector.
	Marks []Mark

	defined uint8 // the level of a value
}

// Headroom comes before the values, so that a page's levels can be put in front of them without a copy.
const Headroom = 2048

// Mark is a position in a vector, counted in rows, in entries, in values and in bytes.
type Mark struct{ Rows, Entries, Count, Bytes int }

// ErrNullInRequired is for a null in a leaf whose values have the level 0.
var ErrNullInRequired = errors.New("it allows no nulls, but a row lacks a value")

// Reset empties the vector for values of a size, which have the given definition level.
func (v *Vector) Reset(valueSize int, defined uint8) {
	*v = Vector{
		ValueSize:   valueSize,
		Values:      slices.Grow(v.Values[:0], Headroom)[:Headroom],
		Definitions: v.Definitions[:0],
		Repetitions: v.Repetitions[:0],
		Marks:       v.Marks[:0],
		defined:     defined,
	}
}

// EndPage marks the end of a page, after so many rows.
func (v *Vector) EndPage(rows int) {
	v.Marks = append(v.Marks, Mark{rows, len(v.Definitions), v.Count, len(v.Values)})
}

// Expect makes room for so many rows in all, if those so far have had one value of a fixed size each.
// Growing step by step would go through several times the memory.
func (v *Vector) Expect(rows int) {
	if v.ValueSize == 0 || v.Count == 0 || v.Count != len(v.Definitions) || len(v.Repetitions) > 0 {
		return
	}
	const slack = 512 // for the loops that copy whole words
	v.Values = slices.Grow(v.Values, (rows-v.Count)*v.ValueSize+slack)
	v.Definitions = slices.Grow(v.Definitions, rows-v.Count)
}

// End returns the position after the last entry.
func (v *Vector) End() Mark { return v.Marks[len(v.Marks)-1] }

// Next returns the value at an offset in Values, and the offset after it.
func (v *Vector) Next(at int) (value []byte, end int) {
	if v.ValueSize > 0 {
		return v.Values[at : at+v.ValueSize], at + v.ValueSize
	}
	end = at + 4 + int(binary.LittleEndian.Uint32(v.Values[at:]))
	return v.Values[at+4 : end], end
}

// All yields the values that are not null.
func (v *Vector) All() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for at := Headroom; at < len(v.Values); {
			var value []byte
			if value, at = v.Next(at); !yield(value) {
				return
			}
		}
	}
}

// Add adds one row to a flat leaf. The value is nil for a null.
func (v *Vector) Add(value []byte) (err error) {
	if value == nil {
		v.Definitions = append(v.Definitions, 0)
		return nil
	}
	v.Definitions = append(v.Definitions, v.defined)
	v.Count++
	v.Values, err = appendValue(v.Values, value, v.ValueSize, nil)
	return err
}

// appendValue appends a value in the form of [Vector.Values]. convert may be nil.
func appendValue(values, value []byte, size int, convert geo.Conversion) (_ []byte, err error) {
	switch {
	case convert != nil && size > 0:
		return convert(values, value)
	case convert != nil:
		start := len(values) + 4
		values, err = convert(append(values, 0, 0, 0, 0), value)
		binary.LittleEndian.PutUint32(values[start-4:], uint32(len(values)-start))
		return values, err
	case size == 0:
		return append(binary.LittleEndian.AppendUint32(values, uint32(len(value))), value...), nil
	case len(value) != size:
		return values, fmt.Errorf("a value has %d bytes, and its type has %d", len(value), size)
	}
	return append(values, value...), nil
}
