package task

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/switchyard/switchyard/lib/internal/storage/input"
	"github.com/switchyard/switchyard/lib/internal/storage/manifest"
)

// A columnarFeed takes the place of a Feed's lines, and deals out the row groups of its split.
type columnarFeed struct {
	once    sync.Once
	split   *input.Split // nil if the feed has lines
	err     error
	release func()

	dealt    atomic.Int64
	stopped  atomic.Bool
	consumed atomic.Int64
}

// IsColumnar reports whether the feed's file is Parquet or ORC, and is to be read as that.
// If so, the feed reads no more lines.
func (f *Feed) IsColumnar(in Input, origin Origin) (bool, error) {
	c := &f.columnar
	if !in.Columnar {
		return false, nil
	}
	c.once.Do(func() {
		if c.split, c.err = f.findColumnar(in, origin); c.split != nil {
			f.stop()
		}
	})
	return c.split != nil, c.err
}

// findColumnar costs a file of text nothing, since its head is read anyway.
func (f *Feed) findColumnar(in Input, origin Origin) (*input.Split, error) {
	head, headErr := origin.Head()
	if in.Container == input.Lines && len(head.Lines) > 0 && input.Suspect(head.Lines) == input.Lines {
		return nil, nil
	}
	if in.Container == input.Lines && origin.Format != nil { // an output's first value may look like a magic number
		if written, err := origin.Format(); err == nil && written != "" && written != manifest.Parquet {
			return nil, nil
		}
	}
	found := cmp.Or(input.Recognize(head.Lines), in.Container)
	hasLines := func() bool { own, _ := f.Head(); return len(own) > 0 }
	var split *input.Split
	var err error
	if origin.Stored != nil {
		split, err = origin.Stored()
	}
	switch {
	case err != nil && headErr != nil && found == input.Lines && hasLines():
		return nil, nil // the reader of text will say what it lacks
	case err != nil:
		return nil, fmt.Errorf("%s: %w", origin.Name, err)
	case split == nil || !split.File.Rereadable():
		if found == input.Lines || !hasLines() && f.err == nil {
			return nil, nil
		}
		return nil, fmt.Errorf("%s: %v is read from the end of its file, which a stream does not allow; name the file as "+
			"the mapper's argument or in -input, and on Hadoop use no -inputformat", origin.Name, found)
	case split.File.Size == 0:
		return nil, nil
	}
	f.columnar.release = split.File.Hold()
	if found == input.Lines {
		// This finds a file whose suffix names the codec of its pages too, as in .parquet.gz.
		if found, err = split.File.Container(); err != nil {
			return nil, fmt.Errorf("%s: %w", origin.Name, err)
		}
	}
	if found == input.Lines {
		return nil, nil
	}
	return split, nil
}

// Groups is a map task's way to its columnar file.
type Groups struct {
	input.Split
	// Between must be called after each block. An error means that the task is to stop.
	Between func() error

	task  *Map
	feed  *columnarFeed
	start int64 // the row before the group's first
}

// Deal returns which of the split's groups the task is to map next, from 0. It may pass the last.
func (g *Groups) Deal() (n int, ok bool) { return int(g.feed.dealt.Add(1) - 1), !g.feed.stopped.Load() }

// Start says that the next record is the first of a group of so many stored bytes, which follows so many rows.
func (g *Groups) Start(rowsBefore, bytes int64) {
	m := g.task
	m.Tally.Read += m.line - g.start
	m.Tally.Bytes += bytes
	m.line, g.start = rowsBefore, rowsBefore
	g.feed.consumed.Add(bytes)
}

func (m *Map) runColumnar(ctx context.Context, feed *columnarFeed, between func() error) error {
	g := &Groups{Split: *feed.split, task: m, feed: feed}
	g.Between = func() error { return cmp.Or(context.Cause(ctx), m.Out.Err(), between()) }
	m.Origin.Name, m.Origin.LinesBefore, m.linesBefore, m.inRows = m.Origin.File, nil, 0, true
	defer func() { m.inRows = false }()
	defer feed.stopped.Store(true) // the tasks that share it end with the groups that they have
	return m.run(ctx, func() error {
		if m.mapper.MapGroups == nil { // the file's path rules it out
			return nil
		}
		err := Guard(func() error { return m.mapper.MapGroups(g) })
		if g.Start(m.line, 0); err != nil && !errors.Is(err, m.placed) {
			return fmt.Errorf("%s: %w", m.Origin.Name, err)
		}
		return err
	})
}
