package draft

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/switchyard/switchyard/lib/internal/format/record"
	"github.com/switchyard/switchyard/lib/internal/storage/input"
)

// A table gathers what the rows of delimited files show.
type table struct {
	*record.Cutter
	header  header
	least   int // fields in a row
	guesses []*guess

	// Of the file that is being read:
	fields             []int    // the position of each column; nil above the header
	held               [][]byte // the last lines, which may be a footer, as a ring
	lines, headerWidth int

	rows, narrow, wide int
	uncut              int   // lines whose quotes do not pair up
	footers            []int // of each file that was read to its end
	hasBackslash       bool
	notUTF8            []byte // some lines that are not
}

// heldLines bounds a footer, with its blank lines.
const heldLines = 16

func (s *survey) readText(file input.File, head []byte) error {
	written, err := file.Format()
	if err != nil {
		return err
	}
	var t *table
	// A line that is not UTF-8 may come after the head, and then all is read again.
	for foreign, again := linesNotUTF8(head), true; again; {
		encoding := guessEncoding(foreign)
		cutter, err := record.Sniff(head, written, encoding.Encoding)
		if err != nil {
			return fmt.Errorf("%s: %w", file.Name, err)
		}
		t = newTable(cutter, head)
		if err := s.eachLine(t.hold, t.endFile); err != nil {
			return err
		}
		if again = foreign == nil && t.notUTF8 != nil; again {
			foreign = t.notUTF8
		} else if foreign != nil {
			s.set("encoding", quote(encoding.name), encoding.comment)
		}
	}
	if !t.Own {
		s.setDialect(t)
	}
	s.declareAll(t.guesses)
	return nil
}

func newTable(cutter *record.Cutter, head []byte) *table {
	t := &table{Cutter: cutter, header: findHeader(cutter, head), held: make([][]byte, heldLines)}
	for i, name := range t.header.names {
		t.guesses = append(t.guesses, &guess{name: name, field: i})
	}
	if t.least = len(t.header.names); t.least == 0 {
		t.least = t.Width
		t.ForgetHeader()
		t.widen(t.Width)
	}
	return t
}

func (t *table) widen(width int) {
	for i := len(t.guesses); i < width; i++ {
		t.guesses = append(t.guesses, &guess{name: fmt.Sprint("c", i+1), field: i})
	}
}

