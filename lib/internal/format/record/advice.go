package record

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/switchyard/switchyard/lib/internal/base/lazy"
	"github.com/switchyard/switchyard/lib/internal/column"
)

// explain adds a remedy to a bad record. It offers a setting only if the line
// reads well under it, and nothing shows that it would give wrong rows.
func (p *Parser) explain(err error) error {
	bad, ok := errors.AsType[*BadRecord](err)
	if !ok {
		return err
	}
	if advice := p.advise(bad); advice != "" {
		bad.Cause += ". " + advice
	}
	return bad
}

const commentAdvice = `If the lines that start with # are comments, set comment = "#"`

func (p *Parser) advise(bad *BadRecord) string {
	fields, splitErr := p.splitter.split(p.line)
	misshapen := splitErr != nil || bad.Column == 0
	switch {
	case !misshapen && !bad.alien:
		return ""
	case p.format.Comment == "" && hasPrefix(p.line, "#") && (misshapen || bad.Column == 1):
		return commentAdvice
	case p.footerAdvice != "" && misshapen && !isTotal(fields):
		return "If the file ends in notes, " + p.footerAdvice + "; ragged would make records of them"
	case p.footerAdvice != "":
		return "If the file ends in totals or notes, " + p.footerAdvice
	case !misshapen && bad.Column <= len(fields) && isNullWord(fields[bad.Column-1].Text):
		return "If that means NULL, set " + p.nullSetting(string(fields[bad.Column-1].Text))
	case !misshapen && p.format.Dialect == Hive && p.readsWell(&splitter{delimiter: p.delimiter, quote: '"', trim: true}):
		return `Hive's text has no quotes or padding; if this file has, set format = "text"`
	case !misshapen:
		return ""
	}
	return p.adviseOnShape(fields, splitErr != nil)
}

var jsonStart = lazy.Regexp(`[{\[]\s*\\?"|\[\s*[-\d{\[][^\]]*,`)

// adviseOnShape is for a line with the wrong width, or with quotes that do not pair up.
func (p *Parser) adviseOnShape(fields []Field, badQuotes bool) string {
	escaped, unquoted := p.splitter.variant(), p.splitter.variant()
	escaped.escapes, unquoted.quote = true, 0
	_, escapedErr := escaped.split(p.line)
	switch mayEscape := p.format.Escape == MaybeEscapes && bytes.IndexByte(p.line, '\\') >= 0; {
	case mayEscape && p.readsWell(&escaped):
		return "Its backslashes seem to be escapes; set " + p.escapeSetting()
	case mayEscape && errors.Is(escapedErr, errEscapedLineEnd):
		return "It seems that " + escapedErr.Error()
	case bytes.HasPrefix(p.line, []byte(`{"`)) && json.Valid(p.line):
		return `It is a JSON object; if the file's other records are too, set format = "jsonl"`
	case jsonStart().Match(p.line) && (badQuotes || len(fields) > p.most) && p.delimiter[0] >= ' ':
		return "It holds JSON, whose own commas and quotes no setting can tell from the file's; export it with such fields quoted, and their quotes doubled"
	case p.splitter.sawQuote && (badQuotes || p.delimiter[0] < ' ') && p.readsWell(&unquoted) && !p.showsQuoting(unquoted.fields):
		return `If the file's quotes are plain text, set quote = ""`
	case badQuotes:
		return ""
	case p.otherDelimiter() != "" && len(fields) < p.least:
		return fmt.Sprintf("It seems to be separated by %s, but a file or a pipe can have only one delimiter", describe(p.otherDelimiter()))
	}
	return p.adviseOnWidth(fields)
}

func (p *Parser) adviseOnWidth(fields []Field) string {
	const shifted = "; mend the file, for ragged would read such fields in the wrong columns"
	switch n := len(fields); {
	case n == 1 && p.shape.commonest == 1 && p.header == nil:
		return "If something else separates the fields, set delimiter"
	case n < p.least && p.shape.broken:
		return "A line break or a CR inside a field seems to have cut a row in two" + shifted
	case n < p.least && n*2 <= p.usual && p.header == nil && bytes.Equal(p.line, p.firstLine) && !p.hasTypedValue(fields):
		if p.format.Header == NoHeader {
			return "If it is a title, remove it; ragged would make a record of it"
		}
		return "If it is a title above a header, set header = true; ragged would make a record of it"
	case n < p.least && p.wordIn(fields) != nil:
		return "A field seems to be missing from its middle" + shifted
	case n < p.least:
		return "If no line break or CR has cut it, and rows may lack their last fields, set ragged = true"
	case p.shape.even == 0 && n == p.shape.commonest && p.header == nil && p.wordIn(fields) == nil:
		return `If the file has more columns than the job names, end columns with "..."`
	}
	return "A field may hold an unquoted delimiter, or two lines may have been joined" + shifted
}

// readsWell reports whether another splitter makes a likely record of the line.
func (p *Parser) readsWell(s *splitter) bool {
	fields, err := s.split(p.line)
	return err == nil && p.allows(fields) && p.wordIn(fields) == nil && typesFit(p.trial, p.columns, fields, make([]column.Value, slots(p.format)))
}

// showsQuoting reports whether the head, or fields that were cut with no regard to quotes, has a quoted field.
func (p *Parser) showsQuoting(fields []Field) bool {
	return p.quotesAlways || p.quotesFields && p.delimiter[0] >= ' ' || slices.ContainsFunc(fields, func(f Field) bool {
		return len(f.Text) > 1 && f.Text[0] == p.format.Quote && f.Text[len(f.Text)-1] == p.format.Quote
	})
}
