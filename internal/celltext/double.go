package celltext

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
)

// AppendDouble is [AppendFloat] for 64 bits, and several times as fast from 2⁻¹¹ to 2⁵², where coordinates lie.
// There a double is a whole number and a fraction of up to 63 bits, and one multiplication gives its decimals exactly.
func AppendDouble(dst []byte, v float64) []byte {
	const hiddenBit, bias = 1 << 52, 1075
	raw := math.Float64bits(v)
	binaryPlaces := bias - raw>>52&0x7ff
	if binaryPlaces < 1 || binaryPlaces > 63 {
		return AppendFloat(dst, v, 64)
	}
	if v < 0 {
		dst = append(dst, '-')
	}
	mantissa := raw%hiddenBit + hiddenBit
	if whole := mantissa >> (binaryPlaces & 63); whole < uint64(len(smallWholes)) {
		spelled := smallWholes[whole]
		dst = binary.LittleEndian.AppendUint32(dst, spelled)[:len(dst)+int(spelled>>24)]
	} else {
		dst = strconv.AppendUint(dst, whole, 10)
	}
	fraction := mantissa << (-binaryPlaces & 63)
	if fraction == 0 {
		return dst
	}
	dst = append(dst, '.')
	last, isShort := eightDecimals(fraction, binaryPlaces)
	if !isShort {
		dst, last = appendLongDecimals(dst, fraction, binaryPlaces)
	}
	digits := eightDigits(last)
	return binary.LittleEndian.AppendUint64(dst, digits|eightZeros)[:len(dst)+8-bits.LeadingZeros64(digits)>>3]
}

const eightZeros = 0x30303030_30303030

// smallWholes holds the digits of each number, and their count in the top byte.
var smallWholes = func() (table [1000]uint32) {
	for n := range table {
		var spelled [4]byte
		spelled[3] = byte(len(strconv.AppendInt(spelled[:0], int64(n), 10)))
		table[n] = binary.LittleEndian.Uint32(spelled[:])
	}
	return table
}()

// eightDecimals returns the nearest to a fraction of 2⁶⁴, and whether they and no other eight give it back.
func eightDecimals(fraction, binaryPlaces uint64) (decimals uint64, suffice bool) {
	decimals, rest := bits.Mul64(fraction, 1e8)
	halfGap := uint64(1e8) << (^binaryPlaces & 63) // between two doubles, in the units of rest
	return decimals + rest>>63, binaryPlaces >= 27 && rest+halfGap < 2*halfGap
}

// appendLongDecimals leaves out the last group of eight that is not all zeros, and returns that.
func appendLongDecimals(dst []byte, fraction, binaryPlaces uint64) (_ []byte, last uint64) {
	decimals, places := shortestDecimals(fraction, binaryPlaces)
	if places <= 16 {
		decimals *= decimalScales[16-places]
	} else {
		first := (eightDigits(decimals/1e16) | eightZeros) >> (8 * (24 - places))
		dst, decimals = binary.LittleEndian.AppendUint64(dst, first)[:len(dst)+int(places-16)], decimals%1e16
	}
	if decimals%1e8 == 0 {
		return dst, decimals / 1e8
	}
	return binary.LittleEndian.AppendUint64(dst, eightDigits(decimals/1e8)|eightZeros), decimals % 1e8
}

var decimalScales = [...]uint64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
}

// shortestDecimals returns the decimals that give a fraction of 2⁶⁴ back, and end in as many zeros as any that do.
//
// It takes so many places that from 1 to 10 units lie between two doubles. So the nearest unit always reads back,
// and at most one multiple of ten does. The ends of that range are never whole units, so none is a close call.
func shortestDecimals(fraction, binaryPlaces uint64) (decimals, places uint64) {
	places = binaryPlaces*1233>>12 + 1 // times log₁₀ 2, rounded up
	scale := decimalScales[places]
	decimals, rest := bits.Mul64(fraction, scale)
	halfGap, halfGapRest := scale>>binaryPlaces>>1, scale<<(63-binaryPlaces)
	_, carry := bits.Add64(rest, halfGapRest, 0)
	_, borrow := bits.Sub64(rest, halfGapRest, 0)
	if round := (decimals + halfGap + carry) / 10 * 10; round > decimals-halfGap-borrow {
		return round, places
	}
	_, roundsUp := bits.Add64(rest, 1<<63-1, decimals&1) // a half goes to the even one
	return decimals + roundsUp, places
}

// eightDigits returns those of a number below 10⁸ in a byte each, the first in the lowest.
// Each step halves all the groups of digits at once, and divides by multiplying.
func eightDigits(n uint64) uint64 {
	fours := n/1e4 | n%1e4<<32
	hundreds := fours * 10486 >> 20 & 0x7f_0000007f
	pairs := hundreds | (fours-100*hundreds)<<16
	firsts := pairs * 103 >> 10 & 0x000f_000f_000f_000f
	return firsts | (pairs-10*firsts)<<8
}
