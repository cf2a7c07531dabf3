package wkbzstd

import (
	"encoding/binary"
	"slices"

	"github.com/klauspost/compress/huff0"
)

const (
	maxBlock = 128 << 10
	// window is the largest that the format asks every decoder to support.
	window = 8 << 20
)

// The types of a block, and also of its literals.
const (
	typeRaw        = 0
	typeCompressed = 2
)

// frame writes a page as a zstd frame, given its matches.
type frame struct {
	page, out []byte
	written   int      // how much of the page is in out
	recent    [3]int32 // the latest offsets, which have short codes

	literals  []byte
	sequences sequences
	huffman   huff0.Scratch
}

func (f *frame) start(dst, page []byte) {
	const magic, singleSegment = 0xFD2FB528, 1 << 5
	f.page, f.written = page, 0
	f.recent = [3]int32{1, 4, 8}
	f.out = binary.LittleEndian.AppendUint32(dst, magic)
	switch size := len(page); {
	case size < 256:
		f.out = append(f.out, singleSegment, byte(size))
	case size < 256+1<<16:
		f.out = binary.LittleEndian.AppendUint16(append(f.out, 1<<6|singleSegment), uint16(size-256))
	case size <= window:
		f.out = binary.LittleEndian.AppendUint32(append(f.out, 2<<6|singleSegment), uint32(size))
	default:
		const windowDescriptor = (23 - 10) << 3
		f.out = binary.LittleEndian.AppendUint32(append(f.out, 2<<6, windowDescriptor), uint32(size))
	}
}

// write adds the page up to end. The matches, which are in order, all lie in the first block of it.
func (f *frame) write(end int, matches []match) {
	for ; f.written < end; matches = nil {
		f.writeBlock(min(end, f.written+maxBlock), matches)
	}
}

func (f *frame) writeBlock(end int, matches []match) {
	const headerSize = 3
	recent := f.recent
	f.out = append(f.out, make([]byte, headerSize)...)
	start := len(f.out)
	f.split(end, matches)
	f.appendLiterals()
	f.out = f.sequences.appendTo(f.out)
	kind := typeCompressed
	if len(f.out)-start >= end-f.written {
		kind = typeRaw
		f.out = append(f.out[:start], f.page[f.written:end]...)
		f.recent = recent // a decoder sees none of the matches
	}
	fields := (len(f.out)-start)<<3 | kind<<1
	if end == len(f.page) {
		fields |= 1 // the last block
	}
	header := f.out[start-headerSize:]
	header[0], header[1], header[2] = byte(fields), byte(fields>>8), byte(fields>>16)
	f.written = end
}

// split turns a block into its literals and sequences.
func (f *frame) split(end int, matches []match) {
	matches = f.takeLiterals(end, matches)
	shortenOffsets(matches, &f.recent)
	f.sequences.set(matches)
}

// takeLiterals gathers what no match covers, and makes one match of those that continue each other.
// In the matches that it returns, at is the number of literals before each.
func (f *frame) takeLiterals(end int, matches []match) []match {
	const stride = 16
	page, at := f.page, f.written
	kept := 0
	offset := int32(0) // of the latest match that was kept
	literals := slices.Grow(f.literals[:0], end-at+stride)[:end-at+stride]
	n := 0 // how many literals there are
	for _, m := range matches {
		run := m.at - int32(at)
		if run|(m.offset^offset) == 0 {
			matches[kept-1].length += m.length
			at += int(m.length)
			continue
		}
		if run <= stride && at+stride <= len(page) { // a copy of fixed size is a single move
			*(*[stride]byte)(literals[n : n+stride : n+stride]) = [stride]byte(page[at : at+stride : at+stride])
		} else {
			copy(literals[n:], page[at:m.at])
		}
		matches[kept] = match{run, m.length, m.offset}
		kept++
		n += int(run)
		at = int(m.at + m.length)
		offset = m.offset
	}
	f.literals = append(literals[:n], page[at:end]...)
	return matches[:kept]
}

// shortenOffsets replaces each offset by its value in the format: 1 to 3 for a recent one, else itself plus 3.
// The matches' at fields hold the number of literals before each.
func shortenOffsets(matches []match, recent *[3]int32) {
	first, second, third := recent[0], recent[1], recent[2]
	for i := range matches {
		m := &matches[i]
		offset := m.offset
		// With no literal before it, a match cannot repeat the latest offset, and the codes move up by one.
		hasLiterals := int32(uint32(-m.at) >> 31)
		value, nextSecond, nextThird := offset+3, first, second
		if offset == third {
			value = 2 + hasLiterals
		}
		if offset == second {
			value, nextThird = 1+hasLiterals, third
		}
		if offset == first&-hasLiterals {
			value, nextSecond, nextThird = 1, second, third
		}
		m.offset = value
		first, second, third = offset, nextSecond, nextThird
	}
	*recent = [3]int32{first, second, third}
}

func (f *frame) appendLiterals() {
	size := uint64(len(f.literals))
	if size >= 64 {
		f.huffman.Reuse = huff0.ReusePolicyNone
		f.huffman.WantLogLess = 6 // it must save a 64th
		if packed, _, err := huff0.Compress4X(f.literals, &f.huffman); err == nil {
			// The size format says whether each of the two sizes takes 10, 14 or 18 bits.
			format := uint64(1 + isPositive(int(size>>10)) + isPositive(int(size>>14)))
			f.appendField(typeCompressed|format<<2|size<<4|uint64(len(packed))<<(10+4*format), 2+int(format))
			f.out = append(f.out, packed...)
			return
		}
	}
	switch {
	case size < 1<<5:
		f.appendField(typeRaw|size<<3, 1)
	case size < 1<<12:
		f.appendField(typeRaw|1<<2|size<<4, 2)
	default:
		f.appendField(typeRaw|3<<2|size<<4, 3)
	}
	f.out = append(f.out, f.literals...)
}

func (f *frame) appendField(v uint64, bytes int) {
	f.out = binary.LittleEndian.AppendUint64(f.out, v)[:len(f.out)+bytes]
}
