package vector

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/celltext"
)

// Take moves the first cell of each row into a flat column.
// Each kind of column has a tight loop for its usual cells, and one general step for the rest.
func (v *Vector) Take(rows []geo.Cells, convert geo.Conversion) error {
	return v.TakeNumerals(rows, convert, nil)
}

// TakeNumerals is [Vector.Take] with a quicker way, which may be nil, to convert the usual cells.
func (v *Vector) TakeNumerals(rows []geo.Cells, convert geo.Conversion, read celltext.NumeralReader) error {
	first, count := len(v.Definitions), v.Count
	v.Definitions = append(v.Definitions, make([]byte, len(rows))...)
	for left, definitions := rows, v.Definitions[first:]; len(left) > 0; {
		var n int
		var err error
		switch {
		case read != nil:
			n, err = v.takeNumerals(left, definitions, convert, read)
		case convert != nil && v.ValueSize > 0:
			n, err = v.takeParsed(left, definitions, convert)
		case convert != nil:
		case v.ValueSize == 0:
			n = v.takeArrays(left, definitions)
		case v.ValueSize <= 8:
			n = v.takeNumbers(left, definitions)
		}
		if err != nil {
			return err
		}
		if n < len(left) {
			if err := v.takeAny(&left[n], &definitions[n], convert); err != nil {
				return err
			}
			n++
		}
		left, definitions = left[n:], definitions[n:]
	}
	if v.defined == 0 && v.Count-count < len(rows) {
		return ErrNullInRequired
	}
	return nil
}

// takeShort takes byte arrays up to the first long one, and returns how many it took.
// One copy of a fixed size, and no branch on a null, cost less than the bytes that they waste.
func (v *Vector) takeShort(rows []geo.Cells, definitions []byte) (n int) {
	values, count := slices.Grow(v.Values, len(rows)*(4+geo.ShortCell)), v.Count
	for ; n < len(rows); n++ {
		cells := rows[n]
		size, short := cells.NextIsShort()
		if !short {
			break
		}
		room := values[len(values) : len(values)+4+geo.ShortCell]
		from := cells[1 : 1+geo.ShortCell]
		present := min(int(cells[0]), 1)
		binary.LittleEndian.PutUint32(room, uint32(size))
		*(*[16]byte)(room[4:]), *(*[16]byte)(room[20:]) = [16]byte(from), [16]byte(from[16:])
		values, rows[n] = values[:len(values)+size+4*present], cells[1+size:]
		definitions[n], count = v.defined*byte(present), count+present
	}
	v.Values, v.Count = values, count
	return n
}

// takeWords is takeShort for values of a width up to eight.
func (v *Vector) takeWords(rows []geo.Cells, definitions []byte) (n int) {
	values, count := slices.Grow(v.Values, len(rows)*8), v.Count
	for ; n < len(rows); n++ {
		cells := rows[n]
		size, short := cells.NextIsShort()
		if !short || size != v.ValueSize*min(int(cells[0]), 1) {
			break
		}
		present := min(size, 1)
		*(*[8]byte)(values[len(values) : len(values)+8]) = [8]byte(cells[1:9])
		values, rows[n] = values[:len(values)+size], cells[1+size:]
		definitions[n], count = v.defined*byte(present), count+present
	}
	v.Values, v.Count = values, count
	return n
}

// takeNumerals is takeShort for text that becomes numbers.
func (v *Vector) takeNumerals(
	rows []geo.Cells, definitions []byte, convert geo.Conversion, read celltext.NumeralReader,
) (int, error) {
	v.Values = slices.Grow(v.Values, len(rows)*v.ValueSize)
	n, size := read(rows, v.Values[len(v.Values):cap(v.Values)], definitions, v.defined)
	v.Values, v.Count = v.Values[:len(v.Values)+size], v.Count+size/v.ValueSize
	if n > 0 {
		return n, nil
	}
	const pause = 32 // in a column of longer numbers, the reader is tried once in so many rows
	return v.takeParsed(rows[:min(len(rows), pause)], definitions, convert)
}

// takeParsed is takeShort for text that becomes values of a fixed width.
func (v *Vector) takeParsed(rows []geo.Cells, definitions []byte, convert geo.Conversion) (n int, err error) {
	values := v.Values
	for ; n < len(rows) && err == nil; n++ {
		cells := rows[n]
		size, short := cells.NextIsShort()
		if !short {
			break
		}
		if rows[n] = cells[1+size:]; cells[0] != 0 {
			if values, err = convert(values, cells[1:1+size]); err == nil {
				definitions[n] = v.defined
				v.Count++
			}
		}
	}
	v.Values = values
	return n, unlessNull(err)
}

func (v *Vector) takeAny(cells *geo.Cells, definition *byte, convert geo.Conversion) (err error) {
	var value []byte
	if value, *cells = cells.Next(); value == nil {
		return nil
	}
	if v.Values, err = appendValue(v.Values, value, v.ValueSize, convert); err == nil {
		*definition = v.defined
		v.Count++
	}
	return unlessNull(err)
}

// unlessNull returns the error of a conversion, unless it only says that the value is a null.
func unlessNull(err error) error {
	if errors.Is(err, geo.ErrNull) {
		return nil
	}
	return err
}

// TakeNested moves the first cell of each row into the leaves of a nested column. convert may be nil.
func TakeNested(rows []geo.Cells, leaves []Vector, convert geo.Conversion, scratch *[]byte) (err error) {
	for i, cells := range rows {
		var entries []byte
		entries, rows[i] = cells.Next()
		if entries != nil && convert != nil {
			if *scratch, err = convert((*scratch)[:0], entries); err != nil {
				return err
			}
			entries = *scratch
		}
		AddNested(leaves, entries)
	}
	return nil
}

// AddNested adds one row to the leaves of a nested column. entries is its cell, or nil.
func AddNested(leaves []Vector, entries []byte) {
	for l := range leaves {
		v := &leaves[l]
		if entries == nil {
			v.addLevels(0, 0)
			continue
		}
		count, n := binary.Uvarint(entries)
		for entries = entries[n:]; count > 0; count-- {
			v.addLevels(entries[0], entries[1])
			var value []byte
			value, entries = geo.Cells(entries[2:]).Next()
			if value == nil {
				continue
			}
			if v.ValueSize == 0 {
				v.Values = binary.LittleEndian.AppendUint32(v.Values, uint32(len(value)))
			}
			v.Values = append(v.Values, value...)
			v.Count++
		}
	}
}

func (v *Vector) addLevels(repetition, definition uint8) {
	v.Repetitions = append(v.Repetitions, repetition)
	v.Definitions = append(v.Definitions, definition)
}

// TakeCorner fills a leaf of the covering. It is null where the geometry is,
// which geometry's definition levels tell, and a struct of nulls where that is empty.
func (v *Vector) TakeCorner(rows []geo.Row, corner int, geometry []byte) {
	first := len(v.Definitions)
	v.Definitions = append(v.Definitions, geometry[:len(rows)]...)
	v.Values = slices.Grow(v.Values, 4*len(rows))
	definitions, room, size := v.Definitions[first:], v.Values[len(v.Values):cap(v.Values)], 0
	for i, row := range rows {
		header := row[:geo.RowHeaderSize:geo.RowHeaderSize]
		if header.Corner(0) > header.Corner(2) {
			continue
		}
		definitions[i] = 2
		binary.LittleEndian.PutUint32(room[size:size+4:size+4], math.Float32bits(header.Corner(corner&3)))
		size += 4
	}
	v.Values, v.Count = v.Values[:len(v.Values)+size], v.Count+size/4
}
