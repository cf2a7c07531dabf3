package geomcolumn

import (
	"bytes"
	"unicode"
	"unicode/utf8"
)

// pair is two numbers in one cell.
type pair struct {
	first, second float64
	// clear says that it is written as little but a place is: with two fractions, and not as a JSON array.
	clear bool
}

// EndsWithPair reports whether a cell is clearly a pair of coordinates, perhaps after an address.
func EndsWithPair(cell []byte) bool {
	p, ok := parsePair(cell)
	return ok && p.clear
}

// parsePair reads two numbers with a comma between them, bare or in brackets, from the end of a cell.
func parsePair(cell []byte) (p pair, ok bool) {
	rest := bytes.TrimSpace(cell)
	var opening string
	if inner, found := bytes.CutSuffix(rest, []byte(")")); found {
		rest, opening = inner, "("
	} else if inner, found := bytes.CutSuffix(rest, []byte("]")); found {
		rest, opening = inner, "["
	}
	rest, second := cutNumeral(rest)
	if rest, ok = bytes.CutSuffix(trimEnd(rest), []byte(",")); !ok {
		return p, false
	}
	rest, first := cutNumeral(rest)
	if p.first, ok = number(first); !ok {
		return p, false
	}
	if p.second, ok = number(second); !ok {
		return p, false
	}
	p.clear = hasFraction(first) && hasFraction(second) && opening != "["
	if opening == "" {
		return p, len(rest) == 0 || p.clear && isAddress(rest) && standsApart(rest)
	}
	rest, ok = bytes.CutSuffix(trimEnd(rest), []byte(opening))
	return p, ok && (len(rest) == 0 || hasFraction(first) || hasFraction(second))
}

// cutNumeral splits a text before the characters of a number that end it, blanks and a degree sign aside.
func cutNumeral(text []byte) (rest, numeral []byte) {
	text = bytes.TrimSuffix(trimEnd(text), []byte("°"))
	rest = bytes.TrimRight(text, "0123456789.+-−eE")
	return rest, text[len(rest):]
}

func trimEnd(text []byte) []byte { return bytes.TrimRightFunc(text, unicode.IsSpace) }

func hasFraction(numeral []byte) bool { return bytes.IndexByte(numeral, '.') >= 0 }

func isAddress(text []byte) bool { return bytes.ContainsFunc(text, unicode.IsLetter) }

// standsApart reports whether what follows a text is neither part of its last word nor more of a list of decimals.
func standsApart(text []byte) bool {
	last, _ := utf8.DecodeLastRune(text)
	_, numeral := cutNumeral(bytes.TrimRight(text, ", "))
	_, isNumber := number(numeral)
	return unicode.IsSpace(last) && (!isNumber || !hasFraction(numeral))
}
