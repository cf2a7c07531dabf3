package geopackage

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"strings"
	"time"
	"unsafe"

	"modernc.org/libc"
	sqlite "modernc.org/sqlite/lib"
	"modernc.org/sqlite/vfs"
)

// database is a read-only connection through SQLite's own interface,
// because database/sql allocates for every value and rewrites those that look like times.
type database struct {
	tls     *libc.TLS
	handle  uintptr
	files   *vfs.FS
	scratch *scratchSpace
	unwatch func()
}

// databaseName is the one file that SQLite is asked to open.
const databaseName = "geopackage"

var errTooBig = errors.New("a row is too large")

// openDatabase connects to the database in files. A query stops when ctx ends, and sorts in scratchDir.
func openDatabase(ctx context.Context, files fs.FS, maxValueSize int, scratchDir string) (*database, error) {
	vfsName, registered, err := vfs.New(files)
	if err != nil {
		return nil, err
	}
	db := &database{tls: libc.NewTLS(), files: registered, unwatch: func() {}}
	db.scratch, err = addScratchSpace(db.tls, vfsName, scratchDir)
	if err == nil {
		err = db.connect(vfsName)
	}
	if err == nil {
		db.watch(ctx)
		err = db.restrict(maxValueSize)
	}
	if err != nil {
		db.close()
		return nil, err
	}
	return db, nil
}

func (db *database) connect(vfsName string) (err error) {
	const flags = sqlite.SQLITE_OPEN_READONLY | sqlite.SQLITE_OPEN_NOMUTEX
	db.handle, err = db.create(databaseName+"\x00"+vfsName, func(bothNames, handle uintptr) int32 {
		secondName := bothNames + uintptr(len(databaseName)) + 1
		return sqlite.Xsqlite3_open_v2(db.tls, bothNames, handle, flags, secondName)
	})
	return err
}

// restrict keeps what the file's schema defines from doing more than select rows, in little memory.
func (db *database) restrict(maxValueSize int) error {
	sqlite.Xsqlite3_limit(db.tls, db.handle, sqlite.SQLITE_LIMIT_LENGTH, int32(maxValueSize))
	sqlite.Xsqlite3_set_authorizer(db.tls, db.handle, cFunc(refuseRecursion), 0)
	pragmas := []string{
		"trusted_schema = OFF",
		"cell_size_check = ON",
		"temp_store = FILE",
		"cache_size = -2000", // KiB, for pages and for each sort, whatever the file's header suggests
	}
	for _, pragma := range pragmas {
		if _, err := db.query("PRAGMA " + pragma); err != nil {
			return err
		}
	}
	return nil
}

func refuseRecursion(_ *libc.TLS, _ uintptr, action int32, _, _, _, _ uintptr) int32 {
	if action == sqlite.SQLITE_RECURSIVE {
		return sqlite.SQLITE_DENY
	}
	return sqlite.SQLITE_OK
}

// watch interrupts queries once ctx ends. It keeps at it, because SQLite forgets an interrupt when a query starts.
func (db *database) watch(ctx context.Context) {
	closing := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		tls := libc.NewTLS()
		defer tls.Close()
		for {
			sqlite.Xsqlite3_interrupt(tls, db.handle)
			select {
			case <-closing:
				return
			case <-time.After(10 * time.Millisecond):
			}
		}
	})
	db.unwatch = func() {
		if !stop() {
			closing <- struct{}{}
		}
	}
}

func (db *database) close() {
	db.unwatch()
	sqlite.Xsqlite3_close_v2(db.tls, db.handle)
	db.tls.Close()
	if db.scratch != nil {
		db.scratch.close()
	}
	db.files.Close()
}

// create calls a function that takes a C string and stores a new handle.
func (db *database) create(text string, call func(text, handle uintptr) int32) (uintptr, error) {
	cText, err := libc.CString(text)
	if err != nil {
		return 0, err
	}
	defer libc.Xfree(db.tls, cText)
	const size = int(unsafe.Sizeof(uintptr(0)))
	result := db.tls.Alloc(size)
	defer db.tls.Free(size)
	code := call(cText, result)
	return *fromC[uintptr](result), db.check(code)
}

