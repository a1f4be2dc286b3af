package record

import (
	"bytes"
	"unicode/utf8"
)

// A Block is some consecutive lines, read a column at a time.
//
// That serves the lines that most files consist of: a one-byte delimiter, tidy
// quotes, the usual number of fields and good values. Any other line is marked
// odd and left for Parse to read or refuse, so a Block never explains a fault.
type Block struct {
	lines []byte
	index
	rows   []row
	values []Value // for each row, one for each slot
	slots  int
	plain  []int
	// unescaped holds the texts that had doubled quotes.
	unescaped []byte
}

type row struct {
	first uint32 // its first field, in starts
	odd   bool
}

const (
	// blockSize keeps a Block's values in the nearest caches.
	blockSize = 8 << 10
	// longestBlock bounds the index. A line that passes it is odd.
	longestBlock = 256 << 10
)

// Len returns the number of lines.
func (b *Block) Len() int { return len(b.rows) - 1 }

// Plain returns the numbers of the lines that are not odd, in order.
func (b *Block) Plain() []int {
	plain := b.plain[:0]
	for i, r := range b.rows[:b.Len()] {
		if !r.odd {
			plain = append(plain, i)
		}
	}
	b.plain = plain
	return plain
}

// Values returns, for each line in turn, a value for each slot. An odd line's mean nothing.
func (b *Block) Values() []Value { return b.values }

// Line returns a line without its end.
func (b *Block) Line(i int) []byte {
	end := b.starts[b.rows[i+1].first] - 1
	return b.lines[b.starts[b.rows[i].first]:end:end]
}

func (b *Block) field(r row, i int) []byte {
	starts := b.starts[int(r.first)+i : int(r.first)+i+2]
	return b.lines[starts[0] : starts[1]-1]
}

// ParseBlock reads the first few of some whole lines, and returns the rest.
// The caller gives the odd ones to Parse, in order, before it asks for more.
func (p *Parser) ParseBlock(lines []byte, slots int) (b *Block, rest []byte) {
	b, end := &p.block, min(len(lines), blockSize)-1
	if p.next < p.top {
		end = 0 // the lines down to the header go one by one
	}
	end += bytes.IndexByte(lines[end:], '\n') + 1
	b.lines, b.slots, b.unescaped = lines[:end], slots, b.unescaped[:0]
	if p.readsBlocks() && end <= longestBlock && p.findFields(b) {
		b.makeValues()
		p.convertColumns(b)
	} else {
		b.findOddLines()
		b.makeValues()
	}
	return b, lines[end:]
}

func (p *Parser) readsBlocks() bool {
	return p.matcher == nil && p.next >= p.top && !p.headless &&
		len(p.delimiter) == 1 && p.delimiter[0] != 0 && p.delimiter[0] < utf8.RuneSelf && p.format.Quote < utf8.RuneSelf
}

func (b *Block) makeValues() {
	if n := b.Len() * b.slots; n > len(b.values) {
		b.values = make([]Value, n+n/4)
	}
}

// findOddLines gives up on the fields, and finds only the lines.
func (b *Block) findOddLines() {
	b.starts, b.rows = append(b.starts[:0], 0), append(b.rows[:0], row{0, true})
	for at := 0; at < len(b.lines); {
		at += bytes.IndexByte(b.lines[at:], '\n') + 1
		b.starts, b.rows = append(b.starts, uint32(at)), append(b.rows, row{uint32(len(b.starts)), true})
	}
}

func (p *Parser) findFields(b *Block) bool {
	if !b.build(b.lines, p.delimiter[0], p.format.Quote) || !b.ascii && p.converter.decoder != nil {
		return false
	}
	// Stepping over the usual number of fields misses the end of a shorter
	// line, and either step misses one inside quotes.
	count := bytes.Count(b.lines, []byte{'\n'})
	return p.findRows(b, p.usual) == count || p.findRows(b, 1) == count
}

func (p *Parser) findRows(b *Block, step int) (count int) {
	lines, starts, rows, last := b.lines, b.starts, b.rows[:0], len(b.starts)-1
	doubtful := &p.doubtfulStart
	for first := 0; first < last; {
		end := min(first+step, last)
		for lines[starts[end]-1] != '\n' {
			end++
		}
		odd := end-first != p.usual && (end-first < p.usual || !p.open || end-first > MaxFields)
		if c := lines[starts[first]]; doubtful[c] {
			odd = odd || c != p.format.Quote || doubtful[lines[starts[first]+1]]
		}
		rows, first = append(rows, row{uint32(first), odd}), end
	}
	b.rows = append(rows, row{first: uint32(last)})
	return len(rows)
}

// prepareBlocks marks the bytes that call for a closer look.
func (p *Parser) prepareBlocks() {
	p.doubtfulEdge, p.doubtfulStart = paddingEdges, paddingEdges
	for _, null := range p.format.Nulls {
		if null != "" {
			p.doubtfulEdge[null[0]] = true
		}
	}
	// A line that starts with one of these may be blank, or have a byte-order mark.
	for _, c := range []byte("\n\xef\xff\xfe" + p.delimiter) {
		p.doubtfulStart[c] = true
	}
	if quote := p.format.Quote; quote != 0 {
		p.doubtfulEdge[quote], p.doubtfulStart[quote] = true, true
	}
}
