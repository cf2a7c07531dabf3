package celltext

import (
	"slices"
	"strings"
)

// IsNullMark reports whether a cell is what R, pandas, spreadsheets or databases write for a null.
func IsNullMark(cell []byte) bool {
	switch string(cell) {
	case "NA", "N/A", "n/a", "#N/A", "<NA>", "NaT", "NULL", "Null", "null", `\N`:
		return true
	}
	return false
}

// Nulls are the user's own marks for a null.
type Nulls struct {
	texts   []string
	numbers []float64
}

// NewNulls returns the set of the given marks.
func NewNulls(marks []string) (n Nulls) {
	for _, mark := range marks {
		mark = strings.TrimSpace(mark)
		n.texts = append(n.texts, mark)
		if v, ok := Float([]byte(mark)); ok {
			n.numbers = append(n.numbers, v)
		}
	}
	return n
}

// Texts returns the marks.
func (n *Nulls) Texts() []string { return n.texts }

// HasText reports whether a cell is one of the marks, letter for letter.
func (n *Nulls) HasText(cell []byte) bool {
	return slices.ContainsFunc(n.texts, func(text string) bool { return text == string(cell) })
}

// Has is HasText, but also takes -9999.00 for -9999.
func (n *Nulls) Has(cell []byte) bool {
	return len(n.texts) > 0 && (n.HasText(cell) || n.hasNumber(cell))
}

func (n *Nulls) hasNumber(cell []byte) bool {
	if len(n.numbers) == 0 {
		return false
	}
	// Neither a code such as 009 nor a number that could be a thousand times larger counts.
	kind, marks := classifyNumber(cell)
	if kind != Integer && kind != Fraction || marks == EitherComma {
		return false
	}
	v, _ := Float(cell)
	return n.HasValue(v)
}

// HasValue reports whether one of the marks is a number with this value.
func (n *Nulls) HasValue(v float64) bool { return slices.Contains(n.numbers, v) }
