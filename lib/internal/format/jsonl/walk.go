package jsonl

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// A span is where a value lies in its line.
type span struct{ start, end int }

// A walker visits the values of a line. It reuses its buffers.
type walker struct {
	source    bytes.Buffer
	tokenizer jsontext.Decoder
	path, key []byte
	// scalars has every string, number, true, false and null of the last line, in order.
	scalars []span
}

// The decoder sees to the names that the job uses, so the tokenizer need not remember all.
var options = jsontext.AllowDuplicateNames(true)

var errTextFollows = errors.New("text follows the line's JSON object")

// walk calls visit with the path, such as user.id, and the place of each value that is in no array.
// It fails unless the line is one whole object.
func (w *walker) walk(line []byte, visit func(path []byte, value span)) error {
	w.source, w.path, w.scalars = *bytes.NewBuffer(line), w.path[:0], w.scalars[:0]
	w.tokenizer.Reset(&w.source, options)
	if w.tokenizer.PeekKind() != '{' {
		return errors.New("the line is not a JSON object")
	}
	_, err := w.value(visit)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the line is not whole JSON: it is cut short, or its object spans lines")
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("the line is not valid JSON at byte %d: %w", syntax.ByteOffset+1, syntax.Err)
	}
	if err == nil && w.offset() < len(line) {
		return errTextFollows
	}
	return err
}

func (w *walker) offset() int { return int(w.tokenizer.InputOffset()) }

// value reads the next value. visit is nil inside an array.
func (w *walker) value(visit func([]byte, span)) (span, error) {
	kind := w.tokenizer.PeekKind()
	if kind != '{' && kind != '[' {
		raw, err := w.tokenizer.ReadValue()
		w.scalars = append(w.scalars, span{w.offset() - len(raw), w.offset()})
		return w.scalars[len(w.scalars)-1], err
	}
	_, err := w.tokenizer.ReadToken()
	start := w.offset() - 1
	for err == nil && w.tokenizer.PeekKind() != '}' && w.tokenizer.PeekKind() != ']' {
		if kind == '[' {
			_, err = w.value(nil)
		} else {
			err = w.member(visit)
		}
	}
	if err == nil {
		_, err = w.tokenizer.ReadToken()
	}
	return span{start, w.offset()}, err
}

func (w *walker) member(visit func([]byte, span)) error {
	name, err := w.tokenizer.ReadValue()
	if err != nil {
		return err
	}
	parent := len(w.path)
	if w.tokenizer.StackDepth() > 1 {
		w.path = append(w.path, '.')
	}
	w.key, _ = jsontext.AppendUnquote(w.key[:0], name) // the tokenizer has checked it
	for _, r := range string(w.key) {
		w.path = utf8.AppendRune(w.path, unicode.ToLower(r))
	}
	value, err := w.value(visit)
	if err == nil && visit != nil {
		visit(w.path, value)
	}
	w.path = w.path[:parent]
	return err
}
