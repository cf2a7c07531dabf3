package shapefile

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/celltext"
	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/suggest"
)

// exactDigits is how many digits always fit both a double and an int64.
const exactDigits = 15

var errMemo = errors.New("its text is in a memo file, which is not read; " +
	"list the other columns with Options.Input.Columns")

// cellReader turns the records of a .dbf into cells. The zero value adds none.
type cellReader struct {
	fields    []field
	nullFlags []int
	text      textDecoder
	toDouble  geo.Conversion
	scratch   []byte
}

func newCellReader(t *dbfTable) cellReader {
	return cellReader{
		fields:    t.fields,
		nullFlags: t.nullFlags,
		text:      t.charset.newDecoder(),
		toDouble:  celltext.Parser(geo.Float64),
	}
}

// add adds the cells of a record, or names the column that it cannot. The record has [decode.Slack] after it.
func (c *cellReader) add(record []byte, rows *decode.Rows) (column string, err error) {
	padded, room := record[:len(record)+decode.Slack], roomFor(record, c.fields)
	for i := 0; i < len(c.fields); i++ {
		size, count := writeOrdinary(rows.Room(room), padded, c.fields[i:])
		rows.Wrote(size)
		if i += count; i == len(c.fields) {
			break
		}
		if err := c.addAny(i, record, rows); err != nil {
			return c.fields[i].name, err
		}
	}
	return "", nil
}

// addAny adds the cell of a field, however it is written.
func (c *cellReader) addAny(i int, record []byte, rows *decode.Rows) error {
	f := &c.fields[i]
	switch cell := record[f.offset:][:f.width]; {
	case f.nullBit != none && record[c.nullFlags[f.nullBit/8]]>>(f.nullBit%8)&1 != 0:
		rows.Null()
		return nil
	case f.kind == textField:
		return c.addText(trimRight(cell), f.width, rows)
	case f.kind >= foxInteger:
		return addBinary(f.kind, cell, rows)
	case f.kind != memoField && startsWithOneNUL(cell):
		return c.addWritten(i, beforeNUL(cell, rows), rows)
	default:
		return c.addWritten(i, trimRight(trimLeft(cell)), rows)
	}
}

// startsWithOneNUL spots an empty value that was written over another. Several NULs are padding.
func startsWithOneNUL(cell []byte) bool { return len(cell) > 1 && cell[0] == 0 && cell[1] != 0 }

// beforeNUL returns a value up to any NUL, where GDAL ends it too. What follows is left over from an earlier value.
func beforeNUL(cell []byte, rows *decode.Rows) []byte {
	value, rest, found := bytes.Cut(cell, []byte{0})
	if !found {
		return cell
	}
	if len(trimRight(rest)) > 0 {
		rows.Count("values that end at a NUL byte, after which the rest of their field was not read: %d")
	}
	return trimRight(value)
}

func (c *cellReader) addText(cell []byte, width int, rows *decode.Rows) error {
	if len(cell) > 0 && isASCII(cell) {
		rows.Bytes(cell)
		return nil
	}
	text, cut, err := c.text.decode(beforeNUL(cell, rows), width)
	if cut {
		rows.Count("values that lost part of a character, cut by the width of their field: %d; " +
			"if that is unexpected, check Options.Input.Encoding")
	}
	if len(text) == 0 {
		rows.Null()
	} else {
		rows.Bytes(text)
	}
	return err
}

// addWritten adds a value that is written out in characters. Every kind has its own ways to write a null.
func (c *cellReader) addWritten(i int, cell []byte, rows *decode.Rows) error {
	f := &c.fields[i]
	if len(cell) == 0 {
		rows.Null()
		return nil
	}
	var ok bool
	var what, nullMarks string
	switch f.kind {
	case verbatimField:
		return c.addText(cell, f.width, rows)
	case wholeField:
		ok, what, nullMarks = c.addWhole(i, cell, rows), "number", "*.-"
	case decimalField:
		ok, what, nullMarks = c.addDecimal(cell, rows), "number", "*.-"
	case dateField:
		ok, what, nullMarks = addDate(cell, rows), "date", "*0 /-"
	case logicalField:
		ok, what, nullMarks = addLogical(cell, rows), "logical value", "*?"
	default:
		nullMarks = "0"
	}
	switch {
	case ok:
	case len(bytes.Trim(cell, nullMarks)) == 0:
		rows.Null()
	case f.kind == memoField:
		return errMemo
	case bytes.IndexByte(cell, 0) >= 0:
		return c.addWritten(i, beforeNUL(cell, rows), rows)
	default:
		return fmt.Errorf("%s is not a %s; keep the column as it is written with Options.Input.Types %s",
			suggest.Quote(cell), what, suggest.Quote(f.name+"=text"))
	}
	return nil
}

