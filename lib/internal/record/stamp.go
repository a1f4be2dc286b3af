package record

import "encoding/binary"

// A Stamp is a date and a time of day in no particular zone. Stamps compare as
// integers, and their parts come out by shifting:
//
//	year:14 month:4 day:5 hour:5 minute:6 second:6 microsecond:20
type Stamp int64

const (
	secondShift = 20
	minuteShift = secondShift + 6
	hourShift   = minuteShift + 6
	dayShift    = hourShift + 5
	monthShift  = dayShift + 5
	yearShift   = monthShift + 4
)

func makeStamp(year, month, day, hour, minute, second int) Stamp {
	return Stamp(year)<<yearShift | Stamp(month)<<monthShift | Stamp(day)<<dayShift |
		Stamp(hour)<<hourShift | Stamp(minute)<<minuteShift | Stamp(second)<<secondShift
}

// Year returns the year, as 2018.
func (s Stamp) Year() int64 { return int64(s >> yearShift) }

// Month returns the year and month, as 201803.
func (s Stamp) Month() int64 { return s.Year()*100 + int64(s>>monthShift&15) }

// Date returns the year, month and day, as 20180305.
func (s Stamp) Date() int64 { return s.Month()*100 + s.Day() }

// Day returns the day of the month, as 5.
func (s Stamp) Day() int64 { return int64(s >> dayShift & 31) }

// Hour returns the date and hour, as 2018030514.
func (s Stamp) Hour() int64 { return s.Date()*100 + int64(s>>hourShift&31) }

// Append spells s as 2018-03-05 14:07:09, with any places that are not zero.
func (s Stamp) Append(dst []byte) []byte {
	dst = AppendHour(dst, s.Hour())
	dst = AppendDay(append(dst, ':'), int64(s>>minuteShift&63))
	dst = AppendDay(append(dst, ':'), int64(s>>secondShift&63))
	micro := int64(s & (1<<secondShift - 1))
	if micro != 0 {
		dst = append(dst, '.')
	}
	for unit := int64(1e5); micro != 0; micro, unit = micro%unit, unit/10 {
		dst = append(dst, byte('0'+micro/unit))
	}
	return dst
}

// AppendDay spells 5 as 05.
func AppendDay(dst []byte, n int64) []byte {
	return append(dst, '0'+uint8(n)/10, '0'+uint8(n)%10)
}

// AppendYear spells a year in four digits.
func AppendYear(dst []byte, n int64) []byte { return AppendDay(AppendDay(dst, n/100), n%100) }

// AppendMonth spells 201803 as 2018-03.
func AppendMonth(dst []byte, n int64) []byte {
	return AppendDay(append(AppendYear(dst, n/100), '-'), n%100)
}

// AppendDate spells 20180305 as 2018-03-05.
func AppendDate(dst []byte, n int64) []byte {
	return AppendDay(append(AppendMonth(dst, n/100), '-'), n%100)
}

// AppendHour spells 2018030514 as 2018-03-05 14.
func AppendHour(dst []byte, n int64) []byte {
	return AppendDay(append(AppendDate(dst, n/100), ' '), n%100)
}

// monthDays leaves out 29 February, and has room for any two digits.
var monthDays = [256]uint8{0, 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}

// plainStamp reads 2018-03-05 14:07:09, with a space or a T, eight bytes at a
// time. It leaves every other spelling, and leap days, to Clock.Parse.
func plainStamp(s []byte) (Stamp, bool) {
	if len(s) != 19 || s[10] != ' ' && s[10] != 'T' {
		return 0, false
	}
	// Against its template a digit leaves its value and a separator leaves zero.
	const (
		dateTemplate  = 0x2d_3030_2d_30303030  // 0000-00-
		clockTemplate = 0x3030_3a_3030_3a_3030 // 00:00:00
		dateRoom      = 0x7f_7676_7f_76767676  // what each byte can take without reaching 0x80
		clockRoom     = 0x767a_7f_767a_7f_7676
	)
	date := binary.LittleEndian.Uint64(s) ^ dateTemplate
	clock := binary.LittleEndian.Uint64(s[11:]) ^ clockTemplate
	if (date|(date+dateRoom)|clock|(clock+clockRoom))&highBits != 0 || !isDigit(s[8]) || !isDigit(s[9]) {
		return 0, false
	}
	// Now each byte becomes the two-digit number that starts there.
	date, clock = date*10+date>>8, clock*10+clock>>8
	year := int(uint8(date))*100 + int(uint8(date>>16))
	month, day, hour := uint8(date>>40), (s[8]-'0')*10+s[9]-'0', uint8(clock)
	if year == 0 || day-1 >= monthDays[month] || hour > 23 {
		return 0, false
	}
	return makeStamp(year, int(month), int(day), int(hour), int(uint8(clock>>24)), int(uint8(clock>>48))), true
}
