package draft

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"github.com/switchyard/switchyard/lib/internal/base/lazy"
	"github.com/switchyard/switchyard/lib/internal/format/record"
)

// A header is the row that names a table's columns. With no names, there is none.
type header struct {
	names   []string
	comment string
}

var usualName = lazy.Regexp(`(?i)(^|[ _.-])(id|key|name|title|type|kind|code|date|time|city|country|region|state|address|e-?mail|phone|` +
	`url|user|customer|product|category|status|description|label|value|word|text|comment|note)s?$|名|号|日期|时间|城市`)

// below is what lies under one field of the first row.
type below struct {
	values, typed, withDigits int
	repeats                   bool // the field itself
}

// classify reports whether a field has a value, and whether that is a number, a time or a truth value.
func classify(text []byte) (isValue, isTyped bool) {
	var g guess
	if string(text) != `\N` {
		g.addField(text)
	}
	return g.values > 0, g.values > 0 && (!g.isText() || g.code != "")
}

// firstRow returns the first row below any title, and what the rest of the head has under it.
func firstRow(c *record.Cutter, head []byte) (first []string, under []below, hasTitle bool) {
	isInTable := c.IsBelowTitle(head)
	for line := range bytes.Lines(head) {
		fields, err := c.Cut(line[:len(line)-1])
		_, width := record.Filled(fields)
		switch {
		case err != nil:
		case first == nil && !c.IsDump() && !isInTable(fields):
			hasTitle = true
		case first == nil:
			for _, field := range fields[:width] {
				first, under = append(first, field.Name()), append(under, below{})
			}
		case !(header{names: first}).isIn(fields):
			for i, field := range fields[:min(width, len(first))] {
				if isValue, isTyped := classify(field.Text); isValue {
					b := &under[i]
					b.values, b.repeats = b.values+1, b.repeats || field.Name() == first[i]
					b.typed, b.withDigits = b.typed+count(isTyped), b.withDigits+count(bytes.ContainsFunc(field.Text, unicode.IsDigit))
				}
			}
		}
	}
	return first, under, hasTitle
}

func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

// findHeader judges the first row by those that follow it.
func findHeader(c *record.Cutter, head []byte) header {
	first, under, hasTitle := firstRow(c, head)
	if c.OwnHeader || c.IsUnderlined() {
		return header{names: first}
	} else if c.Own {
		return header{}
	}
	var wordOverTyped, wordOverDigits, valueOverValues int
	for i, name := range first {
		switch isValue, isTyped := classify([]byte(name)); {
		case !isValue:
		case isTyped || under[i].repeats || !strings.ContainsFunc(name, unicode.IsLetter) && strings.ContainsFunc(name, unicode.IsDigit):
			valueOverValues++
		case under[i].values > 0 && under[i].typed == under[i].values:
			wordOverTyped++
		case under[i].withDigits*5 > under[i].values*3 && !strings.ContainsFunc(name, unicode.IsDigit):
			wordOverDigits++
		}
	}
	const taken = "a guess: the first row is taken for names, and not for a record"
	switch {
	case wordOverTyped > 0 && valueOverValues == 0:
		return header{names: first}
	case wordOverTyped > valueOverValues, valueOverValues == 0 && wordOverDigits > 0, hasTitle && valueOverValues == 0:
		return header{first, taken}
	case !c.IsDump() && slices.ContainsFunc(first, usualName().MatchString) && (valueOverValues == 0 || isPivot(first)),
		len(first) > 2 && isPivot(first):
		return header{first, taken}
	case valueOverValues == 0 || wordOverTyped > 0 || hasTitle || isPivot(first):
		return header{comment: "a guess: the first row is taken for a record; if it has the names, write those in columns"}
	}
	return header{}
}

var period = lazy.Regexp(`^(19|20)\d\d(-\d\d)?$`)

// isPivot reports whether a row is a label, and then years or months in order.
func isPivot(names []string) bool {
	at := slices.IndexFunc(names, period().MatchString)
	if at < 1 || len(names)-at < 2 {
		return false
	}
	for i := at + 1; i < len(names); i++ {
		if !period().MatchString(names[i]) || names[i] <= names[i-1] {
			return false
		}
	}
	return true
}

// isIn reports whether a row has all the names, in any order.
func (h header) isIn(fields []record.Field) bool {
	return len(h.names) > 0 && !slices.ContainsFunc(h.names, func(name string) bool { return name != "" && record.IndexName(fields, name) < 0 })
}

// positions returns where each column is in a file that has this row for a header.
func (h header) positions(fields []record.Field) []int {
	positions := make([]int, len(h.names))
	for i, name := range h.names {
		if positions[i] = i; i >= len(fields) || !strings.EqualFold(fields[i].Name(), name) {
			positions[i] = record.IndexName(fields, name)
		}
	}
	return positions
}
