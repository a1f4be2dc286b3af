package jsonl

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/switchyard/switchyard/lib/internal/format"
)

// wholeLines reads each object as the text of a job's one column, because no key in the
// file's head has that column's name. It fails if a later object shows that a key was meant after all.
type wholeLines struct {
	format.Decoder
	path string
	key  []byte // the path's last part, in quotes
}

func newWholeLines(text format.Decoder, name string) wholeLines {
	return wholeLines{text, strings.ToLower(name), []byte(`"` + name[strings.LastIndexByte(name, '.')+1:] + `"`)}
}

func (d wholeLines) Decode(into *format.Block, lines []byte) (rest []byte) {
	rest = d.Decoder.Decode(into, lines)
	if !bytes.Contains(into.Lines, d.key) {
		return rest
	}
	row := 0
	for line := range bytes.Lines(into.Lines) {
		if bytes.Contains(line, d.key) && slices.Contains(Keys(line), d.path) {
			into.Skipped = slices.DeleteFunc(into.Skipped, func(s format.Skip) bool { return s.Row >= row })
			into.Skip(row, fmt.Errorf(`this object has the key %s, though the file's first ones do not; `+
				`set format = "jsonl" to read that key, or format = "text" and escape = "" to read whole lines`, d.path))
			into.SelectRecords()
			break
		}
		row++
	}
	return rest
}
