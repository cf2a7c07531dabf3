package shapefile

import (
	"bytes"
	"encoding/binary"
	"strconv"
	"strings"

	"github.com/geoparq/geoparq/internal/suggest"
	"github.com/geoparq/geoparq/internal/typed"
)

// The .dbf is not left to go-shp, which pads with NULs, aligns numbers to the left,
// and makes two system calls for each value.

const (
	textField    = 'C'
	numberField  = 'N'
	dateField    = 'D'
	logicalField = 'L'

	descriptorSize = 32 // as is the header before them
	notDeleted     = ' '
	endOfFields    = '\r'
	endOfTable     = 0x1a
)

var (
	blanks = strings.Repeat(" ", maxWidth)
	zeros  = strings.Repeat("0", maxWidth)
)

type field struct {
	name            string
	place           int // of its column in a row
	letter          byte
	width, decimals int
	hasExponent     bool
}

// tableLayout describes the .dbf.
type tableLayout struct {
	fields []field
	rows   int64
	// isNumbered says that the one field is the row's number, since some readers refuse a table without fields.
	isNumbered bool
}

func layOutTable(found []fieldCensus, rows int64, note func(string, ...any)) tableLayout {
	if len(found) == 0 {
		note("a shapefile needs a column, so FID numbers the rows from 0")
		number := field{name: "FID", letter: numberField, width: int64Width}
		return tableLayout{fields: []field{number}, rows: rows, isNumbered: true}
	}
	t := tableLayout{rows: rows}
	var madeText []string
	for i := range found {
		f := found[i].field()
		if f.letter == textField && found[i].column.Kind != typed.Text {
			madeText = append(madeText, suggest.Quote(f.name))
		}
		t.fields = append(t.fields, f)
	}
	if len(madeText) > 0 {
		note("columns written as text, since no other type of a shapefile holds their values exactly: %s",
			strings.Join(madeText, ", "))
	}
	return t
}

func (t *tableLayout) headerSize() int { return descriptorSize*(1+len(t.fields)) + 1 }

func (t *tableLayout) recordSize() int {
	size := 1
	for _, f := range t.fields {
		size += f.width
	}
	return size
}

func (t *tableLayout) fileSize() int64 {
	return int64(t.headerSize()) + t.rows*int64(t.recordSize()) + 1
}

func (t *tableLayout) header() []byte {
	b := make([]byte, t.headerSize())
	copy(b, []byte{3, 100, 1, 1}) // dBASE III, dated 1 January 2000 so that the same rows give the same bytes
	binary.LittleEndian.PutUint32(b[4:], uint32(t.rows))
	binary.LittleEndian.PutUint16(b[8:], uint16(len(b)))
	binary.LittleEndian.PutUint16(b[10:], uint16(t.recordSize()))
	for i, f := range t.fields {
		descriptor := b[descriptorSize*(1+i):]
		copy(descriptor, f.name)
		descriptor[11], descriptor[16], descriptor[17] = f.letter, byte(f.width), byte(f.decimals)
	}
	b[len(b)-1] = endOfFields
	return b
}

func (t *tableLayout) appendRecord(dst []byte, columns []typed.Column, values [][]byte) []byte {
	if t.isNumbered {
		return dst
	}
	dst = append(dst, notDeleted)
	for i := range t.fields {
		f := &t.fields[i]
		dst = f.pad(f.appendCell(dst, &columns[f.place], values[f.place]), len(dst))
	}
	return dst
}

// appendNumbers appends the records that appendRecord leaves out, once the rows' numbers are known.
func (t *tableLayout) appendNumbers(dst []byte, from, to int64) []byte {
	for row := from; t.isNumbered && row < to; row++ {
		dst = append(dst, notDeleted)
		dst = t.fields[0].pad(strconv.AppendInt(dst, row, 10), len(dst))
	}
	return dst
}

func (f *field) appendCell(dst []byte, column *typed.Column, value []byte) []byte {
	switch isNull := column.IsNull(value); {
	case f.letter == logicalField && isNull:
		return append(dst, '?')
	case f.letter == dateField && isNull:
		return append(dst, zeros[:f.width]...)
	case isNull:
		return dst
	case f.letter == logicalField && value[0] == 0:
		return append(dst, 'F')
	case f.letter == logicalField:
		return append(dst, 'T')
	case f.letter == dateField:
		date := column.AppendText(dst, value)[len(dst):]
		return append(dst, date[0], date[1], date[2], date[3], date[5], date[6], date[8], date[9])
	case f.hasExponent:
		return strconv.AppendFloat(dst, column.Float64(value), 'e', -1, 64)
	}
	start := len(dst)
	if dst = appendValue(dst, column, value); f.decimals == 0 {
		return dst
	}
	_, fraction, hasPoint := bytes.Cut(dst[start:], []byte{'.'})
	if !hasPoint {
		dst = append(dst, '.')
	}
	return append(dst, zeros[:f.decimals-len(fraction)]...)
}

// pad fills the field whose value is at the end of a record, from start on.
func (f *field) pad(record []byte, start int) []byte {
	spare := blanks[:f.width-len(record[start:])]
	padded := append(record, spare...)
	if f.letter == numberField {
		copy(padded[start+len(spare):], padded[start:len(record)])
		copy(padded[start:], spare)
	}
	return padded
}
