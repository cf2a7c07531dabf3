package geojson

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/geoparq/geoparq/internal/suggest"
	"github.com/geoparq/geoparq/internal/textcursor"
)

// recordSeparator starts each value of a GeoJSON text sequence.
const recordSeparator = 0x1e

// excerpt is how much of the text an error shows.
const excerpt = 24

var errShort = errors.New("the JSON is cut short, or a quote or bracket is never closed")

// cursor reads JSON, and words the errors of this format.
type cursor struct {
	textcursor.Cursor
	// decoded holds the values that differ from how they were written.
	decoded []byte
}

// start puts the cursor at the start of a text, and lets go of the values decoded before.
func (c *cursor) start(text []byte) {
	c.Cursor = textcursor.Cursor{Text: text}
	c.decoded = c.decoded[:0]
}

// skipSeparators moves past what can lie between top-level values. Joining files leaves byte order marks there.
func (c *cursor) skipSeparators() {
	for {
		if c.Take(recordSeparator) {
			continue
		}
		if !bytes.HasPrefix(c.Rest(), []byte("\uFEFF")) {
			return
		}
		c.At += len("\uFEFF")
	}
}

func (c *cursor) expected(what string) error {
	if c.AtEnd() {
		return errShort
	}
	rest := c.Rest()
	found := rest[:min(len(rest), excerpt)]
	return fmt.Errorf("not valid JSON: expected %s, found %s", what, suggest.Quote(found))
}

// member moves to the value of an object's next member and returns its name, or else moves past the object's end.
func (c *cursor) member(first bool) (name []byte, found bool, err error) {
	if c.Take('}') {
		return nil, false, nil
	}
	if !first && !c.Take(',') {
		return nil, false, c.expected(`"," or "}"`)
	}
	name, err = c.string()
	if err == nil && !c.Take(':') {
		err = c.expected(`":"`)
	}
	return name, err == nil, err
}

// string reads a string and returns its text.
func (c *cursor) string() ([]byte, error) {
	if c.Peek() != '"' {
		return nil, c.expected("a string in double quotes")
	}
	start := c.At
	end, plain := c.StringEnd()
	if end == textcursor.NotClosed {
		return nil, errShort
	}
	c.At = end
	if plain {
		return c.Text[start+1 : end-1], nil
	}
	return c.unquote(c.Text[start:end])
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
	if c.Peek() == '"' { // its escapes are checked here or never
		start := c.At
		_, err := c.string()
		return c.Text[start:c.At], err
	}
	end := c.ValueEnd()
	switch end {
	case textcursor.NotClosed:
		return nil, errShort
	case c.At:
		return nil, c.expected("a value")
	}
	value := c.Text[c.At:end]
	c.At = end
	return value, nil
}
