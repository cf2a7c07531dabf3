package shapefile

import "math/bits"

// Padding is spaces or NULs, which differ in one bit. It is most of a .dbf, so it is skipped a word at a time.
const notPadding = ^uint64(0x2020202020202020)

func trimRight(b []byte) []byte {
	for ; len(b) >= 8; b = b[:len(b)-8] {
		if word := le.Uint64(b[len(b)-8:]) & notPadding; word != 0 {
			return b[:len(b)-bits.LeadingZeros64(word)/8]
		}
	}
	for len(b) > 0 && b[len(b)-1]&^' ' == 0 {
		b = b[:len(b)-1]
	}
	return b
}

func trimLeft(b []byte) []byte {
	for ; len(b) >= 8; b = b[8:] {
		if word := le.Uint64(b) & notPadding; word != 0 {
			return b[bits.TrailingZeros64(word)/8:]
		}
	}
	for len(b) > 0 && b[0]&^' ' == 0 {
		b = b[1:]
	}
	return b
}
