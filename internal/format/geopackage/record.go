package geopackage

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/parallel"
)

// value is one of a row, as [statement.value] gives it.
type value struct {
	class  class
	data   []byte
	number [8]byte
}

func (v *value) setNumber(c class, bits uint64) {
	binary.LittleEndian.PutUint64(v.number[:], bits)
	v.class, v.data = c, v.number[:]
}

// rowReader takes the rows of chunks apart, for one goroutine.
type rowReader struct {
	table  *storedTable // nil if SQLite gives every row
	values []value      // of the row at hand, for each kept column
	whole  []byte       // a record that overflows its leaf
}

func newRowReader(l *layer) rowReader {
	return rowReader{table: l.stored, values: parallel.Private[value](len(l.columns), len(l.columns))}
}

// takeCopied reads a row that SQLite gave, and returns what follows it.
func (r *rowReader) takeCopied(data []byte) (rest []byte) {
	for i := range r.values {
		r.values[i].class = class(data[0])
		r.values[i].data, data = geo.Cells(data[1:]).Next()
	}
	return data
}

// takeStored reads a record.
func (r *rowReader) takeStored(leaves []byte, stored storedRecord) error {
	record := leaves[stored.at:][:stored.local]
	if stored.local < stored.size {
		if err := r.join(record, binary.BigEndian.Uint32(leaves[stored.at+stored.local:]), stored.size); err != nil {
			return err
		}
		record = r.whole
	}
	if !r.split(record) {
		return fmt.Errorf("it is damaged: the record with the rowid %d is malformed", stored.rowID)
	}
	if r.table.rowID != notKept {
		r.values[r.table.rowID].setNumber(classInteger, uint64(stored.rowID))
	}
	return nil
}

// join puts a record together from its start and a chain of pages, each of which names the next.
// They mostly follow each other, so it reads the more at once the longer that has been so.
func (r *rowReader) join(start []byte, next uint32, size int) error {
	const longestRun = 64
	t := r.table
	perPage := t.usable - pageNumberSize
	r.whole = append(slices.Grow(r.whole[:0], size+t.pageSize+longestRun*(t.pageSize-perPage)), start...)
	for run := 1; len(r.whole) < size; run = min(2*run, longestRun) {
		wanted, inFile := (size-len(r.whole)+perPage-1)/perPage, int64(t.pageCount)-int64(next)+1
		run = int(max(min(int64(run), int64(wanted), inFile), 1))
		pages := r.whole[len(r.whole):][:run*t.pageSize]
		if err := t.readPages(pages, next); err != nil {
			return err
		}
		for page := range slices.Chunk(pages, t.pageSize) {
			following := next + 1
			next = binary.BigEndian.Uint32(page)
			if r.whole = append(r.whole, page[pageNumberSize:t.usable]...); next != following {
				run = 0
				break
			}
		}
	}
	r.whole = r.whole[:size]
	return nil
}

// The serial types, by which a record's header tells what each value is. Those from 1 to 6 are integers.
const (
	serialNull, serialReal, serialZero, serialOne = 0, 7, 8, 9
	serialBlob                                    = 12 // plus twice the length, and one more for text
)

// split finds the values of a record, and reports whether it is well formed. Those that it lacks are null.
func (r *rowReader) split(record []byte) bool {
	headerSize, at := varint(record)
	if at == 0 || headerSize < uint64(at) || headerSize > uint64(len(record)) {
		return false
	}
	header, body := record[:headerSize], record[headerSize:]
	for _, column := range r.table.columns {
		var serial uint64
		if at < len(header) {
			var length int
			if serial, length = varint(header[at:]); length == 0 {
				return false
			}
			at += length
		}
		size := sizeOf(serial)
		if size > uint64(len(body)) {
			return false
		}
		if column.kept != notKept {
			r.values[column.kept].set(serial, body[:size], column.isReal)
		}
		body = body[size:]
	}
	return len(body) == 0 || at < len(header) // SQLite passes over values for which there is no column
}

// sizeOf returns that of a value, which is too large for the two serial types that no file may have.
func sizeOf(serial uint64) uint64 {
	if serial >= serialBlob {
		return (serial - serialBlob) / 2
	}
	return smallSizes[serial]
}

var smallSizes = [serialBlob]uint64{0, 1, 2, 3, 4, 6, 8, 8, 0, 0, math.MaxUint64, math.MaxUint64}

func (v *value) set(serial uint64, stored []byte, isReal bool) {
	switch {
	case serial >= serialBlob:
		v.class, v.data = [...]class{classBlob, classText}[serial&1], stored
	case serial == serialNull, serial == serialReal && isNaN(stored):
		v.class, v.data = classNull, nil
	case serial == serialReal:
		v.setNumber(classReal, binary.BigEndian.Uint64(stored))
	case isReal:
		v.setNumber(classReal, math.Float64bits(float64(integerOf(serial, stored))))
	default:
		v.setNumber(classInteger, uint64(integerOf(serial, stored)))
	}
}

func integerOf(serial uint64, stored []byte) int64 {
	if serial == serialZero || serial == serialOne {
		return int64(serial - serialZero)
	}
	v := int64(int8(stored[0]))
	for _, b := range stored[1:] {
		v = v<<8 | int64(b)
	}
	return v
}

func isNaN(stored []byte) bool {
	return math.IsNaN(math.Float64frombits(binary.BigEndian.Uint64(stored)))
}
