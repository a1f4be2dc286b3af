package record

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/switchyard/switchyard/lib/internal/base/lazy"
)

// A UnitsRule says whether a row of units follows the header.
type UnitsRule uint8

// The rules for units.
const (
	MaybeUnits UnitsRule = iota // a row that looks like one is an error
	HasUnits
	NoUnits
)

// A Likelihood says how much some rows look like units.
type Likelihood uint8

// The likelihoods.
const (
	Unlikely Likelihood = iota
	Possible            // a word above numbers, as a record may have too
	Likely
	Certain // the words are the names of units
)

// A subheader is the lines between a header and its records. They are known by their
// text, so that they are passed over under the header of a joined file too.
type subheader struct {
	rule       []byte // as in |---|---|
	units      [][]byte
	likelihood Likelihood
}

// mostUnitRows allows for rows of types or descriptions beside the units.
const mostUnitRows = 3

// findSubheader takes a header and the rows below it, and the lines of the first few.
func findSubheader(f *Format, rows [][]Field, lines [][]byte) (s subheader) {
	if len(rows) < 2 {
		return s
	}
	header := rows[0]
	rows, lines = rows[1:], lines[1:]
	if joined := slices.IndexFunc(rows, func(row []Field) bool { return slices.EqualFunc(row, header, hasSameText) }); joined >= 0 {
		rows = rows[:joined]
	}
	if len(rows) > 0 && isRule(lines[0]) && !f.holdsValues(rows[0], rows[1:]) {
		s.rule, rows, lines = lines[0], rows[1:], lines[1:]
	}
	if f.Units == NoUnits || len(rows) == 0 {
		return s
	}
	for n := min(mostUnitRows, len(rows)-1); n > 0; n-- {
		least := Certain
		for i := 0; i < n && least > Unlikely; i++ {
			least = min(least, judgeUnits(rows[i], rows[n:]))
		}
		if least >= Likely || least == Possible && n == 1 {
			s.units, s.likelihood = lines[:n], least
			return s
		}
	}
	if f.Units == HasUnits && !isLikeThoseBelow(rows[0], rows[1:]) {
		s.units = lines[:1]
	}
	return s
}

// isLikeThoseBelow reports whether a row has numbers or times, and no word in their place. It spares a file that lacks its units.
func isLikeThoseBelow(row []Field, below [][]Field) bool {
	for i, field := range row {
		if !startsWithDigit(field) && !isFigure(field) && !isMissing(field) && standsOut(field, i, below) {
			return false
		}
	}
	return slices.ContainsFunc(row, isFigure)
}

var ruleSign = lazy.Regexp(`---|===|-\+-|:-|-:|^\| ?-- ?\||^\|-\|`)

// isRule reports whether a line is a horizontal one, as Markdown and the clients of databases draw.
func isRule(line []byte) bool {
	return len(bytes.Trim(line, "-=+:|,; \t")) == 0 && ruleSign().Match(line)
}

// holdsValues reports whether a row's dashes are what the file has for a missing value.
func (f *Format) holdsValues(dashes []Field, below [][]Field) bool {
	isValue := func(field Field) bool {
		return len(field.Text) == 0 || slices.Contains(f.Nulls, string(field.Text)) || slices.ContainsFunc(below, func(row []Field) bool {
			return indexName(row, string(field.Text)) >= 0 && slices.ContainsFunc(row, func(f Field) bool { return bytes.ContainsFunc(f.Text, isLetter) || isFigure(f) })
		})
	}
	return !slices.ContainsFunc(dashes, func(field Field) bool { return !isValue(field) })
}

// unitName matches units of measure, currencies, layouts of dates, and types.
var unitName = lazy.Regexp(`^(` + simpleUnit + `( ?[/·*] ?` + simpleUnit + `)*|[\p{Sc}%‰°#]|(?i:[ymdhs]{2,4}([-/.: T][ymdhs]{2,4})+))$`)

const simpleUnit = `(([kMGTcdhmµμun]?(m|g|s|[lL]|t|W|Wh|V|A|Ah|J|N|Pa|Hz|i?B|bps|mol|bar|cal)|K|h|d|ha|ft|in|mi|oz|lbs?|dB|psi|rpm|mph|pp[mb]|[°º] ?[CFNE]|[℃℉]|\p{Sc}|` +
	`USD|EUR|GBP|JPY|CNY|RMB|CHF|INR|CAD|AUD|UTC|[万亿]?[元吨人]|[个件次米秒天]|公[斤里]|` +
	`(?i:(sec|second|min|minute|hr|hour|day|week|month|yr|year|unit|pc|piece|item|count|byte|dollar|euro|cent|gram|kilogram|tonne|(kilo)?met(er|re)|lit(er|re))s?|` +
	`percent|celsius|fahrenheit|deg(rees?)?[ _]?[CF]?|int|integer|float|double|decimal|number|numeric|date|datetime|timestamp))\^?-?[123²³]?)`

