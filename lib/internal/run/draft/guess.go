package draft

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/switchyard/switchyard/lib/internal/column"
)

// A guess holds the types that a column's values so far allow.
type guess struct {
	name  string
	field int
	files int // that have it, for a partition

	values   int
	ruledOut kinds
	// numbers has the values as read with each of decimalMarks.
	numbers [2]numbers
	times   times
	// nullWords has a bit for each of those words that the column holds. They are not among its values.
	nullWords uint
	// code is the first value that is digits and yet no number.
	code string
	// stray is the first value that fits no type, if it follows many that do.
	stray string
}

// kinds is a set of what a value may be taken for.
type kinds uint8

const (
	asNumber kinds = 1 << iota
	asTime
	asBool
	// withSettings lets it need decimal_mark, time_format or timezone.
	withSettings

	anyType   = asNumber | asTime | asBool
	anything  = anyType | withSettings
	plainOnly = anyType
)

// nullWords may stand for a missing number or time. The first two are taken for NULL even in text.
var nullWords = []string{"NULL", "null", "NA", "N/A", "n/a", "#N/A", "None", "nil", "-", "0000-00-00", "0000-00-00 00:00:00"}

const sureNullWords = 0b11

// addField takes a field of delimited text, in which an empty number or time is NULL.
func (g *guess) addField(text []byte) {
	if i := slices.Index(nullWords, string(text)); i >= 0 {
		g.nullWords |= 1 << i
	} else if len(text) > 0 {
		g.add(text, anything)
	}
}

func (g *guess) add(text []byte, allowed kinds) {
	g.values++
	if g.ruledOut |= ^allowed; g.isText() {
		return
	}
	if g.ruledOut&asNumber == 0 {
		point, comma := g.numbers[0].add(text, '.'), g.numbers[1].add(text, ',')
		if !point && !comma {
			if g.ruledOut |= asNumber; len(text) > 0 && len(text) < 40 && len(bytes.Trim(text, "+0123456789")) == 0 {
				g.code = string(text)
			}
		}
	}
	if g.ruledOut&asTime == 0 && !g.times.add(text) {
		g.ruledOut |= asTime
	}
	if g.ruledOut&asBool == 0 && !strings.EqualFold(string(text), "true") && !strings.EqualFold(string(text), "false") {
		g.ruledOut |= asBool
	}
	const many, shown = 5, 40
	if g.isText() && g.values > many {
		g.stray = string(text[:min(len(text), shown)])
	}
}

func (g *guess) isText() bool { return g.ruledOut&anyType == anyType }

func (g *guess) may(k kinds) bool { return g.values > 0 && g.ruledOut&k == 0 }

// conventions are the settings that an input's columns share.
type conventions struct {
	mark byte // 0 unless some column shows it
	// hasBothMarks means that some other column shows the other.
	hasBothMarks bool
	// needsMark means that some column cannot be read unless decimal_mark is set.
	needsMark   bool
	zone        *string
	timeFormats []string
}

// declare gives a column its type, and adds the settings that this needs.
func (g *guess) declare(c *conventions) declaration {
	d := declaration{name: g.name, looksTyped: g.code != ""}
	switch {
	case g.values == 0:
		d.comment = "a guess: it has no values"
	case g.may(asBool):
		d.Kind = column.Bool
	case g.may(asNumber):
		d.Type, d.comment = g.numberType(c)
		d.looksTyped = true
	case g.may(asTime):
		d.Kind, d.comment = g.timeKind(c)
	case g.code != "":
		d.comment = fmt.Sprintf("as a number, %s would change", g.code)
	case g.stray != "":
		d.looksTyped, d.comment = true, fmt.Sprintf("it would have a type but for values such as %q", g.stray)
	}
	return d
}

// declareAll gives an input its columns, and the settings by which their values are read.
func (d *Draft) declareAll(guesses []*guess) {
	guesses = d.usable(guesses)
	nulls := settleNulls(guesses)
	c := findMark(guesses)
	for _, g := range guesses {
		d.columns = append(d.columns, g.declare(c))
	}
	if len(nulls) > 0 {
		d.set("null", "["+strings.Join(append(nulls, quote(`\N`)), ", ")+"]", "a guess: it stands among numbers or times")
	}
	if c.needsMark {
		d.set("decimal_mark", quote(string(c.mark)), "a guess; the other mark is taken to group thousands")
	}
	if c.zone != nil && *c.zone != "" {
		d.set("timezone", quote(*c.zone), "the offset that the times have, so that they stay as written")
	}
	if len(c.timeFormats) > 0 {
		d.set("time_format", "{ "+strings.Join(c.timeFormats, ", ")+" }", "a guess: no other order of day and month fits")
	}
}

// settleNulls returns, quoted, the words that are to mean NULL. The setting holds for every column, so
// a word that some text holds too, as NA may for Namibia, makes text of the other columns instead.
func settleNulls(guesses []*guess) (words []string) {
	var inTyped uint
	for settled := false; !settled; {
		var inText uint
		inTyped, settled = 0, true
		c := findMark(guesses)
		isText := make([]bool, len(guesses))
		for i, g := range guesses {
			if isText[i] = g.declare(c).Kind == column.Text; isText[i] {
				inText |= g.nullWords &^ sureNullWords
			}
		}
		for i, g := range guesses {
			if !isText[i] && g.nullWords&inText != 0 {
				g.ruledOut, settled = anyType, false
			} else if !isText[i] {
				inTyped |= g.nullWords
			}
		}
	}
	for i, word := range nullWords {
		if inTyped>>i&1 != 0 {
			words = append(words, quote(word))
		}
	}
	return words
}
