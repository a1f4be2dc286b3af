// Package pattern matches RE2 expressions against lines, as package regexp
// does but several times faster on the expressions that logs call for.
//
// Those are mostly literals and runs of one class of characters, and seldom
// need a second try. So a small backtracking machine takes each run in one
// step. Its effort is limited by the length of the line; past that limit, and
// for anything that it does not model, regexp decides. Time stays linear.
package pattern

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
)

// A Pattern is a compiled expression. It is safe for concurrent use.
type Pattern struct {
	regexp  *regexp.Regexp
	names   []string
	groups  []int         // regexp's number for each name
	program []instruction // nil if only regexp can run it
}

// Compile parses an unanchored expression whose named groups are wanted.
func Compile(expr string) (*Pattern, error) {
	re, err := regexp.Compile(expr)
	if err != nil {
		return nil, err
	}
	p := &Pattern{regexp: re}
	for i, name := range re.SubexpNames() {
		if slices.Contains(p.names, name) {
			return nil, fmt.Errorf("the pattern has two groups named %q", name)
		}
		if name != "" {
			p.names, p.groups = append(p.names, name), append(p.groups, i)
		}
	}
	if len(p.names) == 0 {
		return nil, errors.New("the pattern has no named group, such as (?P<status>\\d+)")
	}
	tree, err := syntax.Parse(expr, syntax.Perl)
	if err != nil {
		return nil, err
	}
	p.program = compile(tree, p.names)
	return p, nil
}

// Names returns the names of the groups, in order.
func (p *Pattern) Names() []string { return p.names }

// A Matcher holds the groups of the last match. It is for one goroutine.
type Matcher struct {
	pattern *Pattern
	bounds  []int // start and end of each named group, or -1
	choices []choice
	effort  int // what is left for this line
}

// NewMatcher returns a Matcher for p.
func (p *Pattern) NewMatcher() *Matcher {
	return &Matcher{pattern: p, bounds: make([]int, 2*len(p.names))}
}

// Match reports whether line holds a match.
func (m *Matcher) Match(line []byte) bool {
	if m.pattern.program != nil {
		if result := m.search(line); result != undecided {
			return result == matched
		}
	}
	found := m.pattern.regexp.FindSubmatchIndex(line)
	if found == nil {
		return false
	}
	for i, group := range m.pattern.groups {
		copy(m.bounds[2*i:], found[2*group:2*group+2])
	}
	return true
}

// Group returns named group i of the line that last matched, and whether it took part.
func (m *Matcher) Group(line []byte, i int) ([]byte, bool) {
	start, end := m.bounds[2*i], m.bounds[2*i+1]
	if start < 0 {
		return nil, false
	}
	return line[start:end], true
}
