package celltext

import "github.com/geoparq/geoparq/geo"

const microsPerDay = 86400e6

// Days returns the number of days from 1970 to a date, and whether there is such a date.
func Days(year, month, day int) (int32, bool) {
	lengths := [...]uint8{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}
	if year < 1 || month < 1 || month > 12 || day < 1 {
		return 0, false
	}
	if day > int(lengths[month-1]) && (month != 2 || day != 29 || year%4 != 0 || year%100 == 0 && year%400 != 0) {
		return 0, false
	}
	// In years that start in March, the leap day comes last and five months always have 153 days.
	const daysTo1970 = 719_468
	months := uint(year*12 + month - 3)
	y, m := months/12, months%12
	return int32(365*y+y/4-y/100+y/400+(153*m+2)/5) + int32(day-1) - daysTo1970, true
}

// twoDigits returns a large negative number if there are none, which spoils any sum that it is in.
func twoDigits(text []byte, at int) int {
	if len(text) < at+2 || text[at]-'0' > 9 || text[at+1]-'0' > 9 {
		return -1 << 20
	}
	return int(text[at]-'0')*10 + int(text[at+1]-'0')
}

// parseMoment reads an ISO 8601 date or timestamp as microseconds since 1970, and returns the types that hold it.
func parseMoment(text []byte) (micros int64, fits geo.Types) {
	if len(text) < 10 || text[4] != '-' || text[7] != '-' {
		return 0, 0
	}
	days, ok := Days(twoDigits(text, 0)*100+twoDigits(text, 2), twoDigits(text, 5), twoDigits(text, 8))
	if !ok {
		return 0, 0
	}
	micros = int64(days) * microsPerDay
	if len(text) == 10 {
		return micros, date | localTime
	}
	if text[10] != 'T' && text[10] != ' ' {
		return 0, 0
	}
	clock, zone, ok := parseClock(text[11:])
	if !ok {
		return 0, 0
	}
	if len(zone) == 0 {
		return micros + clock, localTime
	}
	if offset, ok := parseZone(zone); ok {
		return micros + clock - offset, utcTime
	}
	return 0, 0
}

// parseClock reads hh:mm, with any seconds and fraction that microseconds can hold.
func parseClock(text []byte) (micros int64, rest []byte, ok bool) {
	hour, minute, second := twoDigits(text, 0), twoDigits(text, 3), 0
	if uint(hour) > 23 || uint(minute) > 59 || text[2] != ':' {
		return 0, nil, false
	}
	if rest = text[5:]; len(rest) > 0 && rest[0] == ':' {
		if second = twoDigits(rest, 1); uint(second) > 59 {
			return 0, nil, false
		}
		if rest = rest[3:]; len(rest) > 1 && rest[0] == '.' && rest[1]-'0' <= 9 {
			rest = rest[1:]
			for unit := int64(100_000); len(rest) > 0 && rest[0]-'0' <= 9; unit, rest = unit/10, rest[1:] {
				if unit == 0 && rest[0] != '0' {
					return 0, nil, false
				}
				micros += unit * int64(rest[0]-'0')
			}
		}
	}
	return micros + int64(hour*3600+minute*60+second)*1e6, rest, true
}

func parseZone(zone []byte) (micros int64, ok bool) {
	if string(zone) == "Z" {
		return 0, true
	}
	hours, minutes := twoDigits(zone, 1), 0
	if len(zone) == 5 || len(zone) == 6 && zone[3] == ':' {
		minutes = twoDigits(zone, len(zone)-2)
	} else if len(zone) != 3 {
		return 0, false
	}
	micros = int64(hours*60+minutes) * 60e6
	if zone[0] == '-' {
		micros = -micros
	}
	return micros, (zone[0] == '+' || zone[0] == '-') && uint(hours) <= 23 && uint(minutes) <= 59
}
