package scan

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/switchyard/switchyard/lib/internal/base/swar"
	"github.com/switchyard/switchyard/lib/internal/column"
	"github.com/switchyard/switchyard/lib/internal/format/columnar"
	"github.com/switchyard/switchyard/lib/internal/format/record"
	"github.com/switchyard/switchyard/lib/internal/task"
)

// A cast turns one field of a file into a declared column.
type cast struct {
	converter *record.Converter
	col       *record.Column
	field     *columnar.Field // nil if the file lacks it
	index     int             // of the field in a batch
	from      record.Natural
	trims     bool
	// kept means that the field's vector is the column's, but for its flaws and any text that is not UTF-8.
	kept bool

	out     column.Vector
	digits  []byte
	longest int // of the texts in the last batch
}

func newCast(converter *record.Converter, f *record.Format, col *record.Column, field *columnar.Field, index int) *cast {
	c := &cast{converter: converter, col: col, field: field, index: index, out: column.Vector{Type: col.Type}}
	if field == nil {
		return c
	}
	c.from, c.trims = natural(field), f.TrimQuoted || col.Kind != column.Text
	if c.kept = converter.Keeps(col, c.from); c.from.Kind == column.Text {
		c.kept = converter.TakesTextAsItIs(col)
	}
	return c
}

func natural(f *columnar.Field) record.Natural {
	return record.Natural{Type: f.Type, Instant: f.Instant, Single: f.Single}
}

// convert returns the column's vector for a batch, and rejects the rows whose values it cannot hold.
func (c *cast) convert(b *columnar.Batch, reject func(row int, why error)) *column.Vector {
	if c.longest = 0; c.field == nil {
		c.out.Reset(b.Size)
		for row := range b.Size {
			c.out.SetNull(row)
		}
		return &c.out
	}
	in := b.Columns[c.index]
	if len(in.Nulls) == 0 || slices.Contains(in.Nulls, false) {
		c.converter.ObserveNatural(c.col, c.from)
	}
	if c.kept && len(in.Flaws) == 0 && (c.col.Kind != column.Int || len(in.Highs) == 0) {
		var valid bool
		if c.longest, valid = in.Measure(); valid {
			return &in.Vector
		}
	}
	if c.out.Reset(b.Size); c.addPlaces(in) || c.printInts(in) {
		return &c.out
	}
	for row := range b.Size {
		if in.IsNull(row) {
			c.out.SetNull(row)
		} else if err := c.convertRow(in, row); err != nil {
			c.out.SetNull(row)
			reject(row, task.BadRecord(fmt.Sprintf("column %s (%s): %v", c.field.Name, c.field.Native, err)))
		} else if c.col.Kind == column.Text && !c.out.IsNull(row) {
			c.longest = max(c.longest, len(c.out.Texts[row]))
		}
	}
	return &c.out
}

// addPlaces serves the usual case of an exact number that gains places, and reports whether it could.
func (c *cast) addPlaces(in *columnar.Column) bool {
	places := c.col.Scale - c.from.Scale
	if !c.col.IsExact() || !c.from.IsExact() || places < 0 || places >= len(column.Pow10) || len(in.Highs)+len(in.Flaws) > 0 {
		return false
	}
	factor := column.Pow10[places]
	limit, out := math.MaxInt64/factor, c.out.Ints[:len(in.Ints)]
	for row, n := range in.Ints {
		if out[row] = n * factor; n > limit || n < -limit {
			return false
		}
	}
	c.out.Nulls = append(c.out.Nulls, in.Nulls...)
	return true
}

// printInts serves the other usual case, a whole number whose column has no type.
func (c *cast) printInts(in *columnar.Column) bool {
	if c.col.Kind != column.Text || c.col.Ordered || c.from.Kind != column.Int || len(in.Highs) > 0 {
		return false
	}
	c.longest = len("-9223372036854775808")
	c.digits = slices.Grow(c.digits[:0], len(in.Ints)*c.longest+swar.Overhang)
	digits, texts := c.digits, c.out.Texts[:len(in.Ints)]
	for row, n := range in.Ints {
		start := len(digits)
		swar.AppendInt(&digits, n)
		texts[row] = digits[start:]
	}
	c.out.Nulls = append(c.out.Nulls, in.Nulls...)
	return true
}

func (c *cast) convertRow(in *columnar.Column, row int) error {
	if c.from.Kind == column.Text {
		return c.convertText(in.Texts[row], row)
	}
	var finer string // than a microsecond
	switch flaw := in.FlawAt(row); {
	case flaw == nil:
	case errors.Is(flaw.Cause, columnar.ErrNanoseconds) && c.col.Kind == column.Text:
		finer = flaw.Text[len(time.DateTime):]
	case errors.Is(flaw.Cause, columnar.ErrNanoseconds) && c.col.Kind == column.Time && c.col.Coarse:
	case c.col.Kind == column.Text:
		c.out.Texts[row] = c.out.Keep([]byte(flaw.Text))
		return nil
	default:
		return fmt.Errorf("%s %w; declare the column as text to keep it", flaw.Text, flaw.Cause)
	}
	value, err := c.converter.Cast(c.col, c.from, in.Number(row))
	if err != nil {
		return fmt.Errorf("%s %w", appendStored(nil, in, c.field, row), err)
	}
	if finer != "" {
		value.Text = append(value.Text[:len(time.DateTime)], finer...)
	}
	c.out.SetCopy(row, &value)
	return nil
}

func (c *cast) convertText(text []byte, row int) error {
	if text = c.converter.Decode(text); c.trims {
		text = bytes.Trim(text, " \t")
	}
	if c.col.Kind == column.Text {
		text = c.out.Keep(text)
	}
	return c.converter.Set(c.col, &record.Field{Text: text}, &c.out, row)
}

// appendStored prints a row that is neither text nor NULL, as the file has it.
func appendStored(dst []byte, in *columnar.Column, field *columnar.Field, row int) []byte {
	if flaw := in.FlawAt(row); flaw != nil {
		return append(dst, flaw.Text...)
	}
	return natural(field).Print(dst, in.Number(row))
}

// bounds turns a group's statistics into those of the column, where the cast keeps the order.
func (c *cast) bounds(file columnar.File, group int) (b column.Bounds) {
	switch {
	case c.field == nil:
		return column.Bounds{AllNulls: true}
	case c.field.Shape != columnar.Primitive:
		return b
	}
	b = file.Stats(group, c.field)
	switch {
	case c.kept:
		return b
	case c.from.Kind == column.Text: // which may stand for NULL
		return column.Bounds{AllNulls: b.AllNulls}
	case !b.Bounded || c.col.Kind == column.Text || c.col.Kind.IsTime() != c.from.Kind.IsTime():
		b.Bounded = false
		return b
	}
	if c.from.Instant && c.col.Kind == column.Time {
		// Clocks that go back show, for a while, times before those that they have shown.
		const setBack = 2 * time.Hour
		shift := func(v *column.Value, by time.Duration) {
			v.Number = column.Widen(int64(column.StampOf(column.Stamp(v.Number.Low).Time().Add(by))))
		}
		shift(&b.Min, -setBack)
		shift(&b.Max, setBack)
	}
	low, badLow := c.converter.Cast(c.col, c.from, b.Min.Number)
	high, badHigh := c.converter.Cast(c.col, c.from, b.Max.Number)
	b.Bounded, b.Min, b.Max = badLow == nil && badHigh == nil, low, high
	return b
}
