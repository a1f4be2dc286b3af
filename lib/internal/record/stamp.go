package record

import (
	"encoding/binary"
	"time"
)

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

// Time returns s as a time in UTC.
func (s Stamp) Time() time.Time {
	part := func(shift, mask int) int { return int(s>>shift) & mask }
	return time.Date(int(s>>yearShift), time.Month(part(monthShift, 15)), part(dayShift, 31),
		part(hourShift, 31), part(minuteShift, 63), part(secondShift, 63), part(0, 1<<secondShift-1)*1000, time.UTC)
}
