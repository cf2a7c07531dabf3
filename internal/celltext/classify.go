package celltext

import (
	"encoding/binary"
	"math/bits"

	"github.com/geoparq/geoparq/geo"
)

// Marks records how the numbers in a column were written.
type Marks uint8

const (
	DecimalPoint Marks = 1 << iota // a point that cannot be a thousands separator
	EitherPoint                    // 1.234
	DecimalComma                   // a comma that cannot be one
	EitherComma                    // 1,234
)

const (
	boolean   = geo.Types(1) << geo.Bool
	integer   = geo.Types(1) << geo.Int64
	double    = geo.Types(1) << geo.Float64
	date      = geo.Types(1) << geo.Date
	localTime = geo.Types(1) << geo.Timestamp
	utcTime   = geo.Types(1) << geo.TimestampUTC
)

// Classify returns the types other than text that hold a cell without loss, and how it was written if it is a number.
func Classify(cell []byte) (geo.Types, Marks) {
	if fits, m := classifyShort(cell); fits != 0 {
		return fits, m
	}
	fits, m := classifyNumber(cell)
	if fits != 0 {
		return fits, m
	}
	if _, ok := parseBool(cell); ok {
		return boolean, m
	}
	_, fits = parseMoment(cell)
	return fits, m
}

// classifyShort is the quick way for up to eight digits with at most a point among them, which most numbers are.
// It gives no type for anything else.
func classifyShort(cell []byte) (geo.Types, Marks) {
	if uint(len(cell)-1) >= 8 || cap(cell) < 8 {
		return 0, 0
	}
	unused := uint(64-8*len(cell)) & 63
	others := nonDigits(binary.LittleEndian.Uint64(cell[:8])^'0'*each) << unused >> unused
	whole := min(bits.TrailingZeros64(others)/8, len(cell))
	switch {
	case whole == 0 || cell[0] == '0' && whole > 1:
		return 0, 0
	case others == 0:
		return integer | double, 0
	case others&(others-1) != 0 || cell[whole] != '.':
		return 0, 0
	case len(cell)-whole-1 == 3 && whole <= 3 && cell[0] != '0':
		return double, EitherPoint
	}
	return double, DecimalPoint
}
