package celltext

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// quickRoom is the capacity that [quickPrefix] needs: a minus, and a word for the whole part and three for the rest.
const quickRoom = 1 + 4*8

// quickPrefix is the quick way to read a number such as a coordinate: any minus, one to seven digits,
// and any point with a fraction, up to 19 digits in all. It returns a length of 0 for anything else.
// It does not look at what follows the number, and looks at, but does not use, bytes beyond the length of text.
func quickPrefix(text []byte) (v float64, length int) {
	if len(text) == 0 || cap(text) < quickRoom {
		return 0, 0
	}
	room := (*[quickRoom]byte)(text[:quickRoom])
	minus := count(room[0] == '-')
	word := binary.LittleEndian.Uint64(room[minus:]) ^ '0'*each
	whole := min(leadingDigits(word), len(text)-minus)
	if uint(whole-1) >= 7 {
		return 0, 0
	}
	mantissa, fraction := valueOf(word<<(uint(64-8*whole)&63)), 0
	length = minus + whole
	if length < len(text) && room[length] == '.' {
		length++
		for n := 8; n == 8 && fraction < 24; length, fraction = length+n, fraction+n {
			word = binary.LittleEndian.Uint64(room[length:]) ^ '0'*each
			n = min(leadingDigits(word), len(text)-length)
			mantissa = mantissa*powersOfTen[n] + valueOf(word<<uint(64-8*n))
		}
		if whole+fraction > 19 {
			return 0, 0
		}
	}
	return math.Float64frombits(uint64(minus)<<63 | quotientBits(mantissa, fraction)), length
}

// leadingDigits returns how many of a word's bytes, from the lowest on, are below 10.
func leadingDigits(word uint64) int { return bits.TrailingZeros64(nonDigits(word)) >> 3 }

// isoDate reads a text that is a date such as 2020-01-31 and nothing else.
func isoDate(text []byte) (year, month, day int, ok bool) {
	if len(text) != len("2020-01-31") || text[4] != '-' || text[7] != '-' {
		return 0, 0, 0, false
	}
	le := binary.LittleEndian
	word := (uint64(le.Uint32(text)) | uint64(le.Uint16(text[5:]))<<32 | uint64(le.Uint16(text[8:]))<<48) ^ '0'*each
	pairs := word*10 + word>>8
	year, month, day = int(byte(pairs))*100+int(byte(pairs>>16)), int(byte(pairs>>32)), int(byte(pairs>>48))
	return year, month, day, nonDigits(word) == 0 && isDate(year, month, day)
}
