package streaming

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/switchyard/switchyard/lib/internal/base/lazy"
)

const keyFieldSeparator = "mapreduce.map.output.key.field.separator"

// keySpec is one -kF[.C][nr][,G[.D][nr]] option. Positions count from 1. An
// endField of 0 is the key's end, and an endChar of 0 the field's.
type keySpec struct {
	startField, startChar int
	endField, endChar     int
	numeric, reverse      bool
}

// keyFields are the parts of a key that a partitioner or comparator looks at.
type keyFields struct {
	specs     []keySpec
	separator []byte
}

var keySpecSyntax = lazy.Regexp(`^(\d+)(?:\.(\d+))?([nr]*)(?:,(\d+)(?:\.(\d+))?([nr]*))?$`)

// parseKeyFields reads the sort-like options in a property. As in Hadoop, words
// other than -k, -n, -r and -nr are passed over.
func parseKeyFields(props Properties, property string) (keyFields, error) {
	fields := keyFields{separator: []byte(props.GetOr(keyFieldSeparator, "\t"))}
	options := props.Get(property)
	whole := keySpec{startField: 1, startChar: 1}
	for words := strings.Fields(options); len(words) > 0; words = words[1:] {
		whole.numeric = whole.numeric || words[0] == "-n" || words[0] == "-nr"
		whole.reverse = whole.reverse || words[0] == "-r" || words[0] == "-nr"
		text, isKey := strings.CutPrefix(words[0], "-k")
		if isKey && text == "" && len(words) > 1 {
			words = words[1:]
			text = words[0]
		}
		if !isKey || text == "" {
			continue
		}
		spec, ok := parseKeySpec(text)
		if !ok {
			return keyFields{}, fmt.Errorf("property %s: -k%s is not of the form -kF[.C][nr][,G[.D][nr]], counted from 1", property, text)
		}
		fields.specs = append(fields.specs, spec)
	}
	for i := range fields.specs {
		if spec := &fields.specs[i]; !spec.numeric && !spec.reverse {
			spec.numeric, spec.reverse = whole.numeric, whole.reverse
		}
	}
	if options != "" && len(fields.specs) == 0 {
		fields.specs = []keySpec{whole}
	}
	return fields, nil
}

func parseKeySpec(text string) (keySpec, bool) {
	match := keySpecSyntax().FindStringSubmatch(text)
	if match == nil {
		return keySpec{}, false
	}
	valid := true
	number := func(digits string, fallback int) int {
		if digits == "" {
			return fallback
		}
		n, err := strconv.ParseInt(digits, 10, 32)
		valid = valid && err == nil
		return int(n)
	}
	flags := match[3] + match[6]
	spec := keySpec{
		startField: number(match[1], 1), startChar: number(match[2], 1),
		endField: number(match[4], 0), endChar: number(match[5], 0),
		numeric: strings.Contains(flags, "n"), reverse: strings.Contains(flags, "r"),
	}
	return spec, valid && spec.startChar > 0
}

// cut returns the bytes of key that spec selects, or false if they start past its end.
func (f keyFields) cut(key []byte, spec keySpec) ([]byte, bool) {
	start, _, found := f.locate(key, spec.startField)
	start += spec.startChar - 1
	if !found || start >= len(key) {
		return nil, false
	}
	end := len(key)
	if spec.endField > 0 {
		if position, length, found := f.locate(key, spec.endField); found {
			if spec.endChar > 0 {
				length = spec.endChar
			}
			end = min(end, position+length)
		}
	}
	return key[start:max(start, end)], true
}

// locate returns where Hadoop takes a field to lie. It steps over one byte of
// each separator yet adds the whole separator's length, so it drifts past the
// true place when the separator has several bytes.
func (f keyFields) locate(key []byte, field int) (position, length int, found bool) {
	for ; field > 1; field-- {
		length = bytes.Index(key, f.separator)
		if length < 0 || len(key) == 0 {
			return 0, 0, false
		}
		position += length + len(f.separator)
		key = key[length+1:]
	}
	if length = bytes.Index(key, f.separator); length < 0 {
		length = len(key)
	}
	return position, length, true
}
