// Package flatgeobuf reads FlatGeobuf 3, in one pass and on every core.
//
// A file is a header, an optional index, and features, each a flatbuffer after its size. The index is skipped.
// A splitter cuts the stream into chunks of whole features, and workers turn their bytes straight into cells and WKB.
package flatgeobuf

import (
	"context"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/locate"
)

// Format returns the FlatGeobuf format.
func Format() decode.Format {
	return decode.Format{
		Kind: locate.Kind{
			Name:       "FlatGeobuf",
			Extensions: []string{".fgb"},
			Recognise:  recognise,
		},
		Read: read,
	}
}

func read(ctx context.Context, file *locate.File, feed *decode.Feed) (geo.Schema, error) {
	stream, err := file.Stream(ctx)
	if err != nil {
		return geo.Schema{}, err
	}
	defer stream.Close()
	h, err := readHeader(stream)
	if err != nil {
		return geo.Schema{}, err
	}
	system, err := feed.ChooseCRS(h.crs.resolve)
	if err != nil {
		return geo.Schema{}, err
	}
	geometry := &geo.Geometry{CRS: system, Epoch: h.crs.epoch, DeclaresM: h.dimensions.HasM() && !feed.DropM}
	t, err := newTable(h, feed)
	if err != nil {
		return geo.Schema{}, err
	}
	if err := h.skipIndex(stream); err != nil {
		return geo.Schema{}, err
	}

	chunks := &splitter{stream: stream, feed: feed, fileSize: file.Size, declared: h.count, most: mostFeatures(len(t.fields))}
	var decoders []*decoder
	err = decode.Run(ctx, feed, []*geo.Geometry{geometry}, chunks.next, func() func(*chunk, *decode.Rows) error {
		d := newDecoder(h, t, feed)
		decoders = append(decoders, d)
		return func(c *chunk, rows *decode.Rows) error {
			defer chunks.recycle(c)
			return d.decode(c, rows)
		}
	})
	if err != nil {
		return geo.Schema{}, err
	}
	found := make([]findings, len(t.fields))
	for _, d := range decoders {
		for i, f := range d.properties.found {
			found[i].merge(f)
		}
	}
	columns := append(t.settle(found, feed), geo.Column{Name: geo.FreeName("geometry", t.names), Type: geo.WKB, Geometry: geometry})
	return geo.Schema{Columns: columns, Primary: len(columns) - 1}, nil
}
