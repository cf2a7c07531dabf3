package wkbzstd

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/geoparq/geoparq/internal/radix"
)

// longestCode is the most bits that the format allows for a literal.
const longestCode = 11

// huffmanTable codes literals (RFC 8878, section 4.2). Pages are small and each needs a table of its own,
// so making one must be quick, which it is not in the libraries.
type huffmanTable struct {
	// codes holds each byte's code above its length, which is 0 if the byte does not occur.
	codes   [256]huffmanCode
	longest int
	weights fseTable
}

type huffmanCode uint32

func (c huffmanCode) length() uint32 { return uint32(c & 0xFF) }
func (c huffmanCode) bits() uint64   { return uint64(c >> 8) }

// countBytes uses four tables, so that a run of one byte does not wait for its own counter.
func countBytes(b []byte) (counts [256]uint32) {
	var more [3][256]uint32
	for ; len(b) >= 8; b = b[8:] {
		counts[b[0]]++
		more[0][b[1]]++
		more[1][b[2]]++
		more[2][b[3]]++
		counts[b[4]]++
		more[0][b[5]]++
		more[1][b[6]]++
		more[2][b[7]]++
	}
	for _, v := range b {
		counts[v]++
	}
	for v := range counts {
		counts[v] += more[0][v] + more[1][v] + more[2][v]
	}
	return counts
}

// build makes the codes for two or more bytes that occur, and returns how many bits those take in all.
func (t *huffmanTable) build(counts *[256]uint32) (size int) {
	var room [256]uint8
	order := rarestFirst(counts, &room)
	perLength := codesPerLength(counts, order)

	// The longest codes are the lowest, and those of one length follow the order of their bytes.
	clear(t.codes[:])
	var next [longestCode + 1]huffmanCode
	first := 0
	t.longest = 0
	for length := longestCode; length > 0; length-- {
		n := perLength[length]
		for _, b := range order[:n] {
			t.codes[b] = huffmanCode(length)
			size += length * int(counts[b])
			t.longest = max(t.longest, length)
		}
		order, next[length], first = order[n:], huffmanCode(first), (first+n)/2
	}
	for b, c := range t.codes {
		t.codes[b] |= next[c] << 8
		next[c]++
	}
	return size
}

// rarestFirst returns the bytes that occur.
func rarestFirst(counts *[256]uint32, room *[256]uint8) []uint8 {
	var entries, spare [256]radix.Entry
	n, most := 0, uint32(0)
	for b, count := range counts {
		entries[uint8(n)] = radix.NewEntry(count, uint32(b))
		n += isPositive(int(count))
		most = max(most, count)
	}
	for i, entry := range radix.Sort(entries[:n], spare[:n], bits.Len32(most)) {
		room[i] = uint8(entry.Value())
	}
	return room[:n]
}

// codesPerLength builds Huffman's tree, and returns how many leaves it has at each depth once that is limited.
func codesPerLength(counts *[256]uint32, order []uint8) (perLength [longestCode + 1]int) {
	// The leaves come first, and the inner nodes from 257. Each part is in order of weight, and ends with a heavy one.
	const firstInner, heavy = 257, 1 << 30
	var weights [2 * firstInner]uint32
	var parents [2 * firstInner]uint16
	for i, b := range order {
		weights[i] = counts[b]
	}
	weights[len(order)] = heavy
	leaf, inner, root := 0, firstInner, firstInner+len(order)-2
	for node := firstInner; node <= root; node++ {
		weights[node] = heavy
		sum := uint32(0)
		for range 2 {
			isInner := isPositive(int(weights[leaf]) - int(weights[inner]))
			lighter := leaf + (inner-leaf)&-isInner
			leaf, inner = leaf+1-isInner, inner+isInner
			sum += weights[lighter]
			parents[lighter] = uint16(node)
		}
		weights[node] = sum
	}
	var depths [2 * firstInner]uint8
	for node := root - 1; node >= firstInner; node-- {
		depths[node] = depths[parents[node]] + 1
	}
	excess := -1 << longestCode // of the codes over the room for them, in units of a longest one
	for _, parent := range parents[:len(order)] {
		length := min(depths[parent]+1, longestCode)
		perLength[length]++
		excess += 1 << (longestCode - length)
	}
	for ; excess > 0; excess-- { // a shorter code makes room for one of the longest beside it
		length := longestCode - 1
		for perLength[length] == 0 {
			length--
		}
		perLength[length]--
		perLength[length+1] += 2
		perLength[longestCode]--
	}
	return perLength
}