// judgeUnits looks at what a row has above the columns of numbers and times.
func judgeUnits(row []Field, below [][]Field) Likelihood {
	var figures, words, named, hinted, others int
	var firstWord []byte
	differ := false
	for i, field := range row {
		switch text := field.Trimmed(); {
		case isFigure(field):
			figures++
		case isMissing(field):
		case startsWithDigit(field) || !standsOut(field, i, below):
			others++
		default:
			if words++; words == 1 {
				firstWord = text
			}
			bare := bytes.Trim(text, "[]()（） ")
			differ, named = differ || !bytes.Equal(text, firstWord), named+count(unitName().Match(bare))
			hinted += count(len(bare) < len(text) || slices.ContainsFunc(bytes.Fields(bare), isUnitInPhrase))
		}
	}
	if words == 1 && others > 0 && len(firstWord) == 1 && isLetter(rune(firstWord[0])) {
		named = 0 // one letter is as often a size or a grade
	}
	switch {
	case words <= figures:
		return Unlikely
	case figures == 0 && named*2 > words:
		return Certain
	case named+hinted > 0 || figures == 0 && (differ || others == 0 && len(row) > 1):
		return Likely
	case figures == 0:
		return Possible
	}
	return Unlikely
}

// isUnitInPhrase leaves out the units that are common words or letters too.
func isUnitInPhrase(word []byte) bool {
	return len(word) > 1 && string(word) != "in" && unitName().Match(word)
}

func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

// isFigure reports whether a field is a number or a time, by its look alone.
func isFigure(f Field) bool {
	text := bytes.TrimLeft(f.Trimmed(), "+-.($€£¥")
	return len(text) > 0 && isDigit(text[0]) && (!bytes.ContainsFunc(text, isLetter) || bytes.IndexByte(text, ':') > 0)
}

func isMissing(f Field) bool {
	return len(bytes.Trim(f.Trimmed(), "-?.")) == 0 || string(f.Text) == escapedNull ||
		slices.ContainsFunc(noValue, func(word string) bool { return isName(bytes.TrimPrefix(f.Text, []byte("#")), word) })
}

// standsOut reports whether a word is alone of its kind in a column of numbers or times, which may have a few bad values.
func standsOut(word Field, column int, below [][]Field) bool {
	const figuresPerFault = 10
	figures, faults := 0, 0
	for _, row := range below {
		switch {
		case column >= len(row):
		case startsWithDigit(row[column]) || isFigure(row[column]):
			figures++
		case hasSameText(row[column], word) || faults > figures+1: // a column of text shows at once
			return false
		case !isMissing(row[column]) && !isRule(row[column].Text):
			faults++
		}
	}
	return figures > faults*figuresPerFault
}

func hasSameText(a, b Field) bool { return bytes.Equal(a.Text, b.Text) }

func (s *subheader) isRule(line []byte) bool { return s.rule != nil && bytes.Equal(line, s.rule) }

func (s *subheader) isUnits(line []byte) bool {
	return slices.ContainsFunc(s.units, func(units []byte) bool { return bytes.Equal(line, units) })
}

// settleSubheader looks below the header, where a word in a column of numbers or times weighs more if that is declared.
func (r *reading) settleSubheader() {
	if r.header == nil || r.format.isOwn() {
		return
	}
	s := findSubheader(r.format, r.rows, r.topLines)
	if s.likelihood == Possible && r.format.Units == MaybeUnits && r.wordIn(r.rows[1+count(s.rule != nil)]) == nil {
		s.units = nil
	}
	r.subheader = s
}

// watchForMarkup keeps fences and the lines of the subheader off the fast path.
func (p *Parser) watchForMarkup() {
	if p.fenced || p.format.Ragged { // otherwise their width does, or they are values
		p.doubtfulStart['`'], p.doubtfulStart['~'] = true, true
	}
	for _, line := range append([][]byte{p.subheader.rule}, p.subheader.units...) {
		if len(line) > 0 {
			p.doubtfulStart[line[0]] = true
		}
		if len(line) > 1 && line[0] == p.format.Quote {
			p.doubtfulStart[line[1]] = true
		}
	}
}

// refuseUnits takes the verdict on a line that may be units. It may be tolerated only if it is a bad record anyway.
func (p *Parser) refuseUnits(verdict error) error {
	if bad, ok := errors.AsType[*BadRecord](verdict); ok {
		bad.Cause += ". If the row has the columns' units, set units = true"
		return bad
	}
	return fmt.Errorf("%s looks like a row of units, with words where the rows below have numbers; "+
		"set units = true to pass over it, or units = false if it is a record", excerpt(p.line))
}
