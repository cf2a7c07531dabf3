package infer

import (
	"slices"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/celltext"
)

const (
	text    = geo.Types(1) << geo.Text
	integer = geo.Types(1) << geo.Int64
	numbers = integer | 1<<geo.Float64
)

// Verdict is what the evidence makes of a column.
type Verdict struct {
	// Fits lists the types that hold every cell, and Type is the one to take.
	Fits geo.Types
	Type geo.Type
	// MayFit is wider than Fits where the cells of another input could remove a doubt.
	MayFit   geo.Types
	Spelling geo.Spelling
	// Doubt is set if the column is text because its numbers or dates can be read in two ways.
	Doubt *Doubt
	// Tagged is as in [geo.Column].
	Tagged bool
}

// Judge decides the column's type. One with no value at all is text, but fits whatever it is merged with.
func (e *Evidence) Judge(given Given) Verdict {
	if e.Blank() {
		return Verdict{Fits: geo.AnyType, Type: geo.Text, MayFit: geo.AnyType}
	}
	v := Verdict{Fits: e.fits(e.fitsOf), Type: geo.Text, Tagged: e.literals}
	switch {
	case len(e.firsts) == 1 && e.NullMarks() > 0: // they are words, unless another input has numbers or dates
		v.MayFit = v.Fits
		return v
	case v.Fits&celltext.Moments != 0:
		v.Spelling, v.Doubt = e.Spelling(given, true)
		v.Fits &^= numbers
	case v.Fits&numbers != 0:
		v.Spelling, v.Doubt = e.Spelling(given, false)
		if e.Groups(e.Decimal(given)) { // which makes fractions of them
			v.Fits &^= integer
		}
	}
	v.MayFit = v.Fits
	switch {
	case v.Doubt != nil && len(v.Doubt.Cells) > 1:
		v.Fits, v.MayFit = text, text
	case v.Doubt != nil || v.Fits == text && !e.showsNumbers():
		v.Fits, v.MayFit = text, e.mayFit()
	}
	v.Type = v.Fits.Narrowest()
	return v
}

// Column describes a column whose cells are text, as one input among others has it.
func (v Verdict) Column(name string) geo.Column {
	v.Spelling.Undecided = v.MayFit != v.Fits
	return geo.Column{Name: name, Type: v.Type, Fits: v.MayFit, Tagged: v.Tagged, Spelling: v.Spelling}
}

func (e *Evidence) mayFit() geo.Types { return e.fits(e.mayFitOf) }

func (e *Evidence) fits(fitsOf func(celltext.Kind) geo.Types) geo.Types {
	if e.nested {
		return geo.TypesOf(geo.JSON, geo.Text)
	}
	fits := celltext.Nullable &^ e.ruledOut
	for _, s := range e.firsts {
		fits &= fitsOf(s.kind)
	}
	return fits | text
}

// mayFitOf returns the types that hold cells of a kind, if nothing is in doubt.
func (e *Evidence) mayFitOf(kind celltext.Kind) geo.Types {
	if e.zoneIsUTC && kind.Fits().Has(geo.Timestamp) {
		return kind.Fits() | geo.TypesOf(geo.TimestampUTC)
	}
	return kind.Fits()
}

// fitsOf returns the types that hold cells of a kind, among the others of this column.
func (e *Evidence) fitsOf(kind celltext.Kind) geo.Types {
	if (kind == celltext.BareExponent || kind == celltext.NonFinite) && !e.showsNumbers() {
		return 0
	}
	return e.mayFitOf(kind)
}

// showsNumbers reports whether cells such as 12E3 and NaN are among numbers.
// Digits that all have the length of 12E3 are codes like it.
func (e *Evidence) showsNumbers() bool {
	isCode := e.counts[celltext.BareExponent] > 0 && e.lengths&(e.lengths-1) == 0
	return e.counts[celltext.Fraction] > 0 || e.marks&openMarks != 0 || e.counts[celltext.Integer] > 0 && !isCode
}

// HasDressedNumbers reports whether every value is a number, but some have units or the like.
func (e *Evidence) HasDressedNumbers() bool {
	others := e.countValues(func(kind celltext.Kind) bool {
		return kind != celltext.DressedNumber && kind.Fits()&numbers == 0
	})
	return e.counts[celltext.DressedNumber] > 0 && others == 0
}

// FirstMisfit returns the first of the cells that keep the column from a type, if they are only a few.
func (e *Evidence) FirstMisfit() (_ Sighting, count int64, found bool) {
	if e.Settled() || e.nested {
		return Sighting{}, 0, false
	}
	var best geo.Type
	var most int64
	for _, t := range []geo.Type{geo.Bool, geo.Int64, geo.Float64, geo.Timestamp, geo.TimestampUTC} {
		fitting := e.countValues(func(kind celltext.Kind) bool { return (e.fitsOf(kind) &^ e.ruledOut).Has(t) })
		if fitting > most {
			best, most = t, fitting
		}
	}
	total := e.countValues(func(celltext.Kind) bool { return true })
	const few = 3
	if count = total - most; count == 0 || count > most || count > few && 4*count > total {
		return Sighting{}, 0, false
	}
	first := slices.IndexFunc(e.firsts, func(s Sighting) bool { return !e.fitsOf(s.kind).Has(best) })
	return e.firsts[first], count, true
}

// countValues counts the cells of some kinds, without those such as NA.
func (e *Evidence) countValues(counts func(celltext.Kind) bool) (sum int64) {
	for kind := range celltext.Kinds {
		if kind != celltext.NullMark && counts(kind) {
			sum += e.counts[kind]
		}
	}
	return sum
}
