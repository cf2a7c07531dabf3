package store

import (
	"errors"
	"io"

	"github.com/geoparq/geoparq/internal/scratch"
)

// readBack is what can be read back of an upload: all of it from a scratch file, or else its tail.
type readBack struct {
	size    int64
	scratch *scratch.File
	inTail  bool
	tail    []byte
}

func (r *readBack) add(p []byte) (err error) {
	if r.scratch != nil {
		_, err = r.scratch.WriteAt(p, r.size)
	} else if r.inTail {
		r.tail = append(r.tail, p...)
	}
	r.size += int64(len(p))
	return err
}

func (r *readBack) Size() int64  { return r.size }
func (r *readBack) Close() error { return nil }

func (r *readBack) ReadAt(p []byte, offset int64) (int, error) {
	if r.scratch != nil {
		return r.scratch.ReadAt(p, offset)
	}
	start := r.size - int64(len(r.tail))
	if offset < start {
		return 0, errors.New("only the end of an upload can be read back")
	}
	if n := copy(p, r.tail[min(offset, r.size)-start:]); n < len(p) {
		return n, io.EOF
	}
	return len(p), nil
}
