package geopackage

import (
	"encoding/binary"
	"slices"

	"github.com/geoparq/geoparq/internal/decode"
)

// The pages of a table's B-tree.
const (
	interiorPage, interiorHeaderSize = 0x05, 12
	leafPage, leafHeaderSize         = 0x0d, 8
	cellCountAt, lastChildAt         = 3, 8
	pageNumberSize                   = 4
	deepestTree                      = 20 // that SQLite follows
)

// tree finds a table's records in its pages, so that workers can take them apart side by side, as SQLite cannot.
// It goes on only while all is as it expects. What is damaged or too large is for SQLite to read, and to judge.
type tree struct {
	*storedTable
	maxRecordSize int

	pending   []visit // the next is last
	lastRowID int64
	begun     bool
	bytesLeft int64 // of the file, for records; those that share pages would make a small file endless
}

// visit is a page that is yet to be read, from one of its cells on.
type visit struct {
	page        uint32
	depth, cell int
}

// storedRecord is a row in the leaves of a chunk.
type storedRecord struct {
	rowID int64
	// Of its size, local bytes lie at a place in the chunk. If that is not all, the number of a page follows them.
	at, local, size int
}

func newTree(table *storedTable, maxRecordSize int) *tree {
	root := []visit{{page: table.root}}
	return &tree{storedTable: table, maxRecordSize: maxRecordSize, pending: root, bytesLeft: table.snap.size}
}

func (t *tree) ended() bool { return len(t.pending) == 0 }

// fill reads leaves into a chunk and lists their records. It reports false if it cannot go on after those.
func (t *tree) fill(c *chunk) (ok bool) {
	for !t.ended() && c.Size() < decode.ChunkSize {
		start := len(c.Data)
		if !t.readRun(c) {
			return false
		}
		// An interior page ends a run, since its children come next.
		at := start
		for isLeaf := true; isLeaf && at < len(c.Data) && at+c.overflow < decode.ChunkSize; at += t.pageSize {
			v, page := t.pending[len(t.pending)-1], c.Data[at:at+t.usable]
			t.pending = t.pending[:len(t.pending)-1]
			if isLeaf = page[0] == leafPage; isLeaf {
				ok = t.listRecords(c, at, v)
			} else {
				ok = t.listChildren(page, v)
			}
			if !ok {
				return false
			}
		}
		c.Data = c.Data[:at]
		t.snap.bytesRead += int64(at - start)
	}
	return true
}

// readRun appends the next pages to a chunk, as far as they follow each other in the file.
func (t *tree) readRun(c *chunk) (ok bool) {
	last, start := len(t.pending)-1, len(c.Data)
	first, count := t.pending[last].page, 1
	for count <= last && t.pending[last-count].page == first+uint32(count) &&
		c.Size()+count*t.pageSize < decode.ChunkSize {
		count++
	}
	c.Reserve(start + count*t.pageSize)
	c.Data = c.Data[:start+count*t.pageSize]
	return t.readPages(c.Data[start:], first) == nil
}

// pointersOf returns the two-byte places of a page's cells, of which there must be some.
func pointersOf(page []byte, headerSize int) (pointers []byte, ok bool) {
	size := 2 * int(binary.BigEndian.Uint16(page[cellCountAt:]))
	if size == 0 || headerSize+size > len(page) {
		return nil, false
	}
	return page[headerSize:][:size], true
}

func (t *tree) listChildren(page []byte, v visit) (ok bool) {
	pointers, ok := pointersOf(page, interiorHeaderSize)
	if !ok || page[0] != interiorPage || v.depth+1 >= deepestTree {
		return false
	}
	first := len(t.pending)
	for i := 0; i < len(pointers); i += 2 {
		at := int(binary.BigEndian.Uint16(pointers[i:]))
		if at < interiorHeaderSize+len(pointers) || at+pageNumberSize >= len(page) {
			return false
		}
		t.pending = append(t.pending, visit{page: binary.BigEndian.Uint32(page[at:]), depth: v.depth + 1})
	}
	t.pending = append(t.pending, visit{page: binary.BigEndian.Uint32(page[lastChildAt:]), depth: v.depth + 1})
	slices.Reverse(t.pending[first:])
	return true
}

// listRecords lists those of the leaf at a place in a chunk. If they overfill it, the rest stay pending.
func (t *tree) listRecords(c *chunk, pageAt int, v visit) (ok bool) {
	page := c.Data[pageAt : pageAt+t.usable]
	pointers, ok := pointersOf(page, leafHeaderSize)
	for ; ok && 2*v.cell < len(pointers); v.cell++ {
		if c.overflow >= decode.ChunkSize {
			t.pending = append(t.pending, v)
			break
		}
		at := int(binary.BigEndian.Uint16(pointers[2*v.cell:]))
		if at < leafHeaderSize+len(pointers) || at >= len(page) {
			return false
		}
		size, sizeLength := varint(page[at:])
		rowID, idLength := varint(page[at+sizeLength:])
		if idLength == 0 || size > uint64(t.maxRecordSize) || t.begun && int64(rowID) <= t.lastRowID {
			return false
		}
		at += sizeLength + idLength
		local, end := t.localSize(int(size)), at+int(size)
		if local < int(size) {
			end = at + local + pageNumberSize
		}
		if t.bytesLeft -= int64(size); end > len(page) || t.bytesLeft < 0 {
			return false
		}
		c.records = append(c.records, storedRecord{int64(rowID), pageAt + at, local, int(size)})
		c.overflow += int(size) - local
		t.lastRowID, t.begun = int64(rowID), true
	}
	return ok
}

// localSize returns how much of a record lies in its leaf, by the rule of the file format.
func (t *tree) localSize(size int) int {
	most := t.usable - 35
	if size <= most {
		return size
	}
	least := (t.usable-12)*32/255 - 23
	if fitting := least + (size-least)%(t.usable-pageNumberSize); fitting <= most {
		return fitting
	}
	return least
}

// varint reads one of SQLite's numbers of one to nine bytes. The length is 0 if it is cut short.
func varint(data []byte) (v uint64, length int) {
	for i, b := range data {
		if i == 8 {
			return v<<8 | uint64(b), 9
		}
		if v = v<<7 | uint64(b&0x7f); b < 0x80 {
			return v, i + 1
		}
	}
	return 0, 0
}
