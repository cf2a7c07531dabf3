package geo

import "errors"

// Spelling says how to read those cells of a column that could be read in two ways. Others need none.
type Spelling struct {
	// Thousands is the mark that sets off thousands in a number such as 1,234 or 1.234. Any other starts a fraction.
	Thousands byte
	// Order is that of day and month in a date such as 03/04/2020.
	Order DayOrder
	// Format, in strftime's codes, is tried on dates before any other spelling.
	Format string
	// Undecided says that the cells of one input leave it open, so that those of all inputs must tell.
	Undecided bool
}

// DayOrder is the order of day and month in dates that end with the year.
type DayOrder uint8

// The orders.
const (
	UnknownOrder DayOrder = iota
	DayFirst
	MonthFirst
	// AnyOrder serves to find out whether a cell is a date at all.
	AnyOrder
)

// Or returns the spelling, or that of the whole column if it is undecided.
func (s Spelling) Or(whole Spelling) Spelling {
	if s.Undecided {
		return whole
	}
	return s
}

// ErrNull is what a [Conversion] returns, with nothing appended, for a value that stands for a null.
var ErrNull = errors.New("the value stands for a null")
