package wkbzstd

import (
	"encoding/binary"
	"math/bits"
)

// goldenMix, as a factor, mixes a word into its top bits.
const goldenMix = 0x9e3779b97f4a7c15

func isPositive(v int) int { return int(uint64(-v) >> 63) }

func load32(b []byte, at int) uint32 { return binary.LittleEndian.Uint32(b[at : at+4 : at+4]) }
func load64(b []byte, at int) uint64 { return binary.LittleEndian.Uint64(b[at : at+8 : at+8]) }

// commonBytes returns how many bytes from a position on repeat those offset bytes before.
func commonBytes(b []byte, start, offset int) int {
	at := start
	for ; at+8 <= len(b); at += 8 {
		if difference := load64(b, at) ^ load64(b, at-offset); difference != 0 {
			return at - start + bits.TrailingZeros64(difference)>>3
		}
	}
	for at < len(b) && b[at] == b[at-offset] {
		at++
	}
	return at - start
}
