package jobfile

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/switchyard/switchyard/lib/internal/format/columnar/scan"
	"github.com/switchyard/switchyard/lib/internal/format/hbase/stored"
	"github.com/switchyard/switchyard/lib/internal/format/jsonl"
	"github.com/switchyard/switchyard/lib/internal/format/partition"
	"github.com/switchyard/switchyard/lib/internal/format/record"
	"github.com/switchyard/switchyard/lib/internal/format/record/pattern"
	"github.com/switchyard/switchyard/lib/internal/query/plan"
	storage "github.com/switchyard/switchyard/lib/internal/storage/input"
	"github.com/switchyard/switchyard/lib/jobfile/internal/spec"
	"github.com/switchyard/switchyard/lib/mr"
)

// An input is one [[input]].
type input struct {
	mr.Input
	table      *spec.Table
	number     int // from 0
	format     record.Format
	hbase      *stored.Rows // nil for files
	partitions partition.Columns

	declared int   // how many of format.Columns are listed
	anyName  bool  // no columns are declared, so a header supplies them
	key      []int // positions in format.Columns
	logical  *plan.Input
	isRead   bool
}

var inputKeys = []string{
	"name", "files", "path", "mysql", "columns", "key", "delimiter", "quote", "null", "header", "encoding", "trim",
	"decimal_mark", "currency", "pattern", "unmatched", "time_format", "timezone", "year",
	"format", "escape", "comment", "footer", "units", "ragged", "partitions",
}

var globSyntax = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)

// newInput reads one of perhaps several inputs. needsFiles means that it must tell its files from another's.
func newInput(t *spec.Table, number int, several, needsFiles bool) (*input, error) {
	t.Allow(slices.Concat(inputKeys, hbaseKeys)...)
	in := &input{table: t, number: number}
	in.logical = &plan.Input{Format: &in.format}
	in.Name, in.Files = t.Text("name"), t.Value("files").Escaped(globSyntax.Replace)
	if several {
		in.Name = cmp.Or(in.Name, strconv.Itoa(number+1))
	}
	if t.Has("path") {
		in.readPath()
	} else if needsFiles {
		in.Files = cmp.Or(in.Files, globSyntax.Replace(in.Name)+"*")
	}
	if _, err := path.Match(in.Files, ""); err != nil {
		t.Fail("files", fmt.Errorf("files %q: %w", in.Files, err))
	}
	in.readValueSettings()
	if !t.Has("hbase") {
		t.Refuse("needs hbase, the name of a table", hbaseKeys...)
	}
	container := containers[t.Text("format")]
	switch {
	case t.Has("mysql"):
		in.readMySQL()
	case t.Has("hbase"):
		t.Refuse("does not go with hbase", "format", "escape", "comment", "footer", "units", "ragged", "partitions")
		in.readHBase()
	case t.Has("pattern"):
		in.readPattern()
	case t.Text("format") == "jsonl":
		t.Refuse("does not go with JSON Lines", "delimiter", "quote", "escape", "header", "footer", "units", "ragged", "unmatched")
		in.logical.Format, in.format.Header = &jsonl.Format{Format: &in.format, Declared: true}, record.NoHeader
	case container != storage.Lines:
		t.Refuse("does not go with "+container.String(), "delimiter", "quote", "escape", "header", "comment", "footer", "units", "ragged", "unmatched")
	default:
		in.readDialect()
		if !slices.ContainsFunc([]string{"format", "delimiter", "quote", "escape", "header", "footer", "units", "ragged"}, t.Has) {
			in.logical.Format = &jsonl.Format{Format: &in.format}
		}
	}
	in.format.Comment = t.Text("comment")
	in.format.Footer, in.format.FooterGiven = int(t.Int("footer", 0, record.MaxFooter)), t.Has("footer")
	in.Foot = in.format.FootLines()
	in.Headless = (t.Has("pattern") || in.format.Header == record.NoHeader) && in.format.Footer == 0
	columns, partitions, key := t.List("columns"), t.List("partitions"), t.List("key")
	if t.Err() != nil {
		return nil, t.Err()
	}
	if err := in.declare(columns); err != nil {
		return nil, err
	}
	in.declared = len(in.format.Columns)
	if container != storage.Lines || !slices.ContainsFunc([]string{"format", "hbase", "mysql", "pattern"}, t.Has) {
		in.logical.Format = &scan.Format{Format: in.logical.Format, Text: &in.format, Listed: in.declared, Declared: container}
	}
	if err := in.declarePartitions(partitions); err != nil {
		return nil, err
	}
	in.readTimeFormats()
	return in, cmp.Or(t.Err(), in.declareKey(key))
}

// readPath reads the name of a file that is found from the job file's folder.
func (in *input) readPath() {
	t := in.table
	t.Refuse("does not go with path", "files", "hbase", "partitions")
	switch in.Path = t.Text("path"); {
	case in.Path == "":
		t.Fail("path", errors.New("path is empty; name a file"))
	case !filepath.IsAbs(in.Path) && !strings.Contains(in.Path, "://"):
		in.Path = filepath.Join(filepath.Dir(t.File), in.Path)
	}
}

