package wire

import (
	"bytes"
	"encoding/hex"
	"errors"
	"math/big"
	"strconv"

	"github.com/switchyard/switchyard/lib/internal/base/swar"
	"github.com/switchyard/switchyard/lib/internal/column"
	"github.com/switchyard/switchyard/lib/internal/engine/tuple"
)

// ErrMalformed means that no Encoder wrote a line.
var ErrMalformed = errors.New("this is not a line that the job's mapper writes")

// A Decoder turns lines back into pairs.
type Decoder struct {
	pair      tuple.Builder
	unescaped []byte
}

// Decode calls add with each pair of a line. The pair is borrowed.
func (d *Decoder) Decode(line []byte, add func(key, value []byte)) error {
	key, rest, _ := bytes.Cut(line, []byte{'\t'})
	if !bytes.HasPrefix(key, []byte(KeyPrefix)) || len(rest) == 0 {
		return ErrMalformed
	}
	var ok bool
	for ; len(rest) > 0; rest = rest[1:] {
		d.pair.Reset()
		if rest, ok = d.readFields(rest, inGroup); ok && startsWith(rest, groupEnd) {
			d.pair.Divide()
			rest, ok = d.readFields(rest[1:], inSort)
		}
		if !ok || !startsWith(rest, keyEnd) {
			return ErrMalformed
		}
		if rest, ok = d.readFields(rest[1:], inValue); !ok || !startsWith(rest, pairEnd) {
			return ErrMalformed
		}
		add(d.pair.Key, d.pair.Value())
	}
	return nil
}

func startsWith(b []byte, c byte) bool { return len(b) > 0 && b[0] == c }

// readFields adds the list of fields that starts b to the pair, and returns what follows it.
func (d *Decoder) readFields(b []byte, in part) (rest []byte, ok bool) {
	if len(b) == 0 || b[0] == keyEnd || b[0] == pairEnd || in == inGroup && b[0] == groupEnd {
		return b, true
	}
	for len(b) > 0 && b[0] != fieldEnd {
		switch {
		case b[0] == number && len(b) > 1 && b[1] == number:
			var n column.Wide
			if n, b, ok = readWide(b[len(wideNumber):]); in == inValue {
				d.pair.ValueWide(n)
			} else {
				d.pair.KeyWide(n)
			}
		case b[0] == number:
			var n int64
			if n, b, ok = readNumber(b[1:]); in == inValue {
				d.pair.ValueInt(n)
			} else {
				d.pair.KeyInt(n)
			}
		case b[0] == '\\' && len(b) > 1 && b[1] == 'N':
			if b, ok = b[2:], true; in == inValue {
				d.pair.ValueNull()
			} else {
				d.pair.KeyNull()
			}
		default:
			var text []byte
			if text, b, ok = d.readText(b, in); in == inValue {
				d.pair.ValueText(text)
			} else {
				d.pair.KeyText(text)
			}
		}
		if !ok || len(b) == 0 || b[0] != fieldEnd {
			return b, ok
		}
		b = b[1:]
	}
	return b, false
}

func readNumber(b []byte) (n int64, rest []byte, ok bool) {
	end := 0
	if len(b) >= 8 {
		n, end = swar.LeadingDigits(swar.Load(b, 0))
	}
	for ; end < len(b) && b[end]-'0' < 10; end++ {
		n = 10*n + int64(b[end]-'0')
	}
	if end > 0 && end < 19 {
		return n, b[end:], true
	}
	digits, rest := cutField(b)
	n, err := strconv.ParseInt(string(digits), 10, 64)
	return n, rest, err == nil
}

func readWide(b []byte) (n column.Wide, rest []byte, ok bool) {
	digits, rest := cutField(b)
	if read, valid := new(big.Int).SetString(string(digits), 10); valid {
		n, ok = column.FromBig(read)
	}
	return n, rest, ok && !n.Fits()
}

func cutField(b []byte) (field, rest []byte) {
	end := 0
	for end < len(b) && !isPunctuation(b[end]) && b[end] != groupEnd {
		end++
	}
	return b[:end], b[end:]
}

func (d *Decoder) readText(b []byte, in part) (text, rest []byte, ok bool) {
	d.unescaped = d.unescaped[:0]
	for at, escaped := 0, false; ; {
		at += indexSpecial(b[at:], in.spared())
		switch {
		case at < len(b) && b[at] <= '\r' && b[at] != groupEnd:
			at++
		case at < len(b) && b[at] == '\\':
			d.unescaped = append(d.unescaped, b[:at]...)
			if b, ok = d.unescape(b[at+1:]); !ok {
				return nil, b, false
			}
			at, escaped = 0, true
		case escaped:
			d.unescaped = append(d.unescaped, b[:at]...)
			return d.unescaped, b[at:], true
		default:
			return b[:at], b[at:], at > 0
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
