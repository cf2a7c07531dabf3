package postgis

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/geoparq/geoparq/geo"
)

// Each function here is a geo.Conversion from a type's binary form in PostgreSQL.

var (
	be = binary.BigEndian
	le = binary.LittleEndian
)

// daysTo2000 is from Parquet's epoch to PostgreSQL's.
const daysTo2000 = 10957

func appendInt16(dst, value []byte) ([]byte, error) {
	if len(value) != 2 {
		return dst, errProtocol
	}
	return le.AppendUint32(dst, uint32(int16(be.Uint16(value)))), nil
}

func appendSwapped(dst, value []byte) ([]byte, error) {
	switch len(value) {
	case 4:
		return le.AppendUint32(dst, be.Uint32(value)), nil
	case 8:
		return le.AppendUint64(dst, be.Uint64(value)), nil
	}
	return dst, errProtocol
}

// appendDate writes the infinities as DuckDB does: the largest integer, and its negative.
func appendDate(dst, value []byte) ([]byte, error) {
	if len(value) != 4 {
		return dst, errProtocol
	}
	days := int32(be.Uint32(value))
	switch days {
	case math.MaxInt32:
	case math.MinInt32:
		days = -math.MaxInt32
	default:
		days += daysTo2000
	}
	return le.AppendUint32(dst, uint32(days)), nil
}

func appendTimestamp(dst, value []byte) ([]byte, error) {
	const shift = daysTo2000 * 86400e6
	if len(value) != 8 {
		return dst, errProtocol
	}
	micros := int64(be.Uint64(value))
	switch {
	case micros == math.MaxInt64:
	case micros == math.MinInt64:
		micros = -math.MaxInt64
	case micros >= math.MaxInt64-shift:
		return dst, errors.New("the timestamp is later than Parquet's last, in the year 294247; " +
			"keep it with Options.Input.Types NAME=text")
	default:
		micros += shift
	}
	return le.AppendUint64(dst, uint64(micros)), nil
}

// jsonbOf takes the conversion of the text within, which may be nil.
func jsonbOf(text geo.Conversion) geo.Conversion {
	return func(dst, value []byte) ([]byte, error) {
		if len(value) == 0 || value[0] != 1 { // the version of the format
			return dst, errProtocol
		}
		if text != nil {
			return text(dst, value[1:])
		}
		return append(dst, value[1:]...), nil
	}
}

// The definition levels of an optional list of optional elements.
const (
	emptyList = 1 + iota
	nullElement
	presentElement
)

// arrayOf converts a one-dimensional array to the cell of a list.
func arrayOf(element geo.Conversion) geo.Conversion {
	return func(dst, value []byte) ([]byte, error) {
		// The header holds the dimensions, flags and element type, and then each dimension's length and lower bound.
		switch {
		case len(value) == 12 && be.Uint32(value) == 0:
			return geo.AppendEntry(append(dst, 1), 0, emptyList, nil), nil
		case len(value) < 20 || be.Uint32(value[12:]) == 0:
			return dst, errProtocol
		case be.Uint32(value) > 1:
			return dst, errors.New("the array has more dimensions than its type declares; " +
				"keep it with Options.Input.Types NAME=text")
		case be.Uint32(value[16:]) != 1:
			return dst, errors.New("the array's subscripts do not start at 1, which a list cannot show; " +
				"keep it with Options.Input.Types NAME=text")
		}
		count := be.Uint32(value[12:])
		dst = binary.AppendUvarint(dst, uint64(count))
		value = value[20:]
		for i := range count {
			item, rest, ok := nextField(value)
			if !ok {
				return dst, errProtocol
			}
			value = rest
			repetition := uint8(min(i, 1))
			if item == nil {
				dst = geo.AppendEntry(dst, repetition, nullElement, nil)
				continue
			}
			if element != nil { // converted beyond the room that its entry's own bytes need
				const room = 2 + binary.MaxVarintLen64
				scratch, err := element(append(dst, make([]byte, room)...), item)
				if err != nil {
					return dst, err
				}
				item = scratch[len(dst)+room:]
				dst = scratch[:len(dst)]
			}
			dst = geo.AppendEntry(dst, repetition, presentElement, item)
		}
		return dst, nil
	}
}
