package celltext

import (
	"bytes"
	"math"
	"strconv"
)

func (d *decimal) integer() (int64, bool) {
	if d.separator != 0 || d.scientific || d.digits > 19 {
		return 0, false
	}
	if d.negative {
		return -int64(d.mantissa), d.mantissa <= 1<<63
	}
	return int64(d.mantissa), d.mantissa <= math.MaxInt64
}

// fitsDouble reports whether the nearest double, printed to as many digits, gives the number back.
func (d *decimal) fitsDouble(text []byte) bool {
	if d.digits <= 15 && d.exponent > -290 && d.exponent < 290 {
		return true
	}
	if d.isShortFraction() && d.isNearItsDouble() {
		return true
	}
	v, ok := d.float(text)
	var typedSpace, printedSpace [48]byte
	typed := significantDigits(typedSpace[:0], text)
	if !ok || len(typed) == 0 || v == 0 {
		return ok && len(typed) == 0
	}
	if d.separator != 0 { // zeros that pad a fraction say nothing
		typed = typed[:max(len(bytes.TrimRight(typed, "0")), len(typed)-(d.digits-d.whole))]
	}
	nearest := strconv.AppendFloat(printedSpace[:0], v, 'e', len(typed)-1, 64)
	if bytes.Equal(typed, significantDigits(printedSpace[:0], nearest)) {
		return true
	}
	// The shortest digits that name a double are not always the nearest ones.
	shortest := strconv.AppendFloat(printedSpace[:0], v, 'e', -1, 64)
	return bytes.Equal(typed, significantDigits(printedSpace[:0], shortest))
}

// significantDigits appends the digits of a number's mantissa from the first that is not zero. It can work in place.
func significantDigits(dst, number []byte) []byte {
	for _, c := range number {
		if c|0x20 == 'e' {
			break
		}
		if c-'1' < 9 || c == '0' && len(dst) > 0 {
			dst = append(dst, c)
		}
	}
	return dst
}

// mayBeGrouped reports whether the number is written as 1,234 or 1.234.
func (d *decimal) mayBeGrouped() bool {
	return d.digits-d.whole == 3 && uint(d.whole-1) < 3 && !d.leadingZero && !d.scientific
}

// classifyNumber is [Classify] for numbers in plain digits.
func classifyNumber(cell []byte) (Kind, Marks) {
	var d decimal
	if !d.scan(cell) || d.leadingZero && d.whole > 1 { // 007 is a code
		return Word, 0
	}
	var marks Marks
	switch {
	case d.separator == '.' && d.mayBeGrouped():
		return Integer, EitherPoint
	case d.separator == '.':
		marks = DecimalPoint
	case d.separator == ',' && (d.whole == 0 || d.digits == d.whole):
		return Word, 0
	case d.separator == ',' && d.mayBeGrouped():
		return Integer, EitherComma
	case d.separator == ',':
		marks = DecimalComma
	case d.plus && d.digits > 6 && !d.scientific: // a telephone number
		return Word, 0
	}
	_, isInteger := d.integer()
	switch isDouble := d.fitsDouble(cell); {
	case isInteger && isDouble:
		return Integer, 0
	case isInteger:
		return LongInteger, 0
	case !isDouble:
		return Word, 0
	case d.scientific && !bytes.ContainsAny(cell, ".,+-"):
		return BareExponent, 0
	}
	return Fraction, marks
}

// Number is [Float] for numbers in any spelling, and for NaN and the infinities. See [geo.Spelling] for thousands.
func Number(text []byte, thousands byte) (float64, bool) {
	if v, length := quickPrefix(text); length == len(text) && length > 0 && thousands != '.' {
		return v, true
	}
	var d decimal
	if !d.scan(text) {
		return unusualNumber(text, thousands)
	}
	d.dropThousands(thousands)
	return d.float(text)
}

func unusualNumber(text []byte, thousands byte) (float64, bool) {
	var room [maxGrouped]byte
	var d decimal
	plain, _ := ungroup(room[:0], text)
	if !d.scan(plain) {
		return parseNonFinite(plain)
	}
	d.dropThousands(thousands)
	return d.float(plain)
}

// dropThousands makes a whole number of 1,234, if its mark is the one that sets off thousands.
func (d *decimal) dropThousands(mark byte) {
	if d.separator == mark && d.mayBeGrouped() {
		d.separator, d.exponent, d.whole = 0, 0, d.digits
	}
}

// wholeNumber is [Int] for numbers in any spelling.
func wholeNumber(text []byte, thousands byte) (int64, bool) {
	if v, ok := Int(text); ok {
		return v, true
	}
	var room [maxGrouped]byte
	var d decimal
	if plain, _ := ungroup(room[:0], text); !d.scan(plain) {
		return 0, false
	}
	d.dropThousands(thousands)
	return d.integer()
}

func parseNonFinite(text []byte) (float64, bool) {
	c, sign := cursor{text}, 1
	if len(text) < len("inf") || len(text) > len("-infinity") {
		return 0, false
	}
	if text[0] == '-' || text[0] == '+' {
		c.rest, sign = text[1:], 1-2*count(text[0] == '-')
	}
	if c.skip("nan") {
		return math.NaN(), len(c.rest) == 0
	}
	return math.Inf(sign), c.skipAny("infinity", "inf") && len(c.rest) == 0
}

// Float returns the nearest double to a decimal number with a point or a comma.
func Float(text []byte) (float64, bool) {
	var d decimal
	if !d.scan(text) {
		return 0, false
	}
	return d.float(text)
}

// FloatPrefix returns the nearest double to the number with which text starts, and its length.
// The length is 0 if there is none, or it is too large. A comma ends the number.
func FloatPrefix(text []byte) (v float64, length int) {
	if v, length = quickPrefix(text); length > 0 && (length == len(text) || text[length]|0x20 != 'e') {
		return v, length
	}
	var d decimal
	if length = d.scanPrefix(text, '.'); length == 0 {
		return 0, 0
	}
	v, ok := d.float(text[:length])
	if !ok {
		return 0, 0
	}
	return v, length
}

// Int parses a whole number.
func Int(text []byte) (int64, bool) {
	if word, ok := shortDigits(text); ok {
		return int64(valueOf(word)), true
	}
	var d decimal
	if !d.scan(text) {
		return 0, false
	}
	if d.digits > 19 && d.separator == 0 { // leading zeros, perhaps
		v, err := strconv.ParseInt(string(text), 10, 64)
		return v, err == nil
	}
	return d.integer()
}

// FitsDouble reports whether text is a decimal number that the nearest double, printed to as many digits, gives back.
func FitsDouble(text []byte) bool {
	var d decimal
	return d.scan(text) && d.fitsDouble(text)
}
