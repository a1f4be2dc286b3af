package record

import (
	"bytes"
	"errors"

	"golang.org/x/text/encoding"

	"github.com/switchyard/switchyard/lib/internal/column"
	"github.com/switchyard/switchyard/lib/internal/storage/input"
)

const byteOrderMark = "\ufeff"

var errLaterBOM = errors.New("a byte-order mark says that UTF-8 starts here, but the lines above are in the declared encoding; " +
	"give files with different encodings as separate inputs")

// A Parser reads consecutive lines of one file. It is for one goroutine.
type Parser struct {
	layout
	part      *input.Part
	converter *Converter
	splitter  splitter
	unescaper *splitter   // nil unless backslashes may or may not be escapes
	names     *nameFilter // nil if a header could never pass for a record
	matcher   *matcher    // nil without a pattern
	nullWords bool        // a text may be a word for NULL

	next int // the number of the next line from 0, as long as it is below top
	top  int // lines that are known by their position

	atTail       bool
	foot         *foot  // nil unless the task's last lines need a closer look
	footerAdvice string // set from the first line that looks like a footer

	values     []column.Value // of the line that is parsed into a batch
	line       []byte
	startsFile bool // the line had a byte-order mark
	lostMark   bool // the next line has lost a U+FEFF that was data, for starting the file

	// doubtfulEdge marks the bytes which, at either end of a field, may mean
	// quotes, padding or NULL, and doubtfulStart those that make a line slow.
	doubtfulEdge, doubtfulStart [256]bool
	doubtfulDigits              bool
}

// NewParser returns a Parser for the lines of one part of a file. Parsers agree
// on every line, wherever their parts begin and end.
func NewParser(f *Format, part *input.Part) (*Parser, error) {
	dialect, multiline := f.dialectOf(part.Format)
	f = f.In(dialect)
	if err := f.FollowBOM(part); err != nil {
		return nil, err
	}
	if err := checkIsText(f, part.Head); err != nil {
		return nil, err
	}
	if f.Pattern != nil {
		return &Parser{layout: layout{format: f}, part: part, converter: NewConverter(f), matcher: newMatcher(f)}, nil
	}
	l, err := settle(f, withoutFooter(f, part.Head))
	if err != nil {
		return nil, err
	}
	p := &Parser{
		layout: *l, part: part, converter: NewConverter(l.format), splitter: newSplitter(l.format, l.delimiter),
		names: newNameFilter(l.format, l), nullWords: l.mayMissNulls(),
		next: part.Before, top: max(l.dataStart, l.strayTitle),
	}
	p.splitter.multiline = multiline
	if l.mayEscape {
		p.unescaper = new(p.splitter.variant())
		p.unescaper.escapes = true
	}
	if f.isOwn() && !f.isOwnCSV() && part.Before == 0 && part.HasBOM != nil {
		p.lostMark, err = part.HasBOM()
	}
	p.prepareBlocks()
	p.watchForMarkup()
	return p, err
}

// FollowBOM lets a file's byte-order mark overrule the declared encoding.
func (f *Format) FollowBOM(part *input.Part) (err error) {
	if f.Encoding == nil || f.Encoding == encoding.Nop {
		return nil
	}
	marked := hasPrefix(part.Head, byteOrderMark)
	if !marked && part.HasBOM != nil {
		marked, err = part.HasBOM()
	}
	if marked {
		f.Encoding = nil
	}
	return err
}

// Parse reads the next line into the columns' slots in values. For a line that
// is not a record it returns ErrNotData, ErrUnmatched or a *BadRecord. Any other
// error means that the rest of the file cannot be trusted.
func (p *Parser) Parse(line []byte, values []column.Value) error {
	if p.watchForFoot(); p.foot != nil {
		return p.parseFoot(line, values)
	}
	return p.parseBody(line, values)
}

func (p *Parser) parseBody(line []byte, values []column.Value) error {
	if p.next >= p.top {
		return p.parseAny(line, values)
	}
	if p.next++; p.next <= p.dataStart || errors.Is(p.parseAny(line, values), ErrNotData) {
		return ErrNotData
	}
	if p.format.Comment == "" && hasPrefix(p.line, "#") {
		return &BadRecord{Cause: excerpt(p.line) + " looks like a title. " + commentAdvice}
	}
	return &BadRecord{Cause: excerpt(p.line) + " looks like a title; remove it, or set header = true if a header follows it"}
}

// Line returns the last record's line in UTF-8, without a byte-order mark.
func (p *Parser) Line() []byte { return p.line }

func (p *Parser) parseAny(raw []byte, values []column.Value) (err error) {
	if !p.format.isOwn() {
		raw, p.startsFile = bytes.CutPrefix(raw, []byte(byteOrderMark))
		if hasUTF16Mark(raw) && isUTF16(raw) {
			return errUTF16
		}
	} else if p.lostMark {
		raw, p.lostMark = append([]byte(byteOrderMark), raw...), false
	}
	switch p.line = p.converter.Decode(raw); {
	case p.startsFile && p.converter.decoder != nil:
		return errLaterBOM
	case p.format.isComment(p.line):
		return ErrNotData
	case p.matcher != nil:
		err = p.parseMatch(values)
	case p.subheader.isRule(p.line), p.format.Units == HasUnits && p.subheader.isUnits(p.line):
		return ErrNotData
	case p.subheader.isUnits(p.line):
		return p.refuseUnits(p.parseFields(values))
	default:
		err = p.parseFields(values)
	}
	switch {
	case err != nil && !errors.Is(err, ErrNotData) && p.format.isBinary(raw):
		return blameBinary(err)
	case err == nil && p.format.WholeLine && p.converter.decoder != nil && p.converter.checkText(p.line) != nil:
		return &BadRecord{Cause: "the line " + errUndecodable.Error()}
	}
	return err
}

func (p *Parser) parseFields(values []column.Value) error {
	fields, err := p.splitter.split(p.line)
	switch {
	case err != nil:
		return p.explain(err)
	case p.format.isBlank(fields) && (!p.format.dumped() || p.least > 1 && !p.format.Ragged):
		return ErrNotData
	case p.headless:
		return errNoHeader
	case (len(fields) == 1 || p.fenced) && p.format.isFence(p.line) && p.strayFence() != nil:
		return p.strayFence()
	case p.names.mayHoldAny(fields):
		if verdict := p.laterHeader(fields); verdict != nil {
			return verdict
		}
	}
	if fields, err = p.fitWidth(fields); err == nil {
		err = p.converter.Convert(p.columns, fields, values)
	}
	if err != nil {
		if verdict := p.laterHeader(fields); verdict != nil {
			return verdict
		}
		return p.explain(err)
	}
	if p.nullWords {
		err = p.checkNulls(fields)
	}
	if err == nil && p.unescaper != nil {
		err = p.checkEscapes(fields)
	}
	return err
}
