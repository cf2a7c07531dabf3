// Package infer decides the types of columns whose input does not declare them.
//
// Types are decided from every row, yet the input is read once: cells stay text while [Evidence] is gathered.
package infer

import (
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/celltext"
)

// Evidence is what the cells of one column show about its type. The zero value has seen no cell.
type Evidence struct {
	ruledOut geo.Types
	marks    celltext.Marks
	// Of tagged cells: some are other than strings, and some are objects or arrays.
	literals, nested bool
}

const (
	boolean   = geo.Types(1) << geo.Bool
	integer   = geo.Types(1) << geo.Int64
	double    = geo.Types(1) << geo.Float64
	date      = geo.Types(1) << geo.Date
	localTime = geo.Types(1) << geo.Timestamp
	utcTime   = geo.Types(1) << geo.TimestampUTC
	inferable = boolean | integer | double | date | localTime | utcTime
)

// Add takes in a cell that is not null.
func (e *Evidence) Add(cell []byte) {
	if !e.Settled() {
		e.add(cell)
	}
}

// Settled reports whether the column is text, whatever cells follow.
func (e Evidence) Settled() bool { return e.ruledOut == inferable }

func (e *Evidence) add(cell []byte) {
	fits, marks := celltext.Classify(cell)
	e.marks |= marks
	e.ruledOut |= inferable &^ fits
}

// Merge takes in what another part of the column showed.
func (e *Evidence) Merge(other Evidence) {
	e.ruledOut |= other.ruledOut
	e.marks |= other.marks
	e.literals = e.literals || other.literals
	e.nested = e.nested || other.nested
}

// Blank reports whether no cell was seen.
func (e Evidence) Blank() bool { return e.ruledOut == 0 }

// Column describes a column whose cells are text, with the narrowest type that all of them fit.
// A column with no value at all is text, but fits whatever it is merged with.
func (e Evidence) Column(name string) geo.Column {
	if e.Blank() {
		return geo.Column{Name: name, Type: geo.Text, Fits: geo.AnyType}
	}
	fits := inferable&^e.ruledOut | geo.TypesOf(geo.Text)
	if e.UnclearCommas() {
		fits &^= double
	}
	if e.nested {
		fits |= geo.TypesOf(geo.JSON)
	}
	return geo.Column{Name: name, Type: fits.Narrowest(), Fits: fits, Tagged: e.literals}
}

// UnclearCommas reports whether numbers have commas that may set off thousands rather than decimals.
func (e Evidence) UnclearCommas() bool {
	comma := e.marks & (celltext.DecimalComma | celltext.EitherComma)
	return comma == celltext.EitherComma || comma != 0 && e.marks&(celltext.DecimalPoint|celltext.EitherPoint) != 0
}

// DecimalCommas reports whether every cell is a number, and some have commas that can only mark decimals.
func (e Evidence) DecimalCommas() bool {
	return e.ruledOut&double == 0 && e.marks&celltext.DecimalComma != 0
}

// ExpectDecimalCommas takes in that other columns of the table have decimal commas. There 1.234 may
// be over a thousand, so a column in which every point could set off thousands is not one of numbers.
func (e *Evidence) ExpectDecimalCommas() {
	if e.marks&(celltext.DecimalPoint|celltext.EitherPoint) == celltext.EitherPoint {
		e.ruledOut |= double
	}
}

// AddTagged takes in a cell of a column that is [geo.Column.Tagged]. A string is text, whatever it looks like.
func (e *Evidence) AddTagged(cell []byte) {
	if len(cell) == 0 || cell[0] != geo.LiteralTag {
		e.ruledOut = inferable
		return
	}
	e.literals = true
	switch literal := cell[1:]; {
	case literal[0] == '{' || literal[0] == '[':
		e.ruledOut, e.nested = inferable, true
	case literal[len(literal)-1] == 'N' || literal[len(literal)-1] == 'y': // NaN or an infinity
		e.ruledOut |= inferable &^ double
	default:
		e.Add(literal)
	}
}