func (t *table) hold(line []byte) {
	if t.Encoding == nil && len(t.notUTF8) < input.HeadSize && !utf8.Valid(line) {
		t.notUTF8 = append(append(t.notUTF8, line...), '\n')
	}
	t.hasBackslash = t.hasBackslash || bytes.IndexByte(line, '\\') >= 0 && bytes.Count(line, []byte(`\`)) > bytes.Count(line, []byte(`\N`))
	slot := &t.held[t.lines%heldLines]
	if t.lines++; t.lines > heldLines {
		t.take(*slot)
	}
	*slot = append((*slot)[:0], line...)
}

func (t *table) endFile(isWhole bool) {
	var last [][]byte
	for i := max(t.lines-heldLines, 0); i < t.lines; i++ {
		last = append(last, t.held[i%heldLines])
	}
	if isWhole && !t.IsDump() {
		start, size := t.findFooter(last)
		last, t.footers = last[:start], append(t.footers, size)
	}
	for _, line := range last {
		t.take(line)
	}
	t.fields, t.lines = nil, 0
}

// findFooter returns where the totals and notes at a file's end start, and how many lines they have that are not blank.
func (t *table) findFooter(last [][]byte) (start, size int) {
	start = len(last)
	lines, hasNote := 0, false
	for i, line := range slices.Backward(last) {
		fields, err := t.Cut(line)
		filled, _ := record.Filled(fields)
		switch {
		case errors.Is(err, record.ErrNotData):
			if t.IsRemark(line) {
				lines++
			} else if hasNote && lines > size { // a blank line sets notes apart
				start, size = i, lines
			}
		case t.Width > 1 && record.IsTotal(fields) && !t.header.isIn(fields):
			lines++
			start, size = i, lines
		case t.Width > 1 && filled == 1 && len(fields[0].Text) > 0:
			if lines, hasNote = lines+1, true; len(fields) == 1 && t.narrow == 0 && bytes.ContainsAny(fields[0].Text, " :") {
				start, size = i, lines
			}
		default:
			return start, size
		}
	}
	return len(last), 0
}

func (t *table) take(line []byte) {
	fields, err := t.Cut(line)
	switch {
	case errors.Is(err, record.ErrNotData):
		return
	case err != nil:
		t.uncut++
		return
	case t.header.isIn(fields):
		t.fields, t.headerWidth = t.header.positions(fields), len(fields)
		return
	case t.header.names != nil && t.fields == nil: // a title
		return
	}
	t.rows++
	if _, width := record.Filled(fields); width > max(t.least, t.headerWidth) {
		if t.wide++; t.header.names != nil {
			return
		}
		t.widen(width)
	} else if len(fields) < t.least {
		if t.narrow++; t.uncut > 0 {
			return
		}
	}
	for i, g := range t.guesses {
		if t.fields != nil {
			i = t.fields[i]
		}
		if 0 <= i && i < len(fields) && !fields[i].Absent && string(fields[i].Text) != `\N` {
			g.addField(fields[i].Text)
		}
	}
}

// setDialect states what the job's own reader might find too, so that the file does not depend on a guess.
func (d *Draft) setDialect(t *table) {
	switch t.Dialect {
	case record.Escaped:
		d.set("format", quote("escaped"), `a guess: it has \N, and backslashes that can be escapes`)
	case record.Hive:
		d.set("format", quote("hive"), "")
	default:
		d.setDelimiter(t)
	}
	if t.hasBackslash && t.Escape == record.MaybeEscapes {
		d.set("escape", `""`, `a guess: backslashes stay as they are; '\' would undo escapes`)
	}
	if t.Comment != "" {
		d.set("comment", quote(t.Comment), "a guess: lines that start so are passed over")
	}
	d.set("header", fmt.Sprint(t.header.names != nil), t.header.comment)
	switch row, likelihood := t.UnitRow(); likelihood {
	case record.Certain:
		d.set("units", "true", "a guess: the row under the header, "+row+", has units, and is passed over")
	case record.Likely:
		d.Undecided = true
		d.Note("The row under the header, %s, may be units or a record. The types leave it out. Set units = true or units = false.", row)
	case record.Possible:
		d.set("units", "false", "a guess: the row under the header, "+row+", is a record, though it has words above numbers")
	default:
	}
	if len(t.footers) > 0 && slices.Max(t.footers) > 0 {
		d.set("footer", fmt.Sprint(slices.Min(t.footers)), "a guess: so many last lines of each file are totals or notes, and are passed over")
	}
	// A few wide rows have a stray delimiter, and narrow ones may be the middle of a quoted field. Neither must pass.
	if damaged := t.uncut > 0 || t.wide > 0 && (t.header.names != nil || t.wide*10 < t.rows); damaged && t.header.names == nil {
		t.guesses = t.guesses[:t.Width]
	} else if !damaged && t.narrow+t.wide > 0 {
		d.set("ragged", "true", fmt.Sprintf("a guess: %d of %d rows have another width, and their missing last fields are NULL", t.narrow+t.wide, t.rows))
	}
}

func (d *Draft) setDelimiter(t *table) {
	comment := ""
	if t.Rival != "" {
		comment = "a guess: " + t.Rival + " would fit too"
	} else if t.Width == 1 {
		comment = "a guess: no delimiter was found, so each line is one value"
	}
	d.set("delimiter", quote(t.Delimiter), comment)
	switch t.Quote {
	case 0:
		d.set("quote", `""`, "a guess: quotes do not pair up, so they are plain text")
	case '\'':
		d.set("quote", `"'"`, "a guess")
	}
	if t.Escape == record.HasEscapes {
		d.set("escape", quote(`\`), "a guess: rows have one width only so")
	}
}
