package record

import (
	"math/bits"
)

const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080

	// plainFields is the most fields in a plain line. It is a power of two so
	// that masking can stand in for bounds checks.
	plainFields = 512
)

// A plainReader reads the lines that most files consist of: no quotes, a
// one-byte delimiter, the usual number of fields and good values. It gives up
// on any other line, for Parser to read or refuse, so it never explains a fault.
type plainReader struct {
	delimiters, quotes uint64 // the byte in every position
	fields             int
	columns            []Column // only those with a slot
	usualClock         bool
	// special marks the bytes which, at either end of a field, may mean padding or NULL.
	special [256]bool
	// starts holds the offset of each field, and then the line's length plus one.
	starts [plainFields]int32
}

func newPlainReader(f *Format, l *layout) *plainReader {
	if l.headless || len(l.delimiter) != 1 || l.delimiter[0] == 0 || l.usual >= plainFields {
		return nil
	}
	r := &plainReader{
		delimiters: lowBits * uint64(l.delimiter[0]),
		quotes:     lowBits * '\n', // which no line holds
		fields:     l.usual,
		usualClock: f.Clock.layout == "",
		special:    paddingEdges,
	}
	if f.Quote != 0 {
		r.quotes = lowBits * uint64(f.Quote)
	}
	for _, null := range f.Nulls {
		if null != "" {
			r.special[null[0]] = true
		}
	}
	for _, col := range l.columns {
		if col.Slot != Unused {
			r.columns = append(r.columns, col)
		}
	}
	return r
}

// scan finds the fields of a line, eight bytes at a time.
func (r *plainReader) scan(line []byte) (plain, ascii bool) {
	var all, quoted uint64
	delimiters, quotes, n := r.delimiters, r.quotes, uint(1)
	for at := 0; at < len(line); at += 8 {
		word := wordAt(line, at)
		all |= word
		q := word ^ quotes
		quoted |= (q - lowBits) &^ q
		for found := matches(word, delimiters); found != 0; found &= found - 1 {
			r.starts[n%plainFields] = int32(at + bits.TrailingZeros64(found)>>3 + 1)
			n++
		}
	}
	r.starts[0], r.starts[n%plainFields] = 0, int32(len(line)+1)
	return n == uint(r.fields) && quoted&highBits == 0, all&highBits == 0
}

// field returns field i of the line just scanned.
func (r *plainReader) field(line []byte, i int) []byte {
	return line[r.starts[uint(i)%plainFields] : r.starts[uint(i+1)%plainFields]-1]
}

// parsePlain reports whether line was plain, and has been read into values.
func (p *Parser) parsePlain(line []byte, values []Value) bool {
	r := p.plain
	plain, ascii := r.scan(line)
	if !plain || !ascii && (p.converter.decoder != nil || hasPrefix(line, byteOrderMark)) {
		return false
	}
	filled := false // so far, the line could be blank
	for i := range r.columns {
		col := &r.columns[i]
		text, v := r.field(line, col.Field), &values[col.Slot]
		if len(text) == 0 || r.special[text[0]] || r.special[text[len(text)-1]] || col.Pair {
			if !p.convertSpecial(col, line, v) {
				return false
			}
			filled = filled || len(trimPadding(text)) > 0
			continue
		}
		var ok bool
		switch col.Kind {
		case Text:
			v.Text, ok = text, ascii
		case Time:
			var stamp Stamp
			stamp, ok = plainStamp(text)
			v.Int, ok = int64(stamp), ok && r.usualClock
		default:
			v.Int, ok = plainNumber(text, col.Scale, p.converter.point)
		}
		v.Null, filled = false, true
		if !ok && p.converter.convert(col, &Field{Text: text}, v) != nil {
			return false
		}
	}
	if !filled && (len(line) == 0 || line[0] == byte(r.delimiters) || paddingEdges[line[0]]) {
		return false
	}
	return p.names == nil || !p.mayHoldName(line)
}

func (p *Parser) convertSpecial(col *Column, line []byte, v *Value) bool {
	field := p.plainField(line, col.Field)
	if !col.Pair {
		return p.converter.convert(col, &field, v) == nil
	}
	clock := p.plainField(line, col.Field+1)
	pair, err := p.converter.join(&field, &clock)
	return err == nil && p.converter.convert(col, pair, v) == nil
}

func (p *Parser) plainField(line []byte, i int) Field {
	text := p.plain.field(line, i)
	if p.splitter.trim {
		text = trimPadding(text)
	}
	return Field{Text: text}
}

func (p *Parser) mayHoldName(line []byte) bool {
	for i := range p.plain.fields {
		if p.names.mayHold(p.plain.field(line, i)) {
			return true
		}
	}
	return false
}
