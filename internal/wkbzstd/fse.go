package wkbzstd

import "math/bits"

const (
	symbols     = 64 // more than any kind of code has
	minTableLog = 5
	maxTableLog = 8 // the most that all three kinds allow
)

// The modes in which a block can give a table.
const (
	modeSingleSymbol = 1
	modeDescribed    = 2
)

// fseTable encodes one kind of code with finite state entropy (RFC 8878, section 4.1).
// A state is a slot of the table plus the table's size.
type fseTable struct {
	counts [symbols]uint32

	log    uint32
	shares [symbols]uint32 // slots of each symbol
	moves  [symbols]move
	states [1 << maxTableLog]uint16 // by symbol, and then in order
}

// move is how to get from any state to one of a symbol's.
type move struct {
	// bitsBias, added to a state, gives the number of bits to emit, above bit 16.
	bitsBias uint32
	// first, added to what is left of the state, gives the index of the next one.
	first uint32
}

// build makes the table for its counts, which add up to total, and appends its description.
func (t *fseTable) build(out []byte, total, largestLog int) (_ []byte, mode byte) {
	used, commonest, last := 0, 0, 0
	for symbol, count := range t.counts {
		if count > 0 {
			used, last = used+1, symbol
		}
		if count > t.counts[commonest] {
			commonest = symbol
		}
	}
	if used == 1 {
		t.log = 0
		t.shares[last] = 1
		t.moves[last] = move{first: ^uint32(0)}
		t.states[0] = 1
		return append(out, byte(last)), modeSingleSymbol
	}
	t.log = uint32(min(max(bits.Len(uint(total))-3, bits.Len(uint(used))+1, minTableLog), largestLog))
	t.share(total, commonest)
	t.spread(last)
	return t.describe(out, last), modeDescribed
}

// share divides the slots among the symbols in proportion to their counts, with at least one each.
func (t *fseTable) share(total, commonest int) {
	size, given := uint32(1)<<t.log, uint32(0)
	for symbol, count := range t.counts {
		t.shares[symbol] = max((count*size+uint32(total)/2)/uint32(total), min(count, 1))
		given += t.shares[symbol]
	}
	for ; given > size; given-- {
		largest := commonest
		for symbol, share := range t.shares {
			if share > t.shares[largest] {
				largest = symbol
			}
		}
		t.shares[largest]--
	}
	t.shares[commonest] += size - given
}

// spread deals the slots out as a decoder does, and derives the moves from that.
func (t *fseTable) spread(last int) {
	var (
		owners [1 << maxTableLog]uint8
		next   [symbols]uint32
	)
	size := uint32(1) << t.log
	var slot, start uint32
	for symbol, share := range t.shares[:last+1] {
		for range share {
			owners[slot] = uint8(symbol)
			slot = (slot + size/2 + size/8 + 3) & (size - 1)
		}
		// A state must be shifted until it lies in [share, 2·share): by this many bits, or by one fewer.
		most := t.log + 1 - uint32(bits.Len32(share))
		t.moves[symbol] = move{most<<16 - share<<most, start - share}
		next[symbol] = start
		start += share
	}
	for slot, symbol := range owners[:size] {
		t.states[next[symbol]] = uint16(size) + uint16(slot)
		next[symbol]++
	}
}

// describe appends the shares, each in as few bits as the slots still left allow.
func (t *fseTable) describe(out []byte, last int) []byte {
	var room [2*symbols + 8]byte
	at := 0
	w := bitWriter{}.add(uint64(t.log-minTableLog), 4)
	left := uint32(1) << t.log
	for symbol := 0; symbol <= last; symbol++ {
		value := t.shares[symbol] + 1
		width := uint32(bits.Len32(left + 1))
		switch unused := uint32(1)<<width - left - 2; {
		case value < unused:
			width--
		case value >= 1<<(width-1):
			value += unused
		}
		w = w.add(uint64(value), width)
		left -= t.shares[symbol]
		if t.shares[symbol] == 0 {
			zeros := 0
			for ; t.shares[symbol+1] == 0; symbol++ {
				zeros++
			}
			for ; zeros >= 0; zeros -= 3 {
				w = w.add(uint64(min(zeros, 3)), 2)
			}
		}
		w, at = w.flush(room[:], at)
	}
	return append(out, room[:at+isPositive(int(w.count))]...)
}

// first returns a state that stands for a symbol.
func (t *fseTable) first(symbol uint8) uint32 {
	return uint32(t.states[t.moves[symbol].first+t.shares[symbol]])
}

var lowBits = [16]uint32{0, 1, 3, 7, 15, 31, 63, 127, 255}

// step emits the bits that lead a decoder to a state from one of the symbol's, and returns that one.
func (t *fseTable) step(w bitWriter, state uint32, symbol uint8) (bitWriter, uint32) {
	m := t.moves[symbol%symbols]
	n := (state + m.bitsBias) >> 16 & 15
	return w.add(uint64(state&lowBits[n]), n), uint32(t.states[uint8(state>>n+m.first)])
}

// end emits the state in which a decoder starts.
func (t *fseTable) end(w bitWriter, state uint32) bitWriter {
	return w.add(uint64(state-1<<t.log), t.log)
}
