package wkbzstd

import "math/bits"

// quadFinder searches values of four bytes, whose top three may equal those of an earlier one.
type quadFinder struct {
	// seen holds, by hash, the latest position of a value's top bytes.
	seen    [1 << 11]int32
	matches [1 << 10]match
}

// quadReach is the offset beyond which a match of three bytes costs more than they do.
const quadReach = 4096

func (q *quadFinder) search(f *frameWriter, at, end int) {
	clear(q.seen[:])
	for at < end {
		stop := at + min(end-at, f.room(at)&^3, 4*len(q.matches))
		f.matchAll(q.find(f.page, at, stop))
		at = stop
	}
}

// find does not branch on whether a value has a match, which is close to a coin toss:
// each is stored in any case, and counted only if it is long and near enough.
func (q *quadFinder) find(page []byte, at, end int) []match {
	n := 0
	for ; at < end; at += 4 {
		v := load32(page, at)
		slot := &q.seen[uint64(v>>8)*goldenMix>>53]
		earlier := int(*slot)
		*slot = int32(at)
		same, offset := bits.LeadingZeros32(v^load32(page, earlier))>>3, at-earlier
		q.matches[uint(n)%uint(len(q.matches))] = match{int32(at + 4 - same), int32(same), int32(offset)}
		n += isPositive(min(same-minMatch+1, offset, quadReach-offset))
	}
	return q.matches[:n]
}
