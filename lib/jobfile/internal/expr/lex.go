package expr

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/switchyard/switchyard/lib/jobfile/internal/spec"
)

type tokenKind uint8

const (
	endToken    tokenKind = iota
	wordToken             // a keyword or a name
	nameToken             // a name in backticks
	textToken             // 'text'
	numberToken           // -1.5
	valueToken            // a job property outside quotes
	signToken             // ( ) , * or a comparison
)

type token struct {
	kind tokenKind
	text string
}

func (t token) String() string {
	switch t.kind {
	case endToken:
		return "the end"
	case valueToken:
		return fmt.Sprintf("a job property (%q), which is always a value", t.text)
	default:
		return fmt.Sprintf("%q", t.text)
	}
}

// A lexer reads characters. Each job property is one negative character, so
// that nothing inside it can end a string or start a keyword.
type lexer struct {
	rest       []rune
	properties []string
}

func lex(pieces []spec.Piece) ([]token, error) {
	var l lexer
	for _, piece := range pieces {
		if piece.Property {
			l.rest, l.properties = append(l.rest, ^rune(len(l.properties))), append(l.properties, piece.Text)
		} else {
			l.rest = append(l.rest, []rune(piece.Text)...)
		}
	}
	var tokens []token
	for {
		if l.take(unicode.IsSpace); len(l.rest) == 0 {
			return append(tokens, token{}), nil
		}
		t, err := l.next()
		if err != nil {
			return nil, err
		}
		tokens = append(tokens, t)
	}
}

func (l *lexer) next() (token, error) {
	switch c := l.rest[0]; {
	case c == '\'':
		return l.quoted(textToken)
	case c == '`':
		return l.quoted(nameToken)
	case c == '"':
		return token{}, errors.New("write text as 'text', and a name with odd characters as `name`")
	case strings.ContainsRune("(),*", c):
		return token{signToken, l.spell(1)}, nil
	case isComparison(c):
		return token{signToken, l.take(isComparison)}, nil
	case c != '-' && c != '+' && !inWord(c):
		return token{}, fmt.Errorf("unexpected %q; put a name with such characters in backticks", c)
	}
	before := l.rest
	text := l.spell(1) + l.take(inWord)
	for _, c := range before[:len(before)-len(l.rest)] {
		if c < 0 {
			return token{valueToken, text}, nil
		}
	}
	if isNumber(text) {
		return token{numberToken, text}, nil
	}
	if text[0] == '-' || text[0] == '+' {
		return token{}, fmt.Errorf("unexpected %q; there is no arithmetic, and a name with such characters goes in backticks", text[0])
	}
	return token{wordToken, text}, nil
}

// quoted reads up to the closing quote. Two in a row stand for one.
func (l *lexer) quoted(kind tokenKind) (token, error) {
	quote, text := l.rest[0], ""
	for {
		l.rest = l.rest[1:]
		if text += l.take(func(c rune) bool { return c != quote }); len(l.rest) == 0 {
			return token{}, fmt.Errorf("a %c is never closed", quote)
		}
		if l.rest = l.rest[1:]; len(l.rest) == 0 || l.rest[0] != quote {
			return token{kind, text}, nil
		}
		text += string(quote)
	}
}

func (l *lexer) take(wanted func(rune) bool) string {
	n := 0
	for n < len(l.rest) && wanted(l.rest[n]) {
		n++
	}
	return l.spell(n)
}

// spell consumes n characters and returns their text.
func (l *lexer) spell(n int) string {
	var b strings.Builder
	for _, c := range l.rest[:n] {
		if c < 0 {
			b.WriteString(l.properties[^c])
		} else {
			b.WriteRune(c)
		}
	}
	l.rest = l.rest[n:]
	return b.String()
}

func isComparison(c rune) bool { return c == '<' || c == '>' || c == '=' || c == '!' }

func inWord(c rune) bool {
	return c < 0 || c == '_' || c == '.' || unicode.In(c, unicode.Letter, unicode.Digit, unicode.Mark)
}

// isNumber reports whether text is digits, with at most one point and a leading sign.
func isNumber(text string) bool {
	if strings.HasPrefix(text, "-") || strings.HasPrefix(text, "+") {
		text = text[1:]
	}
	digits := strings.Replace(text, ".", "", 1)
	return digits != "" && strings.Trim(digits, "0123456789") == ""
}
