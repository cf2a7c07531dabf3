package celltext

// clock reads h:mm, with any seconds, any fraction that microseconds can hold, and AM or PM.
func (c *cursor) clock() (micros int64, ok bool) {
	hour, digits := c.number(2)
	minute, second := c.afterColon(), 0
	if len(c.rest) > 0 && c.rest[0] == ':' {
		second = c.afterColon()
		if len(c.rest) > 0 && (c.rest[0] == '.' || c.rest[0] == ',') {
			c.rest = c.rest[1:]
			if micros, ok = c.fractionOfSecond(); !ok {
				return 0, false
			}
		}
	}
	if afternoon, ok := c.meridiem(); ok {
		if hour > 12 {
			return 0, false
		}
		hour = hour%12 + 12*count(afternoon)
	}
	ok = digits > 0 && hour <= 23 && uint(minute) <= 59 && uint(second) <= 59
	return micros + int64(hour*3600+minute*60+second)*1e6, ok
}

// afterColon reads a colon and two digits. Without them it returns a negative number.
func (c *cursor) afterColon() int {
	value := twoDigits(c.rest, 1)
	if value < 0 || c.rest[0] != ':' {
		return -1
	}
	c.rest = c.rest[3:]
	return value
}

func (c *cursor) fractionOfSecond() (micros int64, ok bool) {
	value, digits := c.number(6)
	for len(c.rest) > 0 && c.rest[0] == '0' {
		c.rest = c.rest[1:]
	}
	isFiner := len(c.rest) > 0 && isDigit(c.rest[0])
	return int64(value) * int64(powersOfTen[6-digits]), digits > 0 && !isFiner
}

// meridiem reads AM or PM after any spaces. If there is neither, it reads nothing.
func (c *cursor) meridiem() (afternoon, ok bool) {
	if len(c.rest) < len("am") || c.rest[0] == '+' || c.rest[0] == '-' {
		return false, false
	}
	ahead := *c
	ahead.skipSpaces()
	afternoon = ahead.skipAny("pm", "p.m.")
	if !afternoon && !ahead.skipAny("am", "a.m.") {
		return false, false
	}
	*c = ahead
	return afternoon, true
}

// zone reads how far a time is ahead of UTC. Names such as CST stand for several zones, and are not read.
func (c *cursor) zone() (micros int64, ok bool) {
	if len(c.rest) > 0 && c.rest[0] == 'Z' {
		c.rest = c.rest[1:]
		return 0, true
	}
	named := len(c.rest) > 0 && isLetter(c.rest[0]) && c.skipAny("utc", "gmt")
	if len(c.rest) == 0 || c.rest[0] != '+' && c.rest[0] != '-' {
		return 0, named
	}
	sign := 1 - 2*count(c.rest[0] == '-')
	hours, minutes := twoDigits(c.rest, 1), 0
	c.rest = c.rest[min(len("+01"), len(c.rest)):]
	switch {
	case len(c.rest) == 0:
	case c.rest[0] == ':':
		minutes = c.afterColon()
	case twoDigits(c.rest, 0) >= 0:
		minutes, _ = c.number(2)
	}
	return int64(sign*(hours*60+minutes)) * 60e6, uint(hours) <= 23 && uint(minutes) <= 59
}