// describe appends the table as a weight for each byte but the last that occurs. If ok is false they do not fit.
func (t *huffmanTable) describe(out []byte) (_ []byte, ok bool) {
	const mostPlainWeights, mostPackedBytes = 128, 127
	var room [257]uint8
	weights := room[:0]
	for b, c := range t.codes {
		if c.length() > 0 {
			room[b] = uint8(t.longest + 1 - int(c.length()))
			weights = room[:b]
		}
	}
	start := len(out)
	out, ok = t.packWeights(append(out, 0), weights)
	packed, plain := len(out)-start-1, (len(weights)+1)/2
	if len(weights) > mostPlainWeights || ok && packed < plain {
		out[start] = byte(packed)
		return out, ok && packed <= mostPackedBytes
	}
	out = append(out[:start], byte(mostPackedBytes+len(weights)))
	room[len(weights)] = 0
	for i := range plain {
		out = append(out, room[2*i]<<4|room[2*i+1])
	}
	return out, true
}

// packWeights codes them with two states that take turns. It cannot if all are the same.
func (t *huffmanTable) packWeights(out, weights []byte) (_ []byte, ok bool) {
	const largestLog = 6
	table := &t.weights
	clear(table.counts[:])
	for _, weight := range weights {
		table.counts[weight%symbols]++
	}
	out, mode := table.build(out, len(weights), largestLog)
	if mode == modeSingleSymbol {
		return out, false
	}
	at, last := len(out), len(weights)-1
	out = slices.Grow(out, len(weights)+16)
	out = out[:cap(out)]
	var w bitWriter
	var states [2]uint32
	states[last&1], states[^last&1] = table.first(weights[last]), table.first(weights[last-1])
	for i := last - 2; i >= 0; i-- {
		w, states[i&1] = table.step(w, states[i&1], weights[i])
		w, at = w.flush(out, at)
	}
	return table.end(table.end(w, states[1]), states[0]).close(out, at), true
}

// appendStreams appends the literals in four streams, after the sizes of three. There must be some dozens of them.
func (t *huffmanTable) appendStreams(out, literals []byte) []byte {
	sizes, quarter := len(out), (len(literals)+3)/4
	out = append(out, make([]byte, 6)...)
	for i := range 4 {
		start := len(out)
		out = t.appendStream(out, literals[i*quarter:min((i+1)*quarter, len(literals))])
		if i < 3 {
			binary.LittleEndian.PutUint16(out[sizes+2*i:], uint16(len(out)-start))
		}
	}
	return out
}

// appendStream writes the literals from last to first, since a decoder reads the bits backwards.
func (t *huffmanTable) appendStream(out, literals []byte) []byte {
	w := stream{at: len(out)}
	out = slices.Grow(out, len(literals)*longestCode/8+16)
	out = out[:cap(out)]
	for ; len(literals)%literalsPerFlush > 0; literals = literals[:len(literals)-1] {
		c := t.codes[literals[len(literals)-1]]
		w.bitWriter = w.add(c.bits(), c.length())
	}
	w.bitWriter, w.at = w.flush(out, w.at)
	encodeLiterals(t, &w, out, literals)
	return w.close(out, w.at)
}

// literalsPerFlush is how many of the longest codes fit in a word, after the bits that a flush leaves.
const literalsPerFlush = (63 - 7) / longestCode

// encodeLiteralsPlain writes a multiple of literalsPerFlush, backwards. out has room for them.
func encodeLiteralsPlain(t *huffmanTable, to *stream, out, literals []byte) {
	w, at := to.bitWriter, to.at
	for end := len(literals); end > 0; end -= literalsPerFlush {
		five := (*[literalsPerFlush]byte)(literals[end-literalsPerFlush:])
		a, b, c, d, e := t.codes[five[4]], t.codes[five[3]], t.codes[five[2]], t.codes[five[1]], t.codes[five[0]]
		w = w.add(a.bits(), a.length()).add(b.bits(), b.length()).add(c.bits(), c.length())
		w, at = w.add(d.bits(), d.length()).add(e.bits(), e.length()).flush(out, at)
	}
	to.bitWriter, to.at = w, at
}
