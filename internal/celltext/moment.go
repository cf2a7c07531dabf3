package celltext

import (
	"time"

	"github.com/geoparq/geoparq/geo"
)

const microsPerDay = 86400e6

var (
	monthLengths  = [...]uint8{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}
	daysFromMarch = [...]int32{306, 337, 0, 31, 61, 92, 122, 153, 184, 214, 245, 275}
)

// Days returns the number of days from 1970 to a date, and whether there is such a date.
func Days(year, month, day int) (int32, bool) {
	if !isDate(year, month, day) {
		return 0, false
	}
	return daysTo(year, month, day), true
}

func isDate(year, month, day int) bool {
	return year >= 1 && uint(month-1) < 12 &&
		(uint(day-1) < uint(monthLengths[month-1]) || month == 2 && day == 29 && isLeap(year))
}

func isLeap(year int) bool { return year%4 == 0 && (year%100 != 0 || year%400 == 0) }

// daysTo is [Days] for a date that there is.
func daysTo(year, month, day int) int32 {
	// In years that start in March, the leap day comes last.
	const daysTo1970 = 719_468
	y := uint32(year - count(month < 3))
	centuries := y / 100
	return int32(365*y+y/4-centuries+centuries/4) + daysFromMarch[month-1] + int32(day-1) - daysTo1970
}

// twoDigits returns a large negative number if there are none, which spoils any sum that it is in.
func twoDigits(text []byte, at int) int {
	if len(text) < at+2 || text[at]-'0' > 9 || text[at+1]-'0' > 9 {
		return -1 << 20
	}
	return int(text[at]-'0')*10 + int(text[at+1]-'0')
}

// moment is a date or a timestamp. The zero value is neither.
type moment struct {
	micros int64 // since 1970
	kind   Kind
	marks  Marks
	// farFetched says that with such a year, as in 1234/5/6, the text is more likely a code.
	farFetched bool
}

func midnightOf(year, month, day int) moment {
	days, ok := Days(year, month, day)
	if !ok {
		return moment{}
	}
	return moment{micros: int64(days) * microsPerDay, kind: Date}
}

// parseMoment reads a date with any time of day. The order is for dates such as 03/04/2020.
func parseMoment(text []byte, order geo.DayOrder) (m moment) {
	const shortest, longest = len("1/1/20"), 64
	c := cursor{text}
	switch {
	case startsAsISODate(text): // as most do
		m = midnightOf(twoDigits(text, 0)*100+twoDigits(text, 2), twoDigits(text, 5), twoDigits(text, 8))
		c.rest = text[len(time.DateOnly):]
	case shortest <= len(text) && len(text) <= longest:
		m = c.date(order)
	}
	if m.kind == Word || len(c.rest) == 0 {
		return m
	}
	if !c.skipBeforeClock() {
		return moment{}
	}
	clock, ok := c.clock()
	m.micros, m.kind = m.micros+clock, LocalTime
	if ok && len(c.rest) > 0 {
		var offset int64
		c.skipSpaces()
		offset, ok = c.zone()
		m.micros, m.kind = m.micros-offset, ZonedTime
	}
	if !ok || len(c.rest) > 0 {
		return moment{}
	}
	return m
}

func startsAsISODate(text []byte) bool {
	return len(text) >= len(time.DateOnly) && text[4] == '-' && text[7] == '-' && isDigit(text[9])
}

func (c *cursor) skipBeforeClock() bool {
	if len(c.rest) > 1 && (c.rest[0] == 'T' || c.rest[0] == ' ') && isDigit(c.rest[1]) {
		c.rest = c.rest[1:]
		return true
	}
	c.skipAny(",", " at")
	return c.skipSpaces()
}
