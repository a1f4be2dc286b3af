package column

import (
	"bytes"
	"slices"

	"github.com/switchyard/switchyard/lib/internal/base/swar"
)

// A Vector is one column of a Batch. What it holds in a row that is NULL, or that is not
// selected, means nothing.
type Vector struct {
	Type
	Texts [][]byte // if the kind is Text; often borrowed from the input
	Ints  []int64  // if it is not
	// Highs is empty while every number fits in 64 bits. Otherwise it has the upper half of each.
	Highs []int64
	// Nulls is empty while no row is NULL. Otherwise it has an entry for each row.
	Nulls []bool

	arena []byte // holds the texts that are not borrowed
}

// A Value is one row of a Vector, for code that need not be fast. Its text is borrowed.
type Value struct {
	Text   []byte
	Number Wide
	Null   bool
}

// Len returns the number of rows.
func (v *Vector) Len() int { return len(v.Texts) + len(v.Ints) }

// Reset gives the vector n rows, none of them NULL, which are yet to be set.
func (v *Vector) Reset(n int) {
	v.Texts, v.Ints, v.Highs, v.Nulls, v.arena = v.Texts[:0], v.Ints[:0], v.Highs[:0], v.Nulls[:0], v.arena[:0]
	if cap(v.arena) > 1<<20 {
		v.arena = nil // one long text must not hold its memory for good
	}
	if v.Kind == Text {
		v.Texts = slices.Grow(v.Texts, n)[:n]
	} else {
		v.Ints = slices.Grow(v.Ints, n)[:n]
	}
}

// IsNull reports whether a row is NULL.
func (v *Vector) IsNull(row int) bool { return row < len(v.Nulls) && v.Nulls[row] }

// SetNull makes a row NULL.
func (v *Vector) SetNull(row int) {
	if len(v.Nulls) == 0 {
		v.Nulls = append(v.Nulls, make([]bool, v.Len())...)
	}
	v.Nulls[row] = true
}

// Number returns all 128 bits of a row.
func (v *Vector) Number(row int) Wide {
	if len(v.Highs) == 0 {
		return Widen(v.Ints[row])
	}
	return Wide{v.Highs[row], v.Ints[row]}
}

// SetNumber sets a row. Once it may have stored a wide number, other rows must be set through it too.
func (v *Vector) SetNumber(row int, n Wide) {
	if v.Ints[row] = n.Low; len(v.Highs) > 0 || n.High != n.Low>>63 {
		v.setHigh(row, n.High)
	}
}

func (v *Vector) setHigh(row int, high int64) {
	for _, low := range v.Ints[len(v.Highs):] {
		v.Highs = append(v.Highs, low>>63)
	}
	v.Highs[row] = high
}

// IsPlain reports whether Texts or Ints tell all: no row is NULL or passes 64 bits.
func (v *Vector) IsPlain() bool { return len(v.Nulls)+len(v.Highs) == 0 }

// Value returns a row.
func (v *Vector) Value(row int) Value {
	switch {
	case v.IsNull(row):
		return Value{Null: true}
	case v.Kind == Text:
		return Value{Text: v.Texts[row]}
	}
	return Value{Number: v.Number(row)}
}

// Set sets a row. It borrows the value's text.
func (v *Vector) Set(row int, value Value) {
	if len(v.Nulls) > 0 {
		v.Nulls[row] = false
	}
	switch {
	case value.Null:
		v.SetNull(row)
	case v.Kind == Text:
		v.Texts[row] = value.Text
	default:
		v.SetNumber(row, value.Number)
	}
}

// Compare orders a row with one of another vector of the same type. Neither is NULL.
func (v *Vector) Compare(row int, other *Vector, otherRow int) int {
	if v.Kind == Text {
		return bytes.Compare(v.Texts[row], other.Texts[otherRow])
	}
	return v.Number(row).Compare(other.Number(otherRow))
}

// Append adds a row, with a copy of the value's text.
func (v *Vector) Append(value Value) {
	if v.Kind == Text {
		v.Texts, value.Text = append(v.Texts, nil), v.Keep(value.Text)
	} else {
		v.Ints = append(v.Ints, 0)
	}
	if len(v.Highs) > 0 {
		v.Highs = append(v.Highs, 0)
	}
	if len(v.Nulls) > 0 {
		v.Nulls = append(v.Nulls, false)
	}
	v.Set(v.Len()-1, value)
}

// Keep returns a copy of text that lasts until Reset.
func (v *Vector) Keep(text []byte) []byte {
	// The spare bytes let loops that read whole words take a short text.
	if cap(v.arena)-len(v.arena) < len(text)+swar.ShortSize {
		// The texts so far keep the old arena alive.
		v.arena = make([]byte, 0, max(2*cap(v.arena), len(text)+swar.ShortSize, 1<<10))
	}
	start := len(v.arena)
	v.arena = append(v.arena, text...)
	return v.arena[start:]
}

// Kept returns about how many bytes of text the vector owns.
func (v *Vector) Kept() int { return len(v.arena) }

// View makes v the rows of another vector from start to end. It borrows all, and must not be changed.
func (v *Vector) View(of *Vector, start, end int) {
	*v = Vector{Type: of.Type, Texts: within(of.Texts, start, end), Ints: within(of.Ints, start, end),
		Highs: within(of.Highs, start, end), Nulls: within(of.Nulls, start, end)}
}

func within[T any](rows []T, start, end int) []T {
	if len(rows) == 0 {
		return nil
	}
	return rows[start:end:end]
}

// Gather fills v with these rows of another vector, in their order. A negative row gives NULL.
// The texts are borrowed.
func (v *Vector) Gather(from *Vector, rows []int) {
	v.Type = from.Type
	v.Reset(len(rows))
	for i, row := range rows {
		switch {
		case row < 0 || from.IsNull(row):
			v.SetNull(i)
		case v.Kind == Text:
			v.Texts[i] = from.Texts[row]
		case len(from.Highs) == 0:
			v.Ints[i] = from.Ints[row]
		default:
			v.SetNumber(i, from.Number(row))
		}
	}
}
