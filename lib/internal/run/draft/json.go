package draft

import (
	"bytes"
	"slices"
	"strings"

	"github.com/switchyard/switchyard/lib/internal/base/lazy"
	"github.com/switchyard/switchyard/lib/internal/format/jsonl"
	"github.com/switchyard/switchyard/lib/internal/format/record"
)

// jsonDocument matches the start of an array of objects, or of an object that spans lines.
var jsonDocument = lazy.Regexp(`^\s*(\[\s*\{|\{ *\n)\s*"`)

// isJSONLines allows for a few other lines, which are bad records.
func isJSONLines(head []byte) bool {
	objects, others := 0, 0
	for line := range bytes.Lines(head) {
		if len(jsonl.Keys(line)) > 0 {
			objects++
		} else if len(bytes.TrimSpace(line)) > 0 {
			others++
		}
	}
	return objects > 0 && objects >= others
}

// maxMembers is how many keys an object may have before they are taken for data, as in a map by user id.
const maxMembers = 100

// A member is a path into the lines' objects.
type member struct {
	guess
	isObject bool // in some line; its other values are the guess's
}

func (s *survey) readJSON() error {
	var walker jsonl.Walker
	var order []*member
	members := map[string]*member{}
	visit := func(path, value []byte) {
		m := members[string(path)]
		if m == nil {
			if len(order) >= record.MaxFields && slices.Contains(path, '.') || len(order) >= 2*record.MaxFields {
				return
			}
			m = &member{guess: guess{name: string(path), field: len(order)}}
			members[m.name], order = m, append(order, m)
		}
		switch value[0] {
		case 'n':
		case '{':
			m.isObject = true
		case '[':
			m.add(value, 0)
		case '"': // a number in quotes is a code
			m.add(value[1:len(value)-1], asTime|withSettings)
		default:
			m.add(value, asNumber|asBool)
		}
	}
	// A line that is not JSON shows when the job is tried.
	if err := s.eachLine(func(line []byte) { _ = walker.Walk(line, visit) }, func(bool) {}); err != nil {
		return err
	}
	s.set("format", quote("jsonl"), "")
	s.declareAll(leaves(order, members))
	return nil
}

// leaves returns the members that become columns. An object stays whole, as JSON, unless it is always one, with a few keys.
func leaves(order []*member, members map[string]*member) (guesses []*guess) {
	parents := func(path string) (all []*member) {
		for at := strings.LastIndexByte(path, '.'); at >= 0; at = strings.LastIndexByte(path, '.') {
			if path = path[:at]; members[path] != nil && members[path].isObject {
				all = append(all, members[path])
			}
		}
		return all
	}
	keys := map[*member]int{}
	for _, m := range order {
		if above := parents(m.name); len(above) > 0 {
			keys[above[0]]++
		}
	}
	staysWhole := func(m *member) bool { return m.values > 0 || keys[m] == 0 || keys[m] > maxMembers }
	order = slices.DeleteFunc(order, func(m *member) bool {
		return m.isObject && !staysWhole(m) || slices.ContainsFunc(parents(m.name), staysWhole)
	})
	for _, m := range order {
		if m.isObject {
			m.add(nil, 0)
		}
		guesses = append(guesses, &m.guess)
	}
	return guesses
}