// readValueSettings reads the keys that say how a field becomes a value.
func (in *input) readValueSettings() {
	t, f := in.table, &in.format
	f.KeepSpaces, f.TrimQuoted = !t.Bool("trim", true), t.Bool("trim", false)
	if f.NullsGiven = t.Has("null"); !f.NullsGiven {
		f.Nulls = []string{`\N`}
	}
	for _, null := range t.List("null") {
		f.Nulls = append(f.Nulls, null.String())
	}
	if mark := t.Choice("decimal_mark", ".", ","); mark != "" {
		f.DecimalMark = mark[0]
	}
	if name := t.Text("encoding"); name != "" {
		var err error
		f.Encoding, err = record.LookupEncoding(name)
		t.Fail("encoding", err)
	}
	if zone := t.Text("timezone"); zone != "" {
		t.Fail("timezone", f.Clock.SetZone(zone))
		in.partitions.Clock = f.Clock
	}
	t.Fail("currency", f.SetCurrency(t.Text("currency")))
}

// readTimeFormats reads time_format, which is one for the input or a table of them by column.
func (in *input) readTimeFormats() {
	t, f := in.table, &in.format
	year, yearUsed := int(t.Int("year", 1, 9999)), false
	set := func(clock *record.Clock, format string) error {
		if format == "" {
			return nil
		}
		if record.HasYear(format) {
			return clock.SetFormat(format, 0)
		}
		yearUsed = true
		return clock.SetFormat(format, year)
	}
	if t.IsTable("time_format") {
		t.Entries("time_format", func(name string, format spec.Value) error {
			col := in.find(name)
			if col == nil || !col.Kind.IsTime() {
				return fmt.Errorf("time_format names %[1]s, so columns must have %[1]s:time", name)
			}
			col.Clock = new(f.Clock)
			return set(col.Clock, format.String())
		})
	} else {
		t.Fail("time_format", set(&f.Clock, t.Text("time_format")))
	}
	if !yearUsed {
		t.Refuse("needs a time_format that has no year", "year")
	}
}

var containers = map[string]storage.Container{"parquet": storage.Parquet, "orc": storage.ORC}

var dialects = map[string]record.Dialect{"text": record.Delimited, "hive": record.Hive, "escaped": record.Escaped}

func (in *input) readDialect() {
	t, f := in.table, &in.format
	t.Refuse("needs a pattern", "unmatched")
	f.Dialect = dialects[t.Choice("format", "text", "hive", "escaped", "jsonl", "parquet", "orc")]
	f.Ragged, f.QuoteGiven = t.Bool("ragged", false), t.Has("quote")
	switch escape := t.Text("escape"); {
	case escape == `\`:
		f.Escape = record.HasEscapes
	case escape != "":
		t.Fail("escape", fmt.Errorf(`escape must be '\', or "" for none, not %q`, escape))
	case t.Has("escape"):
		f.Escape = record.NoEscapes
	}
	f.Delimiter = t.Text("delimiter")
	// On a command line, or in TOML's single quotes, a tab arrives as \t.
	if unescaped, err := strconv.Unquote(`"` + f.Delimiter + `"`); err == nil {
		f.Delimiter = unescaped
	}
	if strings.ContainsAny(f.Delimiter, "\r\n") {
		t.Fail("delimiter", errors.New("a delimiter cannot hold a line end"))
	}
	switch quote := t.Text("quote"); {
	case !t.Has("quote") || quote == "true":
		f.Quote = '"'
	case quote == "" || quote == "false":
	case len(quote) > 1 || quote[0] <= ' ':
		t.Fail("quote", fmt.Errorf(`quote must be one ASCII character, or "" for none, not %q`, quote))
	default:
		f.Quote = quote[0]
	}
	if f.Quote != 0 && strings.IndexByte(f.Delimiter, f.Quote) >= 0 {
		t.Fail("delimiter", errors.New(`the delimiter holds the quote; set quote = ""`))
	}
	switch {
	case t.Bool("header", false):
		f.Header = record.HasHeader
	case t.Has("header"):
		f.Header = record.NoHeader
		t.Refuse("does not go with header = false", "units")
	}
	switch {
	case t.Bool("units", false):
		f.Units = record.HasUnits
	case t.Has("units"):
		f.Units = record.NoUnits
	}
}

func (in *input) readPattern() {
	t, f := in.table, &in.format
	t.Refuse("does not go with pattern", "delimiter", "quote", "format", "escape", "units", "ragged")
	if t.Bool("header", false) {
		t.Fail("header", errors.New(`header does not go with pattern; unmatched = "skip" passes over a header`))
	}
	f.SkipUnmatched = t.Choice("unmatched", "skip", "reject") == "skip"
	var err error
	f.Pattern, err = pattern.Compile(t.Value("pattern").Escaped(regexp.QuoteMeta))
	t.Fail("pattern", err)
}
