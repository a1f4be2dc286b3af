package record

import (
	"cmp"
	"errors"
	"time"

	"github.com/switchyard/switchyard/lib/internal/base/zone"
	"github.com/switchyard/switchyard/lib/internal/column"
)

// These complete a sentence that starts with the value.
var (
	errNotTime   = errors.New("is not a time in a usual format; set time_format")
	errDateOrder = errors.New(`does not say which part is the day; set time_format, such as "%d/%m/%Y" or "%m/%d/%Y"`)
	errSerial    = errors.New("may be a spreadsheet's number for a day; export it as a date, or set time_format")
	errNoMatch   = errors.New("does not match time_format")
	errNoSuchDay = errors.New("is not a date and time that exists")
	errTooFine   = errors.New("has more than six places of a second")
	errShortYear = errors.New(`may have a year of two digits or of four; set time_format, such as "%y%m%d%H%M%S" or "%Y%m%d%H%M"`)
	errOddRepeat = errors.New(`is in a stretch that the zone's clocks repeat across two hours, so it cannot be kept in order; set timezone to an offset, such as "+00:00"`)
)

// A Clock reads times. The zero Clock takes the usual formats, and converts
// those that have an offset to UTC.
type Clock struct {
	layout   string    // strftime's notation, with shorthands written out
	template *template // nil if layout has none
	year     int
	zone     *time.Location
}

// SetZone sets the zone to which epochs and times with an offset convert. It
// takes a name such as Asia/Shanghai, or an offset such as +08:00.
func (c *Clock) SetZone(name string) error {
	s := timeScanner{rest: []byte(name)}
	if s.zone() && len(s.rest) == 0 {
		if c.zone = nil; s.offset != 0 {
			c.zone = zone.Fixed(s.offset)
		}
		return nil
	}
	var err error
	c.zone, err = zone.Load(name)
	return err
}

// Zone returns the zone to which epochs and times with an offset convert.
func (c *Clock) Zone() *time.Location { return cmp.Or(c.zone, time.UTC) }

// zoneName returns a name that zone.Load takes.
func (c *Clock) zoneName() string {
	if c.zone == nil {
		return zone.Fixed(0).String()
	}
	return c.zone.String()
}

// Parse reads a time. If coarse is set, only its date and hour need be right.
func (c *Clock) Parse(text []byte, coarse bool) (column.Stamp, error) {
	stamp, _, err := c.parse(text, coarse)
	return stamp, err
}

// ParseIn is Parse for a Clock that has only a zone, or nil for UTC. It also reports whether the text is an instant.
func ParseIn(zone *time.Location, text []byte, coarse bool) (stamp column.Stamp, instant bool, err error) {
	return (&Clock{zone: zone}).parse(text, coarse)
}

// parse also reports whether the text is an instant: an epoch, or a time with an offset.
func (c *Clock) parse(text []byte, coarse bool) (stamp column.Stamp, instant bool, err error) {
	s := timeScanner{rest: text, year: c.year, month: 1, day: 1}
	if c.layout == "" {
		if err := s.usual(); err != nil {
			return 0, false, err
		}
	} else if !c.template.read(&s) {
		if s = (timeScanner{rest: text, year: c.year, month: 1, day: 1}); !s.follow(c.layout) {
			return 0, false, errNoMatch
		}
	}
	if s.tooFine && !coarse {
		return 0, false, errTooFine
	}
	stamp, err = c.stamp(&s, coarse)
	return stamp, s.isEpoch || s.hasOffset, err
}

func (c *Clock) stamp(s *timeScanner, coarse bool) (stamp column.Stamp, err error) {
	if !s.isEpoch && !s.exists() {
		return 0, errNoSuchDay
	}
	if s.isEpoch || s.hasOffset && (s.offset != 0 || c.zone != nil) {
		if !s.isEpoch {
			s.epoch = time.Date(s.year, time.Month(s.month), s.day, s.hour, s.minute, s.second-s.offset, 0, time.UTC).Unix()
		}
		var offset int64
		if c.zone != nil {
			if offset = zone.Offset(c.zone, s.epoch); !coarse {
				stamp, err = c.fold(s.epoch, offset)
			}
		}
		t := time.Unix(s.epoch+offset, 0).UTC()
		var month time.Month
		s.year, month, s.day = t.Date()
		s.month = int(month)
		s.hour, s.minute, s.second = t.Clock()
		if !s.exists() {
			return 0, errNoSuchDay
		}
	}
	return stamp | column.MakeStamp(s.year, s.month, s.day, s.hour, s.minute, s.second) | column.Stamp(s.micro), err
}

// fold returns column.Fold if the zone's clocks, which are offset ahead at an epoch, have shown its time before.
func (c *Clock) fold(epoch, offset int64) (column.Stamp, error) {
	const hour = 3600
	before := zone.Offset(c.zone, epoch-zone.Day)
	if before <= offset || zone.Offset(c.zone, epoch-(before-offset)) != before {
		return 0, nil
	}
	// The bit orders the two passes only if the clocks went back on the hour, by an hour at most.
	change, _ := time.Unix(epoch, 0).In(c.zone).ZoneBounds()
	if before-offset > hour || (change.Unix()+before)%hour != 0 {
		return 0, errOddRepeat
	}
	return column.Fold, nil
}

