package geojson

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/geoparq/geoparq/internal/decode"
)

// chunk is a stretch of the input, with the places of the features in it.
type chunk struct {
	decode.Buffer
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

func countLines(text []byte) int64 { return int64(bytes.Count(text, []byte{'\n'})) }

// splitter cuts a stream into chunks.
type splitter struct {
	decode.Cutter
	outline

	chunks   int
	features int64
	line     int64
}

// fill makes the next chunk. Only the last can be without features.
func (s *splitter) fill(c *chunk) error {
	c.features, c.number, c.before = c.features[:0], s.chunks, s.features
	for ended := false; len(c.features) == 0 && !ended; {
		c.line = s.line
		err := s.Next(&c.Buffer, func(text []byte, last bool) (int, error) {
			end, err := s.scan(c, last)
			ended = last
			s.line += countLines(text[:end])
			if err != nil {
				return 0, fmt.Errorf("line %d, after %d features: %w", s.line, s.features+int64(len(c.features)), err)
			}
			return end, nil
		})
		if _, tooLarge := errors.AsType[*decode.TooLargeError](err); tooLarge {
			return fmt.Errorf("line %d: a quote or bracket is never closed, or %w", s.line, err)
		} else if err != nil {
			return err
		}
	}
	s.chunks++
	s.features += int64(len(c.features))
	return nil
}
