package decode

import (
	"bytes"
	"errors"
	"io"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/locate"
)

// Cutter cuts a stream into chunks of whole records.
type Cutter struct {
	Feed   *Feed
	Stream io.Reader
	// Size is that of a chunk, unless a record is larger.
	Size int

	rest     []byte // what followed the last cut
	drained  bool   // the stream has ended
	finished bool   // and so has the rest
}

// Next fills a buffer with the next chunk, or returns io.EOF.
//
// cut returns where the last whole record in data ends, or 0 to see more. It is told if data is all that is left,
// which happens at least once, and must then make headway or fail.
func (c *Cutter) Next(b *Buffer, cut func(data []byte, last bool) (end int, err error)) error {
	if c.finished {
		return io.EOF
	}
	b.Reserve(len(c.rest))
	b.Data = append(b.Data[:0], c.rest...)
	if cap(c.rest) > largestKept {
		c.rest = nil
	}
	for size := c.Size; ; size = len(b.Data) + len(b.Data)/2 + 1 { // growing by half keeps the time linear
		if err := c.read(b, min(size, c.Feed.MaxRowSize+1)); err != nil {
			return err
		}
		end, err := cut(b.Data, c.drained)
		c.finished = c.drained && end == len(b.Data)
		switch {
		case err != nil:
			return err
		case end > 0 || c.finished:
			c.rest = append(c.rest[:0], b.Data[end:]...)
			b.Data = b.Data[:end]
			return nil
		case c.drained:
			return io.ErrUnexpectedEOF
		case len(b.Data) > c.Feed.MaxRowSize:
			return c.Feed.TooLarge(int64(len(b.Data)) + c.restOfLine())
		}
	}
}

// read extends a buffer to a length, or to the end of the stream.
func (c *Cutter) read(b *Buffer, length int) error {
	if c.drained || length <= len(b.Data) {
		return nil
	}
	if err := c.Feed.Expect(length); err != nil {
		return err
	}
	b.Reserve(length)
	n, err := locate.Fill(c.Stream, b.Data[len(b.Data):length])
	b.Data = b.Data[:len(b.Data)+n]
	c.drained = errors.Is(err, io.EOF)
	if c.drained {
		return nil
	}
	return err
}

// restOfLine measures what is left of a record that is too large, so that the error can say what it needs.
func (c *Cutter) restOfLine() (size int64) {
	piece := make([]byte, 64<<10)
	for size < geo.MaxRowSize {
		n, err := locate.Fill(c.Stream, piece)
		if end := bytes.IndexByte(piece[:n], '\n'); end >= 0 {
			return size + int64(end)
		}
		size += int64(n)
		if err != nil {
			break
		}
	}
	return size
}
