package store

import (
	"io"

	"github.com/geoparq/geoparq/internal/scratch"
)

// Spool copies a stream to a scratch file, for formats that must seek.
func Spool(r io.Reader, dir string) (Object, error) {
	file, err := scratch.New(dir)
	if err != nil {
		return nil, err
	}
	size, err := io.CopyBuffer(io.NewOffsetWriter(file, 0), r, make([]byte, mebibyte))
	if err != nil {
		file.Close()
		return nil, err
	}
	return spooledObject{file, size}, nil
}

type spooledObject struct {
	*scratch.File
	size int64
}

func (o spooledObject) Size() int64 { return o.size }
