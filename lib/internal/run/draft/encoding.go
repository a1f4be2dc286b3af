package draft

import (
	"bytes"
	"fmt"
	"regexp"
	"unicode/utf8"

	"golang.org/x/text/encoding"

	"github.com/switchyard/switchyard/lib/internal/base/lazy"
	"github.com/switchyard/switchyard/lib/internal/format/record"
)

type guessedEncoding struct {
	encoding.Encoding // nil for UTF-8
	name, comment     string
}

func linesNotUTF8(lines []byte) (foreign []byte) {
	for line := range bytes.Lines(lines) {
		if !utf8.Valid(line) {
			foreign = append(foreign, line...)
		}
	}
	return foreign
}

// Bytes cannot prove an encoding, so each is tried for a sign of its script, and the comment shows the result.
var (
	scripts = []struct {
		name string
		sign *regexp.Regexp
	}{
		{"shift_jis", regexp.MustCompile(`[ぁ-ヶ]{2}`)},
		{"gb18030", regexp.MustCompile(`\p{Han}{2}`)},
	}
	foreignWord = lazy.Regexp(`\pL{0,12}[^\x00-\x7f]\pL{0,12}`)
)

// guessEncoding takes some lines that are not UTF-8, if there are any.
func guessEncoding(lines []byte) guessedEncoding {
	if lines == nil {
		return guessedEncoding{}
	}
	decode := func(name string) (guessedEncoding, []byte) {
		enc, _ := record.LookupEncoding(name)    // the names are known
		text, _ := enc.NewDecoder().Bytes(lines) // what does not decode becomes U+FFFD
		return guessedEncoding{enc, name, fmt.Sprintf("a guess: it is not UTF-8; change this unless %q reads right", foreignWord().Find(text))}, text
	}
	for _, script := range scripts {
		if guessed, text := decode(script.name); script.sign.Match(text) && !bytes.ContainsRune(text, utf8.RuneError) {
			return guessed
		}
	}
	guessed, _ := decode("latin1")
	return guessed
}
