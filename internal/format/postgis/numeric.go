package postgis

import (
	"bytes"
	"errors"
	"fmt"
	"math/bits"

	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/celltext"
	"github.com/geoparq/geoparq/internal/parquetio"
	"github.com/geoparq/geoparq/internal/suggest"
)

// maxPrecision is that of Arrow's widest decimal. Wider columns are text.
const maxPrecision = 76

// numericType returns how a numeric with a type modifier is stored. mode is Options.Numeric.
func numericType(modifier int32, mode string, asDouble bool) (parquetio.Node, geo.Conversion) {
	precision := int(modifier-4) >> 16
	scale := int((modifier - 4) << 21 >> 21) // since PostgreSQL 15 it has a sign
	if scale < 0 {                           // the zeros before the point need digits too
		precision -= scale
		scale = 0
	}
	precision = max(precision, scale)
	switch bare := modifier < 0; {
	case asDouble || bare && mode != "text":
		return parquetio.NodeOf("", geo.Float64), numericToDouble(asDouble || mode == "double")
	case bare || precision > maxPrecision:
		return parquetio.NodeOf("", geo.Text), numericToText
	}
	node := parquetio.DecimalNode(precision, scale)
	if precision > 38 { // DuckDB misreads such a decimal unless it fills whole 64-bit words
		node.TypeLength.Set(32)
	}
	return node, numericToDecimal(node, scale)
}

// appendNumeric appends a numeric as psql shows it or, given a scale, as the whole number of that unit.
// The binary form is a count of base-10,000 digits, the weight of the first, a sign,
// the scale to show, and the digits.
func appendNumeric(dst, value []byte, scale int) ([]byte, error) {
	if len(value) < 8 || len(value) != 8+2*int(be.Uint16(value)) {
		return dst, errProtocol
	}
	weight := int(int16(be.Uint16(value[2:])))
	digits := value[8:]
	switch be.Uint16(value[4:]) {
	case 0:
	case 0x4000:
		dst = append(dst, '-')
	case 0xD000:
		return append(dst, "Infinity"...), nil
	case 0xF000:
		return append(dst, "-Infinity"...), nil
	default:
		return append(dst, "NaN"...), nil
	}
	appendGroup := func(i int) {
		d := uint16(0)
		if i >= 0 && 2*i < len(digits) {
			d = be.Uint16(digits[2*i:])
		}
		dst = append(dst, byte('0'+d/1000%10), byte('0'+d/100%10), byte('0'+d/10%10), byte('0'+d%10))
	}
	start := len(dst)
	if weight < 0 {
		dst = append(dst, '0')
	}
	for i := 0; i <= weight; i++ {
		appendGroup(i)
	}
	significant := max(len(bytes.TrimLeft(dst[start:], "0")), 1)
	zeros := len(dst) - start - significant
	dst = append(dst[:start], dst[start+zeros:]...)
	if scale < 0 {
		scale = int(be.Uint16(value[6:]))
		if scale > 0 {
			dst = append(dst, '.')
		}
	}
	end := len(dst) + scale
	for i := weight + 1; len(dst) < end; i++ {
		appendGroup(i)
	}
	return dst[:end], nil
}

func numericToText(dst, value []byte) ([]byte, error) { return appendNumeric(dst, value, -1) }

func numericToDouble(round bool) geo.Conversion {
	parse := celltext.Parser(geo.Float64)
	return func(dst, value []byte) ([]byte, error) {
		scratch, err := appendNumeric(append(dst, make([]byte, 8)...), value, -1)
		if err != nil {
			return dst, err
		}
		text := scratch[len(dst)+8:]
		finite := text[len(text)-1] <= '9'
		if !round && finite && !celltext.FitsDouble(text) {
			return dst, fmt.Errorf("%s does not fit a double; Options.PostGIS.Numeric double rounds such values, "+
				"and Options.PostGIS.Numeric text keeps every digit", suggest.Quote(text))
		}
		if scratch, err = parse(scratch[:len(dst)], text); err != nil {
			return dst, fmt.Errorf("%w; Options.PostGIS.Numeric text keeps it", err)
		}
		return scratch, nil
	}
}

func numericToDecimal(node parquetio.Node, scale int) geo.Conversion {
	width := (&parquetio.Leaf{Node: node}).Width()
	return func(dst, value []byte) ([]byte, error) {
		scratch, err := appendNumeric(dst, value, scale)
		if err != nil {
			return dst, err
		}
		text := scratch[len(dst):]
		if text[len(text)-1] > '9' {
			return dst, errors.New("a decimal cannot hold NaN; " +
				"keep it with Options.Input.Types NAME=double or Options.Input.Types NAME=text")
		}
		n := parseWide(text)
		dst = scratch[:len(dst)]
		if node.Type.V != format.FixedLenByteArray {
			return le.AppendUint64(dst, n[0])[:len(dst)+width], nil
		}
		var whole [8 * len(n)]byte
		for i, word := range n {
			be.PutUint64(whole[len(whole)-8*(i+1):], word)
		}
		return append(dst, whole[len(whole)-width:]...), nil
	}
}

// parseWide reads an integer of up to maxPrecision digits as two's complement, with the low word first.
func parseWide(text []byte) (n [4]uint64) {
	digits, negative := bytes.CutPrefix(text, []byte("-"))
	for len(digits) > 0 {
		count := min(len(digits), 19) // as many as fit a word
		factor := uint64(1)
		carry := uint64(0)
		for _, digit := range digits[:count] {
			factor *= 10
			carry = 10*carry + uint64(digit-'0')
		}
		for i := range n {
			high, low := bits.Mul64(n[i], factor)
			low, overflow := bits.Add64(low, carry, 0)
			n[i] = low
			carry = high + overflow
		}
		digits = digits[count:]
	}
	if negative {
		var borrow uint64
		for i := range n {
			n[i], borrow = bits.Sub64(0, n[i], borrow)
		}
	}
	return n
}
