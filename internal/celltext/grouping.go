package celltext

import (
	"bytes"
	"net/netip"
	"unicode"
	"unicode/utf8"
)

const (
	unicodeMinus = "\u2212"
	// maxGrouped is the length of the longest cell that is searched for groups of digits.
	maxGrouped = 64
)

// ungroup appends a number with an ASCII minus, and without the separators between its groups of digits.
// It returns the separator, or 0 if there are no groups. What it appends may still be no number.
func ungroup(dst, text []byte) (plain []byte, separator rune) {
	if len(text) > maxGrouped {
		return dst, 0
	}
	if bytes.Contains(text, []byte(unicodeMinus)) {
		text = bytes.ReplaceAll(text, []byte(unicodeMinus), []byte("-"))
	}
	c := cursor{text}
	c.skip("-")
	separator = c.skipGroups()
	fraction := c.rest
	isFraction := len(fraction) == 0 || (fraction[0] == '.' || fraction[0] == ',') && rune(fraction[0]) != separator
	if separator == 0 || !isFraction {
		return append(dst, text...), 0
	}
	for _, b := range text[:len(text)-len(fraction)] {
		if b == '-' || isDigit(b) {
			dst = append(dst, b)
		}
	}
	return append(dst, fraction...), separator
}

// skipGroups passes over a whole number in groups of three, or as India has it: 12,34,567.
// It returns their separator, or 0 if there are none, or one alone that may start a fraction.
func (c *cursor) skipGroups() rune {
	startsWithZero := bytes.HasPrefix(c.rest, []byte("0"))
	_, first := c.number(3)
	separator, size := utf8.DecodeRune(c.rest)
	if first == 0 || startsWithZero || !isGroupSeparator(separator) {
		return 0
	}
	mark := string(c.rest[:size])
	var groups [4]int // by length
	last := 0
	for c.skip(mark) {
		_, last = c.number(3)
		groups[last]++
	}
	western := groups[2] == 0
	indian := separator == ',' && first <= 2 && groups[3] == 1
	mayBeFraction := western && groups[3] == 1 && len(c.rest) == 0 && (separator == ',' || separator == '.')
	if last != 3 || groups[0]+groups[1] > 0 || !western && !indian || mayBeFraction {
		return 0
	}
	return separator
}

func isGroupSeparator(r rune) bool {
	return r == ',' || r == '.' || r == '\'' || r == '’' || unicode.Is(unicode.Zs, r)
}

// classifyGrouped is [Classify] for numbers that need [ungroup].
func classifyGrouped(cell []byte) (Kind, Marks) {
	var room [maxGrouped]byte
	plain, separator := ungroup(room[:0], cell)
	kind, marks := classifyNumber(plain)
	switch {
	case kind == Word:
	case separator == ',':
		marks |= DecimalPoint
	case separator == '.':
		if _, err := netip.ParseAddr(string(cell)); err == nil { // 192.168.100.200
			return Word, 0
		}
		marks |= DecimalComma
	}
	return kind, marks
}
