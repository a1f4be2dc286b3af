package record

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/switchyard/switchyard/lib/internal/base/lazy"
	"github.com/switchyard/switchyard/lib/internal/column"
	"github.com/switchyard/switchyard/lib/internal/storage/input"
)

// totalLabel matches the first field of a row of totals, such as "Total (3 shops):".
var totalLabel = lazy.Regexp(`(?i)^[\s*=-]*(` +
	`(grand|sub|overall)?[ -]?totals?|sum|summe|gesamt(summe)?|insgesamt|totale|totaal|totalt|total g[eé]n[eé]ral|total geral|` +
	`suma|somme|soma|razem|toplam|итого|всего|[合总總小共累総][\s\x{3000}]*[计計]|総合計|汇总|匯總|总和|总数|总额|합계|총계` +
	`)[\s*=.-]*([:：(（].*)?$`)

// FootLines returns how many lines that are not blank a Parser needs in its Part's Tail.
func (f *Format) FootLines() int { return f.Footer + 1 }

// A foot says which of a task's last lines are no records. It counts from the first line of the Tail.
type foot struct {
	next    int // the line that Parse gets next
	footer  int // the first line of the declared footer
	suspect int // the first that looks like a footer, though none is declared
	size    int // of the footer that would start there
	err     error
}

// watchForFoot finds the foot, once the task has come to its last lines.
func (p *Parser) watchForFoot() {
	if p.part.Tail != nil && !p.atTail {
		p.atTail = true
		p.settleFoot()
	}
}

func (p *Parser) settleFoot() {
	if p.format.Footer == 0 && p.findFoot(nil) == nil {
		return // so the lines below need not be read
	}
	var after []byte
	if p.part.After != nil {
		var far bool
		var err error
		if after, far, err = p.part.After(); err != nil {
			p.foot = &foot{err: err}
		}
		if far || err != nil {
			return
		}
	}
	p.foot = p.findFoot(after)
}

// findFoot walks up from the end of the file. It returns nil if all is as usual.
func (p *Parser) findFoot(after []byte) *foot {
	text := p.part.Tail
	if len(after) > 0 {
		text = slices.Concat(text, after)
	}
	start, line := input.FootStart(text, p.format.FootLines()), bytes.Count(text, []byte{'\n'})
	found, end := foot{footer: line, suspect: line}, line
	open := p.matcher == nil && !p.format.dumped() && p.usual > 1 && (!p.format.FooterGiven || p.format.Footer > 0)
	values, trial := make([]column.Value, slots(p.format)), *p
	trial.converter = NewConverter(p.format) // which observes nothing
	for size := 0; len(text) > start && (open || size < p.format.Footer+count(p.fenced)); {
		var raw []byte
		text, raw = cutLastLine(text)
		if line--; p.format.isBlankLine(trial.converter.Decode(raw), p.delimiter) {
			continue
		}
		size++
		role := roleRecord
		if open {
			role = trial.roleOf(raw, values)
		}
		switch {
		case p.fenced && size <= p.format.Footer+1 && p.format.isFence(raw):
			found.footer = line
		case size <= p.format.Footer:
			found.footer, open = line, role == roleNote || role == roleSparse
		case role == roleRecord:
			open = false
		case role != roleSparse:
			found.suspect, found.size = line, size
		}
	}
	if min(found.footer, found.suspect) == end {
		return nil
	}
	return &found
}

// A role is what a line near the end of a file seems to be.
type role uint8

const (
	roleRecord role = iota // good or bad
	roleSparse             // a comment, or a good record of one field, which may be a padded note
	roleNote               // a bad record that is nothing like the others
	roleTotal
)

func (p *Parser) roleOf(raw []byte, values []column.Value) role {
	verdict := p.parseAny(raw, values)
	fields, err := p.splitter.split(p.line)
	switch filled := countFilled(fields); {
	case p.format.isComment(p.line), p.subheader.isRule(p.line):
		return roleSparse
	case err != nil || errors.Is(verdict, ErrNotData):
		return roleRecord
	case isTotal(fields):
		return roleTotal
	case filled*2 > p.usual || p.shape.even == 0 || p.hasTypedValue(fields):
		return roleRecord
	case verdict != nil:
		return roleNote
	case filled == 1:
		return roleSparse
	}
	return roleRecord
}

func isTotal(fields []Field) bool {
	first := slices.IndexFunc(fields, func(f Field) bool { return len(trimPadding(f.Text)) > 0 })
	return first >= 0 && totalLabel().Match(trimPadding(fields[first].Text))
}

// parseFoot is Parse for the lines of a Tail that has a foot.
func (p *Parser) parseFoot(raw []byte, values []column.Value) error {
	f, line := p.foot, p.foot.next
	switch f.next++; {
	case f.err != nil:
		return f.err
	case line >= f.footer:
		return ErrNotData
	case line < f.suspect:
		return p.parseBody(raw, values)
	}
	p.footerAdvice = fmt.Sprintf("set footer = %d", f.size)
	err := p.parseBody(raw, values)
	if err == nil && isTotal(p.splitter.fields) {
		return fmt.Errorf("%s looks like a row of totals; %s to pass over it, or footer = 0 if it is a record", excerpt(p.line), p.footerAdvice)
	}
	return err
}

// withoutFooter returns a file's head, less the footer if the head is the whole file.
func withoutFooter(f *Format, head []byte) []byte {
	if len(head) >= input.HeadSize {
		return head
	}
	converter := NewConverter(f)
	for size := 0; size < f.Footer && len(head) > 0; {
		var line []byte
		if head, line = cutLastLine(head); !f.isBlankLine(converter.Decode(line), f.Delimiter+strings.Join(delimiters, "")) {
			size++
		}
	}
	return head
}

func cutLastLine(lines []byte) (above, last []byte) {
	start := bytes.LastIndexByte(lines[:len(lines)-1], '\n') + 1
	return lines[:start], lines[start : len(lines)-1]
}

// isBlankLine is isBlank for a line that need not be made of fields.
func (f *Format) isBlankLine(line []byte, delimiters string) bool {
	return len(line) == 0 || !f.dumped() && len(bytes.Trim(line, paddingRunes+delimiters)) == 0
}
