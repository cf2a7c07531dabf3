package wkbzstd

import (
	"encoding/binary"
	"math"
)

// wideCopy is the size of a copy that is a single move.
const wideCopy = 16

// literals is the first part of a block: the bytes that no match covers.
type literals struct {
	count   int
	bytes   [maxBlock + wideCopy]byte
	huffman huffmanTable
}

func (l *literals) add(page []byte, at, size int) {
	to := l.bytes[l.count:]
	l.count += size
	if from := page[at:]; size <= wideCopy && len(from) >= wideCopy {
		*(*[wideCopy]byte)(to) = [wideCopy]byte(from)
	} else {
		copy(to, from[:size])
	}
}

func (l *literals) appendTo(out []byte) []byte {
	if coded, ok := l.appendCoded(out); ok {
		return coded
	}
	return append(appendSize(out, typeRaw, l.count), l.bytes[:l.count]...)
}

// appendSize appends the header of literals that are not coded.
func appendSize(out []byte, kind uint64, count int) []byte {
	switch size := uint64(count); {
	case size < 1<<5:
		return appendField(out, kind|size<<3, 1)
	case size < 1<<12:
		return appendField(out, kind|1<<2|size<<4, 2)
	default:
		return appendField(out, kind|3<<2|size<<4, 3)
	}
}

// appendCoded appends the literals in Huffman codes, if those pay.
func (l *literals) appendCoded(out []byte) (_ []byte, ok bool) {
	if !l.mayShrink() {
		return out, false
	}
	counts := countBytes(l.bytes[:l.count])
	if int(counts[l.bytes[0]]) == l.count {
		return append(appendSize(out, typeRepeated, l.count), l.bytes[0]), true
	}
	if bits := l.huffman.build(&counts); !l.pays(bits / 8) {
		return out, false
	}
	// The size format says whether each of the two sizes takes 10, 14 or 18 bits.
	size := uint64(l.count)
	format := uint64(1 + isPositive(l.count>>10) + isPositive(l.count>>14))
	start, headerSize := len(out), 2+int(format)
	if out, ok = l.huffman.describe(append(out, make([]byte, headerSize)...)); !ok {
		return out, false
	}
	out = l.huffman.appendStreams(out, l.bytes[:l.count])
	coded := uint64(len(out) - start - headerSize)
	var header [8]byte
	copy(out[start:], appendField(header[:0], typeCompressed|format<<2|size<<4|coded<<(10+4*format), headerSize))
	return out, coded < size
}

// pays reports whether codes of a size save enough for their table and their time, here and in every reader.
func (l *literals) pays(coded int) bool {
	const leastSaving, leastShare = 96, 32
	return l.count-coded > leastSaving+l.count/leastShare
}

// mayShrink estimates from a sample whether Huffman codes would pay. Those of coordinates seldom do.
func (l *literals) mayShrink() bool {
	const pieces, pieceSize = 16, 64
	if l.count < 2*pieces*pieceSize {
		return l.pays(l.count / 8)
	}
	var counts [256]uint16
	for piece := range pieces {
		for _, b := range l.bytes[piece*(l.count/pieces):][:pieceSize] {
			counts[b]++
		}
	}
	// The entropy of a small sample is low by 0.72 bits for each value that it holds.
	const sampled, bias = pieces * pieceSize, 72 * perLog / 100
	entropy := sampled * log2(sampled)
	for _, n := range counts {
		entropy += min(int(n), 1)*bias - int(n)*log2(max(int(n), 1))
	}
	return l.pays(int(int64(l.count) * int64(entropy) / (8 * sampled * perLog)))
}

// perLog is the unit of log2.
const perLog = 64

// log2 is the exponent of n to the power of 64, and so the same on every CPU. n is at most 2¹⁵.
func log2(n int) int {
	x := float64(n)
	x *= x
	x *= x
	x *= x
	x *= x
	x *= x
	x *= x
	return int(math.Float64bits(x)>>52) - 1023
}

func appendField(out []byte, v uint64, bytes int) []byte {
	return binary.LittleEndian.AppendUint64(out, v)[:len(out)+bytes]
}
