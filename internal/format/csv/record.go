package csv

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// slack is the capacity that a text must have beyond its length, so that it can be read in whole words.
const slack = 32

// dialect is the grammar that the splitter and the workers share. Every text that it reads ends with its newline.
//
// A cell is quoted if, blanks aside, it starts with a quote and ends with the next one that is not doubled.
// Any other quote is text: those in 5" pipe and in "Big" Apple, and one that is never closed.
type dialect struct {
	delimiter byte
	newline   byte // '\n', or '\r' in a file whose lines end with that alone
	quotes    bool // without it every quote is text
	blank     [256]bool
}

func newDialect(delimiter, newline byte, quotes bool) *dialect {
	d := &dialect{delimiter: delimiter, newline: newline, quotes: quotes}
	for _, b := range []byte(" \t\r\n") {
		d.blank[b] = b != delimiter && b != newline
	}
	return d
}

func (d *dialect) endsCell(b byte) bool { return b == d.delimiter || b == d.newline }

func (d *dialect) lines(text []byte) int64 { return int64(bytes.Count(text, []byte{d.newline})) }

// startsCell reports whether only blanks lie between the start of a cell and text[at].
func (d *dialect) startsCell(text []byte, at int) bool {
	for at > 0 && d.blank[text[at-1]] {
		at--
	}
	return at == 0 || d.endsCell(text[at-1])
}

// What [dialect.closeQuote] returns in place of the end of a cell.
const (
	stray    = -1
	unclosed = -2
)

// closeQuote returns where the quote at the start of a cell is closed, and where the cell ends.
func (d *dialect) closeQuote(text []byte, open int) (closing, end int, escaped bool) {
	for closing = open + 1; ; closing, escaped = closing+2, true {
		n := bytes.IndexByte(text[closing:], '"')
		if n < 0 {
			return 0, unclosed, false
		}
		if closing += n; text[closing+1] != '"' {
			break
		}
	}
	for end = closing + 1; d.blank[text[end]]; {
		end++
	}
	if !d.endsCell(text[end]) {
		return 0, stray, false
	}
	return closing, end, escaped
}

// span is the place of a cell's value, without its quotes or the blanks around it.
type span struct {
	start, end int
	escaped    bool // it has doubled quotes
}

// appendValue appends the cell's value, with doubled quotes made single.
func (s span) appendValue(dst, text []byte) []byte {
	value := text[s.start:s.end]
	for s.escaped {
		n := bytes.IndexByte(value, '"')
		if n < 0 {
			break
		}
		dst, value = append(dst, value[:n+1]...), value[n+2:]
	}
	return append(dst, value...)
}

// record describes one record of a text.
type record struct {
	start, end int // the end is after its newline
	cells      int
	empty      bool // no cell has a value
	quoted     bool // some cell is
	unclosed   bool // a cell starts with a quote that the text never closes
}

// split reads the record at an offset. Cells beyond the room in spans are counted, and all land in its last place.
func (d *dialect) split(text []byte, at int, spans []span) record {
	const each, tops = 0x0101010101010101, 0x8080808080808080
	r := record{start: at}
	padded := text[:len(text)+slack]
	delimiters, newlines := each*uint64(d.delimiter), each*uint64(d.newline)
	cells, filled := 0, 0
	for {
		start, end := at, stray
		var s span
		if padded[start] <= '"' { // as all blanks are
			for d.blank[padded[start]] {
				start++
			}
			if padded[start] == '"' && d.quotes {
				s.start = start + 1
				s.end, end, s.escaped = d.closeQuote(text, start)
				r.quoted, r.unclosed = r.quoted || end >= 0, r.unclosed || end == unclosed
			}
		}
		if end < 0 {
			for end = start; ; end += 8 {
				word := binary.LittleEndian.Uint64(padded[end : end+8])
				a, b := word^delimiters, word^newlines
				if found := ((a-each)&^a | (b-each)&^b) & tops; found != 0 {
					end += bits.TrailingZeros64(found) >> 3
					break
				}
			}
			s.start, s.end = start, end
			for s.end > 0 && d.blank[padded[s.end-1]] && s.end > start { // in this order the tests are easy to predict
				s.end--
			}
		}
		spans[min(cells, len(spans)-1)] = s
		cells, filled, at = cells+1, filled|(s.end-s.start), end+1
		if padded[end] == d.newline {
			r.end, r.cells, r.empty = at, cells, filled == 0
			return r
		}
	}
}
