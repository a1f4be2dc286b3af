package record

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/switchyard/switchyard/lib/internal/column"
)

// A layout is a Format made definite for one file.
type layout struct {
	format    *Format    // in the file's dialect
	trial     *Converter // for values that are only looked at
	delimiter string
	columns   []Column // with the positions that they have in this file
	width
	header      []string // nil if the file starts without one
	headless    bool     // a header is due, but the head is blank
	dataStart   int      // lines up to and including the header
	strayTitle  int      // lines up to the end of what looks like a title, though none is expected
	paddedTitle bool     // the title above the header has lines that could pass for records
	firstLine   []byte   // part of the head, which tasks share; it may be megabytes long
	fenced      bool     // a Markdown code fence has opened above the table
	subheader   subheader
	shape       shape
	habits
}

// habits are what a file's head shows of its writer.
type habits struct {
	mayEscape      bool   // no setting and no backslash says whether there are escapes
	escapesQuotes  bool   // it has \"
	quotesFields   bool   // in some rows
	quotesAlways   bool   // in all
	hasEscapedNull bool   // it has \N
	nullWord       string // stands in place of numbers or times
}

// delimiters are those that need not be declared. The first two hardly occur
// inside fields, so they win over the others.
var delimiters = []string{"\t", "\x01", ",", ";", "|"}

func describe(delimiter string) string {
	names := map[string]string{"\t": "tabs", "\x01": "0x01", ",": "commas", ";": "semicolons", "|": "pipes"}
	return cmp.Or(names[delimiter], fmt.Sprintf("%q", delimiter))
}

// A reading is what the head of a file looks like under one delimiter.
type reading struct {
	*layout
	err      error     // why no layout can be had
	rows     [][]Field // the lines from the header on that are not blank; empty for one that cannot be cut
	topLines [][]byte  // the lines of the first few
	needs    int       // fields, by the columns or the header
	present  int       // rows that the delimiter cuts
	fit      int       // of those, the header and the good records
}

// headLines is how many lines that are not empty or comments settle a file's layout.
const headLines = 100

// keptFields spare a job of many small files most of its garbage.
var keptFields = sync.Pool{New: func() any { return new([]Field) }}

// settle works out a file's layout from its first lines and from nothing else.
func settle(f *Format, head []byte) (*layout, error) {
	head = NewConverter(f).Decode(bytes.TrimPrefix(head, []byte(byteOrderMark)))
	lines := firstLines(f, head)
	fenceEnd := dropFences(f, head, lines)
	delimiter, declaredInFile := f.Delimiter, false
	if !f.dumped() && len(lines) > 0 && len(lines[0]) == len("sep=;") && hasPrefix(lines[0], "sep=") { // Excel's convention
		delimiter, declaredInFile = cmp.Or(delimiter, string(lines[0][4:])), true
		lines[0] = nil
	}
	candidates := []string{delimiter}
	if delimiter == "" {
		candidates = presentIn(lines)
	}
	kept, _ := keptFields.Get().(*[]Field)
	defer keptFields.Put(kept)
	*kept = (*kept)[:0]
	var readings []*reading
	for _, d := range candidates {
		readings = append(readings, read(f, lines, d, len(candidates) > 1, kept))
	}
	best, err := choose(f, readings, lines)
	if err != nil {
		return nil, err
	}
	if delimiter == "" && best.isOneColumn() {
		best = read(f, lines, "\t", false, kept)
	}
	if best.err != nil {
		return nil, best.err
	}
	if best.header == nil && !best.format.dumped() {
		best.strayTitle = strayTitle(f, best.layout, lines)
	}
	if declaredInFile {
		best.dataStart = max(best.dataStart, 1)
	}
	best.fenced = fenceEnd > 0 || slices.ContainsFunc(lines[:max(best.dataStart-1, 0)], f.isFence)
	best.dataStart = max(best.dataStart, fenceEnd)
	best.settleSubheader()
	best.noteHabits(head)
	return best.layout, best.checkFirstRow(best.rows, best.topLines)
}

// firstLines returns the lines that settle the layout, with comments made blank.
func firstLines(f *Format, head []byte) [][]byte {
	lines := make([][]byte, 0, headLines)
	for filled := 0; len(head) > 0 && filled < headLines; {
		var line []byte
		line, head, _ = bytes.Cut(head, []byte("\n"))
		if line = bytes.TrimPrefix(line, []byte(byteOrderMark)); f.isComment(line) {
			line = nil
		}
		lines, filled = append(lines, line), filled+min(1, len(line))
	}
	return lines
}

func (r *reading) noteHabits(head []byte) {
	f := r.format
	r.mayEscape = f.Escape == MaybeEscapes && !f.dumped() && (r.delimiter == "\t" || f.Quote != 0) && !showsPlainBackslash(head, r.delimiter)
	r.escapesQuotes, r.hasEscapedNull = bytes.Contains(head, []byte(`\"`)), bytes.Contains(head, []byte(escapedNull))
	quoting := 0
	for i, fields := range r.rows {
		if slices.ContainsFunc(fields, func(f Field) bool { return f.Quoted }) {
			quoting++
		}
		if r.nullWord == "" && (i > 0 || r.header == nil) {
			r.nullWord = r.nullWordIn(fields)
		}
	}
	r.quotesFields, r.quotesAlways = quoting > 0, quoting*10 >= len(r.rows)*9
}

