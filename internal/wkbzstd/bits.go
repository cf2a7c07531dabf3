package wkbzstd

import (
	"encoding/binary"
	"slices"
)

// stream is a bit stream while it is written.
type stream struct {
	bitWriter
	at int // in the output
	// The state of each table, in a stream of sequences.
	run, offset, length uint32
}

// mostSequenceBytes is the most that one sequence takes in a stream.
const mostSequenceBytes = 11

// appendBits writes the sequences from last to first, since a decoder reads the bits backwards.
func (s *sequences) appendBits(out []byte) []byte {
	last := s.list[s.count-1]
	w := stream{
		at:     len(out),
		run:    s.runs.first(last.run()),
		offset: s.offsets.first(last.offset()),
		length: s.lengths.first(last.length()),
	}
	out = slices.Grow(out, (s.count+2)*mostSequenceBytes)
	out = out[:cap(out)]
	w.bitWriter, w.at = w.addLow(s.extras[s.count-1], last.extraBits()).flush(out, w.at)
	encodeSequences(s, &w, out, s.count-1)
	w.bitWriter = s.lengths.end(w.bitWriter, w.length)
	w.bitWriter = s.offsets.end(w.bitWriter, w.offset)
	w.bitWriter = s.runs.end(w.bitWriter, w.run)
	return w.close(out, w.at)
}

// roomForExtraBits is how many fit in a word, after the bits left by a flush and those of three states.
const roomForExtraBits = 64 - 8 - 3*maxTableLog

// encodeSequencesPlain writes the first n sequences, backwards. out has room for them.
func encodeSequencesPlain(s *sequences, to *stream, out []byte, n int) {
	w, at := to.bitWriter, to.at
	run, offset, length := to.run, to.offset, to.length
	for i := n - 1; i >= 0; i-- {
		q := s.list[uint16(i)]
		w, offset = s.offsets.step(w, offset, q.offset())
		w, length = s.lengths.step(w, length, q.length())
		w, run = s.runs.step(w, run, q.run())
		if q.extraBits() > roomForExtraBits {
			w, at = w.flush(out, at)
		}
		w, at = w.addLow(s.extras[uint16(i)], q.extraBits()).flush(out, at)
	}
	*to = stream{w, at, run, offset, length}
}

// bitWriter collects bits from the lowest up. It is passed by value so that it stays in registers.
type bitWriter struct {
	bits  uint64
	count uint32
}

func (w bitWriter) add(value uint64, count uint32) bitWriter {
	return bitWriter{w.bits | value<<(w.count&63), w.count + count}
}

// addLow adds the low bits of a value that may have more.
func (w bitWriter) addLow(value uint64, count uint32) bitWriter {
	return w.add(value&(1<<(count&63)-1), count)
}

// flush stores all the bits at an offset, and moves past those that fill whole bytes. There must be fewer than 64.
func (w bitWriter) flush(out []byte, at int) (bitWriter, int) {
	binary.LittleEndian.PutUint64(out[at:at+8], w.bits)
	return bitWriter{w.bits >> (w.count & 56), w.count & 7}, at + int(w.count>>3)
}

// close marks where the bits end, and returns the output up to there.
func (w bitWriter) close(out []byte, at int) []byte {
	w, at = w.add(1, 1).flush(out, at)
	return out[:at+isPositive(int(w.count))]
}