// addWhole adds a number as text, because a later one may be a fraction, or too long for an int64.
func (c *cellReader) addWhole(field int, cell []byte, rows *decode.Rows) bool {
	if !isPlainInteger(cell) {
		if _, ok := celltext.Float(cell); !ok {
			return false
		}
		c.scratch = appendNormalised(c.scratch[:0], cell)
		cell = c.scratch
		fits := celltext.NumberFits(cell)
		if fits.Has(geo.Int64) { // where the field's width allows that
			fits |= geo.TypesOf(geo.Int32)
		}
		rows.Narrow(field, fits|geo.TypesOf(geo.Text))
	}
	rows.Bytes(cell)
	return true
}

func isPlainInteger(number []byte) bool {
	if len(number) > 1 && number[0] == '-' {
		number = number[1:]
	}
	return len(number) <= exactDigits && (number[0] != '0' || len(number) == 1) && allDigits(number)
}

func allDigits(text []byte) bool {
	for _, c := range text {
		if c-'0' > 9 {
			return false
		}
	}
	return true
}

// appendNormalised appends a number without the plus, comma and padding zeros that would make it look like a code.
func appendNormalised(dst, number []byte) []byte {
	if number[0] == '-' {
		dst = append(dst, '-')
	}
	number = bytes.TrimLeft(number, "+-0")
	if len(number) == 0 || number[0]-'0' > 9 {
		dst = append(dst, '0')
	}
	mark := bytes.IndexAny(number, ".,")
	if mark < 0 {
		return append(dst, number...)
	}
	dst = append(dst, number[:mark]...)
	if fraction := number[mark+1:]; len(bytes.TrimLeft(fraction, "0")) > 0 {
		return append(append(dst, '.'), fraction...)
	}
	return dst
}

func (c *cellReader) addDecimal(cell []byte, rows *decode.Rows) bool {
	if v, ok := parseDecimal(cell); ok {
		rows.Float64(v)
		return true
	}
	if cell[0] == '*' { // a null, and too common to build an error for
		return false
	}
	value, err := c.toDouble(nil, cell) // NaN and the infinities
	if err == nil {
		rows.Bytes(value)
	}
	return err == nil
}

func parseDecimal(cell []byte) (float64, bool) {
	// Without the zeros that pad its fraction, a long number is often short enough for the quick way to parse.
	if len(cell) > exactDigits && cell[len(cell)-1] == '0' {
		if mark := bytes.IndexByte(cell, '.'); mark > 0 && cell[mark-1]-'0' <= 9 && allDigits(cell[mark+1:]) {
			cell = bytes.TrimRight(cell, "0")
		}
	}
	return celltext.Float(cell)
}

func addDate(cell []byte, rows *decode.Rows) bool {
	var digits [8]byte
	switch {
	case len(cell) == 8:
		digits = [8]byte(cell)
	case len(cell) == 10 && cell[4] == cell[7] && (cell[4] == '-' || cell[4] == '/'):
		digits = [8]byte{cell[0], cell[1], cell[2], cell[3], cell[5], cell[6], cell[8], cell[9]}
	}
	days, ok := daysOf(le.Uint64(digits[:]))
	if ok {
		rows.Int32(days)
	}
	return ok
}

func addLogical(cell []byte, rows *decode.Rows) bool {
	switch string(cell) {
	case "T", "t", "Y", "y", "1":
		rows.Bool(true)
	case "F", "f", "N", "n", "0":
		rows.Bool(false)
	default:
		return false
	}
	return true
}

// addBinary adds a value of one of Visual FoxPro's own types.
func addBinary(kind fieldKind, cell []byte, rows *decode.Rows) error {
	switch kind {
	case foxCurrency:
		tenThousandths := int64(le.Uint64(cell))
		if tenThousandths <= -1e15 || tenThousandths >= 1e15 {
			return errors.New("the amount has more digits than a double holds; " +
				"list the other columns with Options.Input.Columns")
		}
		rows.Float64(float64(tenThousandths) / 1e4)
	case foxDateTime:
		const julianYear1, julian1970, julianYear10000, millisPerDay = 1721426, 2440588, 5373485, 86400_000
		day, millis := int64(le.Uint32(cell)), int64(le.Uint32(cell[4:]))
		switch {
		case day == 0 || len(trimRight(cell)) == 0:
			rows.Null()
		case day < julianYear1 || day >= julianYear10000 || millis > millisPerDay:
			return fmt.Errorf("the bytes %x are not a date and time", cell)
		default:
			rows.Int64(((day-julian1970)*millisPerDay + millis) * 1000)
		}
	default:
		rows.Bytes(cell)
	}
	return nil
}
