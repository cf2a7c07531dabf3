package wkbzstd

import (
	"bytes"
	"math/bits"
)

// textFinder searches short texts, such as names, whose matches are short and many. A general search
// stumbles over a branch or two for each. This one takes a tile of the page in two passes that have none:
// it links every position to the latest that began alike, and then picks among those.
type textFinder struct {
	// heads holds, by hash, the latest position of five bytes.
	heads [1 << headBits]int32
	shift uint64 // leaves as many bits of a hash as the page needs
	// For each position of the tile, earlier is its link, and found is 1 if the two share four bytes.
	earlier [tileSize + 1]int32
	found   [tileSize + 1 + lookahead]byte
	matches [tileSize / 4]match
}

const (
	headBits = 15
	tileSize = 4 << 10
	// lookahead is how many bytes of two matches are compared to choose between them.
	lookahead = 32
)

func (t *textFinder) search(f *frameWriter) {
	size := min(bits.Len(uint(len(f.page))), headBits)
	t.shift = uint64(64 - size)
	clear(t.heads[:1<<size])
	for f.written < len(f.page) {
		block := f.page[:f.blockEnd()]
		last := len(block) - lookahead - 1
		for at := max(f.written, 1); at < last; {
			end := min(at+tileSize, last)
			link(t, block, at, end+1)
			f.matchAll(t.matches[:pick(t, block, at, end)])
			*t.head(load64(block, end)) = t.earlier[end-at] // it will be linked again
			at = max(end, f.covered)
		}
		f.writeUpTo(len(block))
	}
}

func (t *textFinder) head(v uint64) *int32 { return &t.heads[v*lowMix>>(t.shift&63)%(1<<headBits)] }

// linkPlain fills in earlier and found for a range.
func linkPlain(t *textFinder, page []byte, start, end int) {
	earlier, found := t.earlier[:end-start], t.found[:end-start]
	for i := range earlier {
		v := load64(page, start+i)
		head := t.head(v)
		earlier[i] = *head
		*head = int32(start + i)
		found[i] = byte(1 - isPositive(int(uint32(v)^load32(page, int(earlier[i])))))
	}
}

// pickPlain lists the matches that start in a range, and returns their number.
// One waits for a byte if that makes it longer.
func pickPlain(t *textFinder, page []byte, start, end int) (count int) {
	for at := start; at < end; count++ {
		skipped := bytes.IndexByte(t.found[at-start:end-start], 1)
		if skipped < 0 {
			break
		}
		at += skipped
		offset, nextOffset := at-int(t.earlier[at-start]), at+1-int(t.earlier[at+1-start])
		length := commonBytes(page[:at+lookahead], at, offset)
		if nextLength := commonBytes(page[:at+1+lookahead], at+1, nextOffset); nextLength > length {
			at, length, offset = at+1, nextLength, nextOffset
		}
		if length == lookahead {
			length = commonBytes(page, at, offset)
		}
		t.matches[count] = match{int32(at), int32(length), int32(offset)}
		at += length
	}
	return count
}
