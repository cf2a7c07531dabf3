package geojson

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/geoparq/geoparq/internal/suggest"
)

// recordSeparator starts each value of a GeoJSON text sequence.
const recordSeparator = 0x1e

// excerpt is how much of the text an error shows.
const excerpt = 24

var errShort = errors.New("the JSON is cut short, or a quote or bracket is never closed")

// cursor is a place in JSON text.
type cursor struct {
	text []byte
	at   int
	// decoded holds the values that differ from how they were written.
	decoded []byte
}

// peek skips white space and returns the next byte, or 0 at the end.
func (c *cursor) peek() byte {
	for ; c.at < len(c.text); c.at++ {
		if b := c.text[c.at]; b > ' ' || b != ' ' && b != '\n' && b != '\r' && b != '\t' {
			return b
		}
	}
	return 0
}

// take moves past a byte if it comes next.
func (c *cursor) take(b byte) bool {
	if c.peek() != b {
		return false
	}
	c.at++
	return true
}

// skipSeparators moves past what can lie between top-level values. Joining files leaves byte order marks there.
func (c *cursor) skipSeparators() {
	for {
		if c.take(recordSeparator) {
			continue
		}
		if !bytes.HasPrefix(c.text[c.at:], []byte("\uFEFF")) {
			return
		}
		c.at += len("\uFEFF")
	}
}

func (c *cursor) expected(what string) error {
	if c.peek(); c.at == len(c.text) {
		return errShort
	}
	return fmt.Errorf("not valid JSON: expected %s, found %s", what, suggest.Quote(c.text[c.at:min(len(c.text), c.at+excerpt)]))
}

// member moves to the value of an object's next member and returns its name, or else moves past the object's end.
func (c *cursor) member(first bool) (name []byte, found bool, err error) {
	if c.take('}') {
		return nil, false, nil
	}
	if !first && !c.take(',') {
		return nil, false, c.expected(`"," or "}"`)
	}
	if name, err = c.string(); err == nil && !c.take(':') {
		err = c.expected(`":"`)
	}
	return name, err == nil, err
}

// string reads a string and returns its text.
func (c *cursor) string() ([]byte, error) {
	if c.peek() != '"' {
		return nil, c.expected("a string in double quotes")
	}
	text, start, plain := c.text, c.at, true
	for i := start + 1; i < len(text); i++ {
		switch b := text[i]; {
		case b == '"' && plain:
			c.at = i + 1
			return text[start+1 : i], nil
		case b == '"':
			c.at = i + 1
			return c.unquote(text[start:c.at])
		case b == '\\':
			plain = false
			i++
		case b < ' ':
			plain = false
		}
	}
	return nil, errShort
}

func (c *cursor) unquote(quoted []byte) (_ []byte, err error) {
	start := len(c.decoded)
	if c.decoded, err = jsontext.AppendUnquote(c.decoded, quoted); err != nil {
		return nil, invalid(quoted, err)
	}
	return c.decoded[start:], nil
}

func invalid(text []byte, err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		err = syntax.Err
	}
	return fmt.Errorf("%s is not valid JSON: %w", suggest.Quote(text), err)
}

// skip moves past a value and returns it, with no more checks than it takes to find its end.
func (c *cursor) skip() ([]byte, error) {
	first, start, end := c.peek(), c.at, -1
	switch first {
	case '"':
		_, err := c.string()
		return c.text[start:c.at], err
	case '{':
		end = closing(c.text, start, '{', '}')
	case '[':
		end = closing(c.text, start, '[', ']')
	default:
		for i, b := range c.text[start:] {
			if b <= ' ' || b == ',' || b == '}' || b == ']' {
				end = start + i
				break
			}
		}
	}
	switch end {
	case -1:
		return nil, errShort
	case start:
		return nil, c.expected("a value")
	}
	c.at = end
	return c.text[start:end], nil
}

// closing returns the end of the object or array that starts at an offset, or -1.
// It is most of the serial stage, so it passes over eight bytes at once where they hold no bracket or backslash.
func closing(text []byte, at int, opener, closer byte) int {
	const each = 0x0101010101010101
	depth, quotes := 0, 0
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
				if depth--; depth == 0 {
					return at + 1
				}
			}
		}
	}
	return -1
}

// zeros sets one bit for each byte of a word that is zero.
func zeros(word uint64) uint64 {
	const low = 0x7f7f7f7f7f7f7f7f
	return ^((word&low + low) | word | low)
}
