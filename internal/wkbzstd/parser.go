package wkbzstd

import (
	"math"
	"math/bits"
	"slices"
)

// parser finds the cheapest way through a block, as a shortest path whose steps are
// literals and matches. Their prices come from how often each code occurred in the block before.
type parser struct {
	// For each position, the latest before it with the same hash of three bytes, and of six.
	short, long []int32
	heads       []int32
	nodes       []node
	matches     []match
	prices      prices
}

// node is the cheapest way found to a position: after a match, or after literals if length is 0.
type node struct {
	cost           int32
	length, offset int32
	literals       int32    // since the last match
	recent         [3]int32 // filled in when the search gets here
}

const (
	// How many earlier positions of each chain are tried.
	shortDepth, longDepth = 3, 6
	// longEnough is the length of a match that is taken without weighing any other.
	longEnough = 48
	// warmUp is the most of a page that is parsed beforehand, only to learn prices.
	warmUp = 24 << 10
)

func (p *parser) parse(f *frameWriter) {
	if len(f.page) < 16 {
		return
	}
	p.short = p.link(p.short, f.page, 3)
	p.long = p.link(p.long, f.page, 6)
	p.prices.guess(f)
	for range 2 {
		p.block(f, min(len(f.page)/4, warmUp))
		f.restartBlock()
	}
	for f.written < len(f.page) {
		p.block(f, f.blockEnd())
		f.writeUpTo(f.blockEnd())
	}
}

// link chains each position to the latest before it whose first bytes have the same hash, or to -1.
func (p *parser) link(chain []int32, page []byte, bytes int) []int32 {
	size := min(bits.Len(uint(len(page))), 17)
	p.heads = append(p.heads[:0], make([]int32, 1<<size)...)
	chain = slices.Grow(chain[:0], len(page))[:len(page)]
	for at := range len(page) - 7 {
		head := &p.heads[load64(page, at)<<(64-8*bytes&63)*goldenMix>>(64-size&63)]
		chain[at] = *head - 1
		*head = int32(at + 1)
	}
	return chain
}

// block gives the frame the matches up to a position, and learns the prices from them.
func (p *parser) block(f *frameWriter, end int) {
	page, start := f.page, f.written
	p.nodes = slices.Grow(p.nodes[:0], end-start+1)[:end-start+1]
	nodes := p.nodes
	for i := range nodes {
		nodes[i].cost = math.MaxInt32
	}
	nodes[0] = node{recent: [3]int32{int32(f.recent[0]), int32(f.recent[1]), int32(f.recent[2])}}
	for at := start; at < end; at++ {
		here := &nodes[at-start]
		if here.length > 0 {
			here.recent = remember(nodes[at-start-int(here.length)].recent, here.offset)
		}
		run := here.literals
		cost := here.cost + p.prices.literal[page[at]] + p.prices.run(run+1) - p.prices.run(run)
		if next := &nodes[at-start+1]; cost <= next.cost {
			next.cost = cost
			next.length = 0
			next.literals = run + 1
			next.recent = here.recent
		}
		if at+8 <= len(page) && at+minMatch <= end {
			if longest := p.tryMatches(page, at, end, nodes[at-start:]); longest >= longEnough {
				at += longest - 1
			}
		}
	}
	f.matchAll(p.traceBack(start))
	p.prices.learn(f, end)
}

// traceBack returns the matches on the cheapest way through a block that starts at a position.
func (p *parser) traceBack(start int) []match {
	nodes := p.nodes
	p.matches = p.matches[:0]
	for i := len(nodes) - 1; i > 0; i -= max(int(nodes[i].length), 1) {
		if n := &nodes[i]; n.length > 0 {
			p.matches = append(p.matches, match{int32(start+i) - n.length, n.length, n.offset})
		}
	}
	slices.Reverse(p.matches)
	return p.matches
}

// tryMatches improves the nodes that matches from a position reach, and returns the longest.
// ahead starts at that position. Offsets come from the cheapest to the dearest,
// so each is worth only the lengths that no earlier one had.
func (p *parser) tryMatches(page []byte, at, end int, ahead []node) (longest int) {
	here, first := &ahead[0], load64(page, at)
	base := here.cost + p.prices.run(0)
	longest = minMatch - 1
	try := func(offset, value int32) {
		length := bits.TrailingZeros64(first^load64(page, at-int(offset))) >> 3
		for same := length; same == 8 && at+length+8 <= len(page) && at+length < end; length += same {
			same = bits.TrailingZeros64(load64(page, at+length)^load64(page, at+length-int(offset))) >> 3
		}
		length = min(length, end-at)
		if length <= longest {
			return
		}
		cost := base + p.prices.offset[bits.Len32(uint32(value))&31]
		if length >= longEnough {
			longest = length - 1
		}
		for l := longest + 1; l <= length; l++ {
			if n, cost := &ahead[l], cost+p.prices.match(l); cost < n.cost {
				n.cost = cost
				n.length, n.offset = int32(l), offset
				n.literals = 0
			}
		}
		longest = length
	}
	hasLiterals := min(here.literals, 1)
	for i := 1 - hasLiterals; i < 3; i++ {
		if offset := here.recent[i]; int(offset) <= at {
			try(offset, i+hasLiterals)
		}
	}
	follow := func(chain []int32, depth int) {
		earlier := chain[at]
		for ; depth > 0 && earlier >= 0 && longest < longEnough; depth-- {
			offset := int32(at) - earlier
			if offset >= window {
				return
			}
			try(offset, offset+3)
			earlier = chain[earlier]
		}
	}
	follow(p.short, shortDepth)
	follow(p.long, longDepth)
	return longest
}

// remember returns the recent offsets after a match.
func remember(recent [3]int32, offset int32) [3]int32 {
	switch offset {
	case recent[0]:
		return recent
	case recent[1]:
		return [3]int32{offset, recent[0], recent[2]}
	}
	return [3]int32{offset, recent[0], recent[1]}
}
