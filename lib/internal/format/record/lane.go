package record

import (
	"unicode/utf8"

	"github.com/switchyard/switchyard/lib/internal/base/swar"
	"github.com/switchyard/switchyard/lib/internal/column"
)

// A lane converts one column of a block, for as long as its fields are written in
// the usual way. Each of its loops starts at a row, and returns the one that stopped it.
type lane struct {
	rows   []row
	lines  swar.Place
	starts swar.Place // the index, shifted so that a row's first field finds the column's
	gap    int        // the length of what ends the column's field
	*column.Vector
	doubtful  *[256]bool
	quote     int  // -1 if the lines have none
	isUTF8    bool // all of the lines
	point     byte
	closed    bool // no format is usual
	wallTimes bool // it has read some
}

func (p *Parser) newLane(b *block, col *Column) lane {
	l := lane{
		rows: b.rows[:b.len()], lines: swar.Start(b.lines), starts: swar.Start(b.starts).Plus(2 * min(col.Field, b.fields)),
		gap: b.gapAfter(col.Field), Vector: b.batch.Columns[col.Slot], doubtful: &p.doubtfulEdge, quote: -1, point: p.converter.point,
		closed: col.Pair || col.Kind == column.Bool || col.Kind.IsTime() && p.converter.clock(col).layout != "",
	}
	if col.Kind == column.Text {
		l.isUTF8 = b.isUTF8(p.delimiter)
	}
	if b.quoted {
		l.quote = int(p.format.Quote)
	}
	return l
}

// convertVectors, where the processor allows, does the work of the loops for numbers and times on several rows at once.
var convertVectors func(l lane, lines, starts []byte) (converted int)

// convertFirst is convert for the first row. Only here is a vector kernel worth starting.
func (p *Parser) convertFirst(l *lane, b *block, col *Column) (row int) {
	isNumber := l.Kind != column.Text && !l.Kind.IsTime() && l.hasShortNumbers()
	if convertVectors != nil && !l.closed && !p.doubtfulDigits && (isNumber || l.Kind == column.Time) {
		row = convertVectors(*l, b.lines, b.starts[2*min(col.Field, b.fields):])
		l.wallTimes = row > 0 && !isNumber
	}
	return l.convert(row)
}

func (l *lane) convert(row int) int {
	switch {
	case l.closed:
		return row
	case l.Kind == column.Text:
		return l.texts(row)
	case l.Kind == column.Time:
		end := l.times(row)
		l.wallTimes = l.wallTimes || end > row
		return end
	case l.Kind == column.Date:
		return l.dates(row)
	}
	for row = l.longIntegers(l.shortNumbers(row)); l.longNumber(row); {
		row = l.longIntegers(l.shortNumbers(row + 1))
	}
	return row
}

// field returns the column's field in a row that is not slow.
func (l *lane) field(r row) (text swar.Place, size int) {
	bounds := l.starts.Load(2 * int(r.first))
	return l.lines.Plus(int(uint16(bounds))), int(uint16(bounds>>16-bounds)) - l.gap
}

func (l *lane) unquoted(text swar.Place, size int) (swar.Place, int) {
	if int(text.Byte(0)) == l.quote {
		return text.Plus(1), size - 2
	}
	return text, size
}

func (l *lane) texts(from int) int {
	rows := l.rows[from:]
	texts := l.Texts[from:][:len(rows)]
	for row, r := range rows {
		if r.slow {
			return from + row
		}
		text, size := l.field(r)
		if size == 0 || l.doubtful[text.Byte(0)] || l.doubtful[text.Byte(size-1)] {
			return from + row
		}
		if !l.isUTF8 && !isUTF8(text, size) {
			return from + row
		}
		texts[row] = text.Bytes(0, size+swar.ShortSize)[:size] // the overhang lets whole words be read
	}
	return len(l.rows)
}

