package csv

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/geoparq/geoparq/internal/decode"
)

// chunk is a run of whole records.
type chunk struct {
	decode.Buffer
	line int64 // of its first record
	last bool
}

// splitter cuts a stream into chunks. It is the only serial stage, so it looks at little but the end of each.
type splitter struct {
	decode.Cutter
	*dialect
	line int64
}

func (s *splitter) fill(c *chunk) error {
	open := -1
	err := s.Next(&c.Buffer, func(text []byte, last bool) (end int, _ error) {
		c.last = last
		if last {
			return len(text), nil
		}
		end, open = s.cut(text)
		return end, nil
	})
	switch _, tooLarge := errors.AsType[*decode.TooLargeError](err); {
	case tooLarge && open >= 0:
		return fmt.Errorf("line %d: a quote is never closed, or %w; %s", s.line+s.lines(c.Data[:open]), err, ifText)
	case tooLarge:
		return fmt.Errorf("line %d: %w", s.line, err)
	case err != nil:
		return err
	case c.last:
		c.Data = endLine(c.Data, s.newline)
	}
	c.line = s.line
	s.line += s.lines(c.Data)
	return nil
}

// cut returns the end of the last whole record, or 0, and the place of any quote that is still open, or -1.
func (d *dialect) cut(text []byte) (end, open int) {
	text = text[:bytes.LastIndexByte(text, d.newline)+1]
	if !d.quotes {
		return len(text), -1
	}
	const tail = 4 << 10 // nearly always holds the end of a record
	return d.cutByTail(text, tail)
}

// cutByTail is cut, and looks further back than a tail of some size only if that leaves it in doubt.
func (d *dialect) cutByTail(text []byte, tail int) (end, open int) {
	for ; tail < len(text); tail *= 8 {
		if from, found := d.outsideQuotes(text, len(text)-tail); found {
			if end, open = d.cutAfter(text, from); end > 0 {
				return end, open
			}
		}
	}
	return d.cutAfter(text, 0)
}

// outsideQuotes finds a place after an offset that is in no quoted cell, whatever came before.
// It follows an odd number of quotes that start no cell: those close any that is open, or show that it was text.
func (d *dialect) outsideQuotes(text []byte, at int) (_ int, found bool) {
	for {
		n := bytes.IndexByte(text[at:], '"')
		if n < 0 {
			return 0, false
		}
		first := at + n
		at = len(text) - len(bytes.TrimLeft(text[first:], `"`))
		if (at-first)%2 == 1 && !d.startsCell(text, first) && text[first-1] != '"' {
			return at, true
		}
	}
}

// cutAfter is cut for the text that follows a place outside quotes.
func (d *dialect) cutAfter(text []byte, at int) (end, open int) {
	for {
		n := bytes.IndexByte(text[at:], '"')
		if n < 0 {
			return len(text), -1
		}
		open = at + n
		if n := bytes.LastIndexByte(text[at:open], d.newline); n >= 0 {
			end = at + n + 1
		}
		if at = open + 1; d.startsCell(text, open) {
			_, cellEnd, _ := d.closeQuote(text, open)
			if cellEnd == unclosed {
				return end, open
			}
			at = max(at, cellEnd)
		}
	}
}

// endLine ends the last line of a file, and drops the Ctrl-Z with which DOS programs end it.
func endLine(text []byte, newline byte) []byte {
	if n := len(text); n > 0 && text[n-1] == '\x1a' {
		text = text[:n-1]
	}
	if len(text) == 0 || text[len(text)-1] != newline {
		text = append(text, newline)
	}
	return text
}
