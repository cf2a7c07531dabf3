package celltext

import "time"

// AppendDate appends the day of a moment as in ISO 8601. It is several times as fast as package time's layouts.
func AppendDate(dst []byte, moment time.Time) []byte {
	year, month, day := moment.Date()
	if year < 0 || year > 9999 {
		return moment.AppendFormat(dst, time.DateOnly)
	}
	century, y, m, d := uint32(year/100), uint32(year%100), uint32(month), uint32(day)
	return append(dst, tens(century), ones(century), tens(y), ones(y), '-', tens(m), ones(m), '-', tens(d), ones(d))
}

func tens(pair uint32) byte { return '0' + byte(pair)/10 }
func ones(pair uint32) byte { return '0' + byte(pair)%10 }
