package shapefile

import (
	"bytes"
	"fmt"
	"strconv"
	"unicode/utf8"

	"github.com/geoparq/geoparq/internal/suggest"
	"github.com/geoparq/geoparq/internal/typed"
)

const (
	maxWidth = 254
	// GDAL reads a whole number as 32 bits if its field is narrower than int64Width,
	// and as a double if it is wider than maxWholeWidth.
	int64Width, maxWholeWidth = 10, 18
	// exactDigits is how many digits a double always holds.
	exactDigits = 15
	// exponentWidth holds any double with its exponent, such as -2.2250738585072014e-308.
	exponentWidth = 24
)

// leaveOut names no column, since the option takes the input's name and the column may have been renamed.
const leaveOut = "leave the column out with Options.Input.Exclude"

// fieldCensus measures the values of a column.
type fieldCensus struct {
	place  int // in a row
	column *typed.Column
	text   []byte

	width int // of the longest value as text
	// whole and fraction are the most characters before and after the point of a number.
	whole, fraction int
	// lowest and highest span 0 and the integers or dates so far. None between them is any harder to hold.
	lowest, highest int64
	needsText       bool // a value does not fit the field that its type would get
}

func (c *fieldCensus) add(values [][]byte) error {
	column, value := c.column, values[c.place]
	if column.IsNull(value) {
		return nil
	}
	switch column.Kind {
	case typed.Text:
		c.width = max(c.width, len(value))
		return c.checkText(value)
	case typed.Integer, typed.Date:
		n := column.Int64(value)
		if c.width > 0 && c.lowest <= n && n <= c.highest {
			return nil
		}
		c.lowest, c.highest = min(c.lowest, n), max(c.highest, n)
	}
	c.text = appendValue(c.text[:0], column, value)
	c.width = max(c.width, len(c.text))
	switch column.Kind {
	case typed.Real:
		if !column.IsFinite(value) {
			return c.refuse(string(c.text), "write the column as text with Options.Input.Types NAME=text")
		}
		c.measureNumber()
		return nil
	case typed.Decimal:
		c.measureNumber()
		c.needsText = c.needsText || bytes.ContainsRune(c.text, 'E') || c.fraction > 0 && digits(c.text) > exactDigits
	case typed.Date:
		year := column.Time(value).Year()
		c.needsText = c.needsText || year < 1 || year > 9999
	}
	return c.checkText(c.text)
}

// appendValue appends a value as text, which for a float is the shortest that reads back, without an exponent.
func appendValue(dst []byte, column *typed.Column, value []byte) []byte {
	text := column.AppendText(dst, value)
	if column.Kind == typed.Real && bytes.IndexByte(text[len(dst):], 'e') >= 0 {
		return strconv.AppendFloat(dst, column.Float64(value), 'f', -1, max(column.Bits, 32))
	}
	return text
}

func (c *fieldCensus) measureNumber() {
	whole, fraction, _ := bytes.Cut(c.text, []byte{'.'})
	c.whole, c.fraction = max(c.whole, len(whole)), max(c.fraction, len(fraction))
}

// digits counts those of a decimal that are significant.
func digits(number []byte) int {
	number = bytes.Trim(number, "-0.")
	return len(number) - bytes.Count(number, []byte{'.'})
}

// checkText refuses text that would not be read back as it is.
func (c *fieldCensus) checkText(text []byte) error {
	switch {
	case len(text) == 0 && c.column.Kind == typed.Text:
		return c.refuse("empty text, which readers take for null", `make it null with Options.Input.Nulls '""'`)
	case len(text) == 0:
		return c.refuse("an empty value, which readers take for null", leaveOut)
	case len(text) > maxWidth:
		return c.refuse(fmt.Sprintf("text of over %d bytes, and %s has %d", maxWidth, suggest.Quote(text), len(text)),
			leaveOut)
	case text[0] == ' ' || text[len(text)-1] == ' ':
		return c.refuse("the blanks at the ends of "+suggest.Quote(text)+", which readers take for padding", leaveOut)
	case bytes.IndexByte(text, 0) >= 0 || !utf8.Valid(text):
		return c.refuse(suggest.Quote(text)+", which has a NUL or is not UTF-8", leaveOut)
	}
	return nil
}

func (c *fieldCensus) refuse(what, remedy string) error {
	return fmt.Errorf("column %s: a shapefile cannot hold %s; %s, or %s",
		suggest.Quote(c.column.Name), what, remedy, otherFormat)
}

func (c *fieldCensus) merge(o *fieldCensus) {
	c.width, c.whole, c.fraction = max(c.width, o.width), max(c.whole, o.whole), max(c.fraction, o.fraction)
	c.needsText = c.needsText || o.needsText
}

// field returns the one that holds every value exactly, which is text if no other does.
func (c *fieldCensus) field() field {
	f := field{name: c.column.Name, place: c.place, letter: textField, width: max(c.width, 1)}
	switch kind := c.column.Kind; {
	case c.needsText:
	case kind == typed.Boolean:
		f.letter, f.width = logicalField, 1
	case kind == typed.Date:
		f.letter, f.width = dateField, len("YYYYMMDD")
	case kind == typed.Real, kind == typed.Decimal && c.fraction > 0:
		f.letter, f.decimals = numberField, max(c.fraction, 1) // without any, it would be read as an integer
		if f.width = max(c.whole, 1) + 1 + f.decimals; f.width > maxWidth {
			f.width, f.decimals, f.hasExponent = exponentWidth, exactDigits, true
		}
	case (kind == typed.Integer || kind == typed.Unsigned || kind == typed.Decimal) && c.width <= maxWholeWidth:
		if f.letter = numberField; c.column.Bits > 32 {
			f.width = max(f.width, int64Width)
		}
	}
	return f
}