func (db *database) check(code int32) error {
	switch code {
	case sqlite.SQLITE_OK, sqlite.SQLITE_ROW, sqlite.SQLITE_DONE:
		return nil
	case sqlite.SQLITE_TOOBIG:
		return errTooBig
	case sqlite.SQLITE_AUTH:
		return errors.New("it is a recursive view, which may never end; save its rows as a table first")
	}
	if db.scratch.err != nil {
		return db.scratch.err
	}
	message := libc.GoString(sqlite.Xsqlite3_errmsg(db.tls, db.handle)) // it can hold text from the file
	if code == sqlite.SQLITE_CORRUPT || code == sqlite.SQLITE_NOTADB {
		return fmt.Errorf("it is damaged or cut short: SQLite reports %q", message)
	}
	return fmt.Errorf("SQLite reports %q", message)
}

// record is a row of a metadata table, by lower-case column name. A null is "".
type record map[string]string

// maxRecords bounds the answer to a question about metadata.
const maxRecords = 100_000

func (db *database) query(sql string) (records []record, err error) {
	s, err := db.prepare(sql)
	if err != nil {
		return nil, err
	}
	defer s.close()
	names, _ := s.columns()
	for len(records) <= maxRecords {
		if more, err := s.step(); err != nil || !more {
			return records, err
		}
		r := record{}
		for i, name := range names {
			r[strings.ToLower(name)] = libc.GoString(sqlite.Xsqlite3_column_text(db.tls, s.handle, int32(i)))
		}
		records = append(records, r)
	}
	return nil, fmt.Errorf("a metadata table has more than %d rows, which is the limit", maxRecords)
}

func quoteName(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
func quoteText(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

type statement struct {
	db     *database
	handle uintptr
	number [8]byte
}

func (db *database) prepare(sql string) (*statement, error) {
	handle, err := db.create(sql, func(sql, handle uintptr) int32 {
		return sqlite.Xsqlite3_prepare_v2(db.tls, db.handle, sql, -1, handle, 0)
	})
	return &statement{db: db, handle: handle}, err
}

func (s *statement) close() { sqlite.Xsqlite3_finalize(s.db.tls, s.handle) }

// columns returns the names and declared types of the result. An expression has the type "".
func (s *statement) columns() (names, types []string) {
	for i := range sqlite.Xsqlite3_column_count(s.db.tls, s.handle) {
		names = append(names, libc.GoString(sqlite.Xsqlite3_column_name(s.db.tls, s.handle, i)))
		types = append(types, libc.GoString(sqlite.Xsqlite3_column_decltype(s.db.tls, s.handle, i)))
	}
	return names, types
}

func (s *statement) step() (more bool, err error) {
	code := sqlite.Xsqlite3_step(s.db.tls, s.handle)
	return code == sqlite.SQLITE_ROW, s.db.check(code)
}

// class is how SQLite stores one value, whatever its column declares.
type class byte

const (
	classInteger class = sqlite.SQLITE_INTEGER
	classReal    class = sqlite.SQLITE_FLOAT
	classText    class = sqlite.SQLITE_TEXT
	classBlob    class = sqlite.SQLITE_BLOB
	classNull    class = sqlite.SQLITE_NULL
)

// value returns a value of the current row, with numbers as eight little-endian bytes.
// It is valid until the next call.
func (s *statement) value(column int) (class, []byte) {
	tls := s.db.tls
	v := sqlite.Xsqlite3_column_value(tls, s.handle, int32(column))
	c := class(sqlite.Xsqlite3_value_type(tls, v))
	var data uintptr
	switch c {
	case classInteger:
		integer := sqlite.Xsqlite3_value_int64(tls, v)
		return c, binary.LittleEndian.AppendUint64(s.number[:0], uint64(integer))
	case classReal:
		double := sqlite.Xsqlite3_value_double(tls, v)
		return c, binary.LittleEndian.AppendUint64(s.number[:0], math.Float64bits(double))
	case classText:
		data = sqlite.Xsqlite3_value_text(tls, v)
	case classBlob:
		data = sqlite.Xsqlite3_value_blob(tls, v)
	}
	if data == 0 {
		return c, nil
	}
	return c, libc.GoBytes(data, int(sqlite.Xsqlite3_value_bytes(tls, v)))
}
