package store

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"
)

// decoded returns the file that an object with a Content-Encoding stands for, and takes raw over.
// A range of gzip cannot be unpacked, so that is a copy in a scratch file.
func decoded(ctx context.Context, key downloadKey, raw Object, contentEncoding string) (Object, error) {
	for name := range strings.SplitSeq(strings.ToLower(contentEncoding), ",") {
		switch name = strings.TrimSpace(name); name {
		case "gzip", "x-gzip":
			return gunzipped(ctx, key, raw)
		case "br", "deflate", "compress":
			raw.Close()
			return nil, fmt.Errorf("it is stored with Content-Encoding: %s; download and unpack it first", name)
		}
	}
	return raw, nil // uploaders also put character sets and "aws-chunked" there
}

func gunzipped(ctx context.Context, key downloadKey, raw Object) (Object, error) {
	var magic [2]byte
	_, err := raw.ReadAt(magic[:], 0)
	if err != nil && err != io.EOF { //nolint:errorlint // readers return io.EOF itself
		raw.Close()
		return nil, err
	}
	if string(magic[:]) != "\x1f\x8b" { // the label is wrong, as it is after a copy that unpacked it
		return raw, nil
	}
	defer raw.Close()
	key.unpacked = true
	var object Object
	content, err := gzip.NewReader(io.NewSectionReader(raw, 0, raw.Size()))
	if err == nil {
		object, err = download(ctx, key, content)
	}
	if err != nil {
		return nil, fmt.Errorf("unpacking its Content-Encoding, gzip: %w", err)
	}
	return object, nil
}
