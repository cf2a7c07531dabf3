package geopackage

import (
	"fmt"
	"io"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/decode"
)

// chunk holds either leaves with their records, or rows as SQLite gave them:
// for each value its storage class, and then a cell.
type chunk struct {
	decode.Buffer
	first    int64
	rows     int
	records  []storedRecord
	overflow int // how much of those lies in other pages
}

func (c *chunk) Size() int { return len(c.Data) + c.overflow }

// scanner cuts a layer into chunks: from its pages for as long as it can, and from there on through a query.
type scanner struct {
	db    *database
	layer *layer
	feed  *decode.Feed

	tree   *tree // nil once SQLite has taken over
	reader rowReader
	query  *statement
	rows   int64
	done   bool
}

func (s *scanner) close() {
	if s.query != nil {
		s.query.close()
	}
}

func (s *scanner) fill(c *chunk) (err error) {
	if s.done {
		return io.EOF
	}
	*c = chunk{first: s.rows + 1, records: c.records[:0]}
	c.Reserve(decode.ChunkSize)
	if s.tree != nil {
		err = s.fillFromPages(c)
	} else {
		err = s.fillFromQuery(c)
	}
	s.rows += int64(c.rows)
	return err
}

func (s *scanner) fillFromPages(c *chunk) error {
	if s.tree.fill(c) {
		s.done = s.tree.ended()
	} else {
		s.tree = nil
	}
	c.rows = len(c.records)
	if err := s.feed.Expect(c.Size()); err != nil {
		return err
	}
	for i := 0; i < c.rows && s.layer.awaitsSRS(); i++ {
		if err := s.reader.takeStored(c.Data, c.records[i]); err != nil {
			return err
		}
		s.layer.srsID.Store(srsIDOf(s.reader.values[s.layer.primary].data))
	}
	if cap(s.reader.whole) > 4*decode.ChunkSize {
		s.reader = newRowReader(s.layer)
	}
	return nil
}

// awaitsSRS reports whether the next geometry that names a CRS settles that of all.
func (l *layer) awaitsSRS() bool { return l.primary != geo.NoGeometry && l.srsID.Load() == 0 }

func (s *scanner) fillFromQuery(c *chunk) (err error) {
	if s.query == nil {
		if s.query, err = s.db.prepare(fmt.Sprint(s.layer.selectRows(), " LIMIT -1 OFFSET ", s.rows)); err != nil {
			return err
		}
	}
	for ; len(c.Data) < decode.ChunkSize; c.rows++ {
		if more, err := s.query.step(); err != nil || !more {
			s.done = true
			return err
		}
		if err := s.copyRow(c); err != nil {
			return err
		}
	}
	return nil
}

func (s *scanner) copyRow(c *chunk) error {
	size := 0
	for i := range s.layer.columns {
		class, value := s.query.value(i)
		if i == s.layer.primary && s.layer.awaitsSRS() {
			s.layer.srsID.Store(srsIDOf(value))
		}
		size += len(value)
		if size > s.feed.MaxRowSize {
			return s.feed.TooLarge(int64(size))
		}
		if err := s.feed.Expect(size); err != nil {
			return err
		}
		c.Data = geo.AppendCell(append(c.Data, byte(class)), value)
	}
	return nil
}
