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

// Parser is [SpeltParser] for texts that can be read in one way only.
func Parser(t geo.Type) geo.Conversion { return SpeltParser(t, geo.Spelling{}) }

// SpeltParser returns the function that appends the value of a type that a text stands for.
// It is nil for the types whose values are the text itself.
func SpeltParser(t geo.Type, spelling geo.Spelling) geo.Conversion {
	le, thousands := binary.LittleEndian, spelling.Thousands
	switch t {
	case geo.Bool:
		return func(dst, text []byte) ([]byte, error) {
			v, ok := parseBool(text)
			if !ok && len(text) == 1 {
				v, ok = text[0]-'0', text[0]-'0' <= 1
			}
			if !ok {
				return dst, refuse(text, t)
			}
			return append(dst, v), nil
		}
	case geo.Int16, geo.Int32:
		return func(dst, text []byte) ([]byte, error) {
			v, ok := wholeNumber(text, thousands)
			if !ok || v != int64(int32(v)) || t == geo.Int16 && v != int64(int16(v)) {
				return dst, refuse(text, t)
			}
			return le.AppendUint32(dst, uint32(v)), nil
		}
	case geo.Int64:
		return func(dst, text []byte) ([]byte, error) {
			if word, ok := shortDigits(text); ok {
				return le.AppendUint64(dst, valueOf(word)), nil
			}
			v, ok := wholeNumber(text, thousands)
			if !ok {
				return dst, refuse(text, t)
			}
			return le.AppendUint64(dst, uint64(v)), nil
		}
	case geo.Uint64:
		return func(dst, text []byte) ([]byte, error) {
			if v, err := strconv.ParseUint(string(text), 10, 64); err == nil {
				return le.AppendUint64(dst, v), nil
			}
			v, ok := wholeNumber(text, thousands)
			if !ok || v < 0 {
				return dst, refuse(text, t)
			}
			return le.AppendUint64(dst, uint64(v)), nil
		}
	case geo.Float32:
		return func(dst, text []byte) ([]byte, error) {
			v, ok := Number(text, thousands)
			if !ok || math.IsInf(float64(float32(v)), 0) != math.IsInf(v, 0) {
				return dst, refuse(text, t)
			}
			return le.AppendUint32(dst, math.Float32bits(float32(v))), nil
		}
	case geo.Float64:
		return func(dst, text []byte) ([]byte, error) {
			v, ok := Number(text, thousands)
			if !ok {
				return dst, refuse(text, t)
			}
			return le.AppendUint64(dst, math.Float64bits(v)), nil
		}
	case geo.Date, geo.Timestamp, geo.TimestampUTC:
		return momentParser(t, spelling)
	case geo.Time:
		return func(dst, text []byte) ([]byte, error) {
			c := cursor{text}
			micros, ok := c.clock()
			if !ok || len(c.rest) > 0 {
				return dst, refuse(text, t)
			}
			return le.AppendUint64(dst, uint64(micros)), nil
		}
	case geo.UUID:
		return func(dst, text []byte) ([]byte, error) {
			v, err := uuid.ParseBytes(text)
			if err != nil {
				return dst, refuse(text, t)
			}
			return append(dst, v[:]...), nil
		}
	case geo.JSON:
		return func(dst, text []byte) ([]byte, error) {
			if !json.Valid(text) {
				return dst, refuse(text, t)
			}
			return append(dst, text...), nil
		}
	}
	return nil
}

func momentParser(t geo.Type, spelling geo.Spelling) geo.Conversion {
	return func(dst, text []byte) ([]byte, error) {
		if year, month, day, ok := isoDate(text); ok && t == geo.Date && spelling.Format == "" {
			return binary.LittleEndian.AppendUint32(dst, uint32(daysTo(year, month, day))), nil
		}
		var m moment
		if spelling.Format != "" {
			m = parseFormatted(text, spelling.Format)
		}
		if m.kind == Word {
			m = parseMoment(text, spelling.Order)
		}
		switch {
		case m.marks&ShortYear != 0:
			return dst, fmt.Errorf("%s has a year of two digits; give its format with Options.Input.DateFormats",
				suggest.Quote(text))
		case m.kind == Word, m.kind == ZonedTime && t != geo.TimestampUTC, t == geo.Date && m.micros%microsPerDay != 0:
			return dst, refuse(text, t)
		case t == geo.Date:
			return binary.LittleEndian.AppendUint32(dst, uint32(m.micros/microsPerDay)), nil
		}
		return binary.LittleEndian.AppendUint64(dst, uint64(m.micros)), nil
	}
}

// refuse returns the error for a text that is no value of a type.
func refuse(text []byte, t geo.Type) error {
	if IsNullMark(text) && Nullable.Has(t) {
		return geo.ErrNull
	}
	return fmt.Errorf("%s is not of type %v", suggest.Quote(text), t)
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
		return AppendFloat(dst, float64(math.Float32frombits(uint32(signed))), 32)
	case geo.Float64:
		return AppendFloat(dst, math.Float64frombits(uint64(signed)), 64)
	case geo.Date:
		return AppendDate(dst, time.Unix(signed*86400, 0).UTC())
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

// AppendFloat appends the shortest text that gives a float of so many bits back.
func AppendFloat(dst []byte, v float64, bits int) []byte {
	if size := math.Abs(v); size >= 1e21 || size < 1e-6 {
		return strconv.AppendFloat(dst, v, 'g', -1, bits)
	}
	return strconv.AppendFloat(dst, v, 'f', -1, bits)
}
