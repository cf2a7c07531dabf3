package locate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"

	"github.com/klauspost/compress/zip"

	"github.com/geoparq/geoparq/internal/store"
	"github.com/geoparq/geoparq/internal/suggest"
)

// archive is a zip file that is open only while somebody holds it, so that a job can have thousands.
type archive struct {
	ctx     context.Context
	file    *File
	tempDir string

	mutex   sync.Mutex
	holders int
	object  store.Object // nil until it is read
	size    int64        // when it was first opened, or 0
}

func newArchive(ctx context.Context, file *File, tempDir string) *archive {
	a := &archive{ctx: ctx, file: file, tempDir: tempDir}
	if !file.Seekable() { // its scratch copy cannot be made again, or not cheaply
		context.AfterFunc(ctx, a.hold())
	}
	return a
}

func (a *archive) hold() (release func()) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.holders++
	return sync.OnceFunc(func() {
		a.mutex.Lock()
		defer a.mutex.Unlock()
		a.holders--
		if a.holders == 0 && a.object != nil {
			a.object.Close()
			a.object = nil
		}
	})
}

func (a *archive) open() (store.Object, error) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.holders == 0 {
		return nil, fs.ErrClosed
	}
	if a.object != nil {
		return a.object, nil
	}
	object, err := a.file.Open(a.ctx, a.tempDir)
	if err != nil {
		return nil, err
	}
	if a.size != 0 && object.Size() != a.size {
		object.Close()
		return nil, errors.New("the archive changed while it was being read")
	}
	a.object, a.size = object, object.Size()
	return object, nil
}

func (a *archive) ReadAt(b []byte, offset int64) (int, error) {
	object, err := a.open()
	if err != nil {
		return 0, err
	}
	return object.ReadAt(b, offset)
}

// members returns the files in an archive that is held. They can be read until its context ends.
func (a *archive) members(encoding string) ([]*File, error) {
	object, err := a.open()
	if err != nil {
		return nil, err
	}
	size := object.Size()
	directory, err := zip.NewReader(a, size)
	if err != nil {
		return nil, err
	}
	registerMethods(directory)
	names, err := memberNames(directory.File, encoding)
	if err != nil {
		return nil, err
	}
	var files []*File
	byPath, paths := map[string]*File{}, nameIndex{}
	for i, member := range directory.File {
		name := names[i].text
		if strings.HasSuffix(name, "/") {
			continue
		}
		f := &File{
			Name:       a.file.Name + "/" + suggest.Line(name),
			Path:       name,
			Size:       int64(member.UncompressedSize64),
			storedSize: int64(member.UncompressedSize64),
			extension:  extensionOf(name),
			origin:     a.file.origin,
			archive:    a,
		}
		f.nameIsUndeclared = names[i].isUndeclared
		// GDAL decodes other names in its own way, and finds the end of the archive's name by its brace.
		if outer := a.file.gdalPath; outer != "" && name == member.Name && !strings.ContainsAny(outer, "{}") {
			f.gdalPath = "/vsizip/{" + outer + "}/" + name
		}
		f.stream = func(ctx context.Context) (*Stream, error) { return a.stream(ctx, member, name, size) }
		f.sibling = func(_ context.Context, extension string) (*File, error) {
			if other, found := paths.sibling(name, extension); found {
				return byPath[other], nil
			}
			return nil, nil
		}
		files, byPath[name] = append(files, f), f
		paths.add(name)
	}
	return files, nil
}

func (a *archive) stream(ctx context.Context, member *zip.File, name string, archiveSize int64) (*Stream, error) {
	if member.Flags&1 != 0 {
		return nil, fmt.Errorf("%s is encrypted; unpack it first", suggest.Quote(name))
	}
	if err := checkExpansion(min(member.CompressedSize64, uint64(archiveSize)), member.UncompressedSize64); err != nil {
		return nil, err
	}
	release := a.hold()
	r, err := member.Open()
	if err != nil {
		release()
		if errors.Is(err, zip.ErrAlgorithm) {
			return nil, unreadMethod(name, member.Method)
		}
		return nil, damaged(err)
	}
	s := newStream(ctx, r, int64(member.UncompressedSize64), r.Close)
	return s.ahead(ctx, readerFunc(func(b []byte) (int, error) {
		n, err := s.Read(b)
		return n, damaged(err)
	}), release), nil
}
