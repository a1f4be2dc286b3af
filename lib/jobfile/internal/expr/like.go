package expr

import (
	"bytes"
	"unicode/utf8"
)

// A likePart is a stretch of a like pattern: literal text, or one wildcard.
type likePart struct {
	text     []byte
	wildcard byte // '%', '_' or 0
}

// compileLike returns a matcher for SQL's like, in which letter case counts.
// A backslash makes the next character literal.
func compileLike(pattern string) func(text []byte) bool {
	var parts []likePart
	for i := 0; i < len(pattern); i++ {
		c := pattern[i]
		if c == '%' || c == '_' {
			parts = append(parts, likePart{wildcard: c})
			continue
		}
		if c == '\\' && i+1 < len(pattern) {
			i++
		}
		if len(parts) == 0 || parts[len(parts)-1].wildcard != 0 {
			parts = append(parts, likePart{})
		}
		last := &parts[len(parts)-1]
		last.text = append(last.text, pattern[i])
	}
	return func(text []byte) bool { return matchLike(parts, text) }
}

// matchLike only ever goes back to the latest %, which can absorb whatever an earlier one could.
func matchLike(parts []likePart, text []byte) bool {
	var (
		afterPercent []likePart
		absorbedTo   []byte
	)
	for len(parts) > 0 || len(text) > 0 {
		switch {
		case len(parts) == 1 && parts[0].wildcard == '%':
			return true
		case len(parts) > 0 && parts[0].wildcard == '%':
			parts = parts[1:]
			afterPercent, absorbedTo = parts, text
		case len(parts) > 0 && parts[0].wildcard == '_' && len(text) > 0:
			parts, text = parts[1:], dropCharacter(text)
		case len(parts) > 0 && parts[0].wildcard == 0 && bytes.HasPrefix(text, parts[0].text):
			parts, text = parts[1:], text[len(parts[0].text):]
		case len(absorbedTo) == 0:
			return false
		default:
			absorbedTo = dropCharacter(absorbedTo)
			skip := bytes.Index(absorbedTo, afterPercent[0].text)
			if skip < 0 {
				return false
			}
			absorbedTo = absorbedTo[skip:]
			parts, text = afterPercent, absorbedTo
		}
	}
	return true
}

func dropCharacter(text []byte) []byte {
	_, size := utf8.DecodeRune(text)
	return text[size:]
}
