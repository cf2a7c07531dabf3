package wkbzstd

import (
	"encoding/binary"
	"math"

	"github.com/klauspost/compress/huff0"
)

// wideCopy is the size of a copy that is a single move.
const wideCopy = 16

// literals is the first part of a block: the bytes that no match covers.
type literals struct {
	count   int
	bytes   [maxBlock + wideCopy]byte
	huffman huff0.Scratch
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
	size := uint64(l.count)
	if l.mayShrink() {
		l.huffman.Reuse = huff0.ReusePolicyNone
		l.huffman.WantLogLess = 6 // it must save a 64th
		if packed, _, err := huff0.Compress4X(l.bytes[:size], &l.huffman); err == nil {
			// The size format says whether each of the two sizes takes 10, 14 or 18 bits.
			format := uint64(1 + isPositive(int(size>>10)) + isPositive(int(size>>14)))
			out = appendField(out, typeCompressed|format<<2|size<<4|uint64(len(packed))<<(10+4*format), 2+int(format))
			return append(out, packed...)
		}
	}
	switch {
	case size < 1<<5:
		out = appendField(out, typeRaw|size<<3, 1)
	case size < 1<<12:
		out = appendField(out, typeRaw|1<<2|size<<4, 2)
	default:
		out = appendField(out, typeRaw|3<<2|size<<4, 3)
	}
	return append(out, l.bytes[:size]...)
}

// mayShrink estimates from a sample whether Huffman codes would save enough to pay for their time.
// Their table costs as much as coding several thousand bytes, and again each time that the page is read.
func (l *literals) mayShrink() bool {
	const (
		leastSaving, leastShare = 192, 32
		pieces, pieceSize       = 16, 64
	)
	if l.count < pieces*pieceSize {
		return l.count > 2*leastSaving // too few to tell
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
	saving := l.count - int(int64(l.count)*int64(entropy)/(8*sampled*perLog))
	return saving > leastSaving+l.count/leastShare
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
