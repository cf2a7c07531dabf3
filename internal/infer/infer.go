// Package infer decides the types of columns whose input does not declare them.
//
// Types are decided from every row, yet the input is read once: cells stay text while [Evidence] is gathered.
package infer

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/celltext"
	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/suggest"
)

// manyWords is the number of words from which a column is plain text, and no more needs to be known of it.
const manyWords = 1000

// Evidence is what the cells of one column show about its type. The zero value has seen no cell.
type Evidence struct {
	counts  [celltext.Kinds]int64
	marks   celltext.Marks
	lengths uint32 // a bit for each that a value has, modulo 32
	// firsts holds the first cell of each kind, and the first with each mark.
	firsts []Sighting

	// Of tagged cells: some are other than strings, and some are objects or arrays.
	literals, nested bool
	amongCommas      bool
	ruledOut         geo.Types // by the format
	zoneIsUTC        bool
}

// Sighting is a cell that showed something first.
type Sighting struct {
	*decode.Place
	quoted string
	kind   celltext.Kind
	marks  celltext.Marks
}

func (s Sighting) String() string { return fmt.Sprintf("%s in %s %d", s.quoted, s.Unit, s.Position) }

// Add takes in what a cell that is not null looks like. If it is the first such, [Evidence.Sight] must follow.
func (e *Evidence) Add(length int, kind celltext.Kind, marks celltext.Marks) (isFirst bool) {
	e.counts[kind]++
	if kind != celltext.NullMark {
		e.lengths |= 1 << (length & 31)
	}
	return e.counts[kind] == 1 || marks&^e.marks != 0
}

// AddTally takes in cells that look like ones that it has seen.
func (e *Evidence) AddTally(t *celltext.Tally) {
	for kind := range celltext.Kinds {
		e.counts[kind] += t.Count(kind)
	}
	e.lengths |= t.Lengths()
}

// Sight remembers a cell that was the first of its kind.
func (e *Evidence) Sight(cell []byte, kind celltext.Kind, marks celltext.Marks, place *decode.Place) {
	e.marks |= marks
	e.firsts = append(e.firsts, Sighting{place, suggest.Quote(cell), kind, marks})
}

// AddText takes in a cell whose place does not matter.
func (e *Evidence) AddText(cell []byte) {
	if kind, marks := celltext.Classify(cell); e.Add(len(cell), kind, marks) {
		e.Sight(cell, kind, marks, &decode.Place{})
	}
}

// ClassifyLiteral is [celltext.Classify] for a JSON value other than a string, in which nothing is open to doubt.
func (e *Evidence) ClassifyLiteral(literal []byte) celltext.Kind {
	e.literals = true
	if literal[0] == '{' || literal[0] == '[' {
		e.nested = true
		return celltext.Word
	}
	kind, marks := celltext.Classify(literal)
	if marks != 0 || kind == celltext.BareExponent || kind == celltext.NonFinite {
		return celltext.Fraction
	}
	return kind
}

// Settled reports whether the column is plain text, whatever cells follow.
func (e *Evidence) Settled() bool { return e.counts[celltext.Word] >= manyWords }

// Blank reports whether no cell was seen.
func (e *Evidence) Blank() bool { return len(e.firsts) == 0 }

// NullMarks returns how many cells such as NA there are.
func (e *Evidence) NullMarks() int64 { return e.counts[celltext.NullMark] }

// Merge takes in what another part of the column showed.
func (e *Evidence) Merge(other *Evidence) {
	for kind, count := range other.counts {
		e.counts[kind] += count
	}
	e.marks |= other.marks
	e.lengths |= other.lengths
	e.ruledOut |= other.ruledOut
	e.literals = e.literals || other.literals
	e.nested = e.nested || other.nested
	e.amongCommas = e.amongCommas || other.amongCommas
	e.zoneIsUTC = e.zoneIsUTC || other.zoneIsUTC

	all := append(e.firsts, other.firsts...)
	slices.SortStableFunc(all, func(a, b Sighting) int {
		return cmp.Or(cmp.Compare(a.Input, b.Input), cmp.Compare(a.Position, b.Position))
	})
	var seen [celltext.Kinds]bool
	var marks celltext.Marks
	e.firsts = all[:0]
	for _, s := range all {
		if !seen[s.kind] || s.marks&^marks != 0 {
			e.firsts = append(e.firsts, s)
		}
		seen[s.kind], marks = true, marks|s.marks
	}
}

// Declare takes in what the format says of the column: the types that it may get, and the one that it should.
func (e *Evidence) Declare(c geo.Column) {
	e.ruledOut = geo.AnyType &^ c.Fits
	e.zoneIsUTC = c.Type == geo.TimestampUTC
}

// firstWith returns the first cell that has any of some marks.
func (e *Evidence) firstWith(marks celltext.Marks) Sighting {
	return e.firsts[slices.IndexFunc(e.firsts, func(s Sighting) bool { return s.marks&marks != 0 })]
}
