package infer

import (
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/celltext"
)

// Given is what the user says of how a column is written. It decides only what the cells leave open.
type Given struct {
	Decimal byte   // '.', ',' or 0
	Format  string // as celltext.NormalFormat gives it, or ""
}

// Thousands returns the mark that sets off thousands where the given one starts fractions, or 0.
func Thousands(decimal byte) byte {
	switch decimal {
	case '.':
		return ','
	case ',':
		return '.'
	}
	return 0
}

// Doubt is why the cells of a column cannot be read, with the cells that show it.
type Doubt struct {
	// OfDates says that it is about dates, and not about numbers.
	OfDates bool
	// Cells holds one that can be read in two ways, or two that are written in different ways.
	Cells []Sighting
}

const (
	decimalMarks = celltext.DecimalPoint | celltext.DecimalComma
	openMarks    = celltext.EitherPoint | celltext.EitherComma
	orderMarks   = celltext.DayFirst | celltext.MonthFirst
)

// DecimalCommas reports whether every cell is a number, and some show that commas mark decimals.
func (e *Evidence) DecimalCommas() bool {
	return e.marks&celltext.DecimalComma != 0 && e.mayFit().Has(geo.Float64)
}

// ExpectDecimalCommas takes in that other columns of the table have decimal commas. There 1.234 may be over a thousand.
func (e *Evidence) ExpectDecimalCommas() { e.amongCommas = true }

// Decimal returns the mark that starts the fractions of the column, or 0 if that is not known.
func (e *Evidence) Decimal(given Given) byte {
	switch e.marks & decimalMarks {
	case celltext.DecimalPoint:
		return '.'
	case celltext.DecimalComma:
		return ','
	case decimalMarks:
		return 0
	}
	if given.Decimal == 0 && e.marks&openMarks == celltext.EitherPoint && !e.amongCommas {
		return '.'
	}
	return given.Decimal
}

// Groups reports whether a mark would set off thousands in a cell that can be read in two ways.
func (e *Evidence) Groups(mark byte) bool {
	return mark == ',' && e.marks&celltext.EitherComma != 0 || mark == '.' && e.marks&celltext.EitherPoint != 0
}

// Spelling returns how the cells are to be read, as numbers or as dates, as far as it is known.
func (e *Evidence) Spelling(given Given, asDates bool) (geo.Spelling, *Doubt) {
	if asDates {
		return e.dateSpelling(given)
	}
	thousands := Thousands(e.Decimal(given))
	switch {
	case e.marks&decimalMarks == decimalMarks:
		return geo.Spelling{}, e.doubt(false, celltext.DecimalPoint, celltext.DecimalComma)
	case thousands == 0 && e.marks&openMarks != 0:
		return geo.Spelling{}, e.doubt(false, openMarks)
	case e.Groups(thousands):
		return geo.Spelling{Thousands: thousands}, nil
	}
	return geo.Spelling{}, nil
}

func (e *Evidence) dateSpelling(given Given) (spelling geo.Spelling, _ *Doubt) {
	if e.marks&celltext.Formatted != 0 {
		spelling.Format = given.Format
	}
	switch {
	case e.marks&celltext.ShortYear != 0:
		return spelling, e.doubt(true, celltext.ShortYear)
	case e.marks&orderMarks == orderMarks:
		return spelling, e.doubt(true, celltext.DayFirst, celltext.MonthFirst)
	case e.marks&celltext.DayFirst != 0:
		spelling.Order = geo.DayFirst
	case e.marks&celltext.MonthFirst != 0:
		spelling.Order = geo.MonthFirst
	case e.marks&celltext.EitherOrder != 0:
		if spelling.Order = celltext.OrderOf(given.Format); spelling.Order == geo.UnknownOrder {
			return spelling, e.doubt(true, celltext.EitherOrder)
		}
	}
	return spelling, nil
}

func (e *Evidence) doubt(ofDates bool, shownBy ...celltext.Marks) *Doubt {
	d := &Doubt{OfDates: ofDates}
	for _, marks := range shownBy {
		d.Cells = append(d.Cells, e.firstWith(marks))
	}
	return d
}

// CoordinateDecimal is [Evidence.Decimal] for one axis of a point. Where it shows none, the other axes may.
func CoordinateDecimal(axis *Evidence, all []*Evidence, given Given) byte {
	if axis.marks&decimalMarks != 0 {
		return axis.Decimal(given)
	}
	var together Evidence
	for _, e := range all {
		together.marks |= e.marks
	}
	return together.Decimal(given)
}

// CoordinateDecimals is [CoordinateDecimal] for every axis, given the first cells of each.
func CoordinateDecimals(samples [][][]byte, given Given) []byte {
	all := make([]*Evidence, len(samples))
	for axis, cells := range samples {
		all[axis] = &Evidence{}
		for _, cell := range cells {
			all[axis].AddText(cell)
		}
	}
	decimals := make([]byte, len(all))
	for axis, evidence := range all {
		decimals[axis] = CoordinateDecimal(evidence, all, given)
	}
	return decimals
}
