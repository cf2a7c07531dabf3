package celltext

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strings"
	"unicode"

	"github.com/geoparq/geoparq/geo"
)

// Kind is what the text of a cell looks like.
type Kind uint8

// The kinds of cell.
const (
	Word          Kind = iota // none of the others
	DressedNumber             // one with a unit, in brackets or in a JSON string, which is text all the same
	NullMark                  // NA
	Boolean                   // true
	Integer                   // 12, and 1,234 or 1.234, which [Marks] tell apart
	LongInteger               // one that no double holds
	Fraction                  // any other number that a double holds
	BareExponent              // 12E3, which may as well be a code
	NonFinite                 // NaN or an infinity
	Date                      // 2020-01-31
	DateOrInteger             // 20200131, where a format says so
	LocalTime                 // a timestamp without a zone
	ZonedTime                 // a timestamp with one
	Kinds                     // how many there are
)

// Marks records what a cell shows of how its column is written.
type Marks uint16

// The marks.
const (
	DecimalPoint Marks = 1 << iota // 1.5 or 1,234,567
	EitherPoint                    // 1.234
	DecimalComma                   // 1,5 or 1.234.567
	EitherComma                    // 1,234
	DayFirst                       // 31/01/2024
	MonthFirst                     // 01/31/2024
	EitherOrder                    // 01/02/2024
	ShortYear                      // 31/01/24
	Formatted                      // it follows the user's format
)

const (
	boolean   = geo.Types(1) << geo.Bool
	integer   = geo.Types(1) << geo.Int64
	double    = geo.Types(1) << geo.Float64
	date      = geo.Types(1) << geo.Date
	localTime = geo.Types(1) << geo.Timestamp
	utcTime   = geo.Types(1) << geo.TimestampUTC

	// Moments are the types of dates and timestamps.
	Moments = date | localTime | utcTime
	// Nullable are the types among whose values a [NullMark] is a null.
	Nullable = geo.Types(1)<<geo.UUID - 2
)

// Fits returns the types other than text that may hold a cell of the kind without loss.
func (k Kind) Fits() geo.Types {
	return [Kinds]geo.Types{
		NullMark:      Nullable,
		Boolean:       boolean,
		Integer:       integer | double,
		LongInteger:   integer,
		Fraction:      double,
		BareExponent:  double,
		NonFinite:     double,
		Date:          date | localTime,
		DateOrInteger: date | localTime | integer | double,
		LocalTime:     localTime,
		ZonedTime:     utcTime,
	}[k]
}

// Classify returns what a cell looks like.
func Classify(cell []byte) (Kind, Marks) {
	if kind, marks := classifyShort(cell); kind != Word {
		return kind, marks
	}
	if _, _, _, ok := isoDate(cell); ok {
		return Date, 0
	}
	if !startsAsISODate(cell) {
		if kind, marks := classifyNumber(cell); kind != Word {
			return kind, marks
		}
	}
	if _, ok := parseBool(cell); ok {
		return Boolean, 0
	}
	if m := parseMoment(cell, geo.AnyOrder); m.kind != Word && !m.farFetched {
		return m.kind, m.marks
	}
	if IsNullMark(cell) {
		return NullMark, 0
	}
	if _, ok := parseNonFinite(cell); ok {
		return NonFinite, 0
	}
	if kind, marks := classifyGrouped(cell); kind != Word || !isDressedNumber(cell) {
		return kind, marks
	}
	return DressedNumber, 0
}

// isDressedNumber reports whether a cell is such as $12, 12%, 12 kg, (12) or 12-.
func isDressedNumber(cell []byte) bool {
	const longestUnit = len("km/h")
	bare := bytes.TrimFunc(cell, func(r rune) bool {
		return unicode.Is(unicode.Sc, r) || unicode.IsSpace(r) || strings.ContainsRune("()%°-", r)
	})
	space := bytes.LastIndexByte(bare, ' ')
	if space > 0 && len(bare)-space-1 <= longestUnit && isLetter(bare[space+1]) {
		bare = bare[:space]
	}
	if len(bare) == len(cell) {
		return false
	}
	kind, _ := classifyGrouped(bare)
	return kind != Word
}

// NumberFits returns the types that hold a number that a program wrote, with no marks between its thousands.
func NumberFits(cell []byte) geo.Types {
	kind, marks := classifyNumber(cell)
	if marks != 0 {
		kind = Fraction
	}
	return kind.Fits()
}

// ClassifyByFormat is [Classify] for a cell that may be a date in the user's format. It reports whether it is.
func ClassifyByFormat(cell []byte, format string) (_ Kind, _ Marks, follows bool) {
	m := parseFormatted(cell, format)
	if m.kind == Word {
		return Word, 0, false
	}
	marks := Formatted | [...]Marks{geo.DayFirst: DayFirst, geo.MonthFirst: MonthFirst}[OrderOf(format)]
	if kind, _ := classifyNumber(cell); kind == Integer && m.kind == Date {
		return DateOrInteger, marks, true
	}
	return m.kind, marks, true
}

// classifyShort is the quick way for up to eight digits with at most a point among them, which most numbers are.
// Anything else is a word to it.
func classifyShort(cell []byte) (Kind, Marks) {
	if uint(len(cell)-1) >= 8 || cap(cell) < 8 {
		return Word, 0
	}
	unused := uint(64-8*len(cell)) & 63
	others := nonDigits(binary.LittleEndian.Uint64(cell[:8])^'0'*each) << unused >> unused
	whole := min(bits.TrailingZeros64(others)/8, len(cell))
	switch {
	case whole == 0 || cell[0] == '0' && whole > 1:
		return Word, 0
	case others == 0:
		return Integer, 0
	case others&(others-1) != 0 || cell[whole] != '.':
		return Word, 0
	case len(cell)-whole-1 == 3 && whole <= 3 && cell[0] != '0':
		return Integer, EitherPoint
	}
	return Fraction, DecimalPoint
}