// isOneColumn reports whether the delimiter is rather punctuation in a list of single values.
func (r *reading) isOneColumn() bool {
	if r.err != nil || r.needs > 1 || r.delimiter[0] < ' ' {
		return false
	}
	return r.present*2 <= len(r.rows) || !r.format.Open && r.most == 1
}

// presentIn returns the delimiters that occur in lines, or else just the tab.
func presentIn(lines [][]byte) []string {
	var found []string
	for _, d := range delimiters {
		if slices.ContainsFunc(lines, func(line []byte) bool { return bytes.IndexByte(line, d[0]) >= 0 }) {
			found = append(found, d)
		}
	}
	if found == nil {
		return delimiters[:1]
	}
	return found
}

// read lays the head out under one delimiter. With rivals it also tries the values.
// The fields of its rows are added to kept.
func read(f *Format, lines [][]byte, delimiter string, rivals bool, kept *[]Field) *reading {
	r := &reading{}
	f = f.cutBy(delimiter)
	s := newSplitter(f, delimiter)
	if r.layout, r.err = locateColumns(f, &s, lines); r.err != nil {
		for _, line := range lines {
			r.present += min(1, bytes.Count(line, []byte(delimiter)))
		}
		return r
	}
	r.needs, r.rows = r.least, make([][]Field, 0, len(lines))
	values := make([]column.Value, slots(f))
	for i, line := range lines {
		fields, err := s.split(line)
		if i < r.dataStart-1 || err == nil && f.isBlank(fields) {
			continue
		}
		if r.firstLine == nil {
			r.firstLine = line
		}
		if len(r.topLines) < 2+mostUnitRows {
			r.topLines = append(r.topLines, line)
		}
		*kept, s.unescaped = append(*kept, fields...), nil
		r.rows = append(r.rows, (*kept)[len(*kept)-len(fields):])
		if len(fields) != 1 && s.index(line) >= 0 {
			r.present++
		}
		fits := len(fields) >= max(2, r.least) && (f.Open || f.Ragged || r.allows(fields))
		if rivals && fits && !cutsQuotes(&s, fields) && (i < r.dataStart || typesFit(r.trial, r.columns, fields, values)) {
			r.fit++
		}
	}
	r.measure(r.rows)
	return r
}

// cutsQuotes reports whether a delimiter seems to have fallen inside a quoted field.
func cutsQuotes(s *splitter, fields []Field) bool {
	halves := 0
	for _, f := range fields {
		if s.sawQuote && !f.Quoted && s.unbalanced(f.Text) {
			halves++
		}
	}
	return halves >= 2
}

// typesFit reports whether a record's numbers and times look like such. One
// that only lacks a setting counts, or x;1,5 would be cut at its comma.
func typesFit(c *Converter, columns []Column, fields []Field, values []column.Value) bool {
	for i, col := range columns {
		if !col.typed() {
			continue
		}
		if bad, ok := errors.AsType[*BadRecord](c.Convert(columns[i:i+1], fields, values)); ok && bad.alien {
			return false
		}
	}
	return true
}

func slots(f *Format) int {
	n := 0
	for _, col := range f.Columns {
		n = max(n, col.Slot+1)
	}
	return n
}

// choose picks the reading that fits best, and refuses to guess between equals.
func choose(f *Format, readings []*reading, lines [][]byte) (*reading, error) {
	best := slices.MaxFunc(readings, func(a, b *reading) int {
		return cmp.Or(cmp.Compare(a.fit, b.fit), cmp.Compare(a.present, b.present))
	})
	if best.fit == 0 {
		return best, nil // whose bad records will say what is wrong
	}
	// A few unusual lines must not decide it.
	readings = slices.DeleteFunc(readings, func(r *reading) bool { return r.fit*10 < best.fit*9 })
	if len(readings) > 1 && readings[0].delimiter == "\t" && tabsOnlyPad(lines, readings[1].delimiter[0]) {
		readings = readings[1:]
	}
	if len(readings) > 1 {
		readings = slices.DeleteFunc(readings, func(r *reading) bool { return r.delimiter[0] == f.DecimalMark })
	}
	first := readings[0]
	openTabs := first.delimiter == "\t" && f.Open && len(f.Columns) > 0 && f.Columns[0].Name != "" && first.header == nil
	if len(readings) == 1 || first.delimiter[0] < ' ' && !openTabs {
		return first, nil
	}
	slices.SortStableFunc(readings, func(a, b *reading) int { return cmp.Compare(b.shape.even, a.shape.even) })
	if a, b := readings[0], readings[1]; b.shape.even*10 >= a.shape.even*9 || openTabs && a != first {
		return nil, fmt.Errorf("the fields could be separated by %s or by %s; set delimiter", describe(a.delimiter), describe(b.delimiter))
	}
	return readings[0], nil
}

// tabsOnlyPad reports whether every tab is next to the other delimiter or ends its line.
func tabsOnlyPad(lines [][]byte, other byte) bool {
	for _, line := range lines {
		for field := range bytes.SplitSeq(line, []byte{other}) {
			if bytes.IndexByte(trimPadding(field), '\t') >= 0 {
				return false
			}
		}
	}
	return true
}
