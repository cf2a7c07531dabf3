package wkbzstd

import "math"

// perBit is the unit of prices.
const perBit = 16

// prices tells what each part of a sequence takes in the frame, with its extra bits.
type prices struct {
	literal [256]int32
	offset  [32]int32 // by the bit length of the offset's value
	// By length. Longer ones cost as much as the last.
	runs, matches [128]int32
}

func (p *prices) run(length int32) int32 { return p.runs[min(length, 127)&127] }
func (p *prices) match(length int) int32 { return p.matches[min(length-minMatch, 127)&127] }

// guess prices literals by the start of the page, and all codes alike, as the frame has no match yet.
func (p *prices) guess(f *frameWriter) { p.learn(f, min(len(f.page), warmUp)) }

// learn takes the prices from the block at hand, up to a position.
func (p *prices) learn(f *frameWriter, end int) {
	counts := countBytes(f.literals.bytes[:f.literals.count])
	for _, b := range f.page[f.covered:end] {
		counts[b]++
	}
	s := &f.sequences
	priceByCount(p.literal[:], counts[:], perBit) // a Huffman code is at least a bit long
	var runs, offsets, matches [symbols]int32
	priceByCount(runs[:], s.runs.counts[:], 0)
	priceByCount(offsets[:], s.offsets.counts[:], 0)
	priceByCount(matches[:], s.lengths.counts[:], 0)
	for code := range len(p.offset) - 1 {
		p.offset[code+1] = offsets[code] + int32(code)*perBit
	}
	for length := range p.runs {
		run := runCodes.of(uint32(length))
		p.runs[length] = runs[run.code] + int32(run.bits)*perBit
		matched := lengthCodes.of(uint32(length))
		p.matches[length] = matches[matched.code] + int32(matched.bits)*perBit
	}
}

// priceByCount leaves what has not occurred within reach, or it never would.
func priceByCount(prices []int32, counts []uint32, least int32) {
	total := 0.0
	for _, n := range counts {
		total += float64(n)
	}
	unseen := 1 + total/4096
	for i, n := range counts {
		prices[i] = max(int32(perBit*math.Log2((total+unseen*16)/(float64(n)+unseen))), least)
	}
}
