package input

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/switchyard/switchyard/lib/internal/base/lazy"
	"github.com/switchyard/switchyard/lib/internal/storage/store"
)

// maxAlternatives bounds what nested {a,b} groups may multiply to.
const maxAlternatives = 100_000

// glob returns what matches one of Hadoop's globs, in path order.
func glob(r *store.Resolver, pattern string) ([]entry, error) {
	alternatives, err := expandBraces(nil, pattern)
	if err != nil {
		return nil, err
	}
	var matches []entry
	for _, alternative := range alternatives {
		found, err := walk(r, alternative)
		if err != nil {
			return nil, err
		}
		matches = append(matches, found...)
	}
	slices.SortStableFunc(matches, func(a, b entry) int { return cmp.Compare(a.path, b.path) })
	return slices.CompactFunc(matches, func(a, b entry) bool { return a.path == b.path && a.fs == b.fs }), nil
}

// walk matches a glob without braces, one part of the path at a time.
func walk(r *store.Resolver, pattern string) ([]entry, error) {
	root, parts := unescape(pattern), []string(nil)
	if wild := indexUnescaped(pattern, "*?["); wild >= 0 {
		cut := strings.LastIndexByte(pattern[:wild], '/') + 1
		root, parts = unescape(pattern[:cut]), strings.FieldsFunc(pattern[cut:], func(c rune) bool { return c == '/' })
	}
	start := root
	if parts != nil {
		start = cmp.Or(root, ".")
	}
	system, abs, err := r.Resolve(start)
	if err != nil {
		return nil, err
	}
	info, err := system.Stat(abs)
	if missing(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	matches := []entry{{system, abs, root, info}}
	for _, part := range parts {
		if matches, err = descend(matches, part); err != nil {
			return nil, err
		}
	}
	return matches, nil
}

// descend returns the entries of parents whose names match part.
func descend(parents []entry, part string) ([]entry, error) {
	var matches []entry
	part = strings.ReplaceAll(part, "[!", "[^")
	for _, parent := range parents {
		if !parent.info.Dir {
			continue
		}
		infos, err := parent.fs.List(parent.path)
		if err != nil {
			return nil, err
		}
		for _, info := range infos {
			if ok, err := path.Match(part, info.Name); err != nil {
				return nil, err
			} else if ok {
				matches = append(matches, parent.child(info))
			}
		}
	}
	return matches, nil
}

// expandBraces appends every expansion of pattern's {a,b} groups to dst.
func expandBraces(dst []string, pattern string) ([]string, error) {
	open := indexUnescaped(pattern, "{")
	if open < 0 {
		if len(dst) == maxAlternatives {
			return nil, fmt.Errorf("the braces give more than %d paths", maxAlternatives)
		}
		return append(dst, pattern), nil
	}
	rest := pattern[open+1:]
	end := indexOutsideBraces(rest, '}')
	if end < 0 {
		return nil, errors.New("a { is never closed")
	}
	var err error
	for _, choice := range SplitList(rest[:end]) {
		if dst, err = expandBraces(dst, pattern[:open]+choice+rest[end+1:]); err != nil {
			return nil, err
		}
	}
	return dst, nil
}

// SplitList cuts an -input argument at the commas that are outside braces.
func SplitList(s string) []string {
	var items []string
	for {
		comma := indexOutsideBraces(s, ',')
		if comma < 0 {
			return append(items, s)
		}
		items, s = append(items, s[:comma]), s[comma+1:]
	}
}

func indexOutsideBraces(s string, want byte) int {
	for i, depth := 0, 0; i < len(s); i++ {
		switch {
		case s[i] == want && depth == 0:
			return i
		case s[i] == '\\':
			i++
		case s[i] == '{':
			depth++
		case s[i] == '}' && depth > 0:
			depth--
		}
	}
	return -1
}

func indexUnescaped(s, chars string) int {
	for i := 0; i < len(s); i++ {
		if s[i] == '\\' {
			i++
		} else if strings.IndexByte(chars, s[i]) >= 0 {
			return i
		}
	}
	return -1
}

var syntax = lazy.Regexp(`[\\*?\[\]{},]`)

// Literal returns the -input argument that matches only this path.
func Literal(path string) string { return syntax().ReplaceAllString(path, `\$0`) }

var escaped = lazy.Regexp(`(?s)\\(.)`)

func unescape(s string) string { return escaped().ReplaceAllString(s, "$1") }
