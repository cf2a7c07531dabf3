package wkbzstd

import (
	"encoding/binary"
	"math/bits"
)

// sequence is a run of literals and then a match. It holds a byte each for the code of the run's length,
// of the offset and of the match's length, and for the number of extra bits that make those three exact.
type sequence uint32

func newSequence(run, offset, length, extraBits uint32) sequence {
	return sequence(run | offset<<8 | length<<16 | extraBits<<24)
}

func (q sequence) run() uint8        { return uint8(q) % symbols }
func (q sequence) offset() uint8     { return uint8(q>>8) % symbols }
func (q sequence) length() uint8     { return uint8(q>>16) % symbols }
func (q sequence) extraBits() uint32 { return uint32(q >> 24) }

// mostSequences is more than a block can have. An index of 16 bits needs no check against it.
const mostSequences = 1 << 16

// sequences is the second part of a block.
type sequences struct {
	runs, offsets, lengths fseTable

	count int
	list  [mostSequences]sequence
	// extras holds the extra bits of those sequences that have any: the run's lowest, then the length's
	// and the offset's. The bits above those mean nothing.
	extras [mostSequences]uint64
}

func (s *sequences) reset() {
	s.count = 0
	clear(s.runs.counts[:])
	clear(s.offsets.counts[:])
	clear(s.lengths.counts[:])
}

// add takes an offset as the format has it: 1 to 3 for a recent one, else itself plus 3.
func (s *sequences) add(run, length, offset uint32) {
	length -= minMatch
	offsetBits := uint32(bits.Len32(offset|1)-1) & 31
	extra, extraBits := uint64(offset), offsetBits
	if run/exactRuns|length/exactLengths != 0 {
		r, l := runCodes.of(run), lengthCodes.of(length)
		extra = extra<<(l.bits&31) | uint64(length-l.base)
		extra = extra<<(r.bits&31) | uint64(run-r.base)
		extraBits += uint32(l.bits + r.bits)
		run, length = uint32(r.code), uint32(l.code)
	}
	s.extras[uint16(s.count)] = extra
	s.addCodes(newSequence(run, offsetBits, length, extraBits))
}

func (s *sequences) addCodes(q sequence) {
	s.list[uint16(s.count)] = q
	s.count++
	s.runs.counts[q.run()]++
	s.offsets.counts[q.offset()]++
	s.lengths.counts[q.length()]++
}

// lengthen makes the latest match longer.
func (s *sequences) lengthen(by uint32) {
	s.count--
	q, extra := s.list[s.count], s.extras[s.count]
	s.runs.counts[q.run()]--
	s.offsets.counts[q.offset()]--
	s.lengths.counts[q.length()]--
	take := func(base uint32, n uint8) uint32 {
		value := base + uint32(extra)&(1<<n-1)
		extra >>= n
		return value
	}
	r, l := runCodes.byCode[q.run()], lengthCodes.byCode[q.length()]
	run := take(r.base, r.bits)
	length := take(l.base, l.bits) + minMatch
	s.add(run, length+by, take(1<<q.offset(), q.offset()))
}

func (s *sequences) appendTo(out []byte) []byte {
	switch n := s.count; {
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
	for i, t := range []*fseTable{&s.runs, &s.offsets, &s.lengths} {
		var mode byte
		out, mode = t.build(out, s.count, maxTableLog)
		out[modes] |= mode << (6 - 2*i)
	}
	return s.appendBits(out)
}

// code is that for a length, with the least length that has it and the number of bits that follow.
type code struct {
	base       uint32
	code, bits uint8
}

// codeTable holds the code of each short length, and of each longer one by its bit length.
type codeTable struct {
	short  [128]code
	long   [32]code
	byCode [symbols]code
}

// newCodeTable builds the table for codes that have no extra bits at first, and then those given.
func newCodeTable(exact int, extraBits ...uint8) *codeTable {
	var t codeTable
	base := uint32(0)
	for number, n := range append(make([]uint8, exact), extraBits...) {
		c := code{base, uint8(number), n}
		t.byCode[number] = c
		t.long[bits.Len32(base)] = c
		for length := base; length < min(base+1<<n, 128); length++ {
			t.short[length] = c
		}
		base += 1 << n
	}
	return &t
}

func (t *codeTable) of(length uint32) *code {
	if length < 128 {
		return &t.short[length]
	}
	return &t.long[bits.Len32(length)&31]
}

// So many lengths are their own codes.
const exactRuns, exactLengths = 16, 32

// The tables of RFC 8878, section 3.1.1.3.2.1.1. Match lengths count from minMatch.
var (
	runCodes    = newCodeTable(exactRuns, 1, 1, 1, 1, 2, 2, 3, 3, 4, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16)
	lengthCodes = newCodeTable(exactLengths, 1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16)
)
