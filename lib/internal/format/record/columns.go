package record

import (
	"bytes"

	"github.com/switchyard/switchyard/lib/internal/column"
)

// convertColumns gives a block its values, and marks the rows that have a bad one as slow.
func (p *Parser) convertColumns(b *block) {
	for i := range p.columns {
		if col := &p.columns[i]; col.Slot != Unused {
			p.convertColumn(b, col)
		}
	}
	if p.names != nil {
		p.markPossibleHeaders(b)
	}
	if p.nullWords {
		b.markNullWords()
	}
	p.converter.observeBlock(p.columns, b)
}

// convertColumn has a lane do as many rows as it can. The row that stops it gets
// the Converter's whole attention.
func (p *Parser) convertColumn(b *block, col *Column) {
	vector := b.batch.Columns[col.Slot]
	l := p.newLane(b, col)
	for i := p.convertFirst(&l, b, col); i < b.len(); i = l.convert(i + 1) {
		r := b.rows[i]
		if r.slow {
			continue
		}
		field := p.tidyField(b, r, col.Field)
		whole, err := &field, error(nil)
		if col.Pair {
			clock := p.tidyField(b, r, col.Field+1)
			whole, err = p.converter.join(&field, &clock)
		}
		var value column.Value
		if err != nil || p.converter.convert(col, whole, &value) != nil || !value.Number.Fits() {
			b.markSlow(i)
		} else {
			vector.Set(i, value)
		}
	}
	if l.wallTimes {
		p.converter.observeTime(col, false)
	}
}

// tidyField returns a field without its quotes, or else without its padding.
func (p *Parser) tidyField(b *block, r row, i int) Field {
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
		return p.splitter.quoted(text)
	case p.splitter.trim:
		return Field{Text: trimPadding(text)}
	default:
		return Field{Text: text}
	}
}

// unquoted drops a field's outer quotes, if it has any.
func (p *Parser) unquoted(b *block, text []byte) []byte {
	if b.quoted && len(text) > 1 && text[0] == p.format.Quote {
		return text[1 : len(text)-1]
	}
	return text
}

// markPossibleHeaders leaves to Parse the rows that may have the columns' names.
func (p *Parser) markPossibleHeaders(b *block) {
	for i, r := range b.rows[:b.len()] {
		for field := 0; field < int(b.rows[i+1].first-r.first) && !r.slow; field++ {
			if text := b.field(r, field); len(text) >= p.names.length && p.names.mayHold(p.unquoted(b, text)) {
				b.markSlow(i)
			}
		}
	}
}
