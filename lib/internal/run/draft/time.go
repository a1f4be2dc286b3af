package draft

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/switchyard/switchyard/lib/internal/base/lazy"
	"github.com/switchyard/switchyard/lib/internal/column"
	"github.com/switchyard/switchyard/lib/internal/format/record"
)

// times describes a column's values as times.
type times struct {
	// formats are those that fit every value, if the first is in no usual format.
	formats []timeFormat
	values  int
	// hasClock means that some value has a time of day.
	hasClock bool
	// instants counts those that have an offset, of which the first is kept as it is written.
	instants    int
	offset      string
	otherOffset bool
}

type timeFormat struct {
	text  string
	clock *record.Clock
}

// dayFirstOrSecond holds the formats in which the year comes last.
var dayFirstOrSecond = sync.OnceValue(func() (formats []timeFormat) {
	for _, date := range []string{"%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y", "%d.%m.%Y"} {
		for _, clock := range []string{"", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p"} {
			f := timeFormat{date + clock, &record.Clock{}}
			_ = f.clock.SetFormat(f.text, 0) // all are valid
			formats = append(formats, f)
		}
	}
	return formats
})

var (
	offsetAtEnd = lazy.Regexp(`(?i)(z|utc|gmt|[+-]\d\d?(:?\d\d)?)$`)
	zeroOffset  = lazy.Regexp(`(?i)^(z|utc|gmt|[+-][0:]+)$`)
)

// add reports whether all the values so far are times. Bare digits are a number or a code.
func (t *times) add(text []byte) bool {
	if _, _, _, isNumber := record.CutNumeral(bytes.TrimLeft(text, "+-"), '.'); isNumber || len(text) == 0 {
		return false
	}
	t.values++
	if t.hasClock = t.hasClock || bytes.IndexByte(text, ':') >= 0; t.formats == nil {
		stamp, isInstant, err := record.ParseIn(nil, text, false)
		if err == nil {
			t.addUsual(text, stamp, isInstant)
		}
		if err == nil || t.values > 1 {
			return err == nil
		}
		t.formats = slices.Clone(dayFirstOrSecond())
	}
	t.formats = slices.DeleteFunc(t.formats, func(f timeFormat) bool {
		_, err := f.clock.Parse(text, false)
		return err != nil
	})
	return len(t.formats) > 0
}

func (t *times) addUsual(text []byte, stamp column.Stamp, isInstant bool) {
	if !t.hasClock {
		var printed [32]byte
		t.hasClock = isInstant || !bytes.HasSuffix(column.Time.PrintTime(printed[:0], int64(stamp)), []byte(" 00:00:00"))
	}
	if !isInstant {
		return
	}
	if t.instants++; t.instants == 1 {
		t.offset = string(offsetAtEnd().Find(text))
	}
	t.otherOffset = t.otherOffset || t.offset == "" || !bytes.HasSuffix(text, []byte(t.offset))
}

// timeKind returns the kind of a column of times, which is text if none would keep them, and a comment.
func (g *guess) timeKind(c *conventions) (kind column.Kind, comment string) {
	t, zone := &g.times, g.times.offset
	if zeroOffset().MatchString(zone) {
		zone = ""
	}
	switch {
	case !g.may(withSettings) && (t.formats != nil || t.instants > 0):
		return column.Text, ""
	case len(t.formats) > 1:
		return column.Text, fmt.Sprintf("the day may come first or second; to read times, set a type, and time_format to %q or %q",
			t.formats[0].text, t.formats[1].text)
	case t.instants > 0 && (t.otherOffset || t.instants < t.values || c.zone != nil && *c.zone != zone):
		return column.Text, "the offsets differ; as a time, each would be converted to timezone"
	case t.instants > 0:
		c.zone = &zone
	case t.formats != nil:
		c.timeFormats = append(c.timeFormats, strings.ReplaceAll(quote(g.name), "$${", "${")+" = "+quote(t.formats[0].text))
	}
	if t.hasClock {
		return column.Time, ""
	}
	return column.Date, ""
}
