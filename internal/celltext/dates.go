package celltext

import "github.com/geoparq/geoparq/geo"

var (
	monthNames = []string{
		"january", "february", "march", "april", "may", "june",
		"july", "august", "september", "october", "november", "december",
	}
	weekdayNames = []string{"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"}
)

// writtenDate is a date as people write it.
type writtenDate struct {
	year, month, day int
	yearDigits       int
	// swappable says that month and day are numbers before the year, which were read with the day first.
	swappable bool
}

// date reads a date in any common spelling. One that may have the day or the month first is read in the given order.
func (c *cursor) date(order geo.DayOrder) moment {
	d, ok := c.dateFields()
	if !ok || d.yearDigits != 4 && d.yearDigits != 2 {
		return moment{}
	}
	if d.yearDigits == 2 {
		return d.withShortYear()
	}
	var marks Marks
	if d.swappable {
		if marks, ok = d.arrange(order); !ok {
			return moment{}
		}
	}
	m := midnightOf(d.year, d.month, d.day)
	m.marks = marks
	// Databases use the first and the last year for "always".
	m.farFetched = (d.year < 1500 || d.year >= 2200) && d.year != 1 && d.year != 9999
	return m
}

// arrange puts day and month in their places, and returns what the date shows of their order.
func (d *writtenDate) arrange(order geo.DayOrder) (marks Marks, ok bool) {
	switch {
	case d.day == d.month:
		return 0, true
	case d.day > 12:
		return DayFirst, order != geo.MonthFirst
	case d.month > 12:
		d.day, d.month = d.month, d.day
		return MonthFirst, order != geo.DayFirst
	case order == geo.MonthFirst:
		d.day, d.month = d.month, d.day
	}
	return EitherOrder, order != geo.UnknownOrder
}

// withShortYear returns a moment without a value, if the date is one in some order and century.
func (d *writtenDate) withShortYear() moment {
	const leapYear = 2000
	for _, monthAndDay := range [][2]int{{d.month, d.day}, {d.day, d.month}, {d.month, d.year}} {
		if _, ok := Days(leapYear, monthAndDay[0], monthAndDay[1]); ok {
			return moment{kind: Date, marks: ShortYear}
		}
	}
	return moment{}
}

func (c *cursor) dateFields() (d writtenDate, ok bool) {
	if c.name(weekdayNames) != 0 {
		c.skipGap()
	}
	if d.month = c.name(monthNames); d.month != 0 { // January 31, 2024
		c.skipGap()
		d.day = c.dayOfMonth()
		ok = c.skipGap()
		d.year, d.yearDigits = c.number(4)
		return d, ok
	}
	start := *c
	first, digits := c.number(4)
	if digits == 4 { // 2024/01/31
		d.year, d.yearDigits = first, digits
		d.month, _, ok = c.enclosedMonth()
		d.day, _ = c.number(2)
		return d, ok
	}
	if *c = start; digits == 0 {
		return d, false
	}
	d.day = c.dayOfMonth()
	d.month, d.swappable, ok = c.enclosedMonth()
	d.year, d.yearDigits = c.number(4)
	return d, ok
}

func (c *cursor) dayOfMonth() int {
	day, _ := c.number(2)
	if len(c.rest) > 0 && isLetter(c.rest[0]) {
		c.skipAny("st", "nd", "rd", "th")
	}
	return day
}

// enclosedMonth reads the month in the middle of a date, and what stands on each side of it.
func (c *cursor) enclosedMonth() (month int, isNumber, ok bool) {
	before := *c
	if len(c.rest) > 1 && isDateSeparator(c.rest[0]) {
		separator := string(c.rest[:1])
		c.rest = c.rest[1:]
		spaced := separator == "." && c.skipSpaces() // 31. 1. 2024
		if month, digits := c.number(2); digits > 0 {
			return month, true, c.skip(separator) && (!spaced || c.skipSpaces())
		}
	}
	*c = before
	c.skipGap()
	month = c.name(monthNames)
	c.skipGap()
	return month, false, month != 0
}

func isDateSeparator(b byte) bool { return b == '/' || b == '-' || b == '.' }

// skipGap passes over what stands beside the name of a month or day, and reports whether there was anything.
func (c *cursor) skipGap() bool {
	marked := c.skipAny(".,", ",", ".", "-", "/")
	return c.skipSpaces() || marked
}
