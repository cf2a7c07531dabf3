package features

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/parquetio"
	"github.com/geoparq/geoparq/internal/suggest"
)

// maxPrecision is the most digits that common readers take.
const maxPrecision = 38

var decimalText = regexp.MustCompile(`^([-+]?)(\d*)(?:\.(\d*))?$`)

// Decimal returns a field of exact numbers with up to precision digits, scale of them after the point.
// get gives each as text such as "-12.50", which every decimal type can print, or false for a null.
// A number that would lose a digit is a bad row.
func Decimal[T any](name string, precision, scale int, get func(T) (string, bool)) Field[T] {
	if precision < 1 || precision > maxPrecision || scale < 0 || scale > precision {
		err := errors.New("a decimal has a precision from 1 to 38, and a scale from 0 to that")
		return Field[T]{column: geo.Column{Name: name}, err: err}
	}
	leaf := parquetio.Leaf{Node: parquetio.DecimalNode(precision, scale)}
	column := geo.Column{Name: name, Type: geo.Other, Parquet: []parquetio.Node{leaf.Node}}
	return checkedField(column, get, func(dst []byte, text string) ([]byte, error) {
		unscaled, ok := parseDecimal(text, precision, scale)
		if !ok {
			return dst, fmt.Errorf("%s is not a decimal(%d, %d)", suggest.Quote(text), precision, scale)
		}
		value := twosComplement(unscaled, leaf.Width())
		if leaf.Order() != parquetio.BigSigned { // it is stored as an integer, with its low byte first
			slices.Reverse(value)
		}
		return geo.AppendCell(dst, value), nil
	})
}

// parseDecimal returns a number times 10^scale.
func parseDecimal(text string, precision, scale int) (*big.Int, bool) {
	parts := decimalText.FindStringSubmatch(text)
	if parts == nil || parts[2]+parts[3] == "" {
		return nil, false
	}
	sign, whole, fraction := parts[1], strings.TrimLeft(parts[2], "0"), strings.TrimRight(parts[3], "0")
	if len(whole) > precision-scale || len(fraction) > scale {
		return nil, false
	}
	return new(big.Int).SetString(sign+"0"+whole+fraction+strings.Repeat("0", scale-len(fraction)), 10)
}

// twosComplement returns a number that fits a size in bytes, with its high byte first.
func twosComplement(n *big.Int, size int) []byte {
	if n.Sign() < 0 {
		n.Add(n, new(big.Int).Lsh(big.NewInt(1), uint(8*size)))
	}
	return n.FillBytes(make([]byte, size))
}
