package task

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/switchyard/switchyard/lib/internal/storage/input"
)

// Part describes the task's file. It is valid until the task ends.
func (m *Map) Part() (*input.Part, error) {
	head, err := m.Head()
	m.part.Name, m.part.Head, m.part.Before = m.Origin.File, head.Lines, head.Before
	m.part.HasBOM, m.part.After = m.hasBOM, m.linesAfter
	if err == nil && m.Origin.Format != nil {
		m.part.Format, err = m.Origin.Format()
	}
	return &m.part, err
}

// split returns the task's split, or nil if its feed reads all that there is.
func (m *Map) split() (*input.Split, error) {
	if m.Origin.Split == nil {
		return nil, nil
	}
	return m.Origin.Split()
}

func (m *Map) hasBOM() (bool, error) {
	split, err := m.split()
	if split == nil {
		return m.feed != nil && m.feed.reader.SawBOM(), err
	}
	return split.File.HasBOM()
}

var errSplitFooter = errors.New("a footer cannot be found in one split of a compressed file; " +
	"set mapreduce.input.fileinputformat.split.minsize to the size of the largest file")

func (m *Map) linesAfter() (lines []byte, far bool, err error) {
	split, err := m.split()
	if split == nil || split.Length == 0 || split.Start+split.Length >= split.File.Size {
		return nil, false, err
	}
	foot := footHolder{lines: m.Job.Inputs[m.Input].Foot}
	if !split.File.Splittable() {
		if foot.lines > 1 {
			return nil, false, errSplitFooter
		}
		return nil, true, nil
	}
	end := split.Start + split.Length
	reader, err := input.Split{File: split.File, Start: end, Length: split.File.Size - end}.Open()
	if err != nil {
		return nil, false, err
	}
	defer reader.Close()
	if m.feed != nil {
		reader.Lease = &m.feed.lease
	}
	lines, last, err := foot.next(reader.Next)
	switch {
	case errors.Is(err, io.EOF):
		return nil, false, nil
	case err != nil:
		return nil, false, fmt.Errorf("reading the file's last lines: %w", err)
	case !last:
		return nil, true, nil
	}
	return lines, false, nil
}

// A footHolder passes blocks on, but keeps back the lines that may be the foot of
// the file, so that they come in one last block.
type footHolder struct {
	lines int // as input.FootStart counts them; 0 keeps nothing back

	held, spare []byte
	ready, rest []byte // the two ends of a block that is still the reader's
	searched    int    // the size of held when it last had no more than a foot
	overflowed  bool
}

const maxFoot = 2 * input.DefaultMaxLine

var errLongFoot = fmt.Errorf("the footer and the blank lines round it have more than %d MiB", maxFoot>>20)

// next returns a block that is valid until the next call, and whether it is the last. The errors of read must stick.
func (h *footHolder) next(read func() ([]byte, error)) (block []byte, last bool, err error) {
	if h.lines == 0 {
		block, err = read()
		return block, false, err
	}
	if h.ready != nil {
		block, h.held, h.ready = h.ready, append(h.held, h.rest...), nil
		return block, false, nil
	}
	for block, err := range input.Blocks(read) {
		if err != nil && len(h.held) > 0 {
			return h.release(len(h.held)), false, nil // the error comes again
		} else if err != nil {
			return nil, false, err
		}
		if cut := input.FootStart(block, h.lines); cut > 0 {
			h.ready, h.rest, h.overflowed = block[:cut], block[cut:], false
			if len(h.held) == 0 {
				return h.next(read)
			}
			return h.release(len(h.held)), false, nil
		}
		// Searching only when it has doubled keeps the time linear.
		if h.held = append(h.held, block...); len(h.held) > min(2*h.searched, maxFoot) {
			h.searched = len(h.held)
			if cut := input.FootStart(h.held, h.lines); cut > 0 {
				h.overflowed = false
				return h.release(cut), false, nil
			} else if len(h.held) > maxFoot {
				h.overflowed = true
				return h.release(len(h.held)), false, nil
			}
		}
	}
	switch {
	case h.overflowed && h.lines > 1 && input.FootStart(h.held, h.lines) == 0:
		return nil, false, errLongFoot
	case len(h.held) == 0:
		return nil, false, io.EOF
	}
	h.overflowed = false
	return h.release(len(h.held)), true, nil
}

// release returns the first n bytes that are held.
func (h *footHolder) release(n int) []byte {
	block := h.held[:n]
	h.held, h.spare = append(h.spare[:0], h.held[n:]...), h.held
	h.searched = len(h.held)
	return block
}

func countLines(lines []byte) int { return bytes.Count(lines, []byte{'\n'}) }
