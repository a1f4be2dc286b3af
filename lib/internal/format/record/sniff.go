package record

import (
	"bytes"
	"cmp"
	"slices"

	"golang.org/x/text/encoding"
)

// A Cutter cuts the lines of files for which no columns are declared yet.
type Cutter struct {
	// Format has the dialect under which the head makes the most even table.
	*Format
	// Width is that of most rows.
	Width int
	// Rival, if it is set, describes another delimiter that fits as well.
	Rival string
	// Own means that a manifest has settled the dialect, and OwnHeader that the first row has the names.
	Own, OwnHeader bool

	subheader subheader
	splitter  splitter
	converter *Converter
	rows      int // in the head
	even      int // of those, how many have the Width
}

// likelyDelimiters are in the order in which they win a tie. Commas and spaces are most often part of a field.
var likelyDelimiters = []string{"\t", hiveDelimiter, "|~|", "||", "::", ";", "|", ",", "\x1f", "~", "^"}

// Sniff settles a dialect from a file's head. written is what a manifest says of the file, and enc is nil for UTF-8.
func Sniff(head []byte, written string, enc encoding.Encoding) (*Cutter, error) {
	base := &Format{Quote: '"', Encoding: enc}
	if dialect, _ := base.dialectOf(written); dialect != AnyDialect {
		f := base.In(dialect)
		c := newCutter(f, firstLines(f, head))
		c.Own, c.OwnHeader = true, f.isOwnCSV()
		return c, nil
	}
	if err := checkIsText(base, head); err != nil {
		return nil, err
	}
	lines := firstLines(base, NewConverter(base).Decode(head))
	c := sniffDelimiter(base, slices.DeleteFunc(slices.Clone(lines), func(line []byte) bool { return isRule(line) || IsFence(line) }))
	c.findSubheader(lines)
	return c, nil
}

func sniffDelimiter(base *Format, lines [][]byte) *Cutter {
	candidates := likelyDelimiters
	if len(lines) > 0 && isSeparatorLine(lines[0]) {
		candidates, lines[0] = []string{string(lines[0][len("sep="):])}, nil
	}
	var tables []*Cutter
	for _, delimiter := range candidates {
		if c := bestDialect(base, delimiter, lines); c.Width > 1 || len(candidates) == 1 {
			tables = append(tables, c)
		}
	}
	// A delimiter that most rows lack is punctuation in a list of single values.
	tables = slices.DeleteFunc(tables, func(c *Cutter) bool { return len(candidates) > 1 && !c.cutsMostOf(lines) })
	if len(tables) == 0 {
		return bestDialect(base, "\t", lines)
	}
	if len(tables) > 1 && tables[0].Delimiter == "\t" && tabsOnlyPad(lines, tables[1].Delimiter[0]) {
		tables = tables[1:]
	}
	best := slices.MaxFunc(tables, func(a, b *Cutter) int { return cmp.Compare(a.even, b.even) })
	for _, other := range tables {
		if other != best && other.even == best.even && best.Delimiter[0] >= ' ' && other.Delimiter[0] != best.Delimiter[0] {
			best.Rival = describe(other.Delimiter)
		}
	}
	return best
}

// findSubheader looks below the first row of the table, in case that is a header.
func (c *Cutter) findSubheader(lines [][]byte) {
	lines = slices.DeleteFunc(lines, func(line []byte) bool { _, err := c.cutDecoded(line); return err != nil })
	isInTable := widerThanTitle(&c.splitter, slices.DeleteFunc(slices.Clone(lines), isRule))
	var rows [][]Field
	for _, line := range lines {
		c.splitter.unescaped = nil // so that the fields stay valid
		if fields, _ := c.cutDecoded(line); rows != nil || !isRule(line) && (c.dumped() || isInTable(fields)) {
			rows = append(rows, slices.Clone(fields))
		}
	}
	c.subheader = findSubheader(c.Format, rows, lines[len(lines)-len(rows):])
}

// IsUnderlined reports whether a line is drawn under the table's first row, which is then a header.
func (c *Cutter) IsUnderlined() bool { return c.subheader.rule != nil }

// UnitRow returns the second row, quoted, and how likely that is to be units. Cut passes over it unless that is merely possible.
func (c *Cutter) UnitRow() (row string, likelihood Likelihood) {
	if len(c.subheader.units) == 0 {
		return "", Unlikely
	}
	return excerpt(c.subheader.units[0]), c.subheader.likelihood
}

// ForgetHeader says that the second row is a record like the first.
func (c *Cutter) ForgetHeader() { c.subheader = subheader{} }

func isSeparatorLine(line []byte) bool { return len(line) == len("sep=;") && hasPrefix(line, "sep=") }

