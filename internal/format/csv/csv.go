// Package csv reads delimited text, in one pass and on every core.
//
// The head of the file gives its layout: the delimiter, the header, and the columns that hold the geometry.
// A splitter then cuts the stream into chunks of whole records, and workers turn each chunk into rows.
// Vector instructions take the usual records apart: see [records].
// Cells stay text, and their types are inferred later.
//
// encoding/csv is not used because it reads on one core and allocates for every record.
package csv

import (
	"bytes"
	"context"
	"io"
	"slices"

	"github.com/geoparq/geoparq/internal/charsets"
	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/locate"
)

// Format describes CSV. Nearly any text passes for it, so it must be tried last.
func Format() decode.Format { return format(decode.ChunkSize) }

func format(chunkSize int) decode.Format {
	return decode.Format{
		Kind: locate.Kind{
			Name:       "CSV",
			Extensions: []string{".csv", ".tsv", ".psv", ".tab"},
			Plain:      true,
			Recognise:  isText,
		},
		Read: func(ctx context.Context, file *locate.File, feed *decode.Feed) error {
			return read(ctx, file, feed, chunkSize)
		},
	}
}

func isText(head []byte) bool {
	if _, encoding := charsets.ByteOrderMark(head); encoding != "" {
		return true
	}
	controls := 0
	for _, b := range head {
		if b < ' ' && !slices.Contains([]byte("\t\n\r\f\x1a"), b) {
			controls++
		}
	}
	return bytes.IndexByte(head, 0) < 0 && controls <= len(head)/20
}

func read(ctx context.Context, file *locate.File, feed *decode.Feed, chunkSize int) error {
	stream, err := file.Stream(ctx)
	if err != nil {
		return err
	}
	defer stream.Close()
	text, charset, err := charsets.Decode(stream, feed.Encoding)
	if err != nil {
		return err
	}
	var head decode.Buffer
	defer head.Release()
	l, err := readLayout(&head, text, feed)
	if err != nil {
		return err
	}
	plan, err := newRowPlan(l, charset, feed)
	if err != nil {
		return err
	}
	body := io.MultiReader(bytes.NewReader(head.Data[min(l.bodyStart, len(head.Data)):]), text)
	chunks := &splitter{dialect: l.dialect, line: l.bodyLine}
	chunks.Cutter = decode.Cutter{Feed: feed, Stream: body, Size: chunkSize}
	fill := func(c *chunk) error {
		feed.Progress(stream.Progress())
		return chunks.fill(c)
	}
	return decode.Run(ctx, feed, fill, func() func(*chunk, *decode.Rows) error { return newWorker(plan).decode })
}
