package pattern

import (
	"math"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

type op uint8

const (
	opLiteral op = iota // text
	opRun               // least to most characters of a class
	opMark              // note the position as bound number arg
	opFork              // go on, and failing that go to step arg; the other way round if lazy
	opJump              // go to step arg
	opAssert            // the position is an edge of kind arg
	opAccept
)

// An instruction is one step of the program.
type instruction struct {
	op   op
	arg  int
	text []byte

	class       *class
	least, most int
	lazy        bool
	// final means that what follows a run cannot start with one of its
	// characters, so that giving some back would never help.
	final bool
	// guarded means that a mark may be passed by, so backtracking must undo it.
	guarded bool
}

const (
	unlimited = math.MaxInt32
	mostSteps = 2000
)

// A class is a set of characters.
type class struct {
	ascii  [256]bool // false from 0x80 on
	ranges []rune    // pairs of first and last
	wide   bool      // it holds every character from 0x80 on
	except int       // if it holds all but one ASCII character, that one; else -1
}

func newClass(ranges ...rune) *class {
	c := &class{ranges: ranges, except: -1}
	for r := range rune(utf8.RuneSelf) {
		c.ascii[r] = c.holds(r)
	}
	n := len(ranges)
	c.wide = n > 0 && ranges[n-2] <= utf8.RuneSelf && ranges[n-1] == unicode.MaxRune
	if first := slices.Index(c.ascii[:], false); c.wide && first < utf8.RuneSelf && !slices.Contains(c.ascii[first+1:utf8.RuneSelf], false) {
		c.except = first
	}
	return c
}

func (c *class) holds(r rune) bool {
	i, found := slices.BinarySearch(c.ranges, r)
	return found || i%2 == 1
}

// classOf returns the class of an expression that matches one character, or nil.
func classOf(re *syntax.Regexp) *class {
	switch {
	case re.Op == syntax.OpCharClass:
		return newClass(re.Rune...)
	case re.Op == syntax.OpAnyChar:
		return newClass(0, unicode.MaxRune)
	case re.Op == syntax.OpAnyCharNotNL:
		return newClass(0, '\n'-1, '\n'+1, unicode.MaxRune)
	case re.Op == syntax.OpLiteral && len(re.Rune) == 1:
		return caseVariants(re.Rune[0], re.Flags)
	}
	return nil
}

func caseVariants(r rune, flags syntax.Flags) *class {
	ranges := []rune{r, r}
	for other := unicode.SimpleFold(r); flags&syntax.FoldCase != 0 && other != r; other = unicode.SimpleFold(other) {
		ranges = append(ranges, other, other)
	}
	slices.Sort(ranges)
	return newClass(ranges...)
}

var assertions = map[syntax.Op]syntax.EmptyOp{
	syntax.OpBeginText: syntax.EmptyBeginText, syntax.OpEndText: syntax.EmptyEndText,
	syntax.OpBeginLine: syntax.EmptyBeginLine, syntax.OpEndLine: syntax.EmptyEndLine,
	syntax.OpWordBoundary: syntax.EmptyWordBoundary, syntax.OpNoWordBoundary: syntax.EmptyNoWordBoundary,
}

type compiler struct {
	steps    []instruction
	names    []string
	optional int // how many forks enclose the next step
	failed   bool
}

// compile returns nil for an expression that the machine does not model.
func compile(re *syntax.Regexp, names []string) []instruction {
	c := compiler{names: names}
	c.add(re)
	c.emit(instruction{op: opAccept})
	if c.failed {
		return nil
	}
	for i := range c.steps {
		if s := &c.steps[i]; s.op == opRun {
			s.final = s.least == s.most || !s.lazy && c.excludes(i+1, s.class)
			s.lazy = s.lazy && !s.final
		}
	}
	return c.steps
}

// excludes reports whether the steps from i on never need a character of class first.
func (c *compiler) excludes(i int, class *class) bool {
	for c.steps[i].op == opMark {
		i++
	}
	switch next := &c.steps[i]; next.op {
	case opLiteral:
		r, _ := utf8.DecodeRune(next.text)
		return !class.holds(r)
	case opRun:
		return next.least > 0 && disjoint(class, next.class)
	case opAssert:
		return syntax.EmptyOp(next.arg) == syntax.EmptyEndText
	default:
		return next.op == opAccept
	}
}

func disjoint(a, b *class) bool {
	for i := 0; i < len(a.ranges); i += 2 {
		if j, found := slices.BinarySearch(b.ranges, a.ranges[i]); found || j%2 == 1 || j < len(b.ranges) && b.ranges[j] <= a.ranges[i+1] {
			return false
		}
	}
	return true
}

func (c *compiler) emit(s instruction) int {
	c.steps = append(c.steps, s)
	c.failed = c.failed || len(c.steps) > mostSteps
	return len(c.steps) - 1
}

func (c *compiler) add(re *syntax.Regexp) {
	if c.failed {
		return
	}
	switch re.Op {
	case syntax.OpEmptyMatch:
	case syntax.OpLiteral:
		c.literal(re)
	case syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		c.emit(instruction{op: opRun, class: classOf(re), least: 1, most: 1})
	case syntax.OpConcat:
		for _, sub := range re.Sub {
			c.add(sub)
		}
	case syntax.OpCapture:
		c.capture(re)
	case syntax.OpAlternate:
		c.alternate(re.Sub)
	case syntax.OpQuest:
		c.repeat(re, 0, 1)
	case syntax.OpStar:
		c.repeat(re, 0, unlimited)
	case syntax.OpPlus:
		c.repeat(re, 1, unlimited)
	case syntax.OpRepeat:
		if re.Max < 0 {
			c.repeat(re, re.Min, unlimited)
		} else {
			c.repeat(re, re.Min, re.Max)
		}
	default:
		edge, known := assertions[re.Op]
		c.failed = !known
		c.emit(instruction{op: opAssert, arg: int(edge)})
	}
}

func (c *compiler) literal(re *syntax.Regexp) {
	// U+FFFD also matches bytes that are not UTF-8.
	plain := !slices.ContainsFunc(re.Rune, func(r rune) bool { return r == utf8.RuneError || !utf8.ValidRune(r) })
	if plain && re.Flags&syntax.FoldCase == 0 {
		c.emit(instruction{op: opLiteral, text: []byte(string(re.Rune))})
		return
	}
	for _, r := range re.Rune {
		c.emit(instruction{op: opRun, class: caseVariants(r, re.Flags), least: 1, most: 1})
	}
}

func (c *compiler) capture(re *syntax.Regexp) {
	i := slices.Index(c.names, re.Name)
	if i < 0 {
		c.add(re.Sub[0])
		return
	}
	c.emit(instruction{op: opMark, arg: 2 * i, guarded: c.optional > 0})
	c.add(re.Sub[0])
	c.emit(instruction{op: opMark, arg: 2*i + 1, guarded: c.optional > 0})
}

func (c *compiler) alternate(subs []*syntax.Regexp) {
	c.optional++
	var exits []int
	for _, sub := range subs[:len(subs)-1] {
		fork := c.emit(instruction{op: opFork})
		c.add(sub)
		exits = append(exits, c.emit(instruction{op: opJump}))
		c.steps[fork].arg = len(c.steps)
	}
	c.add(subs[len(subs)-1])
	c.land(exits)
	c.optional--
}

func (c *compiler) repeat(re *syntax.Regexp, least, most int) {
	sub, lazy := re.Sub[0], re.Flags&syntax.NonGreedy != 0
	if class := classOf(sub); class != nil {
		c.emit(instruction{op: opRun, class: class, least: least, most: most, lazy: lazy})
		return
	}
	if most > 1 && mayBeEmpty(sub) { // where RE2 and backtracking part ways
		c.failed = true
		return
	}
	for range least {
		c.add(sub)
	}
	c.optional++
	var exits []int
	for n := least; n < most && !c.failed; n++ {
		exits = append(exits, c.emit(instruction{op: opFork, lazy: lazy}))
		c.add(sub)
		if most == unlimited {
			c.emit(instruction{op: opJump, arg: exits[0]})
			break
		}
	}
	c.land(exits)
	c.optional--
}

// land points the given forks and jumps at the next step.
func (c *compiler) land(from []int) {
	for _, i := range from {
		c.steps[i].arg = len(c.steps)
	}
}

func mayBeEmpty(re *syntax.Regexp) bool {
	switch re.Op {
	case syntax.OpLiteral, syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return false
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		return !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !mayBeEmpty(sub) })
	case syntax.OpAlternate:
		return slices.ContainsFunc(re.Sub, mayBeEmpty)
	case syntax.OpRepeat:
		return re.Min == 0 || mayBeEmpty(re.Sub[0])
	default:
		return true
	}
}
