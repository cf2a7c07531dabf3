package parquetio

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
)

// bounds returns copies of the least and greatest of the values between two offsets, or nil if there are none.
// A NaN leaves none either, since readers disagree on where it sorts and would prune wrongly.
func (c *column) bounds(start, end int) (low, high []byte) {
	order := c.Order()
	switch {
	case start == end || order == Unordered:
		return nil, nil
	case order < Bytewise:
		return order.numberBounds(c.Values[start:end], c.ValueSize)
	case order == Bytewise && c.ValueSize == 0:
		c.Values = slices.Grow(c.Values, 8)
		low, high = arrayBounds(c.Values[start:end])
	default:
		low, _ = c.Next(start)
		high = low
		for start < end {
			var value []byte
			if value, start = c.Next(start); order.Compare(value, low) < 0 {
				low = value
			} else if order.Compare(value, high) > 0 {
				high = value
			}
		}
	}
	return append([]byte{}, low...), append([]byte{}, high...)
}

// arrayBounds returns the least and greatest of values that each follow their length. Eight bytes of memory follow all.
func arrayBounds(values []byte) (low, high []byte) {
	low = values[4 : 4+binary.LittleEndian.Uint32(values)]
	high = low
	for at := 0; ; {
		if at = skipBetween(values, at, firstBytes(low), firstBytes(high)); at == len(values) {
			return low, high
		}
		value := values[at+4:][:binary.LittleEndian.Uint32(values[at:])]
		if at += 4 + len(value); bytes.Compare(value, low) < 0 {
			low = value
		} else if bytes.Compare(value, high) > 0 {
			high = value
		}
	}
}

// skipBetween returns the offset of the next value whose first bytes do not lie strictly between two others.
// Within its caller, the loop would run out of registers.
//
//go:noinline
func skipBetween(values []byte, at int, lowest, highest uint64) int {
	for at < len(values) {
		head := values[at : at+12]
		size := int(binary.LittleEndian.Uint32(head))
		if first := binary.BigEndian.Uint64(head[4:]) & firstMasks[min(size, 8)]; first <= lowest || first >= highest {
			break
		}
		at += 4 + size
	}
	return at
}

// firstMasks keeps so many of the top bytes of a word.
var firstMasks = func() (masks [9]uint64) {
	for size := range masks {
		masks[size] = ^(math.MaxUint64 >> (8 * size))
	}
	return masks
}()

// firstBytes returns the first eight bytes of a value, with zeros for any that it lacks, as a number.
func firstBytes(value []byte) uint64 {
	return binary.BigEndian.Uint64(value[:8]) & firstMasks[min(len(value), 8)]
}

// numberBounds is [column.bounds] for numbers of 4 or 8 bytes.
func (o Order) numberBounds(values []byte, size int) (low, high []byte) {
	lowest, highest := o.ranking().extremes(values, size)
	low, high = o.ranking().value(lowest, size), o.ranking().value(highest, size)
	if o != Floating {
		return low, high
	}
	if math.IsNaN(Float(low)) || math.IsNaN(Float(high)) {
		return nil, nil
	}
	if Float(low) == 0 { // Parquet wants -0 as a minimum and +0 as a maximum
		low[size-1] = 0x80
	}
	if Float(high) == 0 {
		high[size-1] = 0
	}
	return low, high
}

// ranking maps numbers, in the top of a word, to unsigned ones that compare in the same way.
type ranking struct {
	sign     uint64 // is flipped in every number
	negative uint64 // and these bits too, in one below zero
}

func (o Order) ranking() ranking {
	switch o {
	case Signed:
		return ranking{sign: 1 << 63}
	case Floating:
		return ranking{sign: 1 << 63, negative: 1<<63 - 1}
	}
	return ranking{}
}

func (r ranking) of(word uint64) uint64 { return word ^ r.sign ^ uint64(int64(word)>>63)&r.negative }

// value returns the number of a size that has a rank.
func (r ranking) value(rank uint64, size int) []byte {
	word := r.of(rank^r.sign) ^ r.sign
	return binary.LittleEndian.AppendUint64(nil, word)[8-size:]
}

// plainExtremes is the twin of [ranking.extremes] that needs no vector instructions.
func (r ranking) plainExtremes(values []byte, size int) (lowest, highest uint64) {
	lowest = math.MaxUint64
	if size == 4 {
		for ; len(values) > 4; values = values[4:] {
			rank := r.of(uint64(binary.LittleEndian.Uint32(values)) << 32)
			lowest, highest = min(lowest, rank), max(highest, rank)
		}
	}
	for ; len(values) > 8; values = values[8:] {
		rank := r.of(binary.LittleEndian.Uint64(values))
		lowest, highest = min(lowest, rank), max(highest, rank)
	}
	last := r.of(topOf(values)) // apart from the loops, which then need not guard against an empty rest
	return min(lowest, last), max(highest, last)
}

// topOf returns a number of 4 or 8 bytes in the top of a word.
func topOf(value []byte) uint64 {
	if len(value) == 4 {
		return uint64(binary.LittleEndian.Uint32(value)) << 32
	}
	return binary.LittleEndian.Uint64(value)
}
