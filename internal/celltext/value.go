// Package celltext turns the text of a cell into a value, and back.
package celltext

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"time"

	"github.com/google/uuid"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/suggest"
)

// Parser returns the function that appends the value of a type that a text stands for.
// It is nil for the types whose values are the text itself.
func Parser(t geo.Type) geo.Conversion {
	le := binary.LittleEndian
	result := func(dst, text []byte, ok bool) ([]byte, error) {
		if !ok {
			return dst, fmt.Errorf("%s is not of type %v", suggest.Quote(text), t)
		}
		return dst, nil
	}
	switch t {
	case geo.Bool:
		return func(dst, text []byte) ([]byte, error) {
			v, ok := parseBool(text)
			if !ok && len(text) == 1 {
				v, ok = text[0]-'0', text[0]-'0' <= 1
			}
			return result(append(dst, v), text, ok)
		}
	case geo.Int16, geo.Int32:
		return func(dst, text []byte) ([]byte, error) {
			v, ok := Int(text)
			ok = ok && v == int64(int32(v)) && (t == geo.Int32 || v == int64(int16(v)))
			return result(le.AppendUint32(dst, uint32(v)), text, ok)
		}
	case geo.Int64:
		return func(dst, text []byte) ([]byte, error) {
			v, ok := Int(text)
			return result(le.AppendUint64(dst, uint64(v)), text, ok)
		}
	case geo.Uint64:
		return func(dst, text []byte) ([]byte, error) {
			v, err := strconv.ParseUint(string(text), 10, 64)
			return result(le.AppendUint64(dst, v), text, err == nil)
		}
	case geo.Float32, geo.Float64:
		return func(dst, text []byte) ([]byte, error) {
			v, ok := Float(text)
			if !ok { // NaN and the infinities
				var err error
				v, err = strconv.ParseFloat(string(text), 64)
				ok = err == nil && (math.IsNaN(v) || math.IsInf(v, 0))
			}
			if t == geo.Float32 {
				ok = ok && math.IsInf(float64(float32(v)), 0) == math.IsInf(v, 0)
				return result(le.AppendUint32(dst, math.Float32bits(float32(v))), text, ok)
			}
			return result(le.AppendUint64(dst, math.Float64bits(v)), text, ok)
		}
	case geo.Date:
		return func(dst, text []byte) ([]byte, error) {
			micros, fits := parseMoment(text)
			isDate := fits&localTime != 0 && micros%microsPerDay == 0
			return result(le.AppendUint32(dst, uint32(micros/microsPerDay)), text, isDate)
		}
	case geo.Time:
		return func(dst, text []byte) ([]byte, error) {
			micros, rest, ok := parseClock(text)
			return result(le.AppendUint64(dst, uint64(micros)), text, ok && len(rest) == 0)
		}
	case geo.Timestamp, geo.TimestampUTC:
		return func(dst, text []byte) ([]byte, error) {
			micros, fits := parseMoment(text)
			return result(le.AppendUint64(dst, uint64(micros)), text, fits&(localTime|1<<t) != 0)
		}
	case geo.UUID:
		return func(dst, text []byte) ([]byte, error) {
			v, err := uuid.ParseBytes(text)
			return result(append(dst, v[:]...), text, err == nil)
		}
	case geo.JSON:
		return func(dst, text []byte) ([]byte, error) { return result(append(dst, text...), text, json.Valid(text)) }
	}
	return nil
}

func parseBool(text []byte) (v byte, ok bool) {
	if len(text) == 4 {
		return 1, bytes.EqualFold(text, []byte("true"))
	}
	return 0, len(text) == 5 && bytes.EqualFold(text, []byte("false"))
}

// AppendText appends a value as the text that [Parser] reads back.
func AppendText(dst []byte, t geo.Type, value []byte) []byte {
	var signed int64
	switch len(value) {
	case 4:
		signed = int64(int32(binary.LittleEndian.Uint32(value)))
	case 8:
		signed = int64(binary.LittleEndian.Uint64(value))
	}
	switch t {
	case geo.Bool:
		return strconv.AppendBool(dst, value[0] != 0)
	case geo.Int16, geo.Int32, geo.Int64:
		return strconv.AppendInt(dst, signed, 10)
	case geo.Uint64:
		return strconv.AppendUint(dst, uint64(signed), 10)
	case geo.Float32:
		return appendFloat(dst, float64(math.Float32frombits(uint32(signed))), 32)
	case geo.Float64:
		return appendFloat(dst, math.Float64frombits(uint64(signed)), 64)
	case geo.Date:
		return time.Unix(signed*86400, 0).UTC().AppendFormat(dst, time.DateOnly)
	case geo.Time:
		return time.UnixMicro(signed).UTC().AppendFormat(dst, "15:04:05.999999")
	case geo.Timestamp:
		return time.UnixMicro(signed).UTC().AppendFormat(dst, "2006-01-02T15:04:05.999999")
	case geo.TimestampUTC:
		return time.UnixMicro(signed).UTC().AppendFormat(dst, time.RFC3339Nano)
	case geo.UUID:
		return append(dst, uuid.UUID(value).String()...)
	}
	return append(dst, value...)
}

func appendFloat(dst []byte, v float64, bits int) []byte {
	if size := math.Abs(v); size >= 1e21 || size < 1e-6 {
		return strconv.AppendFloat(dst, v, 'g', -1, bits)
	}
	return strconv.AppendFloat(dst, v, 'f', -1, bits)
}
