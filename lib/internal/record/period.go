package record

// A Period is a part of a time. All but Instant are held as the number that
// their digits spell, which sorts rightly and can be read in a mapper's output.
type Period uint8

// The periods. Up to Year, each holds whole ones of those before it.
const (
	Instant Period = iota // a Stamp
	Hour                  // 2018030514
	Date                  // 20180305
	Month                 // 201803
	Year                  // 2018
	Day                   // 5, the day of the month
)

// PeriodNames holds the function by which a job file asks for each Period after Instant.
var PeriodNames = []string{"hour", "date", "month", "year", "day"}

func (p Period) String() string {
	if p == Instant {
		return "time"
	}
	return PeriodNames[p-1]
}

// Holds reports whether p is finer, or made of whole ones of it, so that it keeps its order.
func (p Period) Holds(finer Period) bool { return p == finer || finer < p && p != Day }

// Follows reports whether p can be worked out from other.
func (p Period) Follows(other Period) bool { return p.Holds(other) || p == Day && other <= Date }

// Of returns the period p of a Stamp.
func (p Period) Of(stamp int64) int64 {
	year, day := stamp>>yearShift, stamp>>dayShift&31
	month := year*100 + stamp>>monthShift&15
	return [8]int64{stamp, (month*100+day)*100 + stamp>>hourShift&31, month*100 + day, month, year, day}[p&7]
}

// From returns the period p of n, which is a period that p follows.
func (p Period) From(other Period, n int64) int64 {
	switch {
	case p == other:
		return n
	case other == Instant:
		return p.Of(n)
	case p == Day:
		return Date.From(other, n) % 100
	}
	for ; other < p; other++ {
		n /= 100
	}
	return n
}

// Append spells a period as 2018-03-05 14:07:09, or as its part of that.
func (p Period) Append(dst []byte, n int64) []byte {
	switch p {
	case Day:
		return appendPair(dst, n)
	case Year:
		return appendPair(appendPair(dst, n/100), n%100)
	case Month:
		return appendMonth(dst, n)
	case Date:
		return appendPair(append(appendMonth(dst, n/100), '-'), n%100)
	case Hour:
		return appendPair(append(Date.Append(dst, n/100), ' '), n%100)
	default:
		return appendInstant(dst, n)
	}
}

func appendPair(dst []byte, n int64) []byte { return append(dst, '0'+uint8(n)/10, '0'+uint8(n)%10) }

func appendMonth(dst []byte, n int64) []byte {
	return appendPair(append(appendPair(appendPair(dst, n/10000), n/100%100), '-'), n%100)
}

func appendInstant(dst []byte, stamp int64) []byte {
	dst = Hour.Append(dst, Hour.Of(stamp))
	dst = appendPair(append(dst, ':'), stamp>>minuteShift&63)
	dst = appendPair(append(dst, ':'), stamp>>secondShift&63)
	micro := stamp & (1<<secondShift - 1)
	if micro != 0 {
		dst = append(dst, '.')
	}
	for unit := int64(1e5); micro != 0; micro, unit = micro%unit, unit/10 {
		dst = append(dst, byte('0'+micro/unit))
	}
	return dst
}
