package features

import (
	"errors"
	"fmt"
	"math"
	"time"
	"unicode/utf8"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/celltext"
)

// Value lists the Go types that a field can have. A time.Time is stored in UTC, to the microsecond.
type Value interface {
	bool | int | int32 | int64 | float32 | float64 | string | []byte | time.Time
}

// Field is a column, and how to get it from a T.
type Field[T any] struct {
	column     geo.Column
	err        error // that makes it unusable
	appendCell func(dst []byte, from T) ([]byte, error)
}

// Column returns a field that every T has.
func Column[T any, V Value](name string, get func(T) V) Field[T] {
	return Optional(name, func(from T) (V, bool) { return get(from), true })
}

// Optional returns a field that is null where get returns false.
func Optional[T any, V Value](name string, get func(T) (V, bool)) Field[T] {
	switch get := any(get).(type) {
	case func(T) (bool, bool):
		return field(name, geo.Bool, get, geo.AppendBool)
	case func(T) (int32, bool):
		return field(name, geo.Int32, get, geo.AppendInt32)
	case func(T) (int, bool):
		return field(name, geo.Int64, get, func(dst []byte, v int) []byte { return geo.AppendInt64(dst, int64(v)) })
	case func(T) (int64, bool):
		return field(name, geo.Int64, get, geo.AppendInt64)
	case func(T) (float32, bool):
		return field(name, geo.Float32, get, func(dst []byte, v float32) []byte {
			return geo.AppendInt32(dst, int32(math.Float32bits(v)))
		})
	case func(T) (float64, bool):
		return field(name, geo.Float64, get, geo.AppendFloat64)
	case func(T) (time.Time, bool):
		return field(name, geo.TimestampUTC, get, func(dst []byte, v time.Time) []byte {
			return geo.AppendInt64(dst, v.UnixMicro())
		})
	case func(T) ([]byte, bool):
		return field(name, geo.Binary, get, geo.AppendCell)
	default:
		return checkedField(geo.Column{Name: name, Type: geo.Text}, get.(func(T) (string, bool)), appendText)
	}
}

// Date returns a field of calendar days, each the day that its time has in its own zone.
// It is null where get returns false.
func Date[T any](name string, get func(T) (time.Time, bool)) Field[T] {
	return checkedField(geo.Column{Name: name, Type: geo.Date}, get, func(dst []byte, v time.Time) ([]byte, error) {
		year, month, day := v.Date()
		days, ok := celltext.Days(year, int(month), day)
		if !ok || year > 9999 {
			return dst, fmt.Errorf("the year %d is not from 1 to 9999", year)
		}
		return geo.AppendInt32(dst, days), nil
	})
}

func field[T, V any](name string, typ geo.Type, get func(T) (V, bool), appendCell func([]byte, V) []byte) Field[T] {
	return Field[T]{column: geo.Column{Name: name, Type: typ}, appendCell: func(dst []byte, from T) ([]byte, error) {
		if v, ok := get(from); ok {
			return appendCell(dst, v), nil
		}
		return geo.AppendNull(dst), nil
	}}
}

// checkedField is field for values that may not fit their column.
func checkedField[T, V any](c geo.Column, get func(T) (V, bool), appendCell func([]byte, V) ([]byte, error)) Field[T] {
	return Field[T]{column: c, appendCell: func(dst []byte, from T) ([]byte, error) {
		if v, ok := get(from); ok {
			return appendCell(dst, v)
		}
		return geo.AppendNull(dst), nil
	}}
}

func appendText(dst []byte, v string) ([]byte, error) {
	if !utf8.ValidString(v) {
		return dst, errors.New("the string is not valid UTF-8; make the field a []byte")
	}
	return geo.AppendCell(dst, []byte(v)), nil
}
