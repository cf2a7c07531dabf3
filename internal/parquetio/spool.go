package parquetio

import (
	"bytes"
	"io"

	"github.com/geoparq/geoparq/internal/scratch"
)

// spoolMemory is how much a spool holds in memory. The metadata of most files is less.
const spoolMemory = 1 << 20

// spool holds bytes to be read once they are all there: the latest in memory, and any before in a scratch file.
type spool struct {
	file   *scratch.File
	inFile int64
	latest []byte
}

func (s *spool) size() int64 { return s.inFile + int64(len(s.latest)) }

// add appends bytes. If it needs a scratch file, it makes one in tempDir.
func (s *spool) add(b []byte, tempDir string) error {
	if len(s.latest)+len(b) > spoolMemory {
		if err := s.spill(tempDir); err != nil {
			return err
		}
	}
	s.latest = append(s.latest, b...)
	return nil
}

func (s *spool) spill(tempDir string) (err error) {
	if s.file == nil {
		if s.file, err = scratch.New(tempDir); err != nil {
			return err
		}
	}
	if _, err := s.file.WriteAt(s.latest, s.inFile); err != nil {
		return err
	}
	s.inFile += int64(len(s.latest))
	s.latest = s.latest[:0]
	return nil
}

// reader reads all that has been added.
func (s *spool) reader() io.Reader {
	if s.file == nil {
		return bytes.NewReader(s.latest)
	}
	return io.MultiReader(io.NewSectionReader(s.file, 0, s.inFile), bytes.NewReader(s.latest))
}

// release empties the spool, and frees its file.
func (s *spool) release() {
	if s.file != nil {
		_ = s.file.Close() // nothing in it is needed
	}
	*s = spool{}
}
