package postgis

import (
	"encoding/hex"
	"fmt"
	"math"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/celltext"
)

// display turns a value's binary form into text that PostgreSQL reads back, for the list of bad rows.
// Unlike a conversion it takes every value, and falls back on hexadecimal only for malformed ones.
type display func(value []byte) string

// displayOf returns the display for a type of the server's that is stored as typ.
func displayOf(oid uint32, typ geo.Type, convert geo.Conversion) display {
	switch oid {
	case numericOID:
		return displayNumeric
	case byteaOID:
		return displayBytes
	case boolOID:
		return sized(1, func(value []byte) string { return fmt.Sprint(value[0] != 0) })
	case uuidOID:
		return sized(16, func(value []byte) string { return string(celltext.AppendText(nil, typ, value)) })
	case dateOID:
		return sized(4, displayDate)
	case timeOID:
		return sized(8, displayTime)
	case timestampOID:
		return sized(8, displayTimestamp(""))
	case timestamptzOID:
		return sized(8, displayTimestamp("+00"))
	}
	return func(value []byte) string {
		if convert == nil {
			return string(value)
		}
		converted, err := convert(nil, value)
		if err != nil && oid == jsonbOID {
			return escapeNonASCII(value[min(len(value), 1):]) // without the version of the format
		} else if err != nil {
			return escapeNonASCII(value)
		}
		return string(celltext.AppendText(nil, typ, converted))
	}
}

func sized(size int, show display) display {
	return func(value []byte) string {
		if len(value) != size {
			return displayBytes(value)
		}
		return show(value)
	}
}

func displayBytes(value []byte) string { return `\x` + hex.EncodeToString(value) }

// escapeNonASCII shows text whose encoding is not known.
func escapeNonASCII(value []byte) string {
	var text []byte
	for _, b := range value {
		if b < utf8.RuneSelf {
			text = append(text, b)
		} else {
			text = fmt.Appendf(text, `\x%02x`, b)
		}
	}
	return string(text)
}

func displayNumeric(value []byte) string {
	text, err := appendNumeric(nil, value, -1)
	if err != nil {
		return displayBytes(value)
	}
	return string(text)
}

func displayDate(value []byte) string {
	switch days := int32(be.Uint32(value)); days {
	case math.MaxInt32:
		return "infinity"
	case math.MinInt32:
		return "-infinity"
	default:
		return displayMoment(time.Unix((int64(days)+daysTo2000)*86400, 0), "")
	}
}

func displayTime(value []byte) string {
	micros := int64(be.Uint64(value))
	hours := micros / 3600e6 // up to 24, which a time.Time cannot show
	return fmt.Sprintf("%02d", hours) + time.UnixMicro(micros).UTC().Format(":04:05.999999")
}

func displayTimestamp(zone string) display {
	return func(value []byte) string {
		switch micros := int64(be.Uint64(value)); micros {
		case math.MaxInt64:
			return "infinity"
		case math.MinInt64:
			return "-infinity"
		default:
			moment := time.Unix(micros/1e6+daysTo2000*86400, micros%1e6*1e3)
			return displayMoment(moment, moment.UTC().Format(" 15:04:05.999999")+zone)
		}
	}
}

func displayMoment(moment time.Time, clock string) string {
	year, month, day := moment.UTC().Date()
	era := ""
	if year <= 0 {
		year = 1 - year
		era = " BC"
	}
	return fmt.Sprintf("%04d-%02d-%02d%s%s", year, month, day, clock, era)
}

// displayArray shows an array of any dimensions and subscripts.
func displayArray(element display) display {
	return func(value []byte) string {
		const headerSize, maxDimensions = 12, 6
		if len(value) < headerSize || be.Uint32(value) > maxDimensions {
			return displayBytes(value)
		}
		dimensions := int(be.Uint32(value))
		if dimensions == 0 {
			return "{}"
		}
		if len(value) < headerSize+8*dimensions {
			return displayBytes(value)
		}
		var (
			lengths []uint32
			bounds  string
			shifted bool
		)
		for i := range dimensions {
			length := be.Uint32(value[headerSize+8*i:])
			lower := int64(int32(be.Uint32(value[headerSize+8*i+4:])))
			lengths = append(lengths, length)
			bounds += fmt.Sprintf("[%d:%d]", lower, lower+int64(length)-1)
			shifted = shifted || lower != 1
		}
		w := arrayWriter{element: element, items: value[headerSize+8*dimensions:]}
		if shifted {
			w.text.WriteString(bounds + "=")
		}
		if !w.write(lengths) {
			return displayBytes(value)
		}
		return w.text.String()
	}
}

type arrayWriter struct {
	element display
	items   []byte // that are not yet written
	text    strings.Builder
}

// write writes a sub-array with the given lengths, or one item if there are none.
func (w *arrayWriter) write(lengths []uint32) (ok bool) {
	if len(lengths) == 0 {
		var item []byte
		item, w.items, ok = nextField(w.items)
		if item == nil {
			w.text.WriteString("NULL")
		} else {
			w.text.WriteString(quoteItem(w.element(item)))
		}
		return ok
	}
	w.text.WriteByte('{')
	for i := range lengths[0] {
		if i > 0 {
			w.text.WriteByte(',')
		}
		if !w.write(lengths[1:]) {
			return false
		}
	}
	w.text.WriteByte('}')
	return lengths[0] > 0
}

var itemEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func quoteItem(text string) string {
	if text == "" || strings.EqualFold(text, "NULL") || strings.ContainsAny(text, "{},\"\\ \t\n\r\v\f") {
		return `"` + itemEscapes.Replace(text) + `"`
	}
	return text
}
