package celltext

import (
	"github.com/geoparq/geoparq/geo"
)

// A numeral is a number as most are written: up to 15 characters, which are digits, a minus and a point.
// With its tag, the cell of one fits a vector register, and its double is an exact integer over an exact power of ten.
// The loops that take numerals leave all else, and everything on other processors, to [Classify] and [SpeltParser].

// NumeralReader moves the first cell of each row, while it is a numeral or null, into values of eight bytes.
// It writes a level for each row, which is 0 for a null, and returns how many rows and bytes it has done.
// values has room for every row.
type NumeralReader func(rows []geo.Cells, values, levels []byte, defined uint8) (taken, size int)

// The forms of a cell that a [Tally] tells apart.
const (
	wholeForm    = iota // 12
	eitherForm          // 1.234
	fractionForm        // 1.5
	nullForm
	otherForm
)

// looks holds what [Classify] makes of each form of numeral.
var looks = [nullForm]struct {
	kind  Kind
	marks Marks
}{{Integer, 0}, {Integer, EitherPoint}, {Fraction, DecimalPoint}}

func formOf(kind Kind, marks Marks) uint8 {
	for form, look := range looks {
		if look.kind == kind && look.marks == marks {
			return uint8(form)
		}
	}
	return otherForm
}

// Tally counts those numerals of a column that show nothing new. The zero value ignores its column.
type Tally struct {
	counts [otherForm]int64
	tags   uint32 // a bit for that of each cell
	forms  uint32 // a bit for each that is counted
}

// Watch makes [TallyRow] stop at each value in the column.
func (t *Tally) Watch() { t.forms = 1 << nullForm }

// Ignore makes it pass over the column.
func (t *Tally) Ignore() { t.forms = 0 }

// Expect makes it count the numerals that look like a cell, and not stop at them.
func (t *Tally) Expect(kind Kind, marks Marks) {
	t.forms |= 1 << formOf(kind, marks) &^ (1 << otherForm)
}

// Count returns how many cells of a kind have been counted.
func (t *Tally) Count(kind Kind) (count int64) {
	for form, look := range looks {
		if look.kind == kind {
			count += t.counts[form]
		}
	}
	return count
}

// Lengths has a bit for that of each cell that has been counted.
func (t *Tally) Lengths() uint32 { return t.tags >> 1 }

// tallyRow is the plain twin of [TallyRow], and knows only the shorter numerals.
func tallyRow(cells geo.Cells, tallies []Tally, cell, at int) (stopCell, stopAt int) {
	for ; cell < len(tallies) && at < len(cells); cell++ {
		t, end := &tallies[cell], cells.Skip(at)
		if t.forms != 0 && cells[at] != 0 {
			form := formOf(classifyShort(cells[at+1 : end]))
			if t.forms>>form&1 == 0 {
				break
			}
			t.counts[form]++
			t.tags |= 1 << (cells[at] & 31)
		}
		at = end
	}
	return cell, at
}
