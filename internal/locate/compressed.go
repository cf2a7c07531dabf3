package locate

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/zstd"
)

// A file may expand to any size up to freeExpansion, and beyond that to maxExpansion times its packed size.
// Padded DBF tables, the most repetitive real input, reach about 200.
const (
	freeExpansion = 1 << 30
	maxExpansion  = 800
)

const maxZstdWindow = 128 << 20

func checkExpansion(packed, expanded uint64) error {
	if expanded > freeExpansion && expanded/maxExpansion > packed {
		return fmt.Errorf("it expands to more than %d times its size, which is the limit; unpack it first",
			maxExpansion)
	}
	return nil
}

// decompressed returns what a gzip or zstd file holds.
func (l Locator) decompressed(packed *File, zstandard bool) *File {
	f := &File{Name: packed.Name, Path: packed.Path, Size: -1, once: packed.once, origin: packed.origin}
	f.storedSize, f.archive = packed.storedSize, packed.archive
	f.extension = extensionOf(strings.TrimSuffix(strings.ToLower(packed.Name), packed.extension))
	if packed.gdalPath != "" && !zstandard {
		f.gdalPath = "/vsigzip/" + packed.gdalPath
	}
	f.stream = func(ctx context.Context) (*Stream, error) {
		s, err := packed.Stream(ctx)
		if err != nil {
			return nil, err
		}
		var r io.ReadCloser
		if zstandard {
			var d *zstd.Decoder
			d, err = zstd.NewReader(s, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
			if err == nil {
				r = d.IOReadCloser()
			}
		} else {
			r, err = gunzip(ctx, s, l.Threads)
		}
		if err != nil {
			s.Close()
			return nil, fmt.Errorf("cannot decompress it: %w", err)
		}
		var expanded uint64
		return s.ahead(ctx, readerFunc(func(b []byte) (int, error) {
			n, err := r.Read(b)
			if expanded += uint64(n); err == nil {
				return n, checkExpansion(uint64(s.done.Load()), expanded)
			}
			return n, damaged(err)
		}), func() { r.Close() }), nil
	}
	return f
}

func damaged(err error) error {
	if err == nil || err == io.EOF { //nolint:errorlint // readers compare with io.EOF
		return err
	}
	return fmt.Errorf("cannot decompress it: %w", err)
}
