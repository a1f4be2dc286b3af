package draft

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/switchyard/switchyard/lib/internal/column"
	"github.com/switchyard/switchyard/lib/internal/format/record"
)

// numbers describes a column's values as read with one decimal mark.
type numbers struct {
	failed        bool
	digits, scale int  // the most before and after the mark
	past64Bits    bool // some whole number is
	grouped       bool // some have marks between thousands
	spaced        bool // and those are neither commas nor points
	exponents     bool
	scientific    bool // some exponent has a sign, so the values are no codes such as 12e45
	inexact       bool // as doubles
}

// add reports whether all the values so far are numbers that are written as such: no code has a sign or a zero before it.
func (n *numbers) add(text []byte, mark byte) bool {
	if n.failed {
		return false
	}
	unsigned := bytes.TrimPrefix(text, []byte("-"))
	whole, fraction, exponent, ok := record.CutNumeral(unsigned, mark)
	if n.failed = !ok || len(whole) > 1 && whole[0] == '0' || unsigned[len(unsigned)-1] == mark; n.failed {
		return false
	}
	if bytes.ContainsFunc(whole, isNoDigit) {
		n.grouped, n.spaced = true, n.spaced || !bytes.ContainsAny(whole, ".,")
		whole = bytes.Join(bytes.FieldsFunc(whole, isNoDigit), nil)
	}
	n.digits, n.scale = max(n.digits, len(whole)), max(n.scale, len(fraction))
	const safeInt, safeDouble = 18, 15 // digits
	if len(whole) > safeInt {
		_, err := strconv.ParseInt(string(text[:len(text)-len(unsigned)])+string(whole), 10, 64)
		n.past64Bits = n.past64Bits || err != nil
	}
	hasExponent := bytes.ContainsAny(unsigned, "eE")
	if hasExponent {
		n.exponents, n.scientific = true, n.scientific || bytes.ContainsAny(unsigned, "+-")
	}
	if !n.inexact && (hasExponent || len(whole)+len(fraction) > safeDouble) {
		n.inexact = !survivesAsDouble(whole, fraction, exponent)
	}
	return true
}

func isNoDigit(r rune) bool { return r < '0' || r > '9' }

// survivesAsDouble reports whether a double prints the same digits.
func survivesAsDouble(whole, fraction []byte, exponent int) bool {
	value, err := strconv.ParseFloat(fmt.Sprintf("0%s.%se%d", whole, fraction, exponent), 64)
	printed, _, _ := strings.Cut(strconv.FormatFloat(value, 'e', -1, 64), "e")
	return err == nil && strings.Trim(strings.Replace(printed, ".", "", 1), "0") == strings.Trim(string(whole)+string(fraction), "0")
}

// findMark starts conventions with the decimal mark under which more columns are numbers with places, if any column tells.
func findMark(guesses []*guess) *conventions {
	points, commas := 0, 0
	for _, g := range guesses {
		switch point, comma := &g.numbers[0], &g.numbers[1]; {
		case !g.may(asNumber):
		case comma.failed:
			points++
		case point.failed && comma.scale > 0:
			commas++
		}
	}
	c := &conventions{hasBothMarks: commas > 0 && points > 0}
	if commas > points {
		c.mark = ','
	} else if points > 0 {
		c.mark = '.'
	}
	return c
}

// numberType returns the type of a column of numbers, which is text if none would keep them, and a comment.
func (g *guess) numberType(c *conventions) (t column.Type, comment string) {
	n := &g.numbers[0]
	if c.mark == ',' {
		n = &g.numbers[1]
	}
	needsMark := n.grouped || c.mark == ',' && n.scale > 0
	switch {
	case n.failed, n.spaced && n.scale == 0, needsMark && !g.may(withSettings), n.exponents && !n.scientific && n.scale == 0:
		return t, ""
	case n.grouped && (c.mark == 0 || c.hasBothMarks && !g.numbers[0].failed && !g.numbers[1].failed):
		return t, "the mark here may be for thousands or for places; to read numbers, set decimal_mark and a type"
	case n.exponents || n.digits+n.scale > column.MaxDigits:
		if t.Kind = column.Double; n.inexact {
			return column.Type{}, "as a double, some values would lose digits"
		}
	case n.scale > 0:
		t = column.Type{Kind: column.Decimal, Scale: n.scale}
	case n.past64Bits:
		return t, "too long for an int; decimal(0) would hold it"
	default:
		t.Kind = column.Int
	}
	if c.needsMark = c.needsMark || needsMark; c.mark == 0 && n.scale > 0 && g.may(withSettings) {
		comment = `a guess: if the point marks thousands, set decimal_mark = ","`
	}
	return t, comment
}
