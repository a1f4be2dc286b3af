package record

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/switchyard/switchyard/lib/internal/base/swar"
	"github.com/switchyard/switchyard/lib/internal/format"
)

// A block is some consecutive lines, read a column at a time.
//
// This fast path serves the lines that most files consist of: tidy quotes,
// the usual number of fields and good values. Any other line is marked
// slow and left for Parse to read or refuse, so a block never explains a fault.
type block struct {
	lines []byte
	index
	rows    []row
	batch   *format.Block
	hasSlow bool
	// Whether its fields are surely UTF-8, once that has been asked.
	utf8Known, utf8 bool
	// The length of the delimiter, and the number of the last field that one follows if that is over 1.
	delimiter, lastGap int
	// unescaped holds the texts that had doubled quotes.
	unescaped []byte
	padded    []byte // a copy of lines that had no overhang
}

type row struct {
	start uint32 // in the lines
	first uint16 // its first field, in the index
	slow  bool
}

const (
	// blockSize keeps a block's values in the nearest caches.
	blockSize = 8 << 10
	// longestBlock bounds the index. A line that passes it is slow.
	longestBlock = 63 << 10
)

// len returns the number of lines.
func (b *block) len() int { return len(b.rows) - 1 }

func (b *block) markSlow(i int) { b.rows[i].slow, b.hasSlow = true, true }

// line returns a line without its end.
func (b *block) line(i int) []byte {
	end := b.rows[i+1].start - 1
	return b.lines[b.rows[i].start:end:end]
}

func (b *block) field(r row, i int) []byte {
	return b.lines[b.start(int(r.first)+i) : b.start(int(r.first)+i+1)-b.gapAfter(i)]
}

func (b *block) isUTF8(delimiter string) bool {
	if !b.utf8Known {
		b.utf8Known, b.utf8 = true, b.ascii || utf8.ValidString(delimiter) && swar.SurelyUTF8(b.lines)
	}
	return b.utf8
}

// gapAfter returns the length of the delimiter or line end after a field of a row that is not slow.
func (b *block) gapAfter(field int) int {
	if field > b.lastGap {
		return 1
	}
	return b.delimiter
}

// parseBlock reads the first few of some whole lines into b, and returns the rest.
// The caller gives the slow ones to Parse, in order, before it asks for more.
func (p *Parser) parseBlock(b *block, lines []byte) (rest []byte) {
	p.watchForFoot()
	end := min(len(lines), blockSize) - 1
	if p.next < p.top {
		end = 0 // the lines down to the header go one by one
	}
	end += bytes.IndexByte(lines[end:], '\n') + 1
	b.lines, b.unescaped = lines[:end], b.unescaped[:0]
	if p.readsBlocks() && end <= longestBlock && !p.splitter.needsRestoring(b.lines) && p.findFields(b) {
		if p.splitter.escapes || p.mayEscape && (b.quoted || p.delimiter == "\t") {
			p.markBackslashes(b)
		}
		b.batch.Start(p.format.types, b.len())
		p.convertColumns(b)
	} else {
		b.findSlowLines()
		b.batch.Start(p.format.types, b.len())
	}
	return lines[end:]
}

func (p *Parser) readsBlocks() bool {
	return p.matcher == nil && p.next >= p.top && !p.headless && p.foot == nil && strings.IndexByte(p.format.Comment, p.format.Quote) != 0 &&
		!p.lostMark && len(p.delimiter) <= longestDelimiter && (len(p.delimiter) == 1 || !p.format.Ragged && p.converter.decoder == nil)
}

// findSlowLines gives up on the fields, and finds only the lines.
func (b *block) findSlowLines() {
	b.rows, b.hasSlow = append(b.rows[:0], row{slow: true}), true
	for at := 0; at < len(b.lines); {
		at += bytes.IndexByte(b.lines[at:], '\n') + 1
		b.rows = append(b.rows, row{start: uint32(at), slow: true})
	}
}

func (p *Parser) findFields(b *block) bool {
	if cap(b.lines) < len(b.lines)+swar.Overhang {
		b.padded = append(slices.Grow(b.padded[:0], len(b.lines)+swar.Overhang), b.lines...)
		b.lines = b.padded
	}
	b.delimiter, b.lastGap, b.utf8Known = len(p.delimiter), p.usual-2, false
	if !b.build(b.lines, p.delimiter, p.format.Quote) || !b.ascii && p.converter.decoder != nil {
		return false
	}
	// Stepping over the usual number of fields misses the end of a shorter
	// line, and either step misses one inside quotes.
	count := bytes.Count(b.lines, []byte{'\n'})
	b.rows = slices.Grow(b.rows[:0], count+1)[:count+1]
	return p.findRows(b, p.usual) || p.findRows(b, 1)
}

// findRows reports whether it found a line for each row.
func (p *Parser) findRows(b *block, step int) bool {
	lines, starts, rows := swar.Start(b.lines), swar.Start(b.starts), b.rows[:b.len()]
	first, start := 0, 0
	b.hasSlow = false
	for i := range rows {
		if first == b.fields {
			return false
		}
		end := min(first+step, b.fields)
		for lines.Byte(int(uint16(starts.Load(2*end)))-1) != '\n' {
			end++
		}
		rows[i] = row{start: uint32(start), first: uint16(first)}
		if n := end - first; n != p.usual && (n < p.usual || !p.format.Ragged || n > MaxFields) {
			b.markSlow(i)
		}
		if c := lines.Byte(start); p.doubtfulStart[c] && (c != p.format.Quote || p.doubtfulStart[lines.Byte(start+1)]) {
			b.markSlow(i)
		}
		first, start = end, int(uint16(starts.Load(2*end)))
	}
	b.rows[len(rows)] = row{start: uint32(start), first: uint16(first)}
	return true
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
	if comment := p.format.Comment; comment != "" {
		p.doubtfulStart[comment[0]] = true
	}
	if quote := p.format.Quote; quote != 0 {
		p.doubtfulEdge[quote], p.doubtfulStart[quote] = true, true
	}
	p.doubtfulDigits = slices.Contains(p.doubtfulEdge['0':'9'+1], true)
}
