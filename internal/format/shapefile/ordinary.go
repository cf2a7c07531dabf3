package shapefile

import (
	"math/bits"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/celltext"
)

// each times a byte is a word of eight of them.
const each = 0x0101010101010101

// blockSize is how many bytes of text are looked at, or copied, at a time.
const blockSize = 32

// roomFor returns how much [writeOrdinary] may write to. No cell is more than 9 bytes larger than its field.
func roomFor(record []byte, fields []field) int { return len(record) + 9*len(fields) + blockSize }

// writeOrdinaryPortably writes the cells of the first fields, for as long as their values are written as nearly all
// are: text in ASCII, and numbers and dates in plain digits. It returns the size of the cells, and their number.
//
// Lengths cannot be predicted, so it reads and writes whole words and blocks. A block must follow the record.
func writeOrdinaryPortably(cells, record []byte, fields []field) (size, count int) {
	for i := range fields {
		f := &fields[i]
		data, cell := record[f.offset:], cells[size:]
		var written int
		switch {
		case f.nullBit != none:
		case f.kind == textField:
			if text := trimRight(data[:f.width]); isASCII(text) {
				written = writeText(cell, data, len(text))
			}
		case f.kind == wholeField || f.kind == decimalField || f.kind == dateField:
			blanks := countBlanks(data, f.width)
			written = writeNumber(cell, data[blanks:], f.width-blanks, f.kind)
		}
		if written == 0 {
			return size, i
		}
		size += written
	}
	return size, len(fields)
}

// writeNumber writes the number or date in the first bytes of data as a cell, or returns 0.
func writeNumber(cell, data []byte, length int, kind fieldKind) (size int) {
	switch {
	case length == 0, kind == wholeField && isPlainInteger(data[:length]):
		return writeText(cell, data, length)
	case kind == decimalField:
		if v, ok := parseDecimal(data[:length]); ok {
			return len(geo.AppendFloat64(cell[:0], v))
		}
	case kind == dateField && length == 8:
		if days, ok := daysOf(le.Uint64(data)); ok {
			return len(geo.AppendInt32(cell[:0], days))
		}
	}
	return 0
}

// writeText writes the first bytes of data as a cell, or a null if there are none.
func writeText(cell, data []byte, length int) (size int) {
	if length > blockSize {
		return len(geo.AppendCell(cell[:0], data[:length]))
	}
	cell[0] = byte(length + int(uint64(-length)>>63)) // one more than the length, unless that is 0
	*(*[16]byte)(cell[1:]) = [16]byte(data)
	*(*[16]byte)(cell[17:]) = [16]byte(data[16:])
	return 1 + length
}

// countBlanks returns how many spaces the first width bytes of data start with.
func countBlanks(data []byte, width int) int {
	at := 0
	for ; at < width-16 && le.Uint64(data[at:]) == ' '*each; at += 8 {
	}
	first := bits.TrailingZeros64(le.Uint64(data[at:]) ^ ' '*each)
	second := bits.TrailingZeros64(le.Uint64(data[at+8:]) ^ ' '*each)
	return min(at+(first+second&-(first>>6))>>3, width)
}

// daysOf reads a word of eight digits as the year, month and day.
func daysOf(word uint64) (days int32, ok bool) {
	digits := word ^ '0'*each
	if (digits+(0x80-10)*each|digits)&(0x80*each) != 0 {
		return 0, false
	}
	pairs := digits*10 + digits>>8
	pair := func(i int) int { return int(byte(pairs >> (16 * i))) }
	return celltext.Days(100*pair(0)+pair(1), pair(2), pair(3))
}
