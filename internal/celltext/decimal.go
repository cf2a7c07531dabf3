package celltext

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
)

// decimal is a number as it was written: its value is mantissa × 10^exponent.
type decimal struct {
	mantissa    uint64 // wrapped around if there are more than 19 digits
	exponent    int
	digits      int // in the mantissa, with any leading zeros
	whole       int // digits before the separator
	negative    bool
	plus        bool
	leadingZero bool
	separator   byte // '.', ',' or 0
	scientific  bool
}

var powersOfTen = [...]uint64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18,
}

// scan reads a whole cell as a decimal number, and reports whether it is one.
func (d *decimal) scan(text []byte) bool {
	return len(text) > 0 && d.scanPrefix(text, ',') == len(text)
}

// scanPrefix reads the number with which text starts, and returns its length or 0.
// Its fraction follows a point or the other separator.
func (d *decimal) scanPrefix(text []byte, otherSeparator byte) int {
	if len(text) == 0 {
		return 0
	}
	d.negative, d.plus = text[0] == '-', text[0] == '+'
	start := count(d.negative) + count(d.plus)
	i := d.scanDigits(text, start)
	d.whole = i - start
	d.leadingZero = d.whole > 0 && text[start] == '0'
	if i < len(text) && (text[i] == '.' || text[i] == otherSeparator) {
		d.separator, start = text[i], i+1
		i = d.scanDigits(text, start)
		d.exponent = start - i
	}
	if d.digits = d.whole - d.exponent; d.digits == 0 {
		return 0
	}
	if i < len(text) && text[i]|0x20 == 'e' {
		return d.scanPower(text, i)
	}
	return i
}

// count compiles to no branch, which signs at random would mispredict.
func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

// scanDigits takes the digits from text[i] on into the mantissa, eight at a time, and returns their end.
// It looks at, but does not use, bytes between the length of text and its capacity.
func (d *decimal) scanDigits(text []byte, i int) int {
	mantissa := d.mantissa
	for ; cap(text)-i >= 8; i += 8 {
		word := binary.LittleEndian.Uint64(text[i:i+8]) ^ '0'*each
		n := min(leadingDigits(word), len(text)-i)
		mantissa = mantissa*powersOfTen[n] + valueOf(word<<uint(64-8*n))
		if n < 8 {
			d.mantissa = mantissa
			return i + n
		}
	}
	for ; i < len(text) && text[i]-'0' < 10; i++ {
		mantissa = mantissa*10 + uint64(text[i]-'0')
	}
	d.mantissa = mantissa
	return i
}

const each = 0x0101010101010101

// nonDigits sets the top bit of each byte that is above 9, and perhaps of later ones.
func nonDigits(word uint64) uint64 { return (word + 0x76*each | word) & (0x80 * each) }

// valueOf returns the number whose eight digits are the bytes of a word, the first lowest.
func valueOf(word uint64) uint64 {
	word = (word * (10<<8 + 1) >> 8) & 0x00ff00ff00ff00ff
	word = (word * (100<<16 + 1) >> 16) & 0x0000ffff0000ffff
	return word * (10000<<32 + 1) >> 32
}

// shortDigits returns the digits of text for [valueOf],
// if it is one to eight digits and nothing else, as most numbers are.
func shortDigits(text []byte) (word uint64, ok bool) {
	if uint(len(text)-1) >= 8 || cap(text) < 8 {
		return 0, false
	}
	word = (binary.LittleEndian.Uint64(text[:8]) ^ '0'*each) << (uint(64-8*len(text)) & 63)
	return word, nonDigits(word) == 0
}

// scanPower reads an exponent whose letter is text[e], and returns its end, or e if it has no digits.
func (d *decimal) scanPower(text []byte, e int) int {
	start, sign := e+1, 1
	if start < len(text) && (text[start] == '-' || text[start] == '+') {
		start, sign = start+1, 1-2*count(text[start] == '-')
	}
	i, power := start, 0
	for ; i < len(text) && text[i]-'0' < 10; i++ {
		power = min(power*10+int(text[i]-'0'), 1<<24)
	}
	if i == start {
		return e
	}
	d.scientific, d.exponent = true, d.exponent+sign*power
	return i
}

// isShortFraction reports whether the number is one 64-bit integer divided by another.
func (d *decimal) isShortFraction() bool {
	return d.digits <= 19 && uint(-d.exponent) < uint(len(powersOfTen))
}

// float returns the nearest double to the number, which was scanned from text.
func (d *decimal) float(text []byte) (float64, bool) {
	if !d.isShortFraction() {
		if d.separator == ',' {
			text = bytes.Replace(text, []byte(","), []byte("."), 1)
		}
		v, err := strconv.ParseFloat(string(text), 64)
		return v, err == nil
	}
	return math.Float64frombits(uint64(count(d.negative))<<63 | quotientBits(d.mantissa, -d.exponent)), true
}

// quotientBits returns the bits of the double that is nearest to a mantissa over a power of ten.
func quotientBits(mantissa uint64, power int) uint64 {
	if mantissa < 1<<53 { // both numbers are exact, so the one rounding is the right one
		return math.Float64bits(float64(int64(mantissa)) / float64(int64(powersOfTen[power])))
	}
	return longQuotientBits(mantissa, power)
}

func longQuotientBits(mantissa uint64, power int) uint64 {
	quotient, shift := divide(mantissa, powersOfTen[power])
	return math.Float64bits(float64(quotient)) - uint64(shift)<<52
}

// divide returns a fraction that is not zero, times 2^shift, as an integer of 61 or 62 bits.
// Its last bit is set if anything was cut off, so that it rounds to a double as the fraction would.
func divide(mantissa, divisor uint64) (quotient int64, shift int) {
	up, down := bits.LeadingZeros64(mantissa), bits.LeadingZeros64(divisor)
	q, remainder := bits.Div64(mantissa<<up>>3, mantissa<<up<<61, divisor<<down)
	return int64(q) | int64(count(remainder != 0)), 61 + up - down
}

// isNearItsDouble reports whether a short fraction surely lies within half of its last digit of a double.
func (d *decimal) isNearItsDouble() bool {
	if d.mantissa == 0 {
		return true
	}
	quotient, _ := divide(d.mantissa, powersOfTen[-d.exponent])
	miss := quotient - int64(float64(quotient))
	high, low := bits.Mul64(uint64(2*max(miss, -miss)+2), d.mantissa)
	return high == 0 && low < uint64(quotient)-1
}
