// Package geopackage reads one feature table or view of an OGC GeoPackage.
//
// SQLite never sees a path. It reads a snapshot through a file system that cannot write,
// so nothing appears beside the input, and a packed or remote file needs no named copy.
package geopackage

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/locate"
)

// Format describes GeoPackage.
func Format() decode.Format {
	return decode.Format{
		Kind: locate.Kind{
			Name:       "GeoPackage",
			Extensions: []string{".gpkg"},
			Layered:    true,
			Recognise:  func(head []byte) bool { return bytes.HasPrefix(head, []byte(sqliteMagic)) },
		},
		Read: read,
	}
}

func read(ctx context.Context, file *locate.File, feed *decode.Feed) (geo.Schema, error) {
	snap, err := takeSnapshot(ctx, file, feed.TempDir)
	if err != nil {
		return geo.Schema{}, err
	}
	defer snap.close()
	schema, err := readSnapshot(ctx, snap, feed)
	switch {
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case snap.changed():
		err = errors.New("it changed while it was being read; try again when nothing is writing to it")
	case snap.readErr != nil:
		err = snap.readErr
	case errors.Is(err, errTooBig):
		err = feed.TooLarge()
	}
	return schema, err
}

func readSnapshot(ctx context.Context, snap *snapshot, feed *decode.Feed) (geo.Schema, error) {
	db, err := openDatabase(ctx, snap, feed.MaxRowSize, feed.TempDir)
	if err != nil {
		return geo.Schema{}, err
	}
	defer db.close()
	l, err := openLayer(db, feed)
	if err != nil {
		return geo.Schema{}, err
	}
	query, err := db.prepare(l.selectRows())
	if err != nil {
		return geo.Schema{}, err
	}
	defer query.close()
	s := &scanner{query: query, layer: l, feed: feed}
	next := func() (*chunk, error) {
		feed.Progress(min(snap.bytesRead, snap.size), snap.size)
		return s.next()
	}
	err = decode.Run(ctx, feed, []*geo.Geometry{l.geometry}, next, func() func(*chunk, *decode.Rows) error {
		d := newDecoder(l)
		return func(c *chunk, rows *decode.Rows) error {
			defer s.recycle(c)
			return d.decode(c, rows)
		}
	})
	if err != nil {
		return geo.Schema{}, err
	}
	return l.schema(), l.checkRowCount(db, s.rows, feed)
}

// chunk holds rows as SQLite gave them: for each value its storage class, and then a cell.
type chunk struct {
	first  int64
	values []byte
}

func (c *chunk) Size() int { return len(c.values) }

// scanner copies the rows of a query into chunks.
type scanner struct {
	query *statement
	layer *layer
	feed  *decode.Feed
	rows  int64
	done  bool
	spare sync.Pool
}

func (s *scanner) next() (*chunk, error) {
	if s.done {
		return nil, io.EOF
	}
	c, ok := s.spare.Get().(*chunk)
	if !ok {
		c = &chunk{values: make([]byte, 0, decode.ChunkSize+decode.ChunkSize/8)}
	}
	c.first, c.values = s.rows+1, c.values[:0]
	for len(c.values) < decode.ChunkSize {
		if more, err := s.query.step(); err != nil || !more {
			s.done = true
			return c, err
		}
		s.rows++
		size := 0
		for i := range s.layer.columns {
			class, value := s.query.value(i)
			if i == s.layer.primary && s.layer.srsID.Load() == 0 {
				s.layer.srsID.Store(srsIDOf(value))
			}
			if size += len(value); size > s.feed.MaxRowSize {
				return nil, errTooBig
			} else if size > decode.ChunkSize {
				if err := s.feed.Expect(size); err != nil {
					return nil, err
				}
			}
			c.values = geo.AppendCell(append(c.values, byte(class)), value)
		}
	}
	return c, nil
}

func (s *scanner) recycle(c *chunk) {
	if cap(c.values) <= 4*decode.ChunkSize { // one huge row must not pin its memory
		s.spare.Put(c)
	}
}
