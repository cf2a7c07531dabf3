package celltext

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/geoparq/geoparq/geo"
)

// TaggedParser is [Parser] for the cells of a column that is [geo.Column.Tagged].
func TaggedParser(t geo.Type) geo.Conversion {
	parse := Parser(t)
	return func(dst, cell []byte) ([]byte, error) {
		literal := len(cell) > 0 && cell[0] == geo.LiteralTag
		if literal {
			cell = cell[1:]
		}
		switch {
		case t == geo.JSON && (!literal || isNonFinite(cell)):
			return jsontext.AppendQuote(dst, cell)
		case t == geo.JSON || parse == nil:
			return append(dst, cell...), nil
		}
		return parse(dst, cell)
	}
}

// isNonFinite reports whether a literal is a number that JSON can hold only as a string.
func isNonFinite(text []byte) bool {
	return string(text) == "NaN" || string(text) == "Infinity" || string(text) == "-Infinity"
}
