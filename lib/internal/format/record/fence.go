package record

import (
	"bytes"
	"errors"
	"slices"

	"github.com/switchyard/switchyard/lib/internal/base/lazy"
)

// codeFence allows for a language and a file's name, and for the delimiters with which a spreadsheet pads a line.
var codeFence = lazy.Regexp("^(```+[\\w+.:/={}\" -]*[,;|\t]*|~~~+ ?\\w*)$")

var errInnerFence = errors.New("this Markdown code fence has text below it, which could pass for records; " +
	"keep only the lines of the table")

// IsFence reports whether a line opens or closes a block of code in Markdown, as round a table that was copied from a page.
func IsFence(line []byte) bool {
	line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte(byteOrderMark)))
	return len(line) >= 3 && (line[0] == '`' || line[0] == '~') && codeFence().Match(line)
}

// OpensWithFence reports whether the first line that is not blank is a fence.
func OpensWithFence(head []byte) bool {
	first, _, _ := bytes.Cut(bytes.TrimSpace(head), []byte("\n"))
	return IsFence(first)
}

// isFence leaves out what may be a row: one that the delimiter cuts, or that a job wrote.
func (f *Format) isFence(line []byte) bool {
	return IsFence(line) && !f.isOwn() && (f.Delimiter == "" || !bytes.Contains(bytes.TrimRight(line, ",;|\t "), []byte(f.Delimiter)))
}

// dropFences blanks the fences of a file that opens with one, and returns how many lines there are down to that.
// A job that has no columns reads lines and not a table, so its fences stay.
func dropFences(f *Format, head []byte, lines [][]byte) (top int) {
	if len(f.Columns) == 0 || !OpensWithFence(head) {
		return 0
	}
	first := slices.IndexFunc(lines, func(line []byte) bool { return len(bytes.TrimSpace(line)) > 0 })
	if first < 0 || !f.isFence(lines[first]) {
		return 0
	}
	for i, line := range lines {
		if f.isFence(line) {
			lines[i] = nil
		}
	}
	return first + 1
}

// strayFence judges a fence that is not at either end of the file. In a list of single values it is one of them.
func (p *Parser) strayFence() error {
	switch {
	case p.fenced:
		return errInnerFence
	case p.usual > 1:
		return &BadRecord{Cause: excerpt(p.line) + " is a Markdown code fence; keep only the lines of the table"}
	}
	return nil
}
