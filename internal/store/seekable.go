package store

import (
	"context"
	"io"

	"github.com/geoparq/geoparq/internal/scratch"
)

// Seekable is a [Pending] file that is written in any order.
type Seekable interface {
	io.WriterAt
	Commit(check func(Object) error) error
	Abort()
}

// CreateSeekable is [CreateWith] for such a file. A remote one waits in TempDir, and is uploaded by Commit.
func CreateSeekable(ctx context.Context, location string, o CreateOptions) (Seekable, error) {
	pending, err := CreateWith(ctx, location, o)
	if err != nil {
		return nil, err
	}
	if local, ok := pending.(*localPending); ok {
		return local, nil
	}
	file, err := scratch.New(o.TempDir)
	if err != nil {
		pending.Abort()
		return nil, err
	}
	return stagedUpload{file, pending}, nil
}

func (p *localPending) WriteAt(b []byte, offset int64) (int, error) {
	n, err := p.file.WriteAt(b, offset)
	startWriteback(p.file, offset, int64(n))
	p.flusher.wrote(n, p.syncAhead)
	p.size = max(p.size, offset+int64(n))
	return n, withoutPath(err)
}

type stagedUpload struct {
	*scratch.File
	upload Pending
}

func (s stagedUpload) Commit(check func(Object) error) error {
	defer s.Close()
	staged, err := s.Stat()
	if err != nil {
		return err
	}
	if _, err := io.CopyBuffer(s.upload, io.NewSectionReader(s, 0, staged.Size()), make([]byte, 1<<20)); err != nil {
		return err
	}
	return s.upload.Commit(check)
}

func (s stagedUpload) Abort() {
	s.upload.Abort()
	s.Close()
}
