// Package tuple encodes the keys and values that pass from map to reduce.
//
// A key is a series of tagged fields whose bytes sort as the fields do: NULL,
// then numbers by value, then text by its bytes. The fields before the Divider
// name a group; those after it order the group's values.
//
//	0x01                  Divider
//	0x02                  NULL
//	0x03-0x13, 0-8 bytes  a number, big-endian; the tag gives its sign and length
//	0x14, text, 0x00      text, with 0x00 and 0x01 written as 0x01 0x01 and 0x01 0x02
//
// A value starts with a count of the numbers that lead it, which are eight
// untagged bytes each, so that a combiner can change them in place. Any other
// fields follow, tagged:
//
//	0x02                  NULL
//	0x15, 8 bytes         a number, little-endian
//	0x16, uvarint, text   text
package tuple

import (
	"encoding/binary"
	"math/bits"

	"github.com/switchyard/switchyard/lib/internal/swar"
)

// Divider ends a key's group fields, if sort fields follow.
const Divider = 0x01

const (
	tagNull      = 0x02
	tagZero      = 0x0b
	tagKeyText   = 0x14
	tagValueInt  = 0x15
	tagValueText = 0x16
)

// A Kind is the type of a field.
type Kind uint8

// The kinds.
const (
	Null Kind = iota
	Int
	Text
)

// A Field is one decoded field. Its Text borrows from the tuple.
type Field struct {
	Kind Kind
	Int  int64
	Text []byte
}

// AppendNull adds NULL to a key or a value.
func AppendNull(dst []byte) []byte { return append(dst, tagNull) }

// AppendKeyInt adds a number to a key.
func AppendKeyInt(key []byte, n int64) []byte {
	size := (bits.Len64(uint64(n)) + 7) >> 3
	tag := tagZero + size
	if n < 0 {
		size = bits.Len64(uint64(^n))>>3 + 1
		tag = tagZero - size
	}
	key = binary.BigEndian.AppendUint64(append(key, byte(tag)), uint64(n)<<(64-8*size))
	return key[:len(key)-8+size]
}

// AppendKeyText adds text to a key.
func AppendKeyText(key, text []byte) []byte {
	key, plain := swar.AppendPlain(append(key, tagKeyText), text, 2, 0)
	if !plain {
		key = appendEscaped(key, text)
	}
	return append(key, 0)
}

func appendEscaped(key, text []byte) []byte {
	for _, c := range text {
		if c < 2 {
			key, c = append(key, 1), c+1
		}
		key = append(key, c)
	}
	return key
}

// StartValue appends an empty value.
func StartValue(dst []byte) []byte { return append(dst, 0) }

// AppendValueInt adds a number to the value that starts at dst[value].
func AppendValueInt(dst []byte, value int, n int64) []byte {
	if leading := dst[value]; len(dst) == value+1+8*int(leading) && leading < 255 {
		dst[value]++
	} else {
		dst = append(dst, tagValueInt)
	}
	return binary.LittleEndian.AppendUint64(dst, uint64(n))
}

// AppendValueText adds text to a value.
func AppendValueText(value, text []byte) []byte {
	value = binary.AppendUvarint(append(value, tagValueText), uint64(len(text)))
	return append(value, text...)
}

// SplitValue returns a value's leading numbers and its tagged fields.
func SplitValue(value []byte) (numbers, tagged []byte) {
	end := 1 + 8*int(value[0])
	return value[1:end], value[end:]
}

// Sum adds the numbers of next to those of total, if the two are values of
// equally many numbers and nothing else, and no sum overflows.
func Sum(total, next []byte) bool {
	size := 1 + 8*int(total[0])
	if len(total) != size || len(next) != size || total[0] != next[0] {
		return false
	}
	var overflow uint64
	for at := 1; at < size; at += 8 {
		a, b := swar.Load(total, at), swar.Load(next, at)
		overflow |= (a ^ (a + b)) & (b ^ (a + b))
		binary.LittleEndian.PutUint64(total[at:], a+b)
	}
	if overflow>>63 == 0 {
		return true
	}
	for at := 1; at < size; at += 8 {
		binary.LittleEndian.PutUint64(total[at:], swar.Load(total, at)-swar.Load(next, at))
	}
	return false
}

// Decode reads the tagged field that starts b into f, and returns its size.
func Decode(f *Field, b []byte) (size int) {
	switch tag := b[0]; tag {
	case tagNull:
		f.Kind = Null
		return 1
	case tagKeyText:
		end := 1 + swar.IndexBelowOr(b[1:], 2, 0)
		f.Kind, f.Text = Text, b[1:end:end]
		for ; b[end] != 0; end++ {
			c := b[end]
			if c == 1 {
				end++
				c = b[end] - 1
			}
			f.Text = append(f.Text, c)
		}
		return end + 1
	case tagValueInt:
		f.Kind, f.Int = Int, int64(binary.LittleEndian.Uint64(b[1:]))
		return 9
	case tagValueText:
		length, n := binary.Uvarint(b[1:])
		end := 1 + n + int(length)
		f.Kind, f.Text = Text, b[1+n:end:end]
		return end
	default:
		digits, n := int(tag)-tagZero, int64(0)
		if digits < 0 {
			digits, n = -digits, -1
		}
		for _, c := range b[1 : 1+digits] {
			n = n<<8 | int64(c)
		}
		f.Kind, f.Int = Int, n
		return 1 + digits
	}
}

// IntBytes returns the eight bytes of the tagged number that starts a value's
// fields, or nil if another kind of field starts them.
func IntBytes(tagged []byte) []byte {
	if len(tagged) == 0 || tagged[0] != tagValueInt {
		return nil
	}
	return tagged[1:9]
}

// GroupSize returns the length of a key's group fields.
func GroupSize(key []byte) int {
	var f Field
	at := 0
	for at < len(key) && key[at] != Divider {
		at += Decode(&f, key[at:])
	}
	return at
}

// InGroup reports whether a key has just these group fields.
func InGroup(key, group []byte) bool {
	n := len(group)
	return (len(key) == n || len(key) > n && key[n] == Divider) && string(key[:n]) == string(group)
}
