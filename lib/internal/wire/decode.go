package wire

import (
	"bytes"
	"encoding/hex"
	"errors"
	"strconv"

	"github.com/switchyard/switchyard/lib/internal/tuple"
)

// ErrMalformed means that no Encoder wrote a line.
var ErrMalformed = errors.New("this is not a line that the job's mapper writes")

// A Decoder turns lines back into pairs.
type Decoder struct {
	key, value []byte
	fields     []tuple.Field
	unescaped  []byte
}

// Decode calls add with each pair of a line. The pair is borrowed.
func (d *Decoder) Decode(line []byte, add func(key, value []byte)) error {
	group, rest, ok := bytes.Cut(line, []byte{'\t'})
	if !ok {
		return ErrMalformed
	}
	if after, ok := d.readFields(group); !ok || len(after) > 0 {
		return ErrMalformed
	}
	d.key = d.key[:0]
	d.extendKey()
	groupSize := len(d.key)
	for {
		d.key = d.key[:groupSize]
		if rest, ok = d.readFields(rest); ok && len(rest) > 0 && rest[0] == sortEnd {
			d.key = append(d.key, tuple.Divider)
			d.extendKey()
			rest, ok = d.readFields(rest[1:])
		}
		if !ok || len(rest) > 0 && rest[0] != pairEnd {
			return ErrMalformed
		}
		d.makeValue()
		add(d.key, d.value)
		if len(rest) == 0 {
			return nil
		}
		rest = rest[1:]
	}
}

func (d *Decoder) extendKey() {
	for i := range d.fields {
		switch f := &d.fields[i]; f.Kind {
		case tuple.Null:
			d.key = tuple.AppendNull(d.key)
		case tuple.Int:
			d.key = tuple.AppendKeyInt(d.key, f.Int)
		case tuple.Text:
			d.key = tuple.AppendKeyText(d.key, f.Text)
		}
	}
}

func (d *Decoder) makeValue() {
	d.value = tuple.StartValue(d.value[:0])
	for i := range d.fields {
		switch f := &d.fields[i]; f.Kind {
		case tuple.Null:
			d.value = tuple.AppendNull(d.value)
		case tuple.Int:
			d.value = tuple.AppendValueInt(d.value, 0, f.Int)
		case tuple.Text:
			d.value = tuple.AppendValueText(d.value, f.Text)
		}
	}
}

// readFields fills d.fields from the list that starts b, and returns what follows it.
func (d *Decoder) readFields(b []byte) (rest []byte, ok bool) {
	d.fields, d.unescaped = d.fields[:0], d.unescaped[:0]
	if len(b) == 0 || b[0] == sortEnd || b[0] == pairEnd {
		return b, true
	}
	for len(b) > 0 && b[0] != fieldEnd {
		d.fields = append(d.fields, tuple.Field{})
		f := &d.fields[len(d.fields)-1]
		switch {
		case b[0] == number:
			b, ok = readNumber(f, b[1:])
		case bytes.HasPrefix(b, []byte(`\N`)):
			b, ok = b[2:], true
		default:
			b, ok = d.readText(f, b)
		}
		if !ok || len(b) == 0 || b[0] != fieldEnd {
			return b, ok
		}
		b = b[1:]
	}
	return b, false
}

func readNumber(f *tuple.Field, b []byte) (rest []byte, ok bool) {
	f.Kind = tuple.Int
	end := 0
	for ; end < len(b) && b[end]-'0' < 10; end++ {
		f.Int = 10*f.Int + int64(b[end]-'0')
	}
	if end > 0 && end < 19 {
		return b[end:], true
	}
	for end < len(b) && !isPunctuation(b[end]) {
		end++
	}
	var err error
	f.Int, err = strconv.ParseInt(string(b[:end]), 10, 64)
	return b[end:], err == nil
}

func (d *Decoder) readText(f *tuple.Field, b []byte) (rest []byte, ok bool) {
	f.Kind = tuple.Text
	start := -1 // of the text in d.unescaped, once an escape forces a copy
	for at := 0; ; {
		at += indexSpecial(b[at:])
		switch {
		case at < len(b) && b[at] <= '\r':
			at++
		case at < len(b) && b[at] == '\\':
			if start < 0 {
				start = len(d.unescaped)
			}
			d.unescaped = append(d.unescaped, b[:at]...)
			if b, ok = d.unescape(b[at+1:]); !ok {
				return b, false
			}
			at = 0
		case start < 0:
			f.Text = b[:at]
			return b[at:], at > 0
		default:
			d.unescaped = append(d.unescaped, b[:at]...)
			f.Text = d.unescaped[start:]
			return b[at:], true
		}
	}
}

// unescape reads what follows a backslash.
func (d *Decoder) unescape(b []byte) (rest []byte, ok bool) {
	if len(b) == 0 {
		return b, false
	}
	switch b[0] {
	case 'e':
	case 't':
		d.unescaped = append(d.unescaped, '\t')
	case 'n':
		d.unescaped = append(d.unescaped, '\n')
	case 'r':
		d.unescaped = append(d.unescaped, '\r')
	case 'x':
		if len(b) < 3 {
			return b, false
		}
		var err error
		d.unescaped, err = hex.AppendDecode(d.unescaped, b[1:3])
		return b[3:], err == nil
	default:
		return b, false
	}
	return b[1:], true
}
