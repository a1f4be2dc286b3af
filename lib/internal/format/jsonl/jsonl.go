// Package jsonl reads JSON Lines: one object on each line, whose keys name the columns.
//
// The tokenizer reads a line of a new shape, and leaves a template of it. Most lines
// differ from one before them only in their values, and need just a comparison with that.
package jsonl

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/switchyard/switchyard/lib/internal/base/lazy"
	"github.com/switchyard/switchyard/lib/internal/base/suggest"
	"github.com/switchyard/switchyard/lib/internal/format"
	"github.com/switchyard/switchyard/lib/internal/format/record"
	"github.com/switchyard/switchyard/lib/internal/task"
)

// A Format reads JSON Lines, and leaves other files to the text format that has its columns and settings.
type Format struct {
	*record.Format
	// Declared means that every file is JSON Lines. Otherwise a file's first lines tell.
	Declared bool
}

// NewDecoder starts a map task.
func (f *Format) NewDecoder(m *task.Map) (format.Decoder, error) {
	part, err := m.Part()
	if err != nil {
		return nil, err
	}
	settings := *f.Format
	if err := settings.FollowBOM(part); err != nil {
		return nil, err
	}
	byPosition := slices.ContainsFunc(f.Columns, func(c record.Column) bool { return c.Name == "" || c.Pair })
	if f.Declared {
		if byPosition {
			return nil, errors.New("the columns of JSON Lines are found by name, so a key cannot be a number, nor a type time(2)")
		}
		return newDecoder(&settings, m), nil
	}
	head := f.skipComments(part.Head)
	keys := Keys(head)
	named := f.namesKeys(keys)
	switch {
	case part.Format == "" && documentStart().Match(trim(head)):
		return nil, errors.New(`the file is one JSON document, and not an object on each line; convert it, as jq -c '.[]' does an array, ` +
			`or set format = "text" if its lines are the records`)
	case byPosition || part.Format != "" || keys == nil || len(f.Columns) == 0:
		return f.Format.NewDecoder(m)
	case !named && len(f.Columns) == 1 && !f.Open:
		text, err := f.Format.NewDecoder(m)
		return newWholeLines(text, f.Columns[0].Name), err
	}
	d := newDecoder(&settings, m)
	for _, field := range d.fields { // it may be no data at all, but a server's error message
		field.observed.Lacked = field.observed.Lacked || !named
	}
	return d, nil
}

// documentStart matches the first lines of an object or array that is printed over many.
var documentStart = lazy.Regexp(`^(\[ *\r?\n\s*\{\s*|\[\s*\{ *\r?\n\s*|\{ *\r?\n\s*)"[^"\n]*" *:`)

func (f *Format) skipComments(head []byte) []byte {
	for f.Comment != "" && bytes.HasPrefix(trim(head), []byte(f.Comment)) || record.OpensWithFence(head) {
		_, head, _ = bytes.Cut(trim(head), []byte("\n"))
	}
	return head
}

// namesKeys reports whether any column is one of the keys, or is meant to be.
func (f *Format) namesKeys(keys []string) bool {
	return slices.ContainsFunc(f.Columns, func(c record.Column) bool {
		return slices.Contains(keys, strings.ToLower(c.Name)) || suggest.Nearest(strings.ToLower(c.Name), keys) != ""
	})
}

// Keys returns the paths, in lower case, of all the values in a file's first lines. It
// returns none unless the first line that is not blank is a JSON object, or the start of one.
func Keys(head []byte) (paths []string) {
	const enoughLines = 100
	var w walker
	seen, known := 0, map[string]bool{}
	for line := range bytes.Lines(head) {
		if line = trim(line); len(line) == 0 {
			continue
		}
		if seen == 0 && line[0] != '{' {
			return nil
		}
		err := w.walk(line, func(path []byte, _ span) {
			if !known[string(path)] {
				known[string(path)], paths = true, append(paths, string(path))
			}
		})
		if seen++; seen == 1 && errors.Is(err, errTextFollows) {
			return nil // the object is one field of a delimited line
		}
		if seen == enoughLines {
			break
		}
	}
	return paths
}

func trim(line []byte) []byte {
	return bytes.Trim(bytes.TrimPrefix(line, []byte("\ufeff")), " \t\r\n")
}
