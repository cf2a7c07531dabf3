// Package features is the input format for a Go program's own values.
package features

import (
	"context"
	"errors"
	"io"
	"iter"
	"sync"

	"github.com/twpayne/go-geom"

	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/geo/crs"
	"github.com/geoparq/geoparq/internal/decode"
)

// Layer says how values of type T become rows.
type Layer[T any] struct {
	// CRS is that of the geometries. The zero value is an unknown one.
	CRS crs.CRS
	// Geometry returns a value's geometry, or nil. It becomes the last column.
	Geometry func(T) geom.T
	// Fields are the other columns.
	Fields []Field[T]
}

// chunk holds encoded values: for each a cell of its fields, and a cell of its geometry.
type chunk struct {
	first  int64
	cells  []byte
	faults map[int64]source.BadRow
}

func (c *chunk) Size() int { return len(c.cells) }

// Read sends the values to the feed. convert.FromFeatures calls it.
func (l Layer[T]) Read(ctx context.Context, values iter.Seq2[T, error], feed *decode.Feed) (schema geo.Schema, err error) {
	if l.Geometry == nil {
		return schema, errors.New("the layer has no Geometry function")
	}
	var names []string
	for _, f := range l.Fields {
		names = append(names, f.name)
	}
	var kept []Field[T]
	names = feed.UniqueNames(names)
	for i, f := range l.Fields {
		if f.name = names[i]; feed.Keeps(f.name) {
			kept, schema.Columns = append(kept, f), append(schema.Columns, geo.Column{Name: f.name, Type: f.typ})
		}
	}
	geometry := &geo.Geometry{}
	geometry.CRS, _ = feed.ChooseCRS(func() (crs.CRS, error) { return l.CRS, nil })
	column := geo.Column{Name: geo.FreeName("geometry", names), Type: geo.WKB, Geometry: geometry}
	schema.Primary, schema.Columns = len(kept), append(schema.Columns, column)

	spare := sync.Pool{New: func() any { return new(chunk) }}
	l.Fields = kept
	pull, stop := iter.Pull2(l.chunks(values, &spare))
	defer stop()
	next := func() (*chunk, error) {
		feed.Progress(0, -1)
		if c, err, ok := pull(); ok {
			return c, err
		}
		return nil, io.EOF
	}
	return schema, decode.Run(ctx, feed, []*geo.Geometry{geometry}, next, func() func(*chunk, *decode.Rows) error {
		return func(c *chunk, rows *decode.Rows) error {
			defer spare.Put(c)
			return c.decode(rows, column.Name)
		}
	})
}

// chunks encodes each value before it asks for the next, because the caller may reuse its memory.
func (l Layer[T]) chunks(values iter.Seq2[T, error], spare *sync.Pool) iter.Seq2[*chunk, error] {
	return func(yield func(*chunk, error) bool) {
		var (
			c        = &chunk{first: 1}
			position = c.first
			scratch  []byte
		)
		for value, err := range values {
			if err != nil {
				yield(nil, errors.Join(err)) // so that an io.EOF is not taken for the end
				return
			}
			scratch = scratch[:0]
			for _, f := range l.Fields {
				if scratch, err = f.appendCell(scratch, value); err != nil {
					c.fault(position, f.name, err)
				}
			}
			c.cells = geo.AppendCell(c.cells, scratch)
			if scratch, err = appendWKB(scratch[:0], l.Geometry(value), 0); err != nil {
				c.fault(position, "", err)
			}
			c.cells = geo.AppendCell(c.cells, scratch)
			if position++; len(c.cells) >= decode.ChunkSize {
				if !yield(c, nil) {
					return
				}
				c = spare.Get().(*chunk)
				*c = chunk{first: position, cells: c.cells[:0]}
			}
		}
		yield(c, nil)
	}
}

func (c *chunk) fault(position int64, column string, reason error) {
	if c.faults == nil {
		c.faults = map[int64]source.BadRow{}
	}
	c.faults[position] = source.BadRow{Column: column, Reason: reason}
}

func (c *chunk) decode(rows *decode.Rows, geometryName string) error {
	for position, rest := c.first, geo.Cells(c.cells); len(rest) > 0; position++ {
		var fields, wkb []byte
		fields, rest = rest.Next()
		wkb, rest = rest.Next()
		bad := c.faults[position]
		if bad.Reason == nil {
			rows.Cells(fields)
			if bad.Column, bad.Reason = geometryName, rows.Geometry(0, wkb); bad.Reason == nil {
				_, bad.Reason = rows.End()
			}
		}
		if bad.Reason != nil {
			bad.Unit, bad.Position = "feature", position
			if err := rows.Reject(bad); err != nil {
				return err
			}
		}
	}
	return nil
}
