package record

import (
	"encoding/binary"
	"math/bits"
)

// matches sets the top bit of each byte in which two words agree, and of no other.
func matches(a, b uint64) uint64 {
	x := a ^ b
	return ^((x&^highBits + (highBits - lowBits)) | x) & highBits
}

// wordAt returns up to eight bytes of line, filled up with zeros.
func wordAt(line []byte, at int) (word uint64) {
	switch left := len(line) - at; {
	case left >= 8:
		return binary.LittleEndian.Uint64(line[at : at+8])
	case at > 0:
		return binary.LittleEndian.Uint64(line[len(line)-8:]) >> (uint(8-left) * 8 & 63)
	}
	for i, c := range line {
		word |= uint64(c) << (uint(i) * 8 & 63)
	}
	return word
}

// scanQuoted is scan for a line with quotes, as programs write them: each one
// is at the edge of its field, or is doubled. A byte is inside quotes if an odd
// number of them come up to it, which shifts and XORs find for a word at a time.
func (r *plainReader) scanQuoted(line []byte) (tidy, ascii, quoted bool) {
	var all, anyQuote, untidy, inside, lastClose uint64
	lastEdge, n := uint64(0x80), uint(1)
	for at := 0; at < len(line); at += 8 {
		word := wordAt(line, at)
		quotes, delimiters := matches(word, r.quotes), matches(word, r.delimiters)
		odd := quotes ^ inside>>56
		odd ^= odd << 8
		odd ^= odd << 16
		inside = odd ^ odd<<32
		edges, closes := quotes|delimiters, quotes&^inside
		// Only an edge may come before an opening quote, or after a closing one.
		followers := (closes<<8 | lastClose) &^ edges
		if left := len(line) - at; left < 8 {
			followers &= 1<<(uint(left)*8&63) - 1
		}
		untidy |= quotes&inside&^(edges<<8|lastEdge) | followers
		all, anyQuote, lastEdge, lastClose = all|word, anyQuote|quotes, edges>>56, closes>>56
		for found := delimiters &^ inside; found != 0; found &= found - 1 {
			r.starts[n%plainFields] = int32(at + bits.TrailingZeros64(found)>>3 + 1)
			n++
		}
	}
	r.starts[0], r.starts[n%plainFields] = 0, int32(len(line)+1)
	return n == uint(r.fields) && untidy|inside>>63 == 0, all&highBits == 0, anyQuote != 0
}

// parseQuoted is parsePlain for a line with quotes.
func (p *Parser) parseQuoted(line []byte, values []Value) bool {
	r := p.plain
	tidy, ascii, quoted := r.scanQuoted(line)
	p.splitter.sawQuote, p.splitter.unescaped = quoted, p.splitter.unescaped[:0]
	if !tidy || !ascii && (p.converter.decoder != nil || hasPrefix(line, byteOrderMark)) {
		return false
	}
	filled := false // so far, the line could be blank
	for i := range r.columns {
		col := &r.columns[i]
		field := p.quotedField(line, col.Field)
		if col.Pair || p.converter.convert(col, &field, &values[col.Slot]) != nil {
			return false
		}
		filled = filled || len(trimPadding(field.Text)) > 0
	}
	for i := 0; p.names != nil && i < r.fields; i++ {
		if p.names.mayHold(p.quotedField(line, i).Text) {
			return false
		}
	}
	return filled
}

func (p *Parser) quotedField(line []byte, i int) Field {
	text := p.plain.field(line, i)
	if len(text) == 0 || text[0] != p.format.Quote || p.format.Quote == 0 {
		return p.plainField(line, i)
	}
	text, _, _ = p.splitter.unquote(text[1:])
	return Field{Text: text, Quoted: true}
}
