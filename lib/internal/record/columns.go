package record

import (
	"bytes"
	"unicode/utf8"

	"github.com/switchyard/switchyard/lib/internal/swar"
)

// convertColumns gives a Block its values, and marks the rows that have a bad one as odd.
func (p *Parser) convertColumns(b *Block) {
	for i := range p.columns {
		switch col := &p.columns[i]; {
		case col.Slot == Unused:
		case col.Pair:
			p.convertEach(b, col, func(int) int { return 0 })
		case col.Kind == Text:
			p.convertEach(b, col, func(from int) int { return p.plainTexts(b, col, from) })
		case col.Kind != Time:
			p.convertEach(b, col, func(from int) int { return p.plainNumbers(b, col, from) })
		default:
			p.convertEach(b, col, func(from int) int { return p.plainTimes(b, col, from) })
		}
	}
	if p.names != nil {
		p.markPossibleHeaders(b)
	}
}

// convertEach converts a column. plain does as many rows as it can from one on,
// and says how many; the row that stops it gets the Converter's whole attention.
func (p *Parser) convertEach(b *Block, col *Column, plain func(from int) int) {
	for i := plain(0); i < b.Len(); i += 1 + plain(i+1) {
		r := &b.rows[i]
		if r.odd {
			continue
		}
		field := p.tidyField(b, *r, col.Field)
		whole, err := &field, error(nil)
		if col.Pair {
			clock := p.tidyField(b, *r, col.Field+1)
			whole, err = p.converter.join(&field, &clock)
		}
		r.odd = err != nil || p.converter.convert(col, whole, &b.values[i*b.slots+col.Slot]) != nil
	}
}

// tidyField returns a field without its quotes, or else without its padding.
func (p *Parser) tidyField(b *Block, r row, i int) Field {
	text, quote := b.field(r, i), p.format.Quote
	switch {
	case b.quoted && len(text) > 0 && text[0] == quote:
		text = text[1 : len(text)-1]
		start := len(b.unescaped)
		for at := bytes.IndexByte(text, quote); at >= 0; at = bytes.IndexByte(text, quote) {
			b.unescaped, text = append(b.unescaped, text[:at+1]...), text[at+2:]
		}
		if len(b.unescaped) > start {
			b.unescaped = append(b.unescaped, text...)
			text = b.unescaped[start:]
		}
		return Field{Text: text, Quoted: true}
	case p.splitter.trim:
		return Field{Text: trimPadding(text)}
	default:
		return Field{Text: text}
	}
}

// lane returns one column of the rows from some row on, for a loop to keep in
// registers. A row's first then indexes the column's field in starts, and
// values has the column's at every b.slots.
func (b *Block) lane(col *Column, from int) (rows []row, starts []uint32, values []Value) {
	return b.rows[from:b.Len()], b.starts[min(col.Field, len(b.starts)):], b.values[min(from*b.slots+col.Slot, len(b.values)):]
}

func (p *Parser) plainTexts(b *Block, col *Column, from int) int {
	rows, starts, values := b.lane(col, from)
	lines, slots := b.lines, b.slots
	for i, r := range rows {
		if r.odd {
			return i
		}
		text := lines[starts[r.first] : starts[r.first+1]-1]
		if len(text) == 0 || p.doubtfulEdge[text[0]] || p.doubtfulEdge[text[len(text)-1]] || !b.ascii && !utf8.Valid(text) {
			return i
		}
		v := &values[i*slots]
		v.Text, v.Null = text, false
	}
	return len(rows)
}

func (p *Parser) plainNumbers(b *Block, col *Column, from int) int {
	rows, starts, values := b.lane(col, from)
	lines, slots := b.lines, b.slots
	whole := col.Scale == 0
	for i, r := range rows {
		if r.odd {
			return i
		}
		text := p.unquoted(b, lines[starts[r.first]:starts[r.first+1]-1])
		n, digits := int64(0), 0
		if whole && cap(text) >= 8 {
			n, digits = swar.LeadingDigits(swar.Load(text[:8], 0))
		}
		if digits != len(text) || digits == 0 {
			var ok bool
			if n, ok = plainNumber(text, col.Scale, p.converter.point); !ok {
				return i
			}
		}
		if p.doubtfulEdge[text[0]] {
			return i
		}
		v := &values[i*slots]
		v.Int, v.Null = n, false
	}
	return len(rows)
}

func (p *Parser) plainTimes(b *Block, col *Column, from int) int {
	if p.format.Clock.layout != "" {
		return 0
	}
	rows, starts, values := b.lane(col, from)
	lines, slots := b.lines, b.slots
	for i, r := range rows {
		if r.odd {
			return i
		}
		text := p.unquoted(b, lines[starts[r.first]:starts[r.first+1]-1])
		if len(text) == 0 || p.doubtfulEdge[text[0]] {
			return i
		}
		stamp, ok := plainStamp(text)
		if !ok {
			return i
		}
		v := &values[i*slots]
		v.Int, v.Null = int64(stamp), false
	}
	return len(rows)
}

// unquoted drops a field's outer quotes, if it has any.
func (p *Parser) unquoted(b *Block, text []byte) []byte {
	if b.quoted && len(text) > 1 && text[0] == p.format.Quote {
		return text[1 : len(text)-1]
	}
	return text
}

// markPossibleHeaders leaves to Parse the rows that may spell the columns' names.
func (p *Parser) markPossibleHeaders(b *Block) {
	for i, r := range b.rows[:b.Len()] {
		for field := 0; field < int(b.rows[i+1].first-r.first) && !r.odd; field++ {
			if text := b.field(r, field); len(text) >= p.names.length {
				r.odd = p.names.mayHold(p.unquoted(b, text))
			}
		}
		b.rows[i] = r
	}
}
