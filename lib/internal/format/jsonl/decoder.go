package jsonl

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/switchyard/switchyard/lib/internal/base/suggest"
	"github.com/switchyard/switchyard/lib/internal/base/swar"
	"github.com/switchyard/switchyard/lib/internal/column"
	"github.com/switchyard/switchyard/lib/internal/format"
	"github.com/switchyard/switchyard/lib/internal/format/record"
	"github.com/switchyard/switchyard/lib/internal/sink"
	"github.com/switchyard/switchyard/lib/internal/task"
)

// A decoder reads the lines of one map task.
type decoder struct {
	*record.Format
	// A JSON number has no marks between thousands, but a number in a string may.
	quoted, bare *record.Converter
	fields       []field
	byPath       map[string]int // positions in fields

	walker    walker
	templates [4]template // the latest to be learnt comes first
	scalars   []span
	values    []span // of each field in the line; empty if it has no such key
	unquoted  []byte
	// strangers are the paths, up to a limit, that no column has.
	strangers map[string]bool
}

// A field is a column that the job uses.
type field struct {
	*record.Column
	observed *sink.Observation
}

func newDecoder(text *record.Format, m *task.Map) *decoder {
	f := *text
	if !f.NullsGiven {
		f.Nulls = nil
	}
	bare := f
	bare.DecimalMark, bare.Currency = '.', ""
	d := &decoder{Format: &f, quoted: record.NewConverter(&f), bare: record.NewConverter(&bare), byPath: map[string]int{}, strangers: map[string]bool{}}
	d.quoted.Observe(m)
	d.bare.Observe(m)
	for i := range f.Columns {
		if c := &f.Columns[i]; c.Slot != record.Unused {
			d.byPath[strings.ToLower(c.Name)] = len(d.fields)
			d.fields = append(d.fields, field{c, m.Tally.Observations.Of(sink.InputColumn{Input: m.Input, Name: c.Name})})
		}
	}
	d.values = make([]span, len(d.fields))
	return d
}

func (d *decoder) Decode(into *format.Block, lines []byte) (rest []byte) {
	rest = into.StartLines(d.Types(), lines)
	if lines = into.Lines; cap(lines) < len(lines)+swar.Overhang {
		lines = into.Keep(lines)
	}
	isPlain := d.Encoding == nil && utf8.Valid(lines)
	for row := range into.Size {
		size, line, err := 0, []byte(nil), error(nil)
		if isPlain {
			size = d.matchTemplate(lines)
		}
		if size > 0 {
			line = lines[:size-1]
		} else {
			size = bytes.IndexByte(lines, '\n') + 1
			if line = lines[:size-1]; d.Encoding != nil {
				line = into.Keep(d.quoted.Decode(line))
			}
			err = d.tokenize(&line)
		}
		if err == nil {
			err = d.convertLine(into, row, line)
		}
		if lines = lines[size:]; err != nil {
			into.Skip(row, err)
		}
	}
	into.SelectRecords()
	return rest
}

func (d *decoder) convertLine(into *format.Block, row int, line []byte) error {
	for i, f := range d.fields {
		raw, v := line[d.values[i].start:d.values[i].end], into.Columns[f.Slot]
		switch {
		case len(raw) == 0 || raw[0] > '9':
		case raw[0] == '"':
			if !d.TrimQuoted && d.quoted.SetPlain(f.Column, raw[1:len(raw)-1], v, row) {
				continue
			}
		case d.bare.SetPlain(f.Column, raw, v, row):
			continue
		}
		if err := d.convert(f.Column, raw, into, row); err != nil {
			return task.BadRecord(fmt.Sprintf("key %s: %v", f.Name, err))
		}
	}
	if d.WholeLine {
		into.Columns[len(into.Columns)-1].Texts[row] = line
	}
	return nil
}

// matchTemplate finds the values in the first of some lines, and returns its length, if its shape is known.
func (d *decoder) matchTemplate(lines []byte) (size int) {
	for i := range d.templates {
		t := &d.templates[i]
		if size = t.match(swar.Start(lines), d.scalars); size == 0 {
			continue
		}
		for field, scalar := range t.columns {
			if d.values[field] = (span{}); scalar >= 0 {
				d.values[field] = d.scalars[scalar]
			}
		}
		break
	}
	return size
}

// tokenize finds the values in a line of any shape, which it trims.
func (d *decoder) tokenize(line *[]byte) error {
	if *line = trim(*line); len(*line) == 0 || record.IsFence(*line) || d.Comment != "" && bytes.HasPrefix(*line, []byte(d.Comment)) {
		return task.ErrNotData
	}
	clear(d.values)
	var twice error
	err := d.walker.walk(*line, func(path []byte, value span) {
		i, wanted := d.byPath[string(path)]
		switch {
		case !wanted:
			d.noteStranger(path)
		case d.values[i] != (span{}):
			twice = fmt.Errorf("the line has the key %s twice", d.fields[i].Name)
		default:
			d.values[i], d.fields[i].observed.Found = value, true
		}
	})
	if err = cmp.Or(err, twice); err != nil {
		return task.BadRecord(err.Error())
	}
	d.learn(*line)
	return nil
}

func (d *decoder) learn(line []byte) {
	const longest = 16 << 10
	if len(line) > longest {
		return
	}
	last := len(d.templates) - 1
	t := d.templates[last]
	if !t.learn(line, d.walker.scalars, d.values) {
		d.templates[last] = t
		return
	}
	copy(d.templates[1:], d.templates[:last])
	d.templates[0] = t
	d.scalars = slices.Grow(d.scalars[:0], len(d.walker.scalars))
	d.scalars = d.scalars[:cap(d.scalars)]
}

// noteStranger looks whether a key is what was meant by a column that no line has had.
func (d *decoder) noteStranger(path []byte) {
	const most = 10_000
	if d.strangers[string(path)] || len(d.strangers) == most {
		return
	}
	key := string(path)
	d.strangers[key] = true
	if slices.ContainsFunc(d.Columns, func(c record.Column) bool { return strings.EqualFold(c.Name, key) }) {
		return
	}
	for _, f := range d.fields {
		if !f.observed.Found && suggest.Nearest(strings.ToLower(f.Name), []string{key}) != "" {
			f.observed.Add(&sink.Observation{NearMiss: key})
		}
	}
}

var errNested = errors.New("an object or an array can only be read as text")

func (d *decoder) convert(c *record.Column, raw []byte, into *format.Block, row int) error {
	v, converter, f := into.Columns[c.Slot], d.bare, record.Field{Text: raw}
	switch {
	case len(raw) == 0 || raw[0] == 'n':
		v.SetNull(row)
		return nil
	case raw[0] == '"':
		if converter, f.Text = d.quoted, raw[1:len(raw)-1]; bytes.IndexByte(f.Text, '\\') >= 0 {
			d.unquoted, _ = jsontext.AppendUnquote(d.unquoted[:0], raw) // it has been checked
			f.Text = into.Keep(d.unquoted)
		}
		if d.TrimQuoted {
			f.Text = f.Trimmed()
		}
		// Padding is allowed round a number or a time, as inside a text file's quotes.
		f.Quoted = c.Kind != column.Text
	case (raw[0] == '{' || raw[0] == '[') && c.Kind != column.Text:
		return errNested
	}
	return converter.Set(c, &f, v, row)
}
