package expr

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"

	"github.com/switchyard/switchyard/lib/internal/base/lazy"
	"github.com/switchyard/switchyard/lib/internal/column"
	"github.com/switchyard/switchyard/lib/internal/format/columnar"
)

// A jsonStep is a key, or if that is nil an index. The last item has the index -1.
type jsonStep struct {
	key   []byte
	index int
}

var stepPattern = lazy.Regexp(`^\s*(?:\.\s*(?:([\pL_$][\pL\pM\pN_$]*)|("(?:[^"\\]|\\.)*"))|\[\s*(?:(\d{1,9})|last(?:\s*-\s*(\d{1,9}))?)\s*\])`)

func parsePath(path string) (steps []jsonStep, err error) {
	rest, ok := bytes.CutPrefix(bytes.TrimSpace([]byte(path)), []byte("$"))
	for ok && len(rest) > 0 {
		match := stepPattern().FindSubmatch(rest)
		if ok = match != nil; !ok {
			break
		}
		step := jsonStep{key: match[1], index: int(wholeNumber(match[3]))}
		if match[2] != nil {
			quoted, err := parseJSON(match[2])
			if ok = err == nil; ok {
				step.key = quoted.appendUnquoted([]byte{})
			}
		} else if match[3] == nil {
			step.index = -1 - int(wholeNumber(match[4]))
		}
		steps, rest = append(steps, step), rest[len(match[0]):]
	}
	if !ok {
		return nil, fmt.Errorf(`%s is not a path to one value, such as $.user."first name", $.tags[0] or $[last]`, shorten(strconv.Quote(path)))
	}
	return steps, nil
}

// follow returns nil if there is no such value. It may use the scratch buffer.
func (step jsonStep) follow(v jsonValue, scratch *[]byte) (found jsonValue) {
	switch {
	case step.key != nil && v[0] == '{':
		for key, value := range v.members {
			if *scratch = key.appendUnquoted((*scratch)[:0]); bytes.Equal(*scratch, step.key) {
				found = value
			}
		}
	case step.key != nil:
	case v[0] == '[':
		index := step.index
		if index < 0 {
			for range v.members {
				index++
			}
		}
		for _, item := range v.members {
			if index--; index == -1 {
				return item
			}
		}
	case step.index == 0 || step.index == -1:
		// Any other value counts as an array of itself.
		return v
	}
	return found
}

func jsonValueAt(*Expr) kernel {
	paths, w := memo[[]jsonStep]{make: parsePath}, jsonWriter{}
	return perRow(func(r *row) error {
		steps, err := paths.get(r.text(1))
		if err != nil {
			return err
		}
		v, err := parseJSON(r.text(0))
		if err != nil {
			return err
		}
		for i := 0; i < len(steps) && v != nil; i++ {
			v = steps[i].follow(v, &r.scratch)
		}
		if v == nil || v.isNull() {
			return r.setNull()
		}
		return r.setText(w.appendPlain(r.scratch[:0], v))
	})
}

const objectFunction = "json_object"

func bindObject(c *call) (*Expr, error) {
	if len(c.args)%2 != 0 {
		return nil, fmt.Errorf("%s takes keys and values in pairs", c.title())
	}
	for i := 0; i < len(c.args); i += 2 {
		c.args[i] = convert(c.args[i], textType)
	}
	return c.giving(textType), nil
}

var (
	errNullKey     = errors.New("a key is NULL")
	jsonTimeFormat = []byte(`"%Y-%m-%d %H:%i:%s.%f"`)
)

func jsonObject(e *Expr) kernel {
	members := make([]jsonMember, len(e.Args)/2)
	return perRow(func(r *row) error {
		for i := range members {
			if r.isNull(2 * i) {
				return errNullKey
			}
			members[i] = jsonMember{key: r.text(2 * i), index: 2*i + 1}
		}
		return r.setText(appendObject(r.scratch[:0], members, func(dst []byte, m jsonMember) []byte {
			return r.appendJSON(dst, m.index, e.Args[m.index].Func == objectFunction)
		}))
	})
}

func (r *row) appendJSON(dst []byte, i int, isJSON bool) []byte {
	switch v := r.in[i]; {
	case r.isNull(i) || len(dst) > maxText:
		return append(dst, "null"...)
	case v.Kind == column.Bool:
		return strconv.AppendBool(dst, r.int(i) != 0)
	case v.Kind == column.Double:
		return appendJSONDouble(dst, v.Ints[r.at])
	case v.Kind == column.Day || v.Kind == column.Year:
		return strconv.AppendInt(dst, r.int(i), 10)
	case v.IsExact() || isJSON:
		return v.Print(dst, r.at)
	case v.Kind == column.Text:
		return columnar.AppendString(dst, r.text(i))
	case v.Kind == column.Time:
		return appendFormatted(dst, r.stamp(i), jsonTimeFormat)
	}
	return append(r.in[i].Print(append(dst, '"'), r.at), '"')
}
