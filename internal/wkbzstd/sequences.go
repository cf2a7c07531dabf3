package wkbzstd

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// sequence is a run of literals and a match, each number as a code and the extra bits that make it exact.
type sequence struct {
	extra uint64
	// codes holds a byte each for the literals' code, the offset's, the match length's, and the number of extra bits.
	codes uint32
}

func (q sequence) literals() uint8   { return uint8(q.codes) % symbols }
func (q sequence) offset() uint8     { return uint8(q.codes>>8) % symbols }
func (q sequence) matched() uint8    { return uint8(q.codes>>16) % symbols }
func (q sequence) extraBits() uint32 { return q.codes >> 24 }

// sequences is the second part of a block.
type sequences struct {
	list                      []sequence
	literals, offset, matched fseTable
}

// lengthCode is the code for a length, with the least length that has it and the number of bits that follow.
type lengthCode struct {
	base       uint32
	code, bits uint8
}

// lengthCodes holds the code of each short length, and of each longer one by its bit length.
type lengthCodes struct {
	short [128]lengthCode
	long  [32]lengthCode
}

// newLengthCodes builds the table for codes that have no extra bits at first, and then those given.
func newLengthCodes(exact int, extraBits ...uint8) *lengthCodes {
	var codes lengthCodes
	base := uint32(0)
	for code, n := range append(make([]uint8, exact), extraBits...) {
		c := lengthCode{base, uint8(code), n}
		codes.long[bits.Len32(base)] = c
		for length := base; length < min(base+1<<n, 128); length++ {
			codes.short[length] = c
		}
		base += 1 << n
	}
	return &codes
}

func (t *lengthCodes) of(length uint32) *lengthCode {
	if length < 128 {
		return &t.short[length]
	}
	return &t.long[bits.Len32(length)&31]
}

// The tables of RFC 8878, section 3.1.1.3.2.1.1. Match lengths count from minMatch.
var (
	literalCodes = newLengthCodes(16, 1, 1, 1, 1, 2, 2, 3, 3, 4, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16)
	matchCodes   = newLengthCodes(32, 1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16)
)

// set takes matches whose at is the number of literals before them, and whose offset is as the format has it.
func (s *sequences) set(matches []match) {
	s.literals.counts = [symbols]uint32{}
	s.offset.counts = [symbols]uint32{}
	s.matched.counts = [symbols]uint32{}
	list := slices.Grow(s.list[:0], len(matches))[:len(matches)]
	for i, m := range matches {
		run, length := uint32(m.at), uint32(m.length-minMatch)
		offsetBits := uint32(bits.Len32(uint32(m.offset)|1)-1) & 31
		q := sequence{uint64(m.offset) ^ 1<<offsetBits, run | offsetBits<<8 | length<<16 | offsetBits<<24}
		if run>>4|length>>5 != 0 { // too long to be their own codes
			l, c := literalCodes.of(run), matchCodes.of(length)
			q.extra = (q.extra<<(c.bits&31)|uint64(length-c.base))<<(l.bits&31) | uint64(run-l.base)
			q.codes = uint32(l.code) | offsetBits<<8 | uint32(c.code)<<16 | (offsetBits+uint32(c.bits+l.bits))<<24
		}
		list[i] = q
		s.literals.counts[q.literals()]++
		s.offset.counts[q.offset()]++
		s.matched.counts[q.matched()]++
	}
	s.list = list
}

func (s *sequences) appendTo(out []byte) []byte {
	switch n := len(s.list); {
	case n == 0:
		return append(out, 0)
	case n < 0x80:
		out = append(out, byte(n))
	case n < 0x7F00:
		out = append(out, byte(n>>8)|0x80, byte(n))
	default:
		out = binary.LittleEndian.AppendUint16(append(out, 0xFF), uint16(n-0x7F00))
	}
	modes := len(out)
	out = append(out, 0)
	for i, t := range []*fseTable{&s.literals, &s.offset, &s.matched} {
		var mode byte
		out, mode = t.build(out, len(s.list))
		out[modes] |= mode << (6 - 2*i)
	}
	return s.appendBits(out)
}

// appendBits writes the sequences from last to first, since a decoder reads the bits backwards.
func (s *sequences) appendBits(out []byte) []byte {
	const mostBytes = 11 // of one sequence
	last := s.list[len(s.list)-1]
	literals := s.literals.first(last.literals())
	offset := s.offset.first(last.offset())
	matched := s.matched.first(last.matched())
	at := len(out)
	out = slices.Grow(out, (len(s.list)+2)*mostBytes)
	out = out[:cap(out)]
	w := bitWriter{}.add(last.extra, last.extraBits())
	w, at = w.flush(out, at)
	for list, i := s.list, len(s.list)-2; i >= 0; i-- {
		q := list[i]
		w, offset = s.offset.step(w, offset, q.offset())
		w, matched = s.matched.step(w, matched, q.matched())
		w, literals = s.literals.step(w, literals, q.literals())
		if q.extraBits() > 64-8-3*maxTableLog {
			w, at = w.flush(out, at)
		}
		w, at = w.add(q.extra, q.extraBits()).flush(out, at)
	}
	w = s.matched.end(w, matched)
	w = s.offset.end(w, offset)
	w = s.literals.end(w, literals)
	w, at = w.add(1, 1).flush(out, at) // marks where the bits end
	return out[:at+isPositive(int(w.count))]
}

// bitWriter collects bits from the lowest up. It is passed by value so that it stays in registers.
type bitWriter struct {
	bits  uint64
	count uint32
}

func (w bitWriter) add(value uint64, count uint32) bitWriter {
	return bitWriter{w.bits | value<<(w.count&63), w.count + count}
}

// flush stores all the bits at an offset, and moves past those that fill whole bytes. There must be fewer than 64.
func (w bitWriter) flush(out []byte, at int) (bitWriter, int) {
	binary.LittleEndian.PutUint64(out[at:at+8], w.bits)
	return bitWriter{w.bits >> (w.count & 56), w.count & 7}, at + int(w.count>>3)
}
