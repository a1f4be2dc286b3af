// Package lazy puts off work that most runs never need, so that the commands start sooner.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp returns a function that compiles a constant pattern when it is first called.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
