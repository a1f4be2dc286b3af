package swar

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
)

func TestSurelyUTF8AgreesWithTheLibrary(t *testing.T) {
	check := func(text string) {
		lines := append(make([]byte, 0, len(text)+1+Overhang), text+"\n\xff"...)[:len(text)+1]
		if want := linesAreUTF8 != nil && utf8.Valid(lines); SurelyUTF8(lines) != want {
			require.Fail(t, "wrong verdict", "%q: want %v", text, want)
		}
	}
	for pair := range 1 << 16 {
		for more := range 3 {
			check(strings.Repeat("x", 60+pair%5) + string([]byte{byte(pair >> 8), byte(pair)}) + "\x80\xbf"[:more])
		}
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range 20_000 {
		var text []byte
		for range random.IntN(90) {
			text = utf8.AppendRune(text, rune(random.IntN(1<<random.IntN(22))))
		}
		if len(text) > 0 && random.IntN(2) == 0 {
			text[random.IntN(len(text))] = byte(random.IntN(256))
		}
		check(string(text))
	}
}
