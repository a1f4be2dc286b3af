package record

import "time"

// Time returns s as a time in UTC.
func (s Stamp) Time() time.Time {
	return time.Date(int(s.Year()), time.Month(s>>monthShift&15), int(s.Day()),
		int(s>>hourShift&31), int(s>>minuteShift&63), int(s>>secondShift&63), 1000*int(s&(1<<secondShift-1)), time.UTC)
}
