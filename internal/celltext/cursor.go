package celltext

import (
	"bytes"
	"unicode"
)

// cursor reads a cell from left to right.
type cursor struct{ rest []byte }

func isDigit(b byte) bool  { return b-'0' <= 9 }
func isLetter(b byte) bool { return b|0x20-'a' < 26 }

// skip passes over a text, in any letter case, and reports whether it was there.
func (c *cursor) skip(text string) bool {
	if len(c.rest) < len(text) || !bytes.EqualFold(c.rest[:len(text)], []byte(text)) {
		return false
	}
	c.rest = c.rest[len(text):]
	return true
}

// skipAny passes over the first of the texts that is there.
func (c *cursor) skipAny(texts ...string) bool {
	for _, text := range texts {
		if c.skip(text) {
			return true
		}
	}
	return false
}

// skipSpaces passes over spaces of any kind, and reports whether there were some.
func (c *cursor) skipSpaces() bool {
	before := len(c.rest)
	c.rest = bytes.TrimLeftFunc(c.rest, unicode.IsSpace)
	return len(c.rest) < before
}

// number reads up to so many digits.
func (c *cursor) number(most int) (value, digits int) {
	for ; digits < min(most, len(c.rest)) && isDigit(c.rest[digits]); digits++ {
		value = value*10 + int(c.rest[digits]-'0')
	}
	c.rest = c.rest[digits:]
	return value, digits
}

// name reads one of the names, whole or cut to three letters or more. It returns its number from 1, or 0.
func (c *cursor) name(names []string) int {
	length := 0
	for length < len(c.rest) && isLetter(c.rest[length]) {
		length++
	}
	for i := 0; length >= 3 && i < len(names); i++ {
		if length <= len(names[i]) && c.rest[0]|0x20 == names[i][0] && c.skip(names[i][:length]) {
			return i + 1
		}
	}
	return 0
}
