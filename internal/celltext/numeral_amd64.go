//go:build amd64 && !purego

package celltext

import (
	"bytes"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/simd"
)

// layout says how to read the numerals that have their minus and point in the same places.
type layout struct {
	// shuffle moves the digits to the end of a register, behind zeros.
	shuffle [16]byte
	divisor float64 // with the sign
	sign    int8
	present uint8 // 1, or 0 for a null
	// types has a bit for each of asInteger and asDouble that the numeral is.
	types      uint8
	firstDigit uint8
	// forms holds the numeral's form, and that which it has if its first digit is 0.
	forms [2]uint8
	_     [2]byte
}

const (
	asInteger = 1 << iota
	asDouble
)

// layouts are found by the cell's tag, the place of the point or 0, and whether there is a minus.
// Places count from the tag.
var layouts [17][16][2]layout

func init() {
	for tag := range layouts {
		for point := range max(tag, 1) {
			for minus := range layouts[tag][point] {
				layouts[tag][point][minus] = newLayout(tag, point, minus)
			}
		}
	}
}

func newLayout(tag, point, minus int) layout {
	const zero = 0x80 // to a shuffle
	l := layout{shuffle: [16]byte(bytes.Repeat([]byte{zero}, 16)), divisor: 1, forms: [2]uint8{otherForm, otherForm}}
	if tag == 0 {
		l.types, l.forms = asInteger|asDouble, [2]uint8{nullForm, nullForm}
		return l
	}
	example, digits := []byte("#111111111111111")[:tag], 0
	for at := tag - 1; at > minus; at-- {
		if at == point {
			example[at], l.divisor = '.', float64(powersOfTen[digits])
			continue
		}
		digits++
		l.shuffle[len(l.shuffle)-digits] = byte(at)
	}
	if digits == 0 {
		return l
	}
	l.sign, l.present, l.firstDigit = int8(1-2*minus), 1, uint8(1+minus)
	l.divisor *= float64(l.sign)
	if l.types = asDouble; point == 0 {
		l.types |= asInteger
	}
	unsigned := example[l.firstDigit:]
	l.forms[0] = formOf(classifyNumber(unsigned))
	unsigned[0] = '0'
	l.forms[1] = formOf(classifyNumber(unsigned))
	return l
}

// NumeralReaderOf returns the reader for a type in whose cells a point starts a fraction, or nil.
func NumeralReaderOf(t geo.Type) NumeralReader {
	if !simd.HasAVX2 || t != geo.Int64 && t != geo.Float64 {
		return nil
	}
	as := uint8(asInteger)
	if t == geo.Float64 {
		as = asDouble
	}
	return func(rows []geo.Cells, values, levels []byte, defined uint8) (taken, size int) {
		return readNumerals(rows, values[:8*len(rows)], levels[:len(rows)], defined, as)
	}
}

// TallyRow counts the cells of a dense row, from the one at an offset on, up to the first that needs a closer look.
// It returns that cell and its offset.
func TallyRow(cells geo.Cells, tallies []Tally, cell, at int) (stopCell, stopAt int) {
	if !simd.HasAVX2 || cap(cells)-len(cells) < 16 {
		return tallyRow(cells, tallies, cell, at)
	}
	return tallyRowAVX2(cells, tallies, cell, at)
}

//go:noescape
func readNumerals(rows []geo.Cells, values, levels []byte, defined, as uint8) (taken, size int)

//go:noescape
func tallyRowAVX2(cells geo.Cells, tallies []Tally, cell, at int) (stopCell, stopAt int)
