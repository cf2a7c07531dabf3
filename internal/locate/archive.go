package locate

import (
	"context"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zip"
	"github.com/klauspost/compress/zstd"

	"github.com/geoparq/geoparq/internal/store"
	"github.com/geoparq/geoparq/internal/suggest"
)

// A file may expand to any size up to freeExpansion, and beyond that to maxExpansion times its packed size.
// Padded DBF tables, the most repetitive real input, reach about 200.
const (
	freeExpansion = 1 << 30
	maxExpansion  = 800
)

func checkExpansion(packed, expanded uint64) error {
	if expanded > freeExpansion && expanded/maxExpansion > packed {
		return fmt.Errorf("it expands to more than %d times its size, which is the limit; unpack it first", maxExpansion)
	}
	return nil
}

// decompressed returns what a gzip or zstd file holds.
func decompressed(packed *File, zstandard bool) *File {
	f := &File{Name: packed.Name, Path: packed.Path, Size: -1, once: packed.once, origin: packed.origin}
	f.extension = extensionOf(strings.TrimSuffix(strings.ToLower(packed.Name), packed.extension))
	f.stream = func(ctx context.Context) (*Stream, error) {
		s, err := packed.Stream(ctx)
		if err != nil {
			return nil, err
		}
		var r io.ReadCloser
		if zstandard {
			var d *zstd.Decoder
			if d, err = zstd.NewReader(s, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20)); err == nil {
				r = d.IOReadCloser()
			}
		} else {
			r, err = gzip.NewReader(s)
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

// members returns the files in a zip archive. They can be read until ctx ends.
func members(ctx context.Context, archive *File, tempDir string) ([]*File, error) {
	object, err := archive.Open(ctx, tempDir)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { object.Close() })
	directory, err := zip.NewReader(object, object.Size())
	if err != nil {
		return nil, err
	}
	var files []*File
	var paths []string
	for _, member := range directory.File {
		name := strings.ReplaceAll(member.Name, `\`, "/")
		if strings.HasSuffix(name, "/") {
			continue
		}
		f := &File{Name: archive.Name + "/" + suggest.Line(name), origin: archive.origin, Path: name, Size: int64(member.UncompressedSize64), extension: extensionOf(name)}
		f.stream = func(ctx context.Context) (*Stream, error) {
			if member.Flags&1 != 0 {
				return nil, fmt.Errorf("%s is encrypted; unpack it first", name)
			}
			if err := checkExpansion(min(member.CompressedSize64, uint64(object.Size())), member.UncompressedSize64); err != nil {
				return nil, err
			}
			r, err := member.Open()
			if err != nil {
				return nil, damaged(err)
			}
			s := newStream(ctx, r, f.Size, r.Close)
			return s.ahead(ctx, readerFunc(func(b []byte) (int, error) {
				n, err := s.Read(b)
				return n, damaged(err)
			}), func() {}), nil
		}
		f.sibling = func(_ context.Context, extension string) (*File, error) {
			if i := store.MatchSibling(paths, strings.TrimSuffix(name, path.Ext(name)), extension); i >= 0 {
				return files[i], nil
			}
			return nil, nil
		}
		files, paths = append(files, f), append(paths, name)
	}
	return files, nil
}
