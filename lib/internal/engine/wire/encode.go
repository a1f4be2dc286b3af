// Package wire encodes the pairs that a mapper sends as lines of key, tab, value.
//
//	pairAAAC	13800000001	#20180305=#1761|#1;13900000007	#20180306=#20|#1;
//
// Hadoop and sort charge by the line, and the reducer sorts for itself. So a line's key
// only steers it to a partition, and its value holds many pairs of that partition, each ended
// by ';'. A pair is its group fields, a tab and its sort fields if it has any, then '=' and
// its value fields. Fields are joined by '|'.
//
// A number has '#' in front, or '##' past 64 bits. \N is NULL and \e is the empty
// text. In other text \n, \r and \t stand for LF, CR and tab, and \xHH for any byte: that is how
// punctuation, NUL, and a leading '#' or 0xFF are written. Tabs after the group
// fields stay as they are.
package wire

import (
	"bytes"
	"io"

	"github.com/switchyard/switchyard/lib/internal/base/swar"
	"github.com/switchyard/switchyard/lib/internal/engine/tuple"
	"github.com/switchyard/switchyard/lib/internal/hadoop/streaming"
)

// KeyPrefix starts the key of every line.
const KeyPrefix = "pair"

// SoleKey is the key and tab of lines that need no steering, as in a pipe or a file.
const SoleKey = KeyPrefix + "s\t"

const (
	fieldEnd   = '|'
	groupEnd   = '\t'
	keyEnd     = '='
	pairEnd    = ';'
	number     = '#'
	wideNumber = "##"
)

// An Encoder writes one goroutine's pairs as lines. Its first error sticks.
type Encoder struct {
	out      io.Writer
	keys     []string
	lines    [][]byte // the open line of each partition
	fullLine int
	sent     int // bytes
	pair     []byte
	err      error
}

// NewEncoder returns an Encoder that holds about so many bytes. keys has the key and tab
// for each partition's lines, and each Write to out is one whole line.
func NewEncoder(out io.Writer, keys []string, memory int64) *Encoder {
	// A line may be twice as long in memory.
	fullLine := min(int(memory)/len(keys)/2, 32<<10)
	return &Encoder{out: out, keys: keys, lines: make([][]byte, len(keys)), fullLine: fullLine}
}

// Add copies a pair.
func (e *Encoder) Add(key, value []byte) {
	e.pair = e.pair[:0]
	end := appendFields(&e.pair, key, inGroup)
	groupSize := len(e.pair)
	if end < len(key) {
		e.pair = append(e.pair, groupEnd)
		appendFields(&e.pair, key[end+1:], inSort)
	}
	e.pair = append(e.pair, keyEnd)
	at := tuple.LeadingAt(0)
	for range tuple.Leading(value) {
		e.pair = append(e.pair, number)
		swar.AppendInt(&e.pair, int64(swar.Load(value, at)))
		if at += 8; at < len(value) {
			e.pair = append(e.pair, fieldEnd)
		}
	}
	if at < len(value) {
		appendFields(&e.pair, value[at:], inValue)
	}
	e.pair = append(e.pair, pairEnd)
	e.send(e.pair[:groupSize], e.pair)
}

// Forward takes the pairs of a line, without its end, that was made for any number of partitions.
func (e *Encoder) Forward(line []byte) {
	_, pairs, _ := bytes.Cut(line, []byte{'\t'})
	for pair := range bytes.SplitAfterSeq(pairs, []byte{pairEnd}) {
		if end := bytes.IndexAny(pair, string(groupEnd)+string(keyEnd)); end >= 0 {
			e.send(pair[:end], pair)
		}
	}
}

func (e *Encoder) send(group, pair []byte) {
	partition := 0
	if len(e.keys) > 1 {
		partition = streaming.HashPartition(group, len(e.keys))
	}
	line := &e.lines[partition]
	if len(*line) == 0 {
		*line = append(*line, e.keys[partition]...)
	}
	// Lines grow with the output, so that a small one is easy to read.
	e.sent += len(pair)
	if *line = append(*line, pair...); len(*line) >= min(e.sent/256, e.fullLine) {
		e.endLine(line)
	}
}

func (e *Encoder) endLine(line *[]byte) {
	if *line = append(*line, '\n'); e.err == nil {
		_, e.err = e.out.Write(*line)
	}
	if *line = (*line)[:0]; cap(*line) > 2*e.fullLine+1<<10 {
		*line, e.pair = nil, nil // one long pair must not hold its memory for good
	}
}

// Err returns the first error in writing.
func (e *Encoder) Err() error { return e.err }

// Close writes the open lines.
func (e *Encoder) Close() error {
	for i := range e.lines {
		if len(e.lines[i]) > 0 {
			e.endLine(&e.lines[i])
		}
	}
	return e.err
}

// Discard drops the open lines. The others have gone, and count only if the mapper's marker follows.
func (e *Encoder) Discard() { clear(e.lines) }

// AppendKey appends a key's group fields, whose hash picks its partition.
func AppendKey(dst, key []byte) []byte {
	appendFields(&dst, key, inGroup)
	return dst
}

// appendFields returns where the fields end.
func appendFields(dst *[]byte, tagged []byte, in part) (at int) {
	for tuple.KindAt(tagged, at) != tuple.End {
		if at > 0 {
			*dst = append(*dst, fieldEnd)
		}
		switch tuple.KindAt(tagged, at) {
		case tuple.Int:
			var n int64
			n, at = tuple.IntAt(tagged, at)
			*dst = append(*dst, number)
			swar.AppendInt(dst, n)
		case tuple.Wide:
			n, next := tuple.WideAt(tagged, at)
			*dst, at = n.Append(append(*dst, wideNumber...), 0), next
		case tuple.Text:
			text, next := tuple.TextAt(tagged, at)
			*dst, at = appendText(*dst, text, in), next
		default:
			*dst, at = append(*dst, `\N`...), at+1
		}
	}
	return at
}

func appendText(dst, text []byte, in part) []byte {
	if len(text) == 0 {
		return append(dst, `\e`...)
	}
	if text[0] == number || text[0] == 0xff {
		dst, text = appendHex(dst, text[0]), text[1:]
	}
	for {
		i := indexSpecial(text, in.spared())
		dst = append(dst, text[:i]...)
		if i == len(text) {
			return dst
		}
		switch c := text[i]; c {
		case '\t':
			dst = append(dst, `\t`...)
		case '\n':
			dst = append(dst, `\n`...)
		case '\r':
			dst = append(dst, `\r`...)
		default:
			dst = appendHex(dst, c)
		}
		text = text[i+1:]
	}
}

// A part is one of a pair's lists of fields.
type part int

const (
	inGroup part = iota
	inSort
	inValue
)

// spared returns the control character that needs no escape.
func (p part) spared() byte {
	if p == inGroup {
		return ' ' // which is not special anyway
	}
	return '\t'
}

func appendHex(dst []byte, c byte) []byte {
	const digits = "0123456789abcdef"
	return append(dst, '\\', 'x', digits[c>>4], digits[c&15])
}
