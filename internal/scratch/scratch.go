// Package scratch makes temporary files that only their owner can open, and that are gone however the process ends.
package scratch

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// File is a scratch file. Its errors name its folder, since its own name means nothing to the user.
type File struct {
	file *os.File
	dir  string
}

// New makes a file in dir, or in the system's folder for temporary files if dir is "".
func New(dir string) (*File, error) {
	dir = cmp.Or(dir, os.TempDir())
	file, err := openNameless(filepath.Join(dir, "geoparq-"+rand.Text()))
	if err != nil {
		return nil, explain(dir, err)
	}
	return &File{file: file, dir: dir}, nil
}

// WriteAt implements io.WriterAt.
func (f *File) WriteAt(b []byte, offset int64) (int, error) {
	n, err := f.file.WriteAt(b, offset)
	return n, explain(f.dir, err)
}

// ReadAt implements io.ReaderAt.
func (f *File) ReadAt(b []byte, offset int64) (int, error) {
	n, err := f.file.ReadAt(b, offset)
	return n, explain(f.dir, err)
}

// Stat describes the file. By this method the GeoPackage reader knows a copy that is already on local disk.
func (f *File) Stat() (fs.FileInfo, error) {
	info, err := f.file.Stat()
	return info, explain(f.dir, err)
}

// Close frees the file's space.
func (f *File) Close() error { return f.file.Close() }

func explain(dir string, err error) error {
	if err == nil || err == io.EOF { //nolint:errorlint // readers compare with io.EOF
		return err
	}
	if named, ok := errors.AsType[*fs.PathError](err); ok {
		err = named.Err
	}
	return fmt.Errorf("temporary file in %s: %w; choose another folder with Options.TempDir", dir, err)
}
