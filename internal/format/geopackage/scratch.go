package geopackage

import (
	"cmp"
	"errors"
	"io"
	"sync"
	"unsafe"

	"modernc.org/libc"
	sqlite "modernc.org/sqlite/lib"

	"github.com/geoparq/geoparq/internal/scratch"
)

// scratchSpace gives one connection temporary files, in which SQLite sorts and groups the rows of a view.
// Without them it does that in memory. The file system of package vfs cannot write, and SQLite's own
// folder for such files and its heap limit both hold for the whole process, which a library may not set.
//
// The interface that it serves is given at https://www.sqlite.org/c3ref/io_methods.html.
type scratchSpace struct {
	dir       string
	vfs       uintptr
	openNamed openFunc // the file system's own
	err       error    // the first failure, of which SQLite keeps only a code
}

type openFunc = func(tls *libc.TLS, vfs, name, file uintptr, flags int32, outFlags uintptr) int32

// SQLite's calls carry only an address, by which these find a *scratchSpace and a *scratchFile.
var scratchSpaces, scratchFiles sync.Map

// addScratchSpace extends a file system that is registered for one connection, and not yet in use.
func addScratchSpace(tls *libc.TLS, vfsName, dir string) (*scratchSpace, error) {
	name, err := libc.CString(vfsName)
	if err != nil {
		return nil, err
	}
	defer libc.Xfree(tls, name)
	s := &scratchSpace{dir: dir, vfs: sqlite.Xsqlite3_vfs_find(tls, name)}
	vfs := fromC[sqlite.Tsqlite3_vfs](s.vfs)
	s.openNamed = goFunc[openFunc](vfs.FxOpen)
	vfs.FxOpen = cFunc(openFile)
	vfs.FszOsFile = max(vfs.FszOsFile, int32(unsafe.Sizeof(scratchHandle{})))
	scratchSpaces.Store(s.vfs, s)
	return s, nil
}

// close must follow that of the connection, which closes the files.
func (s *scratchSpace) close() { scratchSpaces.Delete(s.vfs) }

// fail keeps an error, and returns the code that SQLite is to get for it.
func (s *scratchSpace) fail(err error, code int32) int32 {
	s.err = cmp.Or(s.err, err)
	return code
}

// scratchHandle is an open file in SQLite's memory. It holds its own methods, so they last just as long.
type scratchHandle struct {
	sqlite.Tsqlite3_file
	methods sqlite.Tsqlite3_io_methods
}

type scratchFile struct {
	*scratch.File
	space *scratchSpace
	size  int64
}

func openFile(tls *libc.TLS, vfs, name, handle uintptr, flags int32, outFlags uintptr) int32 {
	found, _ := scratchSpaces.Load(vfs)
	space := found.(*scratchSpace)
	if name != 0 { // only temporary files have none
		return space.openNamed(tls, vfs, name, handle, flags, outFlags)
	}
	h := fromC[scratchHandle](handle)
	*h = scratchHandle{methods: scratchMethods}
	file, err := scratch.New(space.dir)
	if err != nil {
		return space.fail(err, sqlite.SQLITE_CANTOPEN)
	}
	scratchFiles.Store(handle, &scratchFile{File: file, space: space})
	h.FpMethods = handle + unsafe.Offsetof(h.methods)
	if outFlags != 0 {
		*fromC[int32](outFlags) = flags
	}
	return sqlite.SQLITE_OK
}

func scratchFileAt(handle uintptr) *scratchFile {
	found, _ := scratchFiles.Load(handle)
	return found.(*scratchFile)
}

// scratchMethods neither lock nor sync, since nothing else can open the file and nothing outlives it.
var scratchMethods = sqlite.Tsqlite3_io_methods{
	FiVersion:               1,
	FxClose:                 cFunc(closeScratch),
	FxRead:                  cFunc(readScratch),
	FxWrite:                 cFunc(writeScratch),
	FxTruncate:              cFunc(truncateScratch),
	FxFileSize:              cFunc(measureScratch),
	FxSync:                  cFunc(doNothing),
	FxLock:                  cFunc(doNothing),
	FxUnlock:                cFunc(doNothing),
	FxCheckReservedLock:     cFunc(reportNoLock),
	FxFileControl:           cFunc(knowNoControl),
	FxSectorSize:            cFunc(promiseNothing),
	FxDeviceCharacteristics: cFunc(promiseNothing),
}

func closeScratch(_ *libc.TLS, handle uintptr) int32 {
	scratchFileAt(handle).Close()
	scratchFiles.Delete(handle)
	return sqlite.SQLITE_OK
}

func readScratch(_ *libc.TLS, handle, buffer uintptr, size int32, offset int64) int32 {
	f := scratchFileAt(handle)
	data := libc.GoBytes(buffer, int(size))
	n, err := io.NewSectionReader(f, 0, f.size).ReadAt(data, offset)
	switch {
	case n == len(data):
		return sqlite.SQLITE_OK
	case errors.Is(err, io.EOF):
		clear(data[n:])
		return sqlite.SQLITE_IOERR_SHORT_READ
	}
	return f.space.fail(err, sqlite.SQLITE_IOERR_READ)
}

func writeScratch(_ *libc.TLS, handle, buffer uintptr, size int32, offset int64) int32 {
	f := scratchFileAt(handle)
	if _, err := f.WriteAt(libc.GoBytes(buffer, int(size)), offset); err != nil {
		return f.space.fail(err, sqlite.SQLITE_IOERR_WRITE)
	}
	f.size = max(f.size, offset+int64(size))
	return sqlite.SQLITE_OK
}

// truncateScratch leaves the space on disk to later writes.
func truncateScratch(_ *libc.TLS, handle uintptr, size int64) int32 {
	scratchFileAt(handle).size = size
	return sqlite.SQLITE_OK
}

func measureScratch(_ *libc.TLS, handle, size uintptr) int32 {
	*fromC[int64](size) = scratchFileAt(handle).size
	return sqlite.SQLITE_OK
}

func reportNoLock(_ *libc.TLS, _, locked uintptr) int32 {
	*fromC[int32](locked) = 0
	return sqlite.SQLITE_OK
}

func doNothing(*libc.TLS, uintptr, int32) int32              { return sqlite.SQLITE_OK }
func knowNoControl(*libc.TLS, uintptr, int32, uintptr) int32 { return sqlite.SQLITE_NOTFOUND }
func promiseNothing(*libc.TLS, uintptr) int32                { return 0 }
