package shapefile

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/geoparq/geoparq/internal/locate"
	"github.com/geoparq/geoparq/internal/store"
)

// part is one file of a shapefile. A stored one is read at any offset by many
// workers at once; a member of an archive is streamed, by one caller at a time.
type part struct {
	file      *locate.File
	extension string
	size      int64
	tempDir   string

	object store.Object // nil while the file is streamed
	stream *locate.Stream
	at     int64 // of the stream
}

func openPart(ctx context.Context, file *locate.File, extension, tempDir string) (*part, error) {
	p := &part{file: file, extension: extension, size: file.Size, tempDir: tempDir}
	if file.Seekable() || file.Size < 0 {
		return p, p.makeSeekable(ctx)
	}
	return p, nil
}

// openSibling returns nil if there is no such file.
func openSibling(ctx context.Context, file *locate.File, extension, tempDir string) (*part, error) {
	sibling, err := file.Sibling(ctx, extension)
	if sibling == nil || err != nil {
		return nil, err
	}
	return openPart(ctx, sibling, extension, tempDir)
}

// siblingText returns the content of a small file, or "" if there is none.
func siblingText(ctx context.Context, file *locate.File, extension string) (string, error) {
	const limit = 1 << 20
	p, err := openSibling(ctx, file, extension, "")
	if p == nil || err != nil {
		return "", err
	}
	defer p.close()
	if p.size > limit {
		return "", fmt.Errorf("its %s is larger than the limit of 1 MiB", extension)
	}
	text := make([]byte, p.size)
	if err := p.read(ctx, text, 0); err != nil {
		return "", err
	}
	return locate.TrimSidecar(text), p.finish()
}

func (p *part) makeSeekable(ctx context.Context) error {
	p.rewind()
	object, err := p.file.Open(ctx, p.tempDir)
	if err != nil {
		return p.failed(err)
	}
	p.object, p.size = object, object.Size()
	return nil
}

// read fills dst from an offset. Going back in a stream starts it again.
func (p *part) read(ctx context.Context, dst []byte, offset int64) (err error) {
	if p.object != nil {
		return p.readAt(dst, offset)
	}
	if offset < p.at {
		p.rewind()
	}
	if p.stream == nil {
		if p.stream, err = p.file.Stream(ctx); err != nil {
			return p.failed(err)
		}
	}
	if _, err := io.CopyN(io.Discard, p.stream, offset-p.at); err != nil {
		return p.failed(err)
	}
	n, err := locate.Fill(p.stream, dst)
	if p.at = offset + int64(n); n == len(dst) && errors.Is(err, io.EOF) {
		return nil
	}
	return p.failed(err)
}

func (p *part) readAt(dst []byte, offset int64) error {
	if len(dst) == 0 {
		return nil
	}
	if n, err := p.object.ReadAt(dst, offset); n < len(dst) {
		return p.failed(err)
	}
	return nil
}

// finish reads a stream to its end, where an archive checks its checksum.
func (p *part) finish() error {
	if p.stream == nil {
		return nil
	}
	n, err := io.Copy(io.Discard, p.stream)
	p.at += n
	return p.failed(err)
}

func (p *part) failed(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, io.EOF):
		return fmt.Errorf("the %s is cut short, at %d bytes", p.extension, p.size)
	}
	return fmt.Errorf("the %s: %w", p.extension, err)
}

func (p *part) rewind() {
	if p.stream != nil {
		p.stream.Close()
	}
	p.stream, p.at = nil, 0
}

func (p *part) close() {
	if p == nil {
		return
	}
	if p.rewind(); p.object != nil {
		p.object.Close()
	}
}

// window reads a part from start to end, a few bytes at a time.
type window struct {
	*part
	data  []byte
	start int64
}

// peek returns n bytes that are known to be in the file. Offsets must not go down.
func (w *window) peek(ctx context.Context, offset int64, n int) ([]byte, error) {
	const size = 256 << 10
	if end := w.start + int64(len(w.data)); offset+int64(n) > end {
		kept := w.data[min(offset, end)-w.start:]
		if w.data == nil {
			w.data = make([]byte, min(size, w.size))
		}
		w.data, w.start = w.data[:min(size, w.size-offset)], offset
		have := copy(w.data, kept)
		if err := w.read(ctx, w.data[have:], offset+int64(have)); err != nil {
			return nil, err
		}
	}
	return w.data[offset-w.start:][:n], nil
}
