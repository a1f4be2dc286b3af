// Package draft writes a first job file for some input files.
//
// It gives a column a type only if every value that it reads keeps its meaning in that type.
// Whatever the files leave open becomes a comment.
package draft

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/switchyard/switchyard/lib/internal/column"
	"github.com/switchyard/switchyard/lib/internal/query/syntax"
)

// A Draft is a job file with one input, and one output that selects its columns.
type Draft struct {
	// Whole means that no record was left unread.
	Whole bool
	// Undecided means that the job lacks a setting, so what it cannot read may be good records.
	Undecided bool

	name                string
	notes               []string
	top, settings       []setting
	columns, partitions []declaration
}

// A setting is a key, its value in TOML, and what about it is a guess.
type setting struct{ key, value, comment string }

// A declaration is one of an input's columns.
type declaration struct {
	name string
	column.Type
	// looksTyped text is declared as such, which tells the job that it is no oversight.
	looksTyped bool
	comment    string
}

// skipped stands in the place of a column that the job does not read.
const skipped = "_"

func (d *Draft) set(key, value, comment string) {
	d.settings = append(d.settings, setting{key, value, comment})
}

// Note adds a comment at the top of the file.
func (d *Draft) Note(format string, args ...any) {
	d.notes = append(d.notes, fmt.Sprintf(format, args...))
}

// Tolerate sets max_bad_records.
func (d *Draft) Tolerate(records int64, comment string) {
	if d.top = nil; records > 0 {
		d.top = []setting{{"max_bad_records", fmt.Sprint(records), comment}}
	}
}

// String returns the job file.
func (d *Draft) String() string {
	var text strings.Builder
	for _, note := range d.notes {
		fmt.Fprintf(&text, "# %s\n", oneLine(note))
	}
	if writeSettings(&text, d.top); text.Len() > 0 {
		text.WriteByte('\n')
	}
	text.WriteString("[[input]]\n")
	writeSettings(&text, append([]setting{{"name", quote(d.name), ""}}, d.settings...))
	writeDeclarations(&text, "columns", d.columns)
	writeDeclarations(&text, "partitions", d.partitions)

	fmt.Fprintf(&text, "\n[[output]]\nname = %s\n", quote(d.name+"_rows"))
	var selected []setting
	for _, c := range slices.Concat(d.columns, d.partitions) {
		if c.name != skipped {
			selected = append(selected, setting{value: quote(syntax.QuoteName(c.name))})
		}
	}
	writeList(&text, "select", selected)
	return text.String()
}

func writeSettings(text *strings.Builder, settings []setting) {
	for _, s := range settings {
		fmt.Fprintf(text, "%s = %s%s\n", s.key, s.value, s.trailer())
	}
}

func (s setting) trailer() string {
	if s.comment == "" {
		return ""
	}
	return "  # " + oneLine(s.comment)
}

func writeDeclarations(text *strings.Builder, key string, columns []declaration) {
	var items []setting
	for _, c := range columns {
		written := c.name
		if c.Kind != column.Text || c.looksTyped || strings.Contains(c.name, ":") {
			written += ":" + c.String()
		}
		items = append(items, setting{value: quote(written), comment: c.comment})
	}
	if len(items) > 0 {
		writeList(text, key, items)
	}
}

// writeList gives each item a line, unless all fit on one and none has a comment.
func writeList(text *strings.Builder, key string, items []setting) {
	const longestLine = 100
	var values []string
	for _, item := range items {
		values = append(values, item.value)
	}
	line := fmt.Sprintf("%s = [%s]\n", key, strings.Join(values, ", "))
	if len(line) <= longestLine && !slices.ContainsFunc(items, func(s setting) bool { return s.comment != "" }) {
		text.WriteString(line)
		return
	}
	fmt.Fprintf(text, "%s = [\n", key)
	for _, item := range items {
		fmt.Fprintf(text, "  %s,%s\n", item.value, item.trailer())
	}
	text.WriteString("]\n")
}

var jobEscaper = strings.NewReplacer("${", "$${", "\x7f", `\u007f`)

// quote writes a string of a job file. TOML takes all of JSON's escapes.
func quote(text string) string {
	if strings.ContainsAny(text, `"\`) && !strings.ContainsFunc(text, func(r rune) bool { return r == '\'' || isControl(r) }) {
		return "'" + jobEscaper.Replace(text) + "'"
	}
	var quoted bytes.Buffer
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return jobEscaper.Replace(strings.TrimSpace(quoted.String()))
}

func isControl(r rune) bool { return r < ' ' || r == 0x7f }

// oneLine keeps text from the input within its comment.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if isControl(r) {
			return ' '
		}
		return r
	}, text)
}

// usable leaves out, with a note, the columns that a job cannot name.
func (d *Draft) usable(guesses []*guess) []*guess {
	uses := map[string]int{}
	for _, g := range guesses {
		uses[strings.ToLower(g.name)]++
	}
	return slices.DeleteFunc(slices.Clone(guesses), func(g *guess) bool {
		switch {
		case g.name == "" && g.values == 0:
		case g.name == "":
			d.Note("Column %d has no name, so it is left out.", g.field+1)
		case uses[strings.ToLower(g.name)] > 1:
			d.Note("Column %d is left out, because another is also named %q. Rename one of them.", g.field+1, g.name)
		case g.name == skipped || g.name == "..." || g.name != strings.TrimSpace(g.name):
			d.Note("A job cannot name the column %q, so it is left out.", g.name)
		default:
			return false
		}
		return true
	})
}

// nameAfter makes the name of an input, which SQL can use, of that of a file or folder.
func nameAfter(path string) string {
	stem, _, _ := strings.Cut(path, ".")
	name := strings.Join(strings.FieldsFunc(strings.ToLower(stem), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }), "_")
	if name = cmp.Or(name[:min(len(name), 40)], "records"); syntax.QuoteName(name) != name {
		return "records"
	}
	return name
}
