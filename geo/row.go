package geo

import (
	"encoding/binary"
	"iter"
	"math"
)

// Row is one row in a single run of bytes, so that sorting fetches it from its
// shuffled place once, and spilling is a plain copy:
//
//	size of the row   uint32
//	box               4 float32, rounded outward; empty for a null or empty geometry
//	input number      uint32
//	a cell per column uvarint 0 for null, or length+1 and then the value
//
// Cells missing from the end are null. From [Schema.SparseFrom] on, only those that are not null
// are there, in any order, each after its column's index as a uvarint. A cell of a nested column holds each leaf
// in turn: a uvarint count, and that many entries as [AppendEntry] writes them.
type Row []byte

// RowHeaderSize is the size of a row without cells.
const RowHeaderSize = 24

// MaxRowSize is the size of the largest row. Parquet pages have 32-bit sizes.
const MaxRowSize = 1 << 30

// FirstRow returns the row with which data starts.
func FirstRow(data []byte) Row { return Row(data[:binary.LittleEndian.Uint32(data)]) }

// Seal writes the header of a row whose cells are complete.
func (r Row) Seal(box Box, input int) {
	header := r[:RowHeaderSize]
	xMin, yMin, xMax, yMax := box.roundOutward()
	binary.LittleEndian.PutUint32(header, uint32(len(r)))
	binary.LittleEndian.PutUint32(header[4:], xMin)
	binary.LittleEndian.PutUint32(header[8:], yMin)
	binary.LittleEndian.PutUint32(header[12:], xMax)
	binary.LittleEndian.PutUint32(header[16:], yMax)
	binary.LittleEndian.PutUint32(header[20:], uint32(input))
}

// Corner returns xmin, ymin, xmax or ymax of the row's box, by number.
func (r Row) Corner(i int) float32 {
	return math.Float32frombits(binary.LittleEndian.Uint32(r[4+4*i:]))
}

// Box returns the box of the row's primary geometry, rounded outward.
func (r Row) Box() Box {
	return Box{float64(r.Corner(0)), float64(r.Corner(1)), float64(r.Corner(2)), float64(r.Corner(3))}
}

// Input returns the number of the input that the row came from.
func (r Row) Input() int { return int(binary.LittleEndian.Uint32(r[20:])) }

// Cells returns the row's cells.
func (r Row) Cells() Cells { return Cells(r[RowHeaderSize:]) }

// Cells is a sequence of cells.
type Cells []byte

// Next returns the first value, which is nil for a null, and the cells after it.
func (c Cells) Next() (value []byte, rest Cells) {
	if len(c) == 0 {
		return nil, c
	}
	tag, start := int(c[0]), 1
	if tag >= 0x80 {
		long, n := binary.Uvarint(c)
		tag, start = int(long), n
	}
	if tag == 0 {
		return nil, c[1:]
	}
	return c[start : start+tag-1], c[start+tag-1:]
}

// Skip returns the offset after the cell at an offset. It does not branch on a null, which cannot be predicted.
func (c Cells) Skip(at int) int {
	tag := int(c[at])
	if tag >= 0x80 {
		tag = c.longSize(at)
	}
	return at + max(tag, 1)
}

// longSize returns the size of a cell whose tag has several bytes.
func (c Cells) longSize(at int) int {
	tag, n := binary.Uvarint(c[at:])
	return n + int(tag) - 1
}

// ShortCell is the size up to which a value is short.
const ShortCell = 32

// NextIsShort reports whether the first cell is null or short, with ShortCell bytes of memory after its one-byte tag.
// If so it returns the value's size. It is the fast way for loops that must not call [Cells.Next].
func (c Cells) NextIsShort() (size int, short bool) {
	if len(c) == 0 {
		return 0, false
	}
	return max(int(c[0])-1, 0), c[0] <= ShortCell+1 && cap(c) > ShortCell
}

// At returns the value of a column, which is nil for a null.
func (c Cells) At(column int) (value []byte) {
	for range column + 1 {
		value, c = c.Next()
	}
	return value
}

// Values yields the cells that are not null, with their columns.
// first is the column of the first cell, and sparseFrom is [Schema.SparseFrom].
func (c Cells) Values(first, sparseFrom int) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		for position := first; len(c) > 0; position++ {
			column := position
			if sparseFrom > 0 && position >= sparseFrom {
				index, n := binary.Uvarint(c)
				column, c = int(index), c[n:]
			}
			var value []byte
			value, c = c.Next()
			if value != nil && !yield(column, value) {
				return
			}
		}
	}
}

// AppendBool appends a cell of type Bool.
func AppendBool(dst []byte, v bool) []byte {
	if v {
		return append(dst, 1+1, 1)
	}
	return append(dst, 1+1, 0)
}

// AppendInt32 appends a cell of type Int16, Int32 or Date.
func AppendInt32(dst []byte, v int32) []byte {
	return binary.LittleEndian.AppendUint32(append(dst, 4+1), uint32(v))
}

// AppendInt64 appends a cell of type Int64, Uint64, Time, Timestamp or TimestampUTC.
func AppendInt64(dst []byte, v int64) []byte {
	return binary.LittleEndian.AppendUint64(append(dst, 8+1), uint64(v))
}

// AppendFloat64 appends a cell of type Float64.
func AppendFloat64(dst []byte, v float64) []byte { return AppendInt64(dst, int64(math.Float64bits(v))) }

// AppendCell appends a cell that is not null.
func AppendCell(dst, value []byte) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(value)+1)), value...)
}

// AppendNull appends a null cell.
func AppendNull(dst []byte) []byte { return append(dst, 0) }

// AppendEntry appends one entry of a nested column's leaf: Parquet's two levels, and a value or nil.
func AppendEntry(dst []byte, repetition, definition uint8, value []byte) []byte {
	return AppendValue(append(dst, repetition, definition), value)
}

// AppendValue appends a cell, which is null if the value is nil.
func AppendValue(dst, value []byte) []byte {
	if value == nil {
		return AppendNull(dst)
	}
	return AppendCell(dst, value)
}

// Batch is a run of rows, one after the other.
type Batch []byte

// All yields the rows.
func (b Batch) All() iter.Seq[Row] {
	return func(yield func(Row) bool) {
		for len(b) > 0 {
			row := FirstRow(b)
			if b = b[len(row):]; !yield(row) {
				return
			}
		}
	}
}
