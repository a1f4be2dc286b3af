package tuple

import (
	"encoding/binary"

	"github.com/switchyard/switchyard/lib/internal/base/swar"
	"github.com/switchyard/switchyard/lib/internal/column"
)

// KeyWide adds a number of any size to the key.
func (b *Builder) KeyWide(n column.Wide) {
	if n.Fits() {
		b.KeyInt(n.Low)
	} else {
		b.Key = appendWide(b.Key, n)
	}
}

// ValueWide adds a number of any size to the value.
func (b *Builder) ValueWide(n column.Wide) {
	if n.Fits() {
		b.ValueInt(n.Low)
	} else {
		b.Tagged = appendWide(b.Tagged, n)
	}
}

func appendWide(dst []byte, n column.Wide) []byte {
	tag := byte(tagWideAbove)
	if n.High < 0 {
		tag = tagWideBelow
	}
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(append(dst, tag), uint64(n.High)), uint64(n.Low))
}

// WideAt returns the number past 64 bits at b[at], and where the next field starts.
func WideAt(b []byte, at int) (n column.Wide, next int) {
	return column.Wide{High: int64(binary.BigEndian.Uint64(b[at+1:])), Low: int64(binary.BigEndian.Uint64(b[at+9:]))}, at + wideSize
}

// KeyOf adds a row of a vector to the key.
func (b *Builder) KeyOf(v *column.Vector, row int) {
	switch {
	case v.IsNull(row):
		b.KeyNull()
	case v.Kind == column.Text:
		b.KeyText(v.Texts[row])
	default:
		b.KeyWide(v.Number(row))
	}
}

// ValueOf adds a row of a vector to the value.
func (b *Builder) ValueOf(v *column.Vector, row int) {
	switch {
	case v.IsNull(row):
		b.ValueNull()
	case v.Kind == column.Text:
		b.ValueText(v.Texts[row])
	case len(v.Highs) == 0:
		b.ValueInt(v.Ints[row])
	default:
		b.ValueWide(v.Number(row))
	}
}

// KeyVector adds a row of a vector to each key. The rows are in ascending order.
func (b *Batch) KeyVector(v *column.Vector, rows []int) {
	switch {
	case !v.IsPlain():
		b.keyEach(v, rows)
	case v.Kind == column.Text:
		b.KeyTexts(gather(v.Texts, rows, &b.texts))
	default:
		b.KeyInts(gather(v.Ints, rows, &b.ints))
	}
}

func (b *Batch) keyEach(v *column.Vector, rows []int) {
	before := b.longest
	for i, row := range rows {
		b.one.Reset()
		b.one.KeyOf(v, row)
		b.reserve(max(before+len(b.one.Key)-b.longest, 0))
		b.ends[i] += copy(b.keys[b.ends[i]:], b.one.Key)
	}
}

// ExtendKey adds encoded fields to one key.
func (b *Batch) ExtendKey(i int, fields []byte) {
	b.reserve(max(len(b.Key(i))+len(fields)-b.longest, 0))
	b.ends[i] += copy(b.keys[b.ends[i]:], fields)
}

// ValueVector adds a row of a vector of 64-bit numbers to each value, with 0 for NULL.
func (b *Batch) ValueVector(v *column.Vector, rows []int) {
	b.ValueInts(gather(v.Ints, rows, &b.ints))
	if len(v.Nulls) > 0 {
		numbers := b.Numbers(b.width - 1)
		for i, row := range rows {
			if v.Nulls[row] {
				numbers[i] = 0
			}
		}
	}
}

// gather returns the values in some rows. It copies them to scratch unless they lie together.
func gather[T any](values []T, rows []int, scratch *[]T) []T {
	if len(rows) > 0 && rows[len(rows)-1]-rows[0]+1 == len(rows) {
		return values[rows[0]:][:len(rows)]
	}
	gathered := (*scratch)[:0]
	for _, row := range rows {
		gathered = append(gathered, values[row])
	}
	*scratch = gathered
	return gathered
}

// A Reader reads the fields of a key or a value in turn.
type Reader struct {
	data        []byte
	at, leading int // the leading numbers end there
}

// ReadKey returns a Reader of a key's fields, which stops at a Divider.
func ReadKey(key []byte) Reader { return Reader{data: key} }

// ReadValue returns a Reader of a value's fields.
func ReadValue(value []byte) Reader { return Reader{value, LeadingAt(0), LeadingAt(Leading(value))} }

// More reports whether there is another field.
func (r *Reader) More() bool { return r.at < r.leading || KindAt(r.data, r.at) != End }

// Rest returns the fields that are yet to be read.
func (r *Reader) Rest() []byte { return r.data[r.at:] }

// Int reads a field that is known to be a number of 64 bits.
func (r *Reader) Int() (n int64) {
	if r.at < r.leading {
		r.at += 8
		return int64(swar.Load(r.data, r.at-8))
	}
	n, r.at = IntAt(r.data, r.at)
	return n
}

// Next reads a field. It leaves as it is the part of into that the field does not have. Text is borrowed.
func (r *Reader) Next(into *column.Value) {
	kind := Int
	if r.at >= r.leading {
		kind = kinds[r.data[r.at]]
	}
	switch into.Null = false; kind {
	case Int:
		into.Number = column.Widen(r.Int())
	case Text:
		into.Text, r.at = TextAt(r.data, r.at)
	case Wide:
		into.Number, r.at = WideAt(r.data, r.at)
	default:
		into.Null, r.at = true, r.at+1
	}
}

// BorrowInto is Next for a row of a vector.
func (r *Reader) BorrowInto(v *column.Vector, row int) {
	switch {
	case r.at < r.leading || kinds[r.data[r.at]] == Int:
		v.SetNumber(row, column.Widen(r.Int()))
	case kinds[r.data[r.at]] == Text:
		v.Texts[row], r.at = TextAt(r.data, r.at)
	default:
		var value column.Value
		r.Next(&value)
		v.Set(row, value)
	}
}
