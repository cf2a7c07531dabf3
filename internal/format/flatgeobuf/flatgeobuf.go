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

func read(ctx context.Context, file *locate.File, feed *decode.Feed) error {
	stream, err := file.Stream(ctx)
	if err != nil {
		return err
	}
	defer stream.Close()
	h, err := readHeader(stream)
	if err != nil {
		return err
	}
	system, err := feed.ChooseCRS(h.crs.resolve)
	if err != nil {
		return err
	}
	geometry := &geo.Geometry{CRS: system, Epoch: h.crs.epoch, DeclaresM: h.dimensions.HasM()}
	t, err := newAttributes(h, feed)
	if err != nil {
		return err
	}
	if err := h.skipIndex(stream); err != nil {
		return err
	}

	feed.AddGeometry(geometry)
	chunks := &splitter{fileSize: file.Size, declared: h.count, most: mostFeatures(len(t.fields))}
	chunks.Cutter = decode.Cutter{Feed: feed, Stream: stream, Size: decode.ChunkSize}
	fill := func(c *chunk) error {
		feed.Progress(stream.Progress())
		return chunks.fill(c)
	}
	return decode.Run(ctx, feed, fill, func() func(*chunk, *decode.Rows) error { return newDecoder(h, t, feed).decode })
}
