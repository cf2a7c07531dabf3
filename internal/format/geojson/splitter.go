package geojson

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/locate"
)

// chunk is a stretch of the input, with the places of the features in it.
type chunk struct {
	text     []byte
	features []span
	number   int
	line     int64 // of the start of the text
	before   int64 // how many features earlier chunks hold
}

// span is the place of a feature, or of whatever stands in for one.
type span struct {
	start, end int
	alone      bool // it is in no collection
}

func (c *chunk) Size() int { return len(c.text) }

func countLines(text []byte) int64 { return int64(bytes.Count(text, []byte{'\n'})) }

// splitter cuts a stream into chunks.
type splitter struct {
	outline
	reader io.Reader
	size   int
	feed   *decode.Feed

	chunks   int
	features int64
	line     int64
	rest     []byte // what followed the last cut
	ended    bool
	spare    sync.Pool
}

// next returns the next chunk. Only the last can be without features.
func (s *splitter) next() (*chunk, error) {
	if s.ended {
		return nil, io.EOF
	}
	c, _ := s.spare.Get().(*chunk)
	if c == nil {
		c = new(chunk)
	}
	*c = chunk{text: append(c.text[:0], s.rest...), features: c.features[:0], number: s.chunks, before: s.features}
	if cap(s.rest) > 4*s.size {
		s.rest = nil
	}
	for {
		if err := s.readMore(c); err != nil {
			return nil, err
		}
		c.line = s.line
		end, err := s.scan(c, s.ended)
		if s.line += countLines(c.text[:end]); err != nil {
			return nil, fmt.Errorf("line %d, after %d features: %w", s.line, s.features+int64(len(c.features)), err)
		}
		if len(c.features) > 0 || s.ended {
			c.text, s.rest = c.text[:end], append(s.rest[:0], c.text[end:]...)
			s.chunks, s.features = s.chunks+1, s.features+int64(len(c.features))
			return c, nil
		}
		if c.text = append(c.text[:0], c.text[end:]...); len(c.text) > s.feed.MaxRowSize {
			return nil, fmt.Errorf("line %d: a quote or bracket is never closed, or %w", s.line, s.feed.TooLarge())
		}
	}
}

// readMore extends a chunk. Growing by half keeps the time linear, though a long feature is scanned afresh each time.
func (s *splitter) readMore(c *chunk) error {
	size := max(s.size, min(len(c.text)*3/2, s.feed.MaxRowSize), len(c.text)+1)
	if err := s.feed.Expect(size); err != nil {
		return err
	}
	if cap(c.text) < size {
		c.text = append(make([]byte, 0, size), c.text...)
	}
	n, err := locate.Fill(s.reader, c.text[len(c.text):size])
	c.text = c.text[:len(c.text)+n]
	if s.ended = errors.Is(err, io.EOF); s.ended {
		return nil
	}
	return err
}

func (s *splitter) recycle(c *chunk) {
	if cap(c.text) <= 4*s.size {
		s.spare.Put(c)
	} else {
		c.text = nil
	}
}
