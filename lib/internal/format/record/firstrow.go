package record

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/switchyard/switchyard/lib/internal/column"
)

// checkFirstRow refuses to guess, when header is not set, about a first row that
// may be either a header or a record. The rows start with it.
func (l *layout) checkFirstRow(rows [][]Field, topLines [][]byte) error {
	if l.format.Header != MaybeHeader || len(rows) == 0 || l.strayTitle > 0 {
		return nil
	}
	first, below := rows[0], rows[1:]
	if l.header != nil {
		if l.subheader.rule != nil || !l.mayBeRecord(first, below) {
			return nil
		}
		return fmt.Errorf("the first row, %s, names the columns but may be a record; say which with header = true or header = false", excerpt(l.firstLine))
	}
	sign := l.signOfHeader(first, below)
	if sign == "" && len(l.columns) > 0 && !l.format.dumped() && len(first) > 1 && findSubheader(l.format, rows, topLines).rule != nil {
		sign = "a line is drawn under it"
	}
	switch names := countNames(l.columns); {
	case sign == "":
		return nil
	case l.format.Encoding == nil && !utf8.Valid(l.firstLine):
		return fmt.Errorf("the first row may be a header, but it %w", errNotUTF8)
	case l.format.Comment == "" && hasPrefix(l.firstLine, "#"):
		return fmt.Errorf("the first row, %s, may be a header: %s. %s", excerpt(l.firstLine), sign, commentAdvice)
	case slices.ContainsFunc(below, func(fields []Field) bool { return namesFound(l.columns, fields) == names }):
		return fmt.Errorf("the first row, %s, looks like a title above the header; set header = true", excerpt(l.firstLine))
	}
	return fmt.Errorf("the first row, %s, may be a header: %s. A header must name every declared column, "+
		"so name the columns as it does; only a record calls for header = false", excerpt(l.firstLine), sign)
}

// signOfHeader says why a first row that lacks some of the names may be a header all the same, or returns "".
func (l *layout) signOfHeader(first []Field, below [][]Field) string {
	// A pivot table's header may have numbers, but hardly where a time is declared.
	hasTime := slices.ContainsFunc(l.columns, func(c Column) bool {
		return c.Kind.IsTime() && c.Field < len(first) && startsWithDigit(first[c.Field])
	})
	inPlace := slices.ContainsFunc(l.columns, func(c Column) bool { return c.isNamedBy(first) })
	if namesFound(l.columns, first) > 0 && !hasTime && (!l.hasTypedValue(first) || inPlace && l.format.Dialect != Hive) {
		missing := slices.IndexFunc(l.columns, func(c Column) bool { return c.Name != "" && indexName(first, c.Name) < 0 })
		return fmt.Sprintf("it has some of the columns' names, but not %q", l.columns[missing].Name)
	}
	for _, col := range l.columns {
		_, bad := l.try(col, first)
		if bad == nil || !bad.alien || len(first) < l.least && !l.format.Ragged {
			continue
		}
		// Values such as "Mar 5" or "3 kg" only lack a setting, and so do those below them.
		text := first[col.Field].Text
		if !isWord(text, col) {
			continue
		}
		if !bytes.ContainsFunc(text, unicode.IsDigit) || slices.ContainsFunc(below, func(row []Field) bool { return l.hasValue(col, row) }) {
			return bad.Error()
		}
	}
	return ""
}

// mayBeRecord judges a first row that has all the names. One or two words prove
// little, so its other fields must not look like those of a record.
func (l *layout) mayBeRecord(first []Field, below [][]Field) bool {
	declared, names := l.format.Columns, countNames(l.format.Columns)
	if slices.ContainsFunc(declared, func(c Column) bool { return l.wordAt(c, first) != nil }) {
		return false
	}
	doubt := names == 1 && !slices.ContainsFunc(declared, func(c Column) bool { return c.isNamedBy(first) })
	below = slices.DeleteFunc(slices.Clone(below), func(row []Field) bool { return namesFound(declared, row) == names })
	for i, field := range first {
		if len(field.Text) == 0 {
			continue
		}
		numbers, repeats := 0, false
		for _, row := range below {
			if i < len(row) && startsWithDigit(row[i]) {
				numbers++
			}
			repeats = repeats || i < len(row) && bytes.Equal(row[i].Text, field.Text)
		}
		isDeclared := namesFound(declared, first[i:i+1]) > 0
		switch {
		case !startsWithDigit(field) && numbers*2 > len(below):
			return false // a word above numbers
		case !isDeclared && (names == 1 || i < l.format.Width):
			doubt = doubt || startsWithDigit(field) || repeats
		}
	}
	return doubt
}

func (c Column) isNamedBy(fields []Field) bool {
	return c.Name != "" && c.Field < len(fields) && isName(fields[c.Field].Text, c.Name)
}

func startsWithDigit(f Field) bool {
	text := bytes.TrimLeft(f.Text, "+-")
	return len(text) > 0 && '0' <= text[0] && text[0] <= '9'
}

// try converts a column of numbers or times, even one that is not used. It reports whether the row has a value there.
func (l *layout) try(col Column, fields []Field) (found bool, bad *BadRecord) {
	if col.Kind == column.Text || col.End() > len(fields) {
		return false, nil
	}
	var value [1]column.Value
	col.Slot = 0
	bad, _ = errors.AsType[*BadRecord](l.trial.Convert([]Column{col}, fields, value[:]))
	return bad == nil && !value[0].Null, bad
}

// noValue holds words that stand for a missing value more often than they name a column.
var noValue = []string{"null", "NA", "N/A", "NaN", "None", "nil"}

// wordAt returns the fault of a row that has a word where a number or a time is declared.
func (l *layout) wordAt(col Column, fields []Field) *BadRecord {
	_, bad := l.try(col, fields)
	if bad == nil || !bad.alien || startsWithDigit(fields[col.Field]) || !isWord(fields[col.Field].Text, col) {
		return nil
	}
	return bad
}

// isWord reports whether text could be a name for a column.
func isWord(text []byte, col Column) bool {
	return isName(text, col.Name) ||
		bytes.ContainsFunc(text, isLetter) && !slices.ContainsFunc(noValue, func(word string) bool { return isName(text, word) })
}

// isLetter takes bytes that do not decode for letters.
func isLetter(r rune) bool { return unicode.IsLetter(r) || r == unicode.ReplacementChar }

// wordIn is wordAt for every column.
func (l *layout) wordIn(fields []Field) *BadRecord {
	for _, col := range l.columns {
		if bad := l.wordAt(col, fields); bad != nil {
			return bad
		}
	}
	return nil
}

// hasTypedValue reports whether a row has a number or a time where one is declared, and no word in such a place.
func (l *layout) hasTypedValue(fields []Field) bool {
	return l.wordIn(fields) == nil && slices.ContainsFunc(l.columns, func(col Column) bool { return l.hasValue(col, fields) })
}

func (l *layout) hasValue(col Column, fields []Field) bool {
	found, _ := l.try(col, fields)
	return found
}
