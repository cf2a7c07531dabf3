// Package geojson reads GeoJSON and its line-delimited forms, in one pass and on every core.
//
// A splitter steps through the collections and finds where each feature ends. Workers turn features into rows,
// and give a property its cell when they first meet it. Values stay text, and their types are inferred later.
//
// Workers walk a feature's members themselves, so that coordinates, which are most of a file, are scanned only once.
// They leave escapes and nested values to package jsontext.
package geojson

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/geoparq/geoparq/internal/charsets"
	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/locate"
)

// Format describes GeoJSON.
func Format() decode.Format { return format(decode.ChunkSize) }

func format(chunkSize int) decode.Format {
	return decode.Format{
		Kind: locate.Kind{
			Name: "GeoJSON",
			Extensions: []string{
				".geojson", ".geojsonl", ".geojsons", ".geojsonseq", ".ndgeojson", ".ndjson", ".jsonl", ".seq",
			},
			Recognise: startsObject,
		},
		Read: func(ctx context.Context, file *locate.File, feed *decode.Feed) error {
			return read(ctx, file, feed, chunkSize)
		},
	}
}

// startsObject accepts any JSON object, since the members that mark GeoJSON can lie far into the file.
func startsObject(head []byte) bool {
	decoded, _, err := charsets.Decode(bytes.NewReader(head), "")
	if err != nil {
		return false
	}
	text, _ := io.ReadAll(decoded) // a character that the head cuts short does not matter
	// A file that opens with a comment or a code fence is to be refused as JSON, not as CSV.
	for bytes.HasPrefix(text, []byte("//")) || bytes.HasPrefix(text, []byte("```")) {
		_, text, _ = bytes.Cut(text, []byte("\n"))
	}
	var c cursor
	c.start(text)
	c.skipSeparators()
	c.Take('[')
	return c.Take('{') && c.Peek() == '"'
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
	chunks := &splitter{Cutter: decode.Cutter{Feed: feed, Stream: text, Size: chunkSize}, line: 1}
	first := new(chunk)
	if err := chunks.fill(first); err != nil {
		return err
	}
	if chunks.values == 0 && file.Extension() == ".geojson" { // the other forms have no rows when empty
		return errors.New("it is empty")
	}
	l := newLayer(feed, charset)
	if err := l.survey(first, chunks); err != nil {
		return err
	}
	fill := func(c *chunk) error {
		feed.Progress(stream.Progress())
		if first == nil {
			return chunks.fill(c)
		}
		*c, first = *first, nil
		return nil
	}
	err = decode.Run(ctx, feed, fill, func() func(*chunk, *decode.Rows) error { return newWorker(l, l.columns).decode })
	if err != nil {
		return err
	}
	l.settleNames()
	return l.settleCRS(chunks.crs)
}
