package typed

import (
	"encoding/binary"
	"encoding/hex"
	"math"
	"math/big"
	"slices"
	"strconv"

	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/celltext"
	"github.com/geoparq/geoparq/internal/parquetio"
)

// AppendText appends a value so that nothing of it is lost: moments as in ISO 8601, and binary data in hexadecimal.
func (s *Scalar) AppendText(dst, value []byte) []byte {
	switch s.Kind {
	case Boolean:
		return celltext.AppendText(dst, geo.Bool, value)
	case Integer:
		return strconv.AppendInt(dst, s.Int64(value), 10)
	case Unsigned:
		return celltext.AppendText(dst, geo.Uint64, value)
	case Real:
		return appendReal(dst, value)
	case Decimal:
		return s.appendDecimal(dst, value)
	case Date:
		return celltext.AppendDate(dst, s.Time(value))
	case TimeOfDay:
		return s.appendTimeOfDay(dst, value)
	case Timestamp:
		return s.appendTimestamp(dst, value)
	case Interval:
		return appendInterval(dst, value)
	case UUID:
		return appendUUID(dst, value)
	case Text, JSON:
		return append(dst, value...)
	}
	return hex.AppendEncode(dst, value)
}

func appendReal(dst, value []byte) []byte {
	switch len(value) {
	case 2:
		var single [4]byte
		binary.LittleEndian.PutUint32(single[:], math.Float32bits(parquetio.Half(value)))
		return celltext.AppendText(dst, geo.Float32, single[:])
	case 4:
		return celltext.AppendText(dst, geo.Float32, value)
	}
	return celltext.AppendDouble(dst, parquetio.Float(value))
}

func appendUUID(dst, value []byte) []byte {
	dst = hex.AppendEncode(dst, value[:4])
	for _, group := range [...][]byte{value[4:6], value[6:8], value[8:10], value[10:]} {
		dst = hex.AppendEncode(append(dst, '-'), group)
	}
	return dst
}

func zoneMark(utc bool) string {
	if utc {
		return "Z"
	}
	return ""
}

// appendTimeOfDay does not go round at midnight as package time would: PostgreSQL has 24:00:00.
func (s *Scalar) appendTimeOfDay(dst, value []byte) []byte {
	ticks := uint64(signed(value))
	if signed(value) < 0 {
		dst, ticks = append(dst, '-'), -ticks
	}
	seconds := ticks / s.PerSecond
	dst = append(appendTwoDigits(dst, seconds/3600), ':')
	dst = append(appendTwoDigits(dst, seconds/60%60), ':')
	dst = appendTwoDigits(dst, seconds%60)
	dst = appendFraction(dst, ticks%s.PerSecond, s.PerSecond)
	return append(dst, zoneMark(s.UTC)...)
}

func appendTwoDigits(dst []byte, n uint64) []byte {
	if n < 10 {
		dst = append(dst, '0')
	}
	return strconv.AppendUint(dst, n, 10)
}

// appendFraction appends a part of a power of ten as a point and digits, without zeros at the end.
func appendFraction(dst []byte, part, whole uint64) []byte {
	if part > 0 {
		dst = append(dst, '.')
	}
	for place := whole / 10; part > 0; place /= 10 {
		dst = append(dst, byte('0'+part/place))
		part %= place
	}
	return dst
}

func (s *Scalar) appendTimestamp(dst, value []byte) []byte {
	dst = s.Time(value).AppendFormat(dst, "2006-01-02T15:04:05.999999999")
	return append(dst, zoneMark(s.UTC)...)
}

// appendInterval appends months, days and milliseconds as an ISO 8601 duration. None is carried into another.
func appendInterval(dst, value []byte) []byte {
	part := func(i int) uint64 { return uint64(binary.LittleEndian.Uint32(value[4*i:])) }
	months, days, milliseconds := part(0), part(1), part(2)
	dst = strconv.AppendUint(append(dst, 'P'), months, 10)
	dst = strconv.AppendUint(append(dst, 'M'), days, 10)
	dst = strconv.AppendUint(append(dst, "DT"...), milliseconds/1000, 10)
	return append(appendFraction(dst, milliseconds%1000, 1000), 'S')
}

// appendDecimal spells an integer with Scale of its digits after the point.
func (s *Scalar) appendDecimal(dst, value []byte) []byte {
	const mostPlaces = 1000 // PostgreSQL's; a file could ask for gigabytes of zeros
	start := len(dst)
	if s.physical == format.Int32 || s.physical == format.Int64 {
		dst = strconv.AppendInt(dst, signed(value), 10)
	} else {
		dst = appendTwosComplement(dst, value)
	}
	if dst[start] == '-' {
		start++
	}
	switch {
	case s.Scale == 0:
		return dst
	case s.Scale < 0 || s.Scale > mostPlaces:
		return strconv.AppendInt(append(dst, 'E'), -int64(s.Scale), 10)
	}
	for len(dst)-start <= s.Scale {
		dst = slices.Insert(dst, start, '0')
	}
	return slices.Insert(dst, len(dst)-s.Scale, '.')
}

func appendTwosComplement(dst, bigEndian []byte) []byte {
	var number, modulus big.Int
	number.SetBytes(bigEndian)
	if len(bigEndian) > 0 && bigEndian[0] >= 0x80 {
		number.Sub(&number, modulus.SetBit(&modulus, 8*len(bigEndian), 1))
	}
	return number.Append(dst, 10)
}
