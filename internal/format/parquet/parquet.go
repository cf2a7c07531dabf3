// Package parquet reads GeoParquet of any version, and plain Parquet with a geometry or coordinates in it.
//
// Every other column passes through with its Parquet schema, levels and values as they are, so no type needs to be understood.
package parquet

import (
	"bytes"
	"context"
	"fmt"
	"io"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/locate"
	"github.com/geoparq/geoparq/internal/parquetio"
)

// Format describes Parquet.
func Format() decode.Format {
	return decode.Format{
		Kind: locate.Kind{
			Name:       "Parquet",
			Extensions: []string{".parquet", ".geoparquet", ".parq", ".pq"},
			Dataset:    true,
			Recognise:  func(head []byte) bool { return bytes.HasPrefix(head, []byte("PAR1")) },
		},
		Read: read,
	}
}

// file is an open Parquet file, and what is made of it.
type file struct {
	data   io.ReaderAt
	footer *parquetio.Footer
	feed   *decode.Feed

	schema     geo.Schema
	columns    []column        // how each of the schema's is filled
	geometries []*geo.Geometry // the primary one first
	scan       parquetio.Scan
	srid       int // of the first value, where the geometry is not declared
}

func read(ctx context.Context, in *locate.File, feed *decode.Feed) (geo.Schema, error) {
	data, err := in.Open(ctx, feed.TempDir)
	if err != nil {
		return geo.Schema{}, err
	}
	defer data.Close()
	f := &file{data: data, feed: feed, scan: parquetio.Scan{Threads: feed.Threads, MaxPageSize: 2*(feed.MaxRowSize-1) + 1, BeforeLargePage: feed.Expect}}
	if f.footer, err = parquetio.ReadFooter(data, data.Size()); err != nil {
		return geo.Schema{}, err
	}
	if len(f.footer.Fields) > decode.MaxColumns {
		return geo.Schema{}, fmt.Errorf("it has %d columns; the limit is %d", len(f.footer.Fields), decode.MaxColumns)
	}
	if err := f.plan(in); err != nil {
		return geo.Schema{}, err
	}
	reader, err := parquetio.NewReader(data, f.footer, f.scan)
	if err != nil {
		return geo.Schema{}, err
	}
	defer reader.Close()
	next := func() (*parquetio.Span, error) {
		span, err := reader.Next()
		if err == nil {
			feed.Progress(span.First, f.footer.NumRows)
		}
		return span, err
	}
	var found findings
	err = decode.Run(ctx, feed, f.geometries, next, func() func(*parquetio.Span, *decode.Rows) error {
		return newDecoder(f, &found).decode
	})
	found.apply(f)
	f.settleOmittedCRS()
	return f.schema, err
}
