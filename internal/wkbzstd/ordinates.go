package wkbzstd

import (
	"encoding/binary"
	"math/bits"
)

// ordinateFinder searches numbers of eight bytes. It tries two matches for each: its top bytes
// against a neighbour, and its low bytes against the latest number that had the same.
// Those recur where vertices are shared, and where coordinates were rounded to decimals.
type ordinateFinder struct {
	*frameWriter
	// seen holds, by hash, the latest position of a number's low bytes.
	seen  []int32
	shift uint64
}

const (
	// lowBytes is how many must recur to be worth an offset of their own, which costs about four.
	lowBytes = 5
	// lowMix, as a factor, mixes the low bytes of a word into its top bits, and drops the others.
	lowMix = 0x7c15_9e37_79 << (64 - 8*lowBytes)
)

func (f *ordinateFinder) start(to *frameWriter) {
	size := min(max(bits.Len(uint(len(to.page)/8)), 8), 17)
	f.frameWriter, f.shift = to, uint64(64-size)
	f.seen = append(f.seen[:0], make([]int32, 1<<size)...)
}

func (f *ordinateFinder) slot(v uint64) *int32 { return &f.seen[v*lowMix>>(f.shift&63)] }

// numbers searches a range that holds nothing else.
func (f *ordinateFinder) numbers(at, end int) {
	const sample = 256
	if end-at > 8 {
		f.ordinates(at+8+zeroLowBytes(f.page[at:min(end, at+sample)]), end, 8)
	}
}

// zeroLowBytes returns how many low bytes are 0 in each of some numbers, as they are in doubles that were
// floats, whole or rounded on a binary grid. A search that starts so much later takes them with the top bytes
// of the number before, in one match.
func zeroLowBytes(numbers []byte) int {
	var all uint64
	for ; len(numbers) >= 8; numbers = numbers[8:] {
		all |= binary.LittleEndian.Uint64(numbers)
	}
	return bits.TrailingZeros64(all) >> 3 & 7
}

// ordinates searches a range, in which each number's neighbour lies so many bytes back.
func (f *ordinateFinder) ordinates(at, end, back int) {
	for end-at >= 8 {
		stop := at + min(end-at, f.room(at))&^7
		for at < stop {
			if f.covered == at && f.recent[0] == back {
				if at = tops(f, at, stop); at == stop {
					break
				}
			}
			at = f.ordinate(at, stop, back, 0)
		}
	}
	if at < end { // the start was put off by zero bytes, and this is what is left of the last number
		f.room(at)
		if top := min(sameTop(load64(f.page, end-8), load64(f.page, end-8-back)), end-at); top >= minMatch {
			f.match(end-top, top, back)
		}
	}
}

// ordinate searches one number, or all up to end that repeat with it, and returns where the next starts.
// If it ends with a match of its top, that takes in so many bytes more, which are known to repeat too.
func (f *ordinateFinder) ordinate(at, end, back, more int) (next int) {
	v := load64(f.page, at)
	top := sameTop(v, load64(f.page, at-back))
	if top == 8 {
		return f.repeat(at, end, back)
	}
	slot := f.slot(v)
	earlier := int(*slot)
	*slot = int32(at)
	low := bits.TrailingZeros64(v^load64(f.page, earlier)) >> 3
	if offset := at - earlier; low >= lowBytes && top < lowBytes && offset < window {
		switch {
		case low == 8:
			return f.repeat(at, end, offset)
		case top == minMatch:
			f.match(at, lowBytes, offset)
		case top < minMatch:
			reach := f.reachBack(at, offset)
			f.match(at-reach, reach+low, offset)
			top = min(top, 8-low)
		}
	}
	if top+more >= minMatch {
		f.match(at+8-top, top+more, back)
	}
	return at + 8
}

// repeat matches the whole numbers from a position on that repeat at an offset, and returns their end.
func (f *ordinateFinder) repeat(at, end, offset int) int {
	reach, length := f.reachBack(at, offset), commonBytes(f.page[:end], at, offset)&^7
	f.match(at-reach, reach+length, offset)
	return at + length
}

// topsPlain is the inner loop, for numbers that follow a match and share their top with those at its offset.
// It returns where it met one that does not, or that repeats whole. It does what ordinate would, only sooner.
func topsPlain(f *ordinateFinder, at, end int) int {
	page, back := f.page, f.recent[0]
	literals, s := &f.literals, &f.sequences
	for ; at < end; at += 8 {
		v := load64(page, at)
		top := uint32(sameTop(v, load64(page, at-back)))
		if top < minMatch || top == 8 {
			break
		}
		slot := f.slot(v)
		offset, difference := at-int(*slot), v^load64(page, int(*slot))
		recurs := difference<<(64-8*lowBytes) == 0 && top < lowBytes && offset < window
		if recurs && difference == 0 {
			break
		}
		*slot = int32(at)
		run := 8 - top
		if recurs && run == lowBytes {
			s.add(0, lowBytes, uint32(offset+3))
			f.recent[1], f.recent[2] = offset, f.recent[1]
			run = 0
		}
		binary.LittleEndian.PutUint64(literals.bytes[literals.count%maxBlock:], v)
		literals.count += int(run)
		// The offset is the latest after literals, and the one before that after a match. Both have the code 0.
		s.addCodes(newSequence(run, 0, top-minMatch, 0))
	}
	f.covered = at
	return at
}

// sameTop returns how many top bytes two words share.
func sameTop(a, b uint64) int { return bits.LeadingZeros64(a^b) >> 3 }
