package textcursor

import (
	"encoding/binary"
	"math/bits"
)

// NotClosed is the end of a string or value that the text cuts short.
const NotClosed = -1

// StringEnd returns the end of the JSON string whose opening quote is at the cursor, or [NotClosed].
// A plain string has no escape or control character, so what stands between its quotes is its value.
func (c *Cursor) StringEnd() (end int, plain bool) {
	text := c.Text
	plain = true
	for i := skipPlain(text, c.At+1); i < len(text); i = skipPlain(text, i+1) {
		switch b := text[i]; {
		case b == '"':
			return i + 1, plain
		case b == '\\':
			plain = false
			i++
		case b < ' ':
			plain = false
		}
	}
	return NotClosed, false
}

const each = 0x0101010101010101

// skipPlain moves on, a word at a time, to the next quote, backslash or control character, or to the last few bytes.
func skipPlain(text []byte, at int) int {
	for ; at+8 <= len(text); at += 8 {
		word := binary.LittleEndian.Uint64(text[at : at+8])
		// A borrow may spoil the bytes above the first that is found, but none below it.
		quotes, backslashes := word^each*'"', word^each*'\\'
		if found := ((quotes - each) | (backslashes - each) | (word - each*' ')) &^ word & (each * 0x80); found != 0 {
			return at + bits.TrailingZeros64(found)>>3
		}
	}
	return at
}

// ValueEnd skips white space, and returns the end of the JSON value that comes next, or [NotClosed].
// It makes no more checks than that takes. Where no value comes next, the end is the cursor's own place.
func (c *Cursor) ValueEnd() int {
	switch c.Peek() {
	case '"':
		end, _ := c.StringEnd()
		return end
	case '{':
		return closing(c.Text, c.At, '{', '}')
	case '[':
		return closing(c.Text, c.At, '[', ']')
	}
	for i, b := range c.Rest() {
		if b <= ' ' || b == ',' || b == '}' || b == ']' {
			return c.At + i
		}
	}
	return NotClosed
}

// nesting is a place within an object or array, with the brackets that are open and the quotes that have been passed.
type nesting struct{ at, depth, quotes int }

// follow returns the end of the object or array, or [NotClosed].
// It passes over eight bytes at once where they hold no bracket or backslash.
func (n nesting) follow(text []byte, opener, closer byte) int {
	at, depth, quotes := n.at, n.depth, n.quotes
	openers, closers := each*uint64(opener), each*uint64(closer)
	for at < len(text) {
		for ; at+8 <= len(text); at += 8 {
			word := binary.LittleEndian.Uint64(text[at:])
			if zeros(word^openers)|zeros(word^closers)|zeros(word^each*'\\') != 0 {
				break
			}
			quotes += bits.OnesCount64(zeros(word ^ each*'"'))
		}
		for end := min(at+8, len(text)); at < end; at++ {
			switch b := text[at]; {
			case b == '"':
				quotes++
			case b == '\\':
				at++
			case b == opener && quotes%2 == 0:
				depth++
			case b == closer && quotes%2 == 0:
				depth--
				if depth == 0 {
					return at + 1
				}
			}
		}
	}
	return NotClosed
}

// zeros sets one bit for each byte of a word that is zero.
func zeros(word uint64) uint64 {
	const low = 0x7f7f7f7f7f7f7f7f
	return ^((word&low + low) | word | low)
}
