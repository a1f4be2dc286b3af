package mr

import (
	"encoding/binary"
	"fmt"
	"strconv"

	"github.com/switchyard/switchyard/lib/internal/tuple"
)

// Fields are the key, sort or value fields of a pair, numbered from 0. Reading
// them in order is fastest. Asking for one that is not there, or for a number
// where there is none, gives a zero and fails the task.
type Fields struct {
	value   []byte // nil for key and sort fields
	leading int    // how many numbers lead the value
	tagged  []byte

	// field is the last tagged field decoded, of decoded so far; it lies at tagged[from:to].
	field    tuple.Field
	decoded  int
	from, to int

	err *error
}

func (f *Fields) setKey(key []byte) {
	f.tagged = key
	f.decoded, f.to = 0, 0
}

func (f *Fields) setValue(value []byte) {
	numbers, tagged := tuple.SplitValue(value)
	f.value, f.leading, f.tagged = value, len(numbers)/8, tagged
	f.decoded, f.to = 0, 0
}

// Len returns the number of fields.
func (f *Fields) Len() int {
	for f.hasMore() {
		f.decodeNext()
	}
	return f.leading + f.decoded
}

// IsNull reports whether a field is NULL.
func (f *Fields) IsNull(i int) bool { return f.at(i).Kind == tuple.Null }

// Bytes returns a field as text, which is nil for NULL. It is borrowed, like the fields.
func (f *Fields) Bytes(i int) []byte {
	switch field := f.at(i); field.Kind {
	case tuple.Text:
		return field.Text
	case tuple.Int:
		return strconv.AppendInt(nil, field.Int, 10)
	default:
		return nil
	}
}

// Int returns a field that is a number, or text that spells one.
func (f *Fields) Int(i int) int64 {
	if uint(i) < uint(f.leading) {
		return int64(binary.LittleEndian.Uint64(f.value[1+8*i:]))
	}
	return f.taggedInt(i)
}

func (f *Fields) taggedInt(i int) int64 {
	switch field := f.at(i); field.Kind {
	case tuple.Int:
		return field.Int
	case tuple.Text:
		n, err := strconv.ParseInt(string(field.Text), 10, 64)
		if err != nil {
			f.fail("field %d, %.80q, is not a whole number of 64 bits", i, field.Text)
		}
		return n
	default:
		f.fail("field %d is NULL, not a number", i)
		return 0
	}
}

// SetInt changes a value field that [Pair.Int] added. It is for Combine.
func (f *Fields) SetInt(i int, n int64) {
	if uint(i) < uint(f.leading) {
		binary.LittleEndian.PutUint64(f.value[1+8*i:], uint64(n))
		return
	}
	f.setTaggedInt(i, n)
}

func (f *Fields) setTaggedInt(i int, n int64) {
	field := f.at(i)
	if b := tuple.IntBytes(f.tagged[f.from:f.to]); b != nil {
		field.Int = n
		binary.LittleEndian.PutUint64(b, uint64(n))
	} else {
		f.fail("field %d was not emitted as a number, so it cannot be set", i)
	}
}

func (f *Fields) at(i int) *tuple.Field {
	wanted := i - f.leading + 1
	if wanted < f.decoded || wanted <= 0 {
		f.decoded, f.from, f.to = 0, 0, 0
	}
	if wanted <= 0 && i >= 0 {
		f.field.Kind, f.field.Int = tuple.Int, f.Int(i)
		return &f.field
	}
	for f.decoded < wanted && f.hasMore() {
		f.decodeNext()
	}
	if f.decoded != wanted || i < 0 {
		f.fail("there is no field %d: the pair has %d", i, f.Len())
		f.field, f.decoded, f.from, f.to = tuple.Field{}, 0, 0, 0
	}
	return &f.field
}

func (f *Fields) hasMore() bool { return f.to < len(f.tagged) && f.tagged[f.to] != tuple.Divider }

func (f *Fields) decodeNext() {
	f.from = f.to
	f.to += tuple.Decode(&f.field, f.tagged[f.from:])
	f.decoded++
}

func (f *Fields) fail(format string, args ...any) {
	if *f.err == nil {
		*f.err = fmt.Errorf(format, args...)
	}
}
