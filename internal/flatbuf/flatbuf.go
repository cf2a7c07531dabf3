// Package flatbuf reads flatbuffers that cannot be trusted, with the checks that the library's own tables lack.
package flatbuf

import flatbuffers "github.com/google/flatbuffers/go"

// maxRereading is how many times over a buffer may be read.
// Tables can be shared, so a small buffer can describe a vast tree.
const maxRereading = 16

// Table is the position of a table, which is what flatbuffers call a record.
// Position 0 holds none, and stands for an absent one, all of whose members are absent.
type Table int64

// Tables is a vector of tables.
type Tables struct {
	Len   int
	first int64
}

// Reader reads one buffer without allocating.
// After a fault every member is absent, so one check of Failed at the end is enough.
type Reader struct {
	// Failed says that the buffer is malformed. The caller may set it too.
	Failed bool

	data   []byte
	budget int64 // how many more bytes may be read
}

// Open starts on a buffer, which has no size prefix, and returns its root.
func (r *Reader) Open(data []byte) Table {
	*r = Reader{data: data, budget: maxRereading * int64(len(data))}
	return Table(r.follow(0))
}

// Uint returns a number of 1, 2, 4 or 8 bytes, or the fallback if it is absent.
func (r *Reader) Uint(t Table, slot, size int, fallback uint64) uint64 {
	at := r.member(t, slot)
	if at == 0 {
		return fallback
	}
	var word [8]byte
	copy(word[:], r.bytes(at, int64(size)))
	return flatbuffers.GetUint64(word[:])
}

// Bool returns a boolean that is false if absent.
func (r *Reader) Bool(t Table, slot int) bool { return r.Uint(t, slot, 1, 0) != 0 }

// Table returns a member that is a table.
func (r *Reader) Table(t Table, slot int) Table { return Table(r.pointer(t, slot)) }

// Vector returns the bytes of a vector whose elements have the given size.
func (r *Reader) Vector(t Table, slot, size int) []byte {
	if at := r.pointer(t, slot); at != 0 {
		return r.bytes(at+4, r.uint32(at)*int64(size))
	}
	return nil
}

// Text returns a copy of a string.
func (r *Reader) Text(t Table, slot int) string { return string(r.Vector(t, slot, 1)) }

// Tables returns a vector of tables, whose length has been checked against the buffer's.
func (r *Reader) Tables(t Table, slot int) Tables {
	at := r.pointer(t, slot)
	if at == 0 {
		return Tables{}
	}
	pointers := r.bytes(at+4, 4*r.uint32(at))
	return Tables{Len: len(pointers) / 4, first: at + 4}
}

// At returns one table of a vector.
func (r *Reader) At(list Tables, i int) Table { return Table(r.follow(list.first + 4*int64(i))) }

func (r *Reader) bytes(at, size int64) []byte {
	r.budget -= size
	outside := at < 0 || at+size > int64(len(r.data))
	if r.Failed || r.budget < 0 || outside {
		r.Failed = true
		return nil
	}
	return r.data[at : at+size]
}

func (r *Reader) uint16(at int64) int64 {
	if b := r.bytes(at, 2); len(b) == 2 {
		return int64(flatbuffers.GetUint16(b))
	}
	return 0
}

func (r *Reader) uint32(at int64) int64 {
	if b := r.bytes(at, 4); len(b) == 4 {
		return int64(flatbuffers.GetUint32(b))
	}
	return 0
}

func (r *Reader) follow(at int64) int64 {
	offset := r.uint32(at)
	if offset == 0 { // nothing points at itself
		r.Failed = true
		return 0
	}
	return at + offset
}

// member returns the position of a table's member, or 0.
func (r *Reader) member(t Table, slot int) int64 {
	if t == 0 {
		return 0
	}
	// A table starts with the distance back to its vtable: two sizes, and then the offset of each member.
	vtable := int64(t) - int64(int32(r.uint32(int64(t))))
	size := r.uint16(vtable)
	if size < 4 {
		r.Failed = true
		return 0
	}
	entry := int64(4 + 2*slot)
	if entry >= size {
		return 0
	}
	if offset := r.uint16(vtable + entry); offset != 0 {
		return int64(t) + offset
	}
	return 0
}

func (r *Reader) pointer(t Table, slot int) int64 {
	if at := r.member(t, slot); at != 0 {
		return r.follow(at)
	}
	return 0
}