func isUTF8(text swar.Place, size int) bool {
	return size <= swar.ShortSize && swar.Within(size, text.Load(0), text.Load(8))&highBits == 0 || utf8.Valid(text.Bytes(0, size))
}

// A numberShape describes a number with all its column's places, whose last byte is at the top of a word.
type numberShape struct {
	shortest int
	// These lie over the point, and over the digits before it.
	point, whole uint64
	// template turns the point into a zero.
	template uint64
}

func (l *lane) hasShortNumbers() bool { return l.Scale <= 6 && l.Kind != column.Double }

func (l *lane) numberShape() numberShape {
	if l.Scale == 0 {
		return numberShape{shortest: 1}
	}
	point := uint64(0xff) << (56 - 8*l.Scale)
	return numberShape{l.Scale + 2, point, 1<<(56-8*l.Scale) - 1, lowBits * uint64(l.point^'0') & point}
}

// shortNumbers takes up to eight bytes, with no sign, and with all the column's places.
func (l *lane) shortNumbers(from int) int {
	if !l.hasShortNumbers() {
		return from
	}
	shape := l.numberShape()
	rows := l.rows[from:]
	numbers := l.Ints[from:][:len(rows)]
	for row, r := range rows {
		if r.slow {
			return from + row
		}
		text, size := l.unquoted(l.field(r))
		word := (text.Load(0)^lowBits*'0')<<(uint(-8*size)&63) ^ shape.template
		if size < shape.shortest || size > 8 || (word|(word+lowBits*0x76))&highBits|word&shape.point != 0 || l.doubtful[text.Byte(0)] {
			return from + row
		}
		numbers[row] = swar.Number(word&^shape.whole | word&shape.whole<<8)
	}
	return len(l.rows)
}

// longIntegers takes nine to sixteen digits, as phone numbers and ids have.
func (l *lane) longIntegers(from int) int {
	if l.Scale > 0 || l.Kind == column.Double {
		return from
	}
	rows := l.rows[from:]
	numbers := l.Ints[from:][:len(rows)]
	for row, r := range rows {
		if r.slow {
			return from + row
		}
		text, size := l.unquoted(l.field(r))
		if size <= 8 || size > 16 || l.doubtful[text.Byte(0)] {
			return from + row
		}
		high, low := (text.Load(0)^lowBits*'0')<<(uint(-8*size)&63), text.Load(size-8)^lowBits*'0'
		if (high|(high+lowBits*0x76)|low|(low+lowBits*0x76))&highBits != 0 {
			return from + row
		}
		numbers[row] = swar.Number(high)*1e8 + swar.Number(low)
	}
	return len(l.rows)
}

// longNumber reports whether there is such a row, with a plainValue.
func (l *lane) longNumber(row int) (ok bool) {
	if row >= len(l.rows) || l.rows[row].slow {
		return false
	}
	text, size := l.unquoted(l.field(l.rows[row]))
	l.Ints[row], ok = plainValue(text.Bytes(0, size), l.Type, l.point)
	return ok && !l.doubtful[text.Byte(0)]
}

func (l *lane) times(from int) int {
	rows := l.rows[from:]
	stamps := l.Ints[from:][:len(rows)]
	for row, r := range rows {
		if r.slow {
			return from + row
		}
		text, size := l.unquoted(l.field(r))
		if size != plainStampSize || l.doubtful[text.Byte(0)] {
			return from + row
		}
		if stamps[row] = int64(plainStamp(text)); stamps[row] == 0 {
			return from + row
		}
	}
	return len(l.rows)
}

func (l *lane) dates(from int) int {
	for row := from; row < len(l.rows); row++ {
		if l.rows[row].slow {
			return row
		}
		text, size := l.unquoted(l.field(l.rows[row]))
		year, month, day := plainDate(text)
		if size != plainDateSize || year == 0 || l.doubtful[text.Byte(0)] {
			return row
		}
		l.Ints[row] = int64(year*10000 + month*100 + day)
	}
	return len(l.rows)
}
