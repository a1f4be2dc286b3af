package jobfile

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/switchyard/switchyard/lib/internal/base/lazy"
	"github.com/switchyard/switchyard/lib/internal/base/suggest"
	"github.com/switchyard/switchyard/lib/internal/column"
	"github.com/switchyard/switchyard/lib/internal/format/record"
	"github.com/switchyard/switchyard/lib/jobfile/internal/spec"
)

const (
	skipColumn  = "_"
	moreColumns = "..."
)

var (
	typeNames   = []string{"text", "int", "decimal", "double", "bool", "date", "time", "time(2)"}
	plainTypes  = map[string]column.Kind{"text": column.Text, "int": column.Int, "double": column.Double, "bool": column.Bool, "date": column.Date}
	decimalType = lazy.Regexp(`^decimal(?:\(\s*(\d{1,4})\s*\))?$`)
)

// parseColumn reads name or name:type.
func parseColumn(text string) (record.Column, error) {
	name, kind := text, "text"
	if i := strings.LastIndexByte(text, ':'); i >= 0 {
		name, kind = text[:i], strings.ToLower(strings.TrimSpace(text[i+1:]))
	}
	col := record.Column{Name: strings.TrimSpace(name), Slot: record.Unused, Untyped: name == text}
	switch places := decimalType().FindStringSubmatch(kind); {
	case col.Name == "":
		return col, fmt.Errorf("a column has no name; %q skips one", skipColumn)
	case plainTypes[kind].String() == kind:
		col.Kind = plainTypes[kind]
	case kind == "time" || kind == "time(2)":
		col.Kind, col.Pair = column.Time, kind != "time"
	case places == nil:
		return col, fmt.Errorf("column %s: %w", col.Name, suggest.Unknown("type", kind, typeNames))
	default:
		col.Kind = column.Decimal
		if col.Scale, _ = strconv.Atoi(cmp.Or(places[1], "2")); col.Scale > column.MaxDigits {
			return col, fmt.Errorf("column %s: a decimal has at most %d places", col.Name, column.MaxDigits)
		}
	}
	return col, nil
}

// declare reads the input's columns.
func (in *input) declare(items []spec.Value) error {
	f := &in.format
	if f.Pattern != nil {
		return in.declareNamed(items, f.Pattern.Names(), "group of the pattern,")
	}
	if in.hbase != nil {
		return in.declareNamed(items, in.hbase.Names(), "column of row_key or cells,")
	}
	if len(items) == 0 {
		in.anyName, f.Open = f.Header == record.HasHeader, f.Header != record.HasHeader
	}
	for i, item := range items {
		col, err := parseColumn(item.String())
		switch {
		case err != nil:
			return item.Wrap(err)
		case col.Name == moreColumns && i < len(items)-1:
			return item.Errorf("%q must be the last of the columns", moreColumns)
		case col.Name == moreColumns:
			f.Open = true
			return nil
		case slices.ContainsFunc(f.Columns, func(c record.Column) bool { return strings.EqualFold(c.Name, col.Name) }):
			return item.Errorf("two columns are named %q", col.Name)
		}
		col.Field = f.Width
		if f.Width = col.End(); f.Width > record.MaxFields {
			return item.Errorf("an input has at most %d columns", record.MaxFields)
		}
		if col.Name != skipColumn {
			f.Columns = append(f.Columns, col)
		}
	}
	return nil
}

// declareNamed makes a column of each name, and gives types to those in items. what describes a name.
func (in *input) declareNamed(items []spec.Value, names []string, what string) error {
	f := &in.format
	for i, name := range names {
		f.Columns = append(f.Columns, record.Column{Name: name, Field: i, Slot: record.Unused, Untyped: true})
	}
	for _, item := range items {
		col, err := parseColumn(item.String())
		if err != nil {
			return item.Wrap(err)
		}
		if col.Field = slices.Index(names, col.Name); col.Field < 0 {
			return item.Wrap(suggest.Unknown(what, col.Name, names))
		}
		if col.End() > len(names) {
			return item.Errorf("column %s: time(2) needs another column after it", col.Name)
		}
		f.Columns[col.Field] = col
	}
	return nil
}

// declareKey reads the columns on which inputs are matched.
func (in *input) declareKey(items []spec.Value) error {
	f := &in.format
	for _, item := range items {
		text := strings.TrimSpace(item.String())
		number, err := strconv.Atoi(text)
		if err != nil {
			in.takeFromHeader(text)
		}
		switch {
		case in.partitions.Index(text) >= 0:
			return item.Errorf("key %q is a partition; to match on one, use a join in sql", text)
		case err != nil && !in.has(text):
			if len(f.Columns) == 0 {
				return item.Errorf("key %q is a name, so the input needs columns, or header = true", text)
			}
			return item.Wrap(suggest.Unknown("column", text, in.names()))
		case err != nil:
			in.key = append(in.key, in.column(text))
		case number < 1 || number > record.MaxFields:
			return item.Errorf("key columns are numbered from 1 to %d, not %d", record.MaxFields, number)
		case number > max(f.Width, in.declared) && !f.Open && !in.anyName:
			return item.Errorf("the input has no column %d", number)
		default:
			in.key = append(in.key, in.columnAt(number-1))
		}
	}
	return nil
}

func (in *input) names() []string {
	var names []string
	for _, col := range slices.Concat(in.format.Columns, in.partitions.Columns) {
		if col.Name != "" {
			names = append(names, col.Name)
		}
	}
	return names
}

// has reports whether the input can supply a column of this name.
func (in *input) has(name string) bool {
	return name != "" && (in.anyName || slices.Contains(in.names(), name))
}

// takeFromHeader adds a column that is not listed, if there is a header to find it in.
func (in *input) takeFromHeader(name string) {
	listed := slices.ContainsFunc(in.names(), func(other string) bool { return strings.EqualFold(other, name) })
	if in.format.Header == record.HasHeader && name != "" && !listed {
		in.column(name)
	}
}

// lists reports whether the input has a column of this name without taking it from a header.
func (in *input) lists(name string) bool {
	return in.anyName || slices.Contains(in.names()[:in.declared], name) || in.partitions.Index(name) >= 0
}

// column returns the position in format.Columns of a name that the input has.
func (in *input) column(name string) int {
	f := &in.format
	if i := slices.IndexFunc(f.Columns, func(c record.Column) bool { return c.Name == name }); i >= 0 {
		return i
	}
	f.Columns = append(f.Columns, record.Column{Name: name, Slot: record.Unused, Untyped: true})
	return len(f.Columns) - 1
}

// columnAt is like column, for a field known by its position.
func (in *input) columnAt(field int) int {
	f := &in.format
	if i := slices.IndexFunc(f.Columns[:in.declared], func(c record.Column) bool { return c.Field == field }); i >= 0 {
		return i
	}
	f.Columns, f.Width = append(f.Columns, record.Column{Field: field, Slot: record.Unused}), max(f.Width, field+1)
	return len(f.Columns) - 1
}

// find returns the column or partition that has a name, or nil.
func (in *input) find(name string) *record.Column {
	for _, columns := range [][]record.Column{in.format.Columns, in.partitions.Columns} {
		if i := slices.IndexFunc(columns, func(c record.Column) bool { return c.Name == name }); i >= 0 {
			return &columns[i]
		}
	}
	return nil
}
