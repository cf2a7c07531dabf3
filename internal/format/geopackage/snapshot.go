package geopackage

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/geoparq/geoparq/internal/locate"
)

// The layout of a database file is given at https://www.sqlite.org/fileformat2.html.
const (
	sqliteMagic    = "SQLite format 3\x00"
	journalMagic   = "\xd9\xd5\x05\xf9\x20\xa1\x63\xd7"
	headerSize     = 100
	pageSizeAt     = 16
	writeFormatAt  = 18
	readFormatAt   = 19
	reservedSizeAt = 20
	plainFormat    = 1
	walFormat      = 2
)

// snapshot is a database as of its last commit, shown as a plain file that needs no log.
// It takes no locks, so [snapshot.changed] must be asked after reading.
type snapshot struct {
	main      localFile
	before    fs.FileInfo
	log       *writeAheadLog // nil without one
	pageSize  int64
	size      int64
	bytesRead int64
	// readErr is why a page could not be read. SQLite takes one that is missing for zeros, which may pass for data.
	readErr error
}

func takeSnapshot(ctx context.Context, file *locate.File, tempDir string, need need) (*snapshot, error) {
	main, err := openLocal(ctx, file, tempDir, need)
	if err != nil {
		return nil, err
	}
	s := &snapshot{main: main}
	if err := s.load(ctx, file.Target(), tempDir); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *snapshot) load(ctx context.Context, file *locate.File, tempDir string) (err error) {
	if s.before, err = s.main.Stat(); err != nil {
		return err
	}
	header := make([]byte, headerSize)
	if _, err := s.main.ReadAt(header, 0); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	s.pageSize = int64(binary.BigEndian.Uint16(header[pageSizeAt:]))
	if s.pageSize == 1 {
		s.pageSize = 1 << 16
	}
	powerOfTwo := s.pageSize&(s.pageSize-1) == 0
	if !bytes.HasPrefix(header, []byte(sqliteMagic)) || s.pageSize < 512 || !powerOfTwo {
		return errors.New("it is not a GeoPackage: it does not start as an SQLite database does")
	}
	s.size = s.main.Size()
	if s.size%s.pageSize != 0 { // SQLite would fill the last page with zeros
		return fmt.Errorf("it is cut short: %d bytes are not a whole number of %d-byte pages", s.size, s.pageSize)
	}
	if header[readFormatAt] != walFormat {
		return checkNoJournal(ctx, file)
	}
	logFile, err := file.Sibling(ctx, file.Extension()+"-wal")
	if err != nil || logFile == nil {
		return err
	}
	data, err := openLocal(ctx, logFile, tempDir, allPages)
	if err != nil {
		return err
	}
	s.log = &writeAheadLog{data: data}
	if err := s.log.index(ctx, s.pageSize); err != nil {
		return fmt.Errorf("%s: %w", logFile.Name, err)
	}
	if s.log.pageCount > 0 {
		s.size = s.log.pageCount * s.pageSize
	}
	return nil
}

// checkNoJournal refuses a database that holds part of a transaction, which only a writer can undo.
func checkNoJournal(ctx context.Context, file *locate.File) error {
	journal, err := file.Sibling(ctx, file.Extension()+"-journal")
	if err != nil || journal == nil {
		return err
	}
	head, err := journal.Head(ctx)
	if bytes.HasPrefix(head, []byte(journalMagic)) {
		return fmt.Errorf("%s shows that a write to it is unfinished; "+
			"wait for the writer, or after a crash open it once with sqlite3 or QGIS", journal.Name)
	}
	return err
}

// changed reports whether a writer may have replaced pages of the snapshot. Adding to the log replaces none.
func (s *snapshot) changed() bool {
	now, err := s.main.Stat()
	if err != nil || now.Size() != s.main.Size() || !now.ModTime().Equal(s.before.ModTime()) {
		return true
	}
	return s.log != nil && s.log.restarted()
}

func (s *snapshot) close() {
	s.main.Close()
	if s.log != nil {
		s.log.data.Close()
	}
}

// locate returns where a byte of the snapshot is stored.
func (s *snapshot) locate(offset int64) (from localFile, at int64) {
	if s.log != nil {
		if start, ok := s.log.pages[uint32(offset/s.pageSize+1)]; ok {
			return s.log.data, start + offset%s.pageSize
		}
	}
	return s.main, offset
}

func errPageMissing(page int64) error {
	return fmt.Errorf("it is cut short: page %d is neither in it nor in its -wal file", page)
}

// ReadAt serves SQLite, whose reads never cross the end of a page.
func (s *snapshot) ReadAt(b []byte, offset int64) (int, error) {
	from, at := s.locate(offset)
	n, err := from.ReadAt(b, at)
	s.bytesRead += int64(n)
	if n < len(b) && s.readErr == nil {
		s.readErr = err
		if errors.Is(err, io.EOF) {
			s.readErr = errPageMissing(offset/s.pageSize + 1)
		}
	}
	if offset == 0 && n > readFormatAt && b[readFormatAt] == walFormat {
		b[writeFormatAt], b[readFormatAt] = plainFormat, plainFormat
	}
	return n, err
}

// Open makes the snapshot a file system of one file.
func (s *snapshot) Open(name string) (fs.File, error) {
	if name != databaseName {
		return nil, fs.ErrNotExist
	}
	return snapshotFile{io.NewSectionReader(s, 0, s.size), snapshotInfo{s.before, s.size}}, nil
}

type snapshotFile struct {
	*io.SectionReader
	info snapshotInfo
}

func (f snapshotFile) Stat() (fs.FileInfo, error) { return f.info, nil }
func (f snapshotFile) Close() error               { return nil }

type snapshotInfo struct {
	fs.FileInfo
	size int64
}

func (i snapshotInfo) Size() int64 { return i.size }
