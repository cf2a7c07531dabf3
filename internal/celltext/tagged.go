package celltext

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/geoparq/geoparq/geo"
)

// TaggedParser is [SpeltParser] for the cells of a column that is [geo.Column.Tagged].
func TaggedParser(t geo.Type, spelling geo.Spelling) geo.Conversion {
	parse := SpeltParser(t, spelling)
	spelling.Thousands = 0 // JSON's numbers have none
	parseLiteral := SpeltParser(t, spelling)
	return func(dst, cell []byte) ([]byte, error) {
		literal := len(cell) > 0 && cell[0] == geo.LiteralTag
		if literal {
			cell = cell[1:]
		}
		switch {
		case t == geo.JSON && (!literal || isNonFiniteLiteral(cell)):
			return jsontext.AppendQuote(dst, cell)
		case t == geo.JSON || parse == nil:
			return append(dst, cell...), nil
		case literal:
			return parseLiteral(dst, cell)
		}
		return parse(dst, cell)
	}
}

// isNonFiniteLiteral reports whether a literal is a number that JSON can hold only as a string.
func isNonFiniteLiteral(text []byte) bool {
	return string(text) == "NaN" || string(text) == "Infinity" || string(text) == "-Infinity"
}
