package geojson

import (
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/geoparq/geoparq/internal/suggest"
)

// kind is a kind of JSON value, or a set of them.
type kind uint8

const (
	null kind = 1 << iota
	str
	scalar    // a number, true or false
	nonFinite // NaN or an infinity, which JSON lacks but Python and GDAL write
	nested    // an object or array
)

// value is the text of a string, or any other value as compact JSON. The zero value is absent.
type value struct {
	kind kind
	text []byte
}

// isNothing reports whether a value in the place of an object says that there is none.
// PHP writes an empty object as [], and pandas a missing one as NaN.
func (v value) isNothing() bool {
	switch v.kind {
	case str:
		return len(v.text) == 0
	case nested:
		return string(v.text) == "[]"
	case nonFinite:
		return string(v.text) == "NaN"
	}
	return v.kind == null
}

// value reads and checks a value.
func (c *cursor) value() (value, error) {
	if c.Peek() == '"' {
		text, err := c.string()
		return value{str, text}, err
	}
	text, err := c.skip()
	if err != nil {
		return value{}, err
	}
	if text[0] == '{' || text[0] == '[' {
		start := len(c.decoded)
		c.decoded, err = jsontext.AppendFormat(c.decoded, text,
			jsontext.AllowDuplicateNames(true), jsontext.PreserveRawStrings(true))
		if err != nil {
			return value{}, invalid(text, err)
		}
		return value{nested, c.decoded[start:]}, nil
	}
	if isNumber(text) {
		return value{scalar, text}, nil
	}
	switch string(text) {
	case "null":
		return value{kind: null}, nil
	case "true", "false":
		return value{scalar, text}, nil
	case "NaN", "Infinity", "-Infinity":
		return value{nonFinite, text}, nil
	}
	return value{}, fmt.Errorf("%s is not a JSON value", suggest.Quote(text))
}

// isNumber reports whether text, which is not empty, is a number in JSON's grammar.
func isNumber(text []byte) bool {
	at := 0
	take := func(a, b byte) bool {
		found := at < len(text) && (text[at] == a || text[at] == b)
		if found {
			at++
		}
		return found
	}
	digits := func() bool {
		start := at
		for at < len(text) && text[at]-'0' < 10 {
			at++
		}
		return at > start
	}
	take('-', '-')
	if !take('0', '0') && !digits() {
		return false
	}
	if take('.', '.') && !digits() {
		return false
	}
	if take('e', 'E') {
		take('+', '-')
		return digits() && at == len(text)
	}
	return at == len(text)
}
