package celltext

import (
	"errors"
	"fmt"
	"strings"

	"github.com/geoparq/geoparq/geo"
)

var shorthands = strings.NewReplacer(
	"%%", "%%", "%F", "%Y-%m-%d", "%D", "%m/%d/%y", "%T", "%H:%M:%S", "%R", "%H:%M",
	"%e", "%d", "%B", "%b", "%h", "%b", "%A", "%a", "%Z", "%z", "%-", "%",
)

// NormalFormat checks a date format in strftime's codes, and returns it as the rest of this package takes it.
func NormalFormat(format string) (string, error) {
	format = shorthands.Replace(shorthands.Replace(format)) // twice for such as %-e
	codes := codesOf(format)
	has := func(some string) bool { return strings.ContainsAny(codes, some) }
	for _, code := range codes {
		if !strings.ContainsRune("YymdjbaHIMSfpz%", code) {
			return "", fmt.Errorf("%%%s is not among the codes, which are "+
				"%%Y %%y %%m %%b %%d %%j %%a %%H %%I %%p %%M %%S %%f %%z", strings.TrimSpace(string(code)))
		}
	}
	switch {
	case !has("Yy") || !has("j") && (!has("mb") || !has("d")):
		return "", errors.New("it needs a year, a month and a day, as in %d/%m/%Y")
	case has("I") != has("p"):
		return "", errors.New("%I and %p go together")
	}
	return format, nil
}

// codesOf returns the letters of a format's codes, in order.
func codesOf(format string) string {
	var codes []byte
	for i := 0; i < len(format); i++ {
		if format[i] == '%' {
			i++
			codes = append(codes, (format + " ")[i])
		}
	}
	return string(codes)
}

// TypeOf returns the type of the values that follow a format.
func TypeOf(format string) geo.Type {
	switch codes := codesOf(format); {
	case strings.Contains(codes, "z"):
		return geo.TimestampUTC
	case strings.ContainsAny(codes, "HI"):
		return geo.Timestamp
	}
	return geo.Date
}

// OrderOf returns the order of day and month in a format, if both are numbers before the year.
func OrderOf(format string) geo.DayOrder {
	day, month := strings.Index(format, "%d"), strings.Index(format, "%m")
	year := max(strings.Index(format, "%Y"), strings.Index(format, "%y"))
	switch {
	case day < 0 || month < 0 || year < max(day, month):
		return geo.UnknownOrder
	case day < month:
		return geo.DayFirst
	}
	return geo.MonthFirst
}

// formatted is what the codes of a format have read.
type formatted struct {
	year, month, day, dayOfYear int
	hour, minute, second        int
	micros, offset              int64
	afternoon                   bool
	kind                        Kind
}

// parseFormatted reads a whole cell by a format that [NormalFormat] gave.
func parseFormatted(text []byte, format string) moment {
	c, f := cursor{text}, formatted{kind: Date}
	for i := 0; i < len(format); i++ {
		var ok bool
		switch {
		case format[i] == '%' && i+1 < len(format):
			i++
			// Where no mark ends a number, only its full width tells where the next one starts.
			packed := strings.HasPrefix(format[i+1:], "%") || i >= 3 && format[i-3] == '%'
			ok = f.read(&c, format[i], packed)
		case format[i] == ' ':
			ok = c.skipSpaces() || i > 0 && format[i-1] == ' '
		case len(c.rest) > 0:
			ok, c.rest = c.rest[0] == format[i], c.rest[1:]
		}
		if !ok {
			return moment{}
		}
	}
	if len(c.rest) > 0 {
		return moment{}
	}
	return f.moment()
}

func (f *formatted) read(c *cursor, code byte, packed bool) (ok bool) {
	number := func(into *int, width, least, most int) bool {
		value, digits := c.number(width)
		*into = value
		endsByItself := len(c.rest) > 0 && isLetter(c.rest[0])
		return (digits == width || digits > 0 && (!packed || endsByItself)) && least <= value && value <= most
	}
	switch code {
	case 'Y':
		packed = true
		return number(&f.year, 4, 1, 9999)
	case 'y': // from 1969 to 2068, as POSIX has it
		packed = true
		ok = number(&f.year, 2, 0, 99)
		f.year += 1900 + 100*count(f.year < 69)
	case 'm':
		return number(&f.month, 2, 1, 12)
	case 'b':
		f.month = c.name(monthNames)
		return f.month != 0
	case 'd':
		return number(&f.day, 2, 1, 31)
	case 'j':
		return number(&f.dayOfYear, 3, 1, 366)
	case 'a':
		return c.name(weekdayNames) != 0
	case 'H':
		f.kind = max(f.kind, LocalTime)
		return number(&f.hour, 2, 0, 23)
	case 'I':
		f.kind = max(f.kind, LocalTime)
		ok = number(&f.hour, 2, 1, 12)
		f.hour %= 12
	case 'p':
		f.afternoon, ok = c.meridiem()
	case 'M':
		return number(&f.minute, 2, 0, 59)
	case 'S':
		return number(&f.second, 2, 0, 59)
	case 'f':
		f.micros, ok = c.fractionOfSecond()
	case 'z':
		f.kind = ZonedTime
		f.offset, ok = c.zone()
	case '%':
		return c.skip("%")
	}
	return ok
}

func (f *formatted) moment() moment {
	m := midnightOf(f.year, f.month, f.day)
	if f.dayOfYear > 0 {
		m = midnightOf(f.year, 1, 1)
		if m.micros += int64(f.dayOfYear-1) * microsPerDay; m.micros > midnightOf(f.year, 12, 31).micros {
			return moment{}
		}
	}
	if m.kind == Word {
		return m
	}
	seconds := (f.hour+12*count(f.afternoon))*3600 + f.minute*60 + f.second
	return moment{micros: m.micros + int64(seconds)*1e6 + f.micros - f.offset, kind: f.kind}
}
