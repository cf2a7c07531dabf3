package parquetio

import (
	"encoding/binary"
	"slices"

	"github.com/geoparq/geoparq/geo"
)

// Span is some consecutive rows of one row group.
// Each leaf's cursor must be moved on by one row at a time, and at most Rows times.
type Span struct {
	Group int
	First int64 // the index of its first row in the file
	Rows  int
	// Leaves is indexed like Footer.Leaves. Only the cursors of the scan's fields can be used.
	Leaves []Cursor

	size     int
	segments []segment
	memory   *readerMemory // nil once it is released
}

// Size returns how many bytes the span's rows expand to, however they are encoded:
// those of the values, and one for each entry of a leaf, or three if it repeats.
func (s *Span) Size() int { return s.size }

// Release gives the span's memory back, and with it that of the values read from it.
func (s *Span) Release() {
	if s.memory == nil {
		return
	}
	for _, segment := range s.segments {
		segment.page.release()
	}
	s.memory.returnSpan(spanBuffers{s.Leaves, s.segments})
	s.Leaves, s.segments, s.memory = nil, nil, nil
}

// AppendNested appends the next row of a nested field, in the form that [geo.Row] describes.
func (s *Span) AppendNested(dst []byte, field *Field) []byte {
	for leaf := field.FirstLeaf; leaf < field.EndLeaf; leaf++ {
		cursor := &s.Leaves[leaf]
		start := len(dst)
		dst = append(dst, 0) // the count, which seldom needs more room
		count := uint64(0)
		for ; count == 0 || cursor.InRow(); count++ {
			repetition, definition, value := cursor.Entry()
			dst = geo.AppendEntry(dst, repetition, definition, value)
		}
		dst[start] = byte(count)
		if count >= 0x80 {
			dst = slices.Replace(dst, start, start+1, binary.AppendUvarint(nil, count)...)
		}
	}
	return dst
}

// segment is the entries of a page from entry to end. value is the index of the first that is not null.
type segment struct {
	page       *page
	entry, end int
	value      int
}

// Cursor reads one leaf of a span. Values are as cells hold them, and nil for null.
type Cursor struct {
	segment
	rest    []segment
	defined uint8
}

// Next returns the next row's value of a leaf that does not repeat.
func (c *Cursor) Next() []byte {
	if c.entry == c.end {
		c.segment, c.rest = c.rest[0], c.rest[1:]
	}
	c.entry++
	if c.defined > 0 && c.page.definitions[c.entry-1] != c.defined {
		return nil
	}
	c.value++
	return c.page.value(c.value - 1)
}

// Entry returns the next entry of any leaf, with its levels.
func (c *Cursor) Entry() (repetition, definition uint8, value []byte) {
	value = c.Next()
	if len(c.page.repetitions) > 0 {
		repetition = c.page.repetitions[c.entry-1]
	}
	if c.defined > 0 {
		definition = c.page.definitions[c.entry-1]
	}
	return repetition, definition, value
}

// InRow reports whether the next entry belongs to the same row as the last one.
func (c *Cursor) InRow() bool { return c.nextRepetition() != 0 }

// nextRepetition returns the repetition level of the next entry, or 0 if there is none.
func (c *Cursor) nextRepetition() uint8 {
	switch {
	case len(c.page.repetitions) == 0:
		return 0
	case c.entry < c.end:
		return c.page.repetitions[c.entry]
	case len(c.rest) > 0:
		return c.rest[0].page.repetitions[c.rest[0].entry]
	}
	return 0
}
