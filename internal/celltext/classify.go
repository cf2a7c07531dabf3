package celltext

import (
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
	if _, ok := shortDigits(cell); ok && (cell[0] != '0' || len(cell) == 1) {
		return integer | double, 0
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
