package parquetio

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"
)

// Order is how the values of a leaf compare in its statistics.
type Order uint8

// The orders that Parquet defines.
const (
	Unordered Order = iota
	Signed          // little-endian integers
	Unsigned
	Floating
	Bytewise
	BigSigned // decimals: big-endian two's complement of any length
)

// Order returns the order that the leaf's type defines.
func (l *Leaf) Order() Order {
	converted, hasConverted := l.ConvertedType.Get()
	decimal := hasConverted && converted == deprecated.Decimal
	unsigned := hasConverted && converted >= deprecated.Uint8 && converted <= deprecated.Uint64
	switch t := l.LogicalType.Value.(type) {
	case *format.IntType:
		unsigned = !t.IsSigned
	case *format.DecimalType:
		decimal = true
	case *format.Float16Type, *format.GeometryType, *format.GeographyType, *format.NullType:
		return Unordered
	}
	switch physical := l.Type.V; {
	case physical == format.Int96 || hasConverted && converted == deprecated.Interval:
		return Unordered
	case physical == format.Float || physical == format.Double:
		return Floating
	case physical == format.Int32 || physical == format.Int64:
		if unsigned {
			return Unsigned
		}
		return Signed
	case decimal:
		return BigSigned
	}
	return Bytewise
}

// Compare compares two values of a leaf that has this order. Neither may be NaN.
func (o Order) Compare(a, b []byte) int {
	switch o {
	case Signed, Unsigned, Floating:
		if o == Floating && Float(a) == Float(b) { // the two zeros
			return 0
		}
		return cmp.Compare(o.rank(a), o.rank(b))
	case BigSigned:
		return compareBigSigned(a, b)
	}
	return bytes.Compare(a, b)
}

// rank maps a number of 4 or 8 bytes to one that compares in the same way.
func (o Order) rank(value []byte) uint64 { return o.ranking().of(topOf(value)) }

// Float returns a FLOAT or DOUBLE value, or NaN if it has the length of neither.
func Float(value []byte) float64 {
	switch len(value) {
	case 4:
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(value)))
	case 8:
		return math.Float64frombits(binary.LittleEndian.Uint64(value))
	}
	return math.NaN()
}

func compareBigSigned(a, b []byte) int {
	digit := func(v []byte, fromEnd int) byte {
		if fromEnd < len(v) {
			return v[len(v)-1-fromEnd]
		} else if len(v) > 0 {
			return byte(int8(v[0]) >> 7)
		}
		return 0
	}
	top := max(len(a), len(b))
	order := cmp.Compare(int8(digit(a, top)), int8(digit(b, top)))
	for i := top - 1; i >= 0 && order == 0; i-- {
		order = cmp.Compare(digit(a, i), digit(b, i))
	}
	return order
}

// countsNaNs reports whether the leaf is of a type whose statistics must say how many values are NaN.
func (l *Leaf) countsNaNs() bool {
	_, isHalf := l.LogicalType.Value.(*format.Float16Type)
	return l.Type.V == format.Float || l.Type.V == format.Double || isHalf && l.Width() == 2
}

// The bits of a FLOAT16.
const halfSign, halfInfinity = 0x8000, 0x7c00

// nansBetween counts the NaNs among the values between two offsets of a column that [Leaf.countsNaNs].
func (c *column) nansBetween(start, end int) (count int64) {
	for value := range slices.Chunk(c.Values[start:end], c.ValueSize) {
		if c.ValueSize == 2 {
			if binary.LittleEndian.Uint16(value)&^halfSign > halfInfinity {
				count++
			}
		} else if math.IsNaN(Float(value)) {
			count++
		}
	}
	return count
}

// maxBound is the length to which bounds are cut, since every reader fetches them with the footer.
const maxBound = 32

// setBounds puts bounds in the statistics, shortened if they are long.
func (c *column) setBounds(s *format.Statistics, low, high []byte) {
	if len(low) > maxBound || len(high) > maxBound {
		switch c.LogicalType.Value.(type) {
		case nil, *format.StringType:
		default:
			return // half a JSON document is no valid bound
		}
		if c.ValueSize > 0 || c.Order() != Bytewise {
			return
		}
	}
	if len(low) > maxBound {
		cut := maxBound
		for cut > 0 && !utf8.RuneStart(low[cut]) {
			cut--
		}
		low = bytes.Clone(low[:cut])
		s.IsMinValueExact.Set(false)
	}
	if len(high) > maxBound {
		if high = above(high); high == nil {
			*s = format.Statistics{NullCount: s.NullCount}
			return
		}
		s.IsMaxValueExact.Set(false)
	}
	s.MinValue, s.MaxValue = low, high
}

// above returns a short value that is greater than a long one, and is valid UTF-8 if that is.
// It is nil if there is none.
func above(value []byte) []byte {
	for cut := maxBound - 1; cut >= 0; cut-- {
		if r, _ := utf8.DecodeRune(value[cut:]); r != utf8.RuneError && utf8.ValidRune(r+1) {
			return utf8.AppendRune(bytes.Clone(value[:cut]), r+1)
		}
	}
	return nil
}
