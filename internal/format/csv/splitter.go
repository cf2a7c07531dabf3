package csv

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/locate"
)

// chunk is a run of whole records.
type chunk struct {
	text []byte
	line int64 // of its first record
	last bool
}

func (c *chunk) Size() int { return len(c.text) }

// splitter cuts a stream into chunks. It is the only serial stage, so it looks at nothing but quotes and newlines.
type splitter struct {
	*dialect
	text io.Reader
	line int64
	size int
	feed *decode.Feed

	rest  []byte // what followed the last cut
	ended bool
	spare sync.Pool
}

func (s *splitter) next() (*chunk, error) {
	if s.ended {
		return nil, io.EOF
	}
	c, _ := s.spare.Get().(*chunk)
	if c == nil {
		c = &chunk{text: make([]byte, 0, s.size+1+slack)}
	}
	if c.text, c.line = append(c.text[:0], s.rest...), s.line; cap(s.rest) > 4*s.size {
		s.rest = nil
	}
	for {
		// Growing by half keeps the time linear, though a long record is scanned afresh each time.
		size := max(s.size, min(len(c.text)*3/2, s.feed.MaxRowSize+1))
		err := s.feed.Expect(size)
		if err == nil {
			c.text, c.last, err = readMore(s.text, c.text, size)
		}
		if err != nil {
			return nil, err
		}
		if c.last {
			c.text, s.ended = endLine(c.text, s.newline), true
			return c, nil
		}
		end, open := s.cut(c.text)
		if end > 0 {
			c.text, s.rest = c.text[:end], append(s.rest[:0], c.text[end:]...)
			s.line += s.lines(c.text)
			return c, nil
		}
		if len(c.text) > s.feed.MaxRowSize {
			if open >= 0 {
				return nil, fmt.Errorf("line %d: a quote is never closed, or %w", s.line+s.lines(c.text[:open]), s.feed.TooLarge())
			}
			return nil, fmt.Errorf("line %d: %w", s.line, s.feed.TooLarge())
		}
	}
}

func (s *splitter) recycle(c *chunk) {
	if cap(c.text) <= 4*s.size+slack {
		s.spare.Put(c)
	} else {
		c.text = nil
	}
}

// cut returns the end of the last whole record, or 0, and the place of any quote that is still open, or -1.
func (d *dialect) cut(text []byte) (end, open int) {
	text = text[:bytes.LastIndexByte(text, d.newline)+1]
	const tail = 8 << 10 // nearly always holds the end of a record
	if end, open = d.cutAfter(text, len(text)-tail); end == 0 {
		return d.cutAfter(text, 0)
	}
	return end, open
}

// cutAfter is cut, but looks for newlines only between the quoted cells that follow an offset.
func (d *dialect) cutAfter(text []byte, from int) (end, open int) {
	for at := 0; ; {
		n := bytes.IndexByte(text[at:], '"')
		if n < 0 {
			return len(text), -1
		}
		if open = at + n; open >= from {
			if n := bytes.LastIndexByte(text[at:open], d.newline); n >= 0 {
				end = at + n + 1
			}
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

// readMore extends text to a size or to the end of the stream, and leaves room for a newline and the slack.
func readMore(r io.Reader, text []byte, size int) (_ []byte, ended bool, err error) {
	size = max(size, len(text)+1)
	if cap(text) < size+1+slack {
		text = append(make([]byte, 0, size+1+slack), text...)
	}
	n, err := locate.Fill(r, text[len(text):size])
	if errors.Is(err, io.EOF) {
		return text[:len(text)+n], true, nil
	}
	return text[:len(text)+n], false, err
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
