package geopackage

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/geoparq/geoparq/internal/sqlitefile"
	"github.com/geoparq/geoparq/internal/typed"
)

const keepAsText = "keep the column as text with Options.Input.Types NAME=text"

func declaredType(s *typed.Scalar) string {
	switch s.Kind {
	case typed.Boolean:
		return "BOOLEAN"
	case typed.Integer, typed.Unsigned:
		return integerType(s.Bits)
	case typed.Real:
		if s.Bits < 64 {
			return "FLOAT"
		}
		return "DOUBLE"
	case typed.Decimal:
		if isWhole(s) {
			return "INTEGER"
		} else if fitsDouble(s) {
			return "DOUBLE"
		}
	case typed.Date:
		return "DATE"
	case typed.Timestamp:
		return "DATETIME"
	case typed.Binary, typed.Geometry:
		return "BLOB"
	}
	return "TEXT"
}

func integerType(bits int) string {
	switch {
	case bits <= 8:
		return "TINYINT"
	case bits <= 16:
		return "SMALLINT"
	case bits <= 32:
		return "MEDIUMINT"
	}
	return "INTEGER"
}

// isWhole reports whether an int64 holds every value of a decimal.
func isWhole(s *typed.Scalar) bool { return s.Scale == 0 && s.Precision <= 18 }

// fitsDouble reports whether every value of a decimal comes back from a double with the same digits.
func fitsDouble(s *typed.Scalar) bool { return s.Precision <= 15 && 0 <= s.Scale && s.Scale <= 300 }

// encoder puts values into a record, as their declared types have them.
type encoder struct {
	sqlitefile.Builder
	text []byte
}

// add takes a value that is not null. It reports whether that is a moment which its declared type does not allow.
func (e *encoder) add(c *typed.Column, value []byte) (isOdd bool, err error) {
	switch c.Kind {
	case typed.Boolean:
		e.Integer(int64(min(value[0], 1)))
	case typed.Integer:
		e.Integer(c.Int64(value))
	case typed.Unsigned:
		if c.Int64(value) < 0 {
			return false, fmt.Errorf("%s is too large for a GeoPackage; %s", c.AppendText(nil, value), keepAsText)
		}
		e.Integer(c.Int64(value))
	case typed.Real:
		number := c.Float64(value)
		if math.IsNaN(number) {
			return false, errors.New("a GeoPackage cannot hold NaN; " + keepAsText)
		}
		e.Real(number)
	case typed.Decimal:
		return false, e.addDecimal(c, value)
	case typed.Date, typed.Timestamp:
		return e.addMoment(c, value), nil
	case typed.Binary, typed.Geometry:
		e.Blob(value, nil)
	case typed.Text, typed.JSON:
		if !utf8.Valid(value) {
			return false, errors.New("its text is not UTF-8; leave the column out with Options.Input.Exclude")
		}
		e.Text(value)
	case typed.Nested:
		e.text, err = c.AppendJSON(e.text[:0], value)
		e.Text(e.text)
	default:
		e.text = c.AppendText(e.text[:0], value)
		e.Text(e.text)
	}
	return false, err
}

func (e *encoder) addDecimal(c *typed.Column, value []byte) error {
	e.text = c.AppendText(e.text[:0], value)
	switch {
	case isWhole(&c.Scalar):
		number, err := strconv.ParseInt(string(e.text), 10, 64)
		e.Integer(number)
		return err
	case fitsDouble(&c.Scalar):
		number, err := strconv.ParseFloat(string(e.text), 64)
		e.Real(number)
		return err
	}
	e.Text(e.text)
	return nil
}

func (e *encoder) addMoment(c *typed.Column, value []byte) (isOdd bool) {
	if c.Kind == typed.Date {
		e.text = c.AppendText(e.text[:0], value)
		e.Text(e.text)
		return len(e.text) != len(time.DateOnly) // its year has a sign or more digits
	}
	moment := c.Time(value)
	year := moment.Year()
	isOdd = year < 0 || year > 9999 || moment.Nanosecond()%int(time.Millisecond) != 0
	if isOdd {
		e.text = c.AppendText(e.text[:0], value)
		e.Text(e.text)
		return true
	}
	e.text = moment.AppendFormat(e.text[:0], time.RFC3339) // the one layout that has a fast path
	ms := moment.Nanosecond() / int(time.Millisecond)      // the standard wants all three digits
	e.text = append(e.text[:len(time.DateTime)], '.', byte('0'+ms/100), byte('0'+ms/10%10), byte('0'+ms%10))
	if c.UTC {
		e.text = append(e.text, 'Z')
	}
	e.Text(e.text)
	return false
}
