package target

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/switchyard/switchyard/lib/internal/column"
	"github.com/switchyard/switchyard/lib/internal/sink"
	"github.com/switchyard/switchyard/lib/internal/sink/mysql/schema"
)

// Mode is the output's mode, with the default filled in.
func (t *Target) Mode() sink.Mode { return cmp.Or(t.Output.Mode, sink.Insert) }

// bindMode checks that the table suits the mode, and finds the fields that the mode goes by.
func (t *Target) bindMode() error {
	if t.Output.OverwriteWhere != nil && t.Mode() != sink.Overwrite {
		return errors.New("overwrite_where needs mode overwrite")
	}
	if len(t.Output.OverwriteBy) > 0 && t.Mode() == sink.Swap {
		return errors.New("mode swap replaces every row, whatever overwrite_by names: use mode overwrite to keep the others")
	}
	switch t.Mode() {
	case sink.Insert, sink.Swap:
		return nil
	case sink.Overwrite:
		return t.bindOverwrite()
	case sink.Upsert:
		return t.bindIdentity()
	case sink.Replace:
		t.bindReplace()
		return t.bindIdentity()
	case sink.Add:
		return cmp.Or(t.bindIdentity(), t.checkMerges())
	}
	return fmt.Errorf("there is no mode %q", t.Mode())
}

func (t *Target) bindOverwrite() (err error) {
	if condition := t.Output.OverwriteWhere; condition != nil {
		if len(t.Output.OverwriteBy) > 0 {
			return errors.New("an output may have overwrite_by or overwrite_where, but not both")
		}
		t.overwriteWhere, err = t.compileWhere(condition)
		return err
	}
	for _, name := range t.Output.OverwriteBy {
		i := slices.IndexFunc(t.Output.Columns, func(c sink.Column) bool { return c.Name == name })
		if i < 0 {
			i = t.fieldOf(t.Table.Column(name))
		}
		if i < 0 {
			return fmt.Errorf("overwrite_by names %s, which the job does not fill", name)
		}
		if !t.fields[i].comparable() {
			return fmt.Errorf("overwrite_by names %s, whose type, %s, cannot be matched exactly", name, t.fields[i].column.Type)
		}
		t.overwriteBy = append(t.overwriteBy, i)
	}
	return nil
}

// keyFields returns the fields that fill a key, or nil unless the job fills all of it.
func (t *Target) keyFields(key schema.Key) []int { return t.fieldsOf(key.Columns) }

func (t *Target) fieldsOf(columns []*schema.Column) []int {
	var fields []int
	for _, c := range columns {
		i := t.fieldOf(c)
		if i < 0 {
			return nil
		}
		fields = append(fields, i)
	}
	return fields
}

// outputKey returns the fields that identify a row of the output.
func (t *Target) outputKey() []int { return t.Output.Key() }

func (t *Target) allFields() []int {
	fields := make([]int, len(t.fields))
	for i := range fields {
		fields[i] = i
	}
	return fields
}

// withinOutputKey reports whether a table's key is made only of the output's key columns.
func (t *Target) withinOutputKey(fields []int) bool {
	return !slices.ContainsFunc(fields, func(i int) bool { return !t.Output.InKey(i) })
}

// bindIdentity picks the unique key by which rows meet. Where that is only part of the output's
// key, the rest must be equal too: otherwise two groups of one run would fold into one row.
func (t *Target) bindIdentity() error {
	for _, key := range t.Table.Keys {
		fields := t.keyFields(key)
		if fields == nil || t.Output.Key() != nil && !t.withinOutputKey(fields) {
			continue
		}
		for _, i := range fields {
			t.fields[i].inKey = true
		}
		if t.identity = fields; t.Output.Key() != nil {
			t.identity = t.outputKey()
		}
		return nil
	}
	if t.Missing {
		return fmt.Errorf("mode %s needs a unique key, and output %s has no group_by to make one from: create the table first",
			t.Mode(), t.Output.Name)
	}
	var among []*schema.Column
	for i, c := range t.Columns() {
		if t.Output.InKey(i) || t.Output.Key() == nil {
			among = append(among, c)
		}
	}
	return fmt.Errorf("mode %s needs a primary or unique key made of columns among (%s), and there is none", t.Mode(), schema.Names(among))
}

// A replaceKey holds the fields of a unique key, and those in which a stored row must be exactly equal to be replaced.
type replaceKey struct{ unique, exact []int }

// bindReplace decides whether the server's REPLACE can be trusted with this table's keys.
func (t *Target) bindReplace() {
	trusted := true
	for _, key := range t.Table.Keys {
		fields := t.keyFields(key)
		if fields == nil {
			// A new id meets no stored row. What a default or an expression would meet is unknown.
			trusted = trusted && slices.ContainsFunc(key.Columns, func(c *schema.Column) bool { return c.AutoIncrement && t.fieldOf(c) < 0 })
			continue
		}
		by := replaceKey{unique: fields, exact: fields}
		if t.withinOutputKey(fields) && !t.holdsOutputKey(fields) {
			by.exact, trusted = t.outputKey(), false
		}
		t.replaceBy, trusted = append(t.replaceBy, by), trusted && key.Exact()
	}
	if trusted {
		t.replaceBy = nil
	}
}

func (t *Target) checkMerges() error {
	for i, f := range t.fields {
		var err error
		switch numeric := (column.Type{Kind: f.source.Type}).IsNumber(); {
		case slices.Contains(t.identity, i):
			if f.source.Merge != sink.NoMerge {
				err = errors.New("it is part of the key")
			}
		case f.source.Merge == sink.NoMerge:
			err = errors.New("only sum, count, min and max can be merged")
		case f.source.Merge == sink.Sum && f.kind != integerKind && f.kind != decimalKind:
			err = fmt.Errorf("%s does not add exactly; use BIGINT or DECIMAL", strings.ToUpper(f.column.Type))
		case numeric && f.textual(), f.source.Type == column.Text && f.source.Merge != sink.Sum && !f.textual():
			err = fmt.Errorf("%s does not order these values as the job does", strings.ToUpper(f.column.Type))
		}
		if err != nil {
			return fmt.Errorf("mode add cannot merge column %s: %w", f.column.Name, err)
		}
	}
	return nil
}