// bestDialect departs from the usual quotes, escapes and comments only where that evens the rows out.
func bestDialect(base *Format, delimiter string, lines [][]byte) *Cutter {
	usual := *base.cutBy(delimiter)
	usual.Delimiter = delimiter
	best := newCutter(&usual, lines)
	if !slices.ContainsFunc(lines, func(line []byte) bool { return bytes.Contains(line, []byte(delimiter)) }) && delimiter != "\t" {
		return best
	}
	try := func(change func(*Format), isBetter func(*Cutter) bool) {
		f := *best.Format
		if change(&f); isBetter(newCutter(&f, lines)) {
			best = newCutter(&f, lines)
		}
	}
	isMoreEven := func(c *Cutter) bool { return c.even > best.even }
	text := bytes.Join(lines, []byte{'\n'})
	if delimiter == "\t" && bytes.Contains(text, []byte(escapedNull)) && !showsPlainBackslash(text, delimiter) &&
		bytes.Count(text, []byte{'\\'}) > bytes.Count(text, []byte(escapedNull)) {
		return newCutter(usual.In(Escaped), lines)
	}
	if !best.dumped() {
		try(func(f *Format) { f.Escape = HasEscapes }, isMoreEven)
		try(func(f *Format) { f.Quote = '\'' }, func(c *Cutter) bool { return c.even >= best.even && c.quotesMostOf(lines) })
		try(func(f *Format) { f.Quote = 0 }, func(c *Cutter) bool { return isMoreEven(c) && c.even == c.rows })
	}
	// A line that starts with # and has a row's width is a record.
	try(func(f *Format) { f.Comment = "#" }, func(c *Cutter) bool {
		return c.rows < best.rows && c.Width > 1 && (c.even == best.even || c.Width != best.Width)
	})
	return best
}

// newCutter measures some decoded lines.
func newCutter(f *Format, lines [][]byte) *Cutter {
	c := &Cutter{Format: f, splitter: newSplitter(f, f.Delimiter), converter: NewConverter(f)}
	widths := tally{}
	for _, line := range lines {
		if fields, err := c.cutDecoded(line); err != ErrNotData { //nolint:errorlint // it is never wrapped
			// A long title must not outvote a short table.
			c.rows++
			widths.add(len(fields), min(len(fields), 2)*min(len(fields), 2))
		}
	}
	width, votes := widths.commonest()
	c.Width = max(width, 1)
	c.even = votes / min(c.Width, 2) / min(c.Width, 2)
	return c
}

// cutsMostOf reports whether the delimiter is in most rows, not counting a title and notes.
func (c *Cutter) cutsMostOf(lines [][]byte) bool {
	rows, cut := 0, 0
	within := 0 // rows from the first that is cut to the last
	for _, line := range lines {
		fields, err := c.cutDecoded(line)
		if err == ErrNotData { //nolint:errorlint // it is never wrapped
			continue
		}
		if rows > 0 || len(fields) > 1 {
			rows++
		}
		if len(fields) > 1 {
			cut, within = cut+1, rows
		}
	}
	return cut*2 > c.rows || cut > 1 && cut == within && c.rows-cut < 10
}

func (c *Cutter) quotesMostOf(lines [][]byte) bool {
	quoted := 0
	for _, line := range lines {
		if fields, _ := c.cutDecoded(line); slices.ContainsFunc(fields, func(f Field) bool { return f.Quoted }) {
			quoted++
		}
	}
	return quoted*2 > c.rows
}

// Cut returns a line's fields, which are valid until the next call, or ErrNotData or a *BadRecord.
func (c *Cutter) Cut(line []byte) ([]Field, error) { return c.cutDecoded(c.converter.Decode(line)) }

func (c *Cutter) cutDecoded(line []byte) ([]Field, error) {
	line = bytes.TrimPrefix(line, []byte(byteOrderMark))
	if c.IsRemark(line) || !c.dumped() && isSeparatorLine(line) || c.subheader.likelihood >= Likely && c.subheader.isUnits(line) {
		return nil, ErrNotData
	}
	fields, err := c.splitter.split(line)
	if err == nil && c.isBlank(fields) {
		return nil, ErrNotData
	}
	return fields, err
}

// IsRemark reports whether a line is a comment, a fence or a rule. Those are no records, but a footer counts them.
func (c *Cutter) IsRemark(line []byte) bool {
	return c.isComment(line) || c.isFence(line) || c.subheader.isRule(line)
}

// IsDump reports whether the file holds nothing but rows: no title, total or notes.
func (c *Cutter) IsDump() bool { return c.dumped() }

// IsBelowTitle returns a test for the first row that is part of the table at the head of a file.
func (c *Cutter) IsBelowTitle(head []byte) func([]Field) bool {
	return widerThanTitle(&c.splitter, slices.DeleteFunc(firstLines(c.Format, c.converter.Decode(head)), isRule))
}

// IsTotal reports whether a row starts with a word such as Total.
func IsTotal(fields []Field) bool { return isTotal(fields) }

// Filled returns how many of a row's fields are not empty, and its width up to the last of them.
func Filled(fields []Field) (count, width int) { return countFilled(fields), filledWidth(fields) }

// IndexName returns the position of a column's name in a header, or -1.
func IndexName(header []Field, name string) int { return indexName(header, name) }

// Name returns the name that a header's field gives its column.
func (f Field) Name() string { return string(f.Trimmed()) }

// Trimmed returns the field's text without its padding.
func (f Field) Trimmed() []byte { return trimPadding(f.Text) }

// CutNumeral takes apart a number that has no sign. Its whole part may have marks between thousands.
func CutNumeral(text []byte, mark byte) (whole, fraction []byte, exponent int, ok bool) {
	n, err := readNumeral(text, mark)
	return n.whole, n.fraction, n.exponent, err == nil
}
