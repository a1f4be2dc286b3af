package task

import (
	"bytes"
	"fmt"
	"sync"

	"github.com/switchyard/switchyard/lib/internal/storage/input"
)

// A Head is the first lines of a file: all that start in its first 64 KiB.
type Head struct {
	Lines []byte
	// Before is how many of them come before the task's first line.
	Before int
}

const headSize = input.HeadSize

// headBuffers are reused, or a job of many small files would make as much garbage as it has input.
var headBuffers = sync.Pool{New: func() any { return new([]byte) }}

// Head returns the head of the feed's own lines, and whether more may follow it.
func (f *Feed) Head() (head []byte, full bool) {
	if f.buffer == nil {
		f.readHead()
	}
	return f.head, len(f.head) >= headSize
}

func (f *Feed) readHead() {
	f.buffer, _ = headBuffers.Get().(*[]byte)
	f.ahead = (*f.buffer)[:0]
	for block, err := range input.Blocks(f.reader.Next) {
		if f.ahead, f.err = append(f.ahead, block...), err; len(f.ahead) >= headSize {
			break
		}
	}
	f.head, *f.buffer = f.ahead, f.ahead
	if len(f.ahead) >= headSize {
		f.head = f.ahead[:headSize+bytes.IndexByte(f.ahead[headSize-1:], '\n')]
	}
	f.pinned.Store(input.IsLong(f.ahead))
}

// Head returns the head of the task's file, if it has one.
func (m *Map) Head() (Head, error) {
	if m.Origin.Head == nil {
		return Head{}, nil
	}
	head, err := m.Origin.Head()
	if m.dealtBefore > 0 {
		head.Before = int(min(m.dealtBefore, int64(countLines(head.Lines))))
	}
	return head, err
}

// HeadOf returns a function that reads, once, the head of the file whose split the feed reads.
func (f *Feed) HeadOf(split input.Split) func() (Head, error) {
	return sync.OnceValues(func() (Head, error) {
		head, err := f.readHeadOf(split)
		if err != nil {
			err = fmt.Errorf("reading the first lines of %s, which say how to read the rest: %w", split.File.Name, err)
		}
		return head, err
	})
}

func (f *Feed) readHeadOf(split input.Split) (Head, error) {
	// Line ends and a BOM make a head up to about twice as long in the file.
	const storedHead = 2*headSize + 8
	first := split.File.Whole()
	if split.File.Splittable() {
		first.Length = min(first.Length, storedHead)
	}
	reader, err := first.Open()
	if err != nil {
		return Head{}, err
	}
	defer reader.Close()
	feed := &Feed{reader: reader}
	reader.Lease, f.fileHead = &f.lease, feed
	lines, _ := feed.Head()
	if feed.pinned.Load() {
		f.pinned.Store(true)
	}
	if len(lines) == 0 && feed.err != nil {
		return Head{}, feed.err
	}
	if split.Start == 0 {
		return Head{Lines: lines}, nil
	}
	before := int64(countLines(lines))
	if split.Start < storedHead && split.File.Splittable() {
		above, err := split.LinesBefore()
		return Head{lines, int(min(above, before))}, err
	}
	return Head{lines, int(before)}, nil
}
