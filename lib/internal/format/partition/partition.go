// Package partition reads the columns whose values are in the name=value folders of a file's path.
package partition

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/switchyard/switchyard/lib/internal/base/lazy"
	"github.com/switchyard/switchyard/lib/internal/column"
	"github.com/switchyard/switchyard/lib/internal/format/record"
	"github.com/switchyard/switchyard/lib/internal/task"
)

// Columns are an input's partitions, in the form of a record that has one field for each.
type Columns struct{ record.Format }

// Add declares one more.
func (p *Columns) Add(c record.Column) {
	c.Slot = len(p.Columns)
	p.Columns = append(p.Columns, c)
}

// Index returns the position of the partition that has a name, in any letter case, or -1.
func (p *Columns) Index(name string) int {
	return slices.IndexFunc(p.Columns, func(c record.Column) bool { return strings.EqualFold(c.Name, name) })
}

// OfTask returns a batch of one row, which has the used partitions of a map task's file.
func (p *Columns) OfTask(m *task.Map, used []int) (*column.Batch, error) {
	converter := record.NewConverter(&p.Format)
	converter.Observe(m)
	row, folders := &column.Batch{}, foldersOf(m.Origin.URI)
	for _, n := range used {
		v, err := p.read(converter, n, folders)
		switch name := p.Columns[n].Name; {
		case err != nil:
			return nil, err
		case v == nil && m.Origin.URI == "":
			return nil, fmt.Errorf("the partition %s is part of a file's path, which stdin lacks; give the mapper the table's folder as an argument", name)
		case v == nil:
			return nil, fmt.Errorf("the file is in no folder named %s=..., so that partition has no value; move the file, or correct partitions", name)
		}
		row.Columns = append(row.Columns, v)
	}
	return row, nil
}

// Known returns a batch of one row with the used partitions of a file, or of all the files
// in a folder. The vector of one that the path does not settle is nil.
func (p *Columns) Known(uri string, isFolder bool, used []int) *column.Batch {
	folders := foldersOf(uri)
	if isFolder {
		// A name=value folder above the table's own may be overruled by one below.
		_, folders = task.CutPartitions(uri)
	}
	converter := record.NewConverter(&p.Format)
	row := &column.Batch{Size: 1, Rows: column.AllRows(1)}
	for _, n := range used {
		v, _ := p.read(converter, n, folders) // the task that reads the file reports a bad value
		row.Columns = append(row.Columns, v)
	}
	return row
}

// read returns the nth partition as the innermost of some folders gives it, or nil if none does.
func (p *Columns) read(converter *record.Converter, n int, folders []string) (*column.Vector, error) {
	c := &p.Columns[n]
	for _, folder := range slices.Backward(folders) {
		name, field, ok := Parse(folder)
		if !ok || !strings.EqualFold(name, c.Name) {
			continue
		}
		v := &column.Vector{Type: c.Type}
		v.Reset(1)
		field.Text = v.Keep(field.Text)
		if err := converter.Set(c, &field, v, 0); err != nil {
			return nil, fmt.Errorf("the folder %s: %w", folder, err)
		}
		return v, nil
	}
	return nil, nil
}

func foldersOf(file string) []string {
	parts := strings.Split(file, "/")
	return parts[:len(parts)-1]
}

// Parse reads a folder's name, if it is name=value.
func Parse(folder string) (name string, value record.Field, ok bool) {
	name, text, ok := strings.Cut(folder, "=")
	switch text {
	case "__HIVE_DEFAULT_PARTITION__", "%null":
		value.Absent = true
	case "%empty":
	default:
		value.Text = []byte(unescape(text))
	}
	return unescape(name), value, ok && name != ""
}

var escaped = lazy.Regexp(`%[[:xdigit:]]{2}`)

// unescape leaves a % that starts no escape, as Hive does.
func unescape(text string) string {
	return escaped().ReplaceAllStringFunc(text, func(escape string) string {
		b, _ := strconv.ParseUint(escape[1:], 16, 8)
		return string([]byte{byte(b)})
	})
}
