package record

import (
	"github.com/switchyard/switchyard/lib/internal/column"
	"github.com/switchyard/switchyard/lib/internal/format/record/pattern"
)

// A matcher cuts lines into fields by a pattern's named groups.
type matcher struct {
	*pattern.Matcher
	fields []Field
}

func newMatcher(f *Format) *matcher {
	return &matcher{Matcher: f.Pattern.NewMatcher(), fields: make([]Field, len(f.Pattern.Names()))}
}

func (p *Parser) parseMatch(values []column.Value) error {
	m := p.matcher
	switch {
	case len(trimPadding(p.line)) == 0:
		return ErrNotData
	case m.Match(p.line):
	case p.format.SkipUnmatched:
		return ErrUnmatched
	case IsFence(p.line):
		return ErrNotData
	default:
		return &BadRecord{Cause: excerpt(p.line) + ` does not match the pattern; unmatched = "skip" filters such lines`}
	}
	for i := range m.fields {
		text, found := m.Group(p.line, i)
		if !p.format.KeepSpaces {
			text = trimPadding(text)
		}
		m.fields[i] = Field{Text: text, Absent: !found}
	}
	return p.converter.Convert(p.format.Columns, m.fields, values)
}
