// Package streaming holds the rules of Hadoop Streaming's protocol: job
// properties, keys, partitioners, comparators and counters.
package streaming

import "strings"

// Properties are a job's settings. They are keyed by environment name, because
// that is all a task gets to see: "a.b" and "a_b" are one property.
type Properties map[string]string

// Lookup returns a property's value and whether it is set.
func (p Properties) Lookup(name string) (string, bool) {
	value, ok := p[EnvName(name)]
	return value, ok
}

// Get returns a property's value, or "" if it is not set.
func (p Properties) Get(name string) string { return p[EnvName(name)] }

// Set gives a property its value.
func (p Properties) Set(name, value string) { p[EnvName(name)] = value }

// EnvName returns the variable under which Hadoop exports a property.
func EnvName(name string) string {
	return strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, name)
}