// A timeScanner gathers the parts of a time. Its methods consume what they
// recognise and report whether they did.
type timeScanner struct {
	rest []byte

	year, month, day            int
	hour, minute, second, micro int
	tooFine                     bool

	offset    int // seconds east of UTC
	hasOffset bool
	epoch     int64
	isEpoch   bool
}

func (s *timeScanner) exists() bool {
	return s.year >= 1 && s.year <= 9999 && s.day >= 1 && s.day <= daysIn(s.year, s.month) &&
		s.hour < 24 && s.minute < 60 && s.second < 60
}

func daysIn(year, month int) int {
	if month == 2 && year%4 == 0 && (year%100 != 0 || year%400 == 0) {
		return 29
	}
	return int(monthDays[uint8(month)])
}

// digits counts the digits ahead.
func (s *timeScanner) digits() int {
	n := 0
	for n < len(s.rest) && isDigit(s.rest[n]) {
		n++
	}
	return n
}

func (s *timeScanner) number(into *int, least, most int) bool {
	n, i := 0, 0
	for ; i < most && i < len(s.rest) && isDigit(s.rest[i]); i++ {
		n = n*10 + int(s.rest[i]-'0')
	}
	if i < least {
		return false
	}
	*into, s.rest = n, s.rest[i:]
	return true
}

func (s *timeScanner) char(c byte) bool {
	if len(s.rest) == 0 || s.rest[0] != c {
		return false
	}
	s.rest = s.rest[1:]
	return true
}

// word consumes text in either letter case; text must be in lower case.
func (s *timeScanner) word(text string) bool {
	if len(s.rest) < len(text) {
		return false
	}
	for i := range len(text) {
		if c := s.rest[i]; c != text[i] && (c-'A' >= 26 || c|0x20 != text[i]) {
			return false
		}
	}
	s.rest = s.rest[len(text):]
	return true
}

func (s *timeScanner) spaces() bool {
	before := len(s.rest)
	for len(s.rest) > 0 && s.rest[0] == ' ' {
		s.rest = s.rest[1:]
	}
	return len(s.rest) < before
}

var (
	monthNames = []string{
		"january", "february", "march", "april", "may", "june",
		"july", "august", "september", "october", "november", "december",
	}
	dayNames = []string{"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"}
)

// name consumes one of names, whole or as three letters, and returns its number from 1.
func (s *timeScanner) name(names []string) int {
	if len(s.rest) < 3 {
		return 0
	}
	a, b, c := s.rest[0]|0x20, s.rest[1]|0x20, s.rest[2]|0x20
	for i, name := range names {
		if name[0] == a && name[1] == b && name[2] == c {
			s.rest = s.rest[3:]
			s.word(name[3:])
			return i + 1
		}
	}
	return 0
}

func (s *timeScanner) monthName() bool {
	s.month = s.name(monthNames)
	return s.month != 0
}

// fraction consumes the places of a second.
func (s *timeScanner) fraction() bool {
	n := s.digits()
	for i, c := range s.rest[:n] {
		if i < 6 {
			s.micro += int(c-'0') * int(column.Pow10[5-i])
		} else if c != '0' {
			s.tooFine = true
		}
	}
	s.rest = s.rest[n:]
	return n > 0
}

// half consumes AM or PM, and returns the hours to add to a 12-hour clock.
func (s *timeScanner) half() (hours int, ok bool) {
	if s.word("pm") || s.word("下午") {
		return 12, true
	}
	return 0, s.word("am") || s.word("上午")
}

func (s *timeScanner) applyHalf(hours int) bool {
	valid := s.hour <= 12
	s.hour = s.hour%12 + hours
	return valid
}

// zone consumes Z, UTC, GMT or an offset. Names such as CST mean several zones.
func (s *timeScanner) zone() bool {
	s.hasOffset = s.word("z") || s.word("utc") || s.word("gmt")
	west := s.char('-')
	if !west && !s.char('+') {
		return s.hasOffset
	}
	var hours, minutes int
	if s.digits() == 3 || !s.number(&hours, 1, 2) {
		return false
	}
	if (s.char(':') || s.digits() > 0) && !s.number(&minutes, 2, 2) {
		return false
	}
	return s.setOffset(west, hours, minutes)
}

func (s *timeScanner) setOffset(west bool, hours, minutes int) bool {
	if s.offset, s.hasOffset = hours*3600+minutes*60, true; west {
		s.offset = -s.offset
	}
	return hours <= 18 && minutes < 60
}

// sinceEpoch consumes a count of units since 1970, perSecond of which make a second.
func (s *timeScanner) sinceEpoch(perSecond int) bool {
	negative := s.char('-')
	var n int
	if !s.number(&n, 1, 16) {
		return false
	}
	micro := n % perSecond * (1e6 / perSecond)
	if n /= perSecond; negative {
		if n = -n; micro > 0 {
			n, micro = n-1, 1e6-micro
		}
	}
	s.epoch, s.micro, s.isEpoch = int64(n), micro, true
	// Places after a negative count would run the other way.
	return !negative || !hasPrefix(s.rest, ".")
}
