package task

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"sync"
	"sync/atomic"

	"github.com/switchyard/switchyard/lib/internal/base/budget"
	"github.com/switchyard/switchyard/lib/internal/engine/tuple"
	"github.com/switchyard/switchyard/lib/internal/storage/input"
)

// A Feed reads blocks of lines, and can look at their head first.
type Feed struct {
	// Shared lets several tasks take blocks in turn. Each then gets a copy.
	Shared bool

	mu    sync.Mutex
	dealt int64 // lines, if it is shared
	shown int64 // stored bytes, by Progress

	// The lease is held while the feed has a long line. One in the head pins it to the end.
	lease  budget.Lease
	pinned atomic.Bool

	reader *input.Reader
	ahead  []byte // read for the head, and yet to be mapped
	head   []byte
	buffer *[]byte // holds those two, once the head has been read
	err    error
	foot   footHolder

	fileHead *Feed // holds the head of the file, if the feed reads only a part
	columnar columnarFeed

	source   *input.Reader // whose lines are mapped: reader, unless JoinQuotedLines has replaced it
	isJoined bool
}

// NewFeed returns a Feed of a reader's lines.
func NewFeed(reader *input.Reader) *Feed {
	f := &Feed{reader: reader, source: reader}
	reader.Lease = &f.lease
	return f
}

// Release lets another feed reuse the memory of the head. This one must not be used again.
func (f *Feed) Release() {
	if f.columnar.release != nil {
		f.columnar.release()
	}
	if f.fileHead != nil {
		f.fileHead.Release()
	}
	f.lease.Release()
	if f.buffer != nil && !input.IsLong(*f.buffer) {
		headBuffers.Put(f.buffer)
	}
	f.buffer, f.head, f.ahead = nil, nil, nil
}

func (f *Feed) next() (block []byte, err error) {
	if block, f.ahead = f.ahead, nil; len(block) > 0 {
		return block, nil
	}
	if f.err != nil {
		return nil, f.err
	}
	return f.source.Next()
}

// Progress returns how many stored bytes have been read since it was last called.
func (f *Feed) Progress() int64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	before := f.shown
	if f.shown = f.reader.Consumed(); f.columnar.split != nil {
		f.shown = f.columnar.consumed.Load()
	}
	return f.shown - before
}

// stop ends the feed for the tasks that share it, and frees what other feeds may be waiting for.
func (f *Feed) stop() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.ahead, f.err, f.foot = nil, io.EOF, footHolder{}
	_, _ = f.reader.Close(), f.source.Close() // they were only read
	f.lease.Release()
}

// passLongLine gives up the lease after a long line, unless the feed has another.
func (f *Feed) passLongLine() {
	foot := &f.foot
	if !f.pinned.Load() && len(foot.held)+len(foot.ready)+len(foot.rest) <= budget.LongLine {
		foot.held, foot.spare = bytes.Clone(foot.held), nil
		f.lease.Release()
	}
}

// take returns the task's next block. If that has a long line it is not copied, and the feed stays locked.
func (m *Map) take() ([]byte, error) {
	f := m.feed
	f.mu.Lock()
	f.foot.lines = m.Job.Inputs[m.Input].Foot
	block, last, err := f.foot.next(f.next)
	if f.Shared {
		if m.line = f.dealt; m.Tally.Read == 0 {
			m.dealtBefore = f.dealt
		}
		f.dealt += int64(countLines(block))
	}
	if !input.IsLong(block) {
		if f.Shared {
			m.block = append(m.block[:0], block...)
			block = m.block
		}
		f.mu.Unlock()
	}
	if last {
		m.part.Tail = block
	}
	return block, err
}

// mapLongBlock unlocks the feed. The mapper's scratch buffers have then grown to a long line's size, so a new
// one takes over, below the head. A serial mapper cannot be replaced, and keeps the lease to the end.
func (m *Map) mapLongBlock(block []byte) error {
	err := m.mapBlock(block)
	if !m.Job.SerialMap {
		m.feed.passLongLine()
	}
	if m.feed.mu.Unlock(); err != nil || m.Job.SerialMap {
		return err
	}
	if err := m.runHook(m.mapper.Cleanup); err != nil {
		return err
	}
	m.dealtBefore, m.part, m.Out.Batch = math.MaxInt64, input.Part{}, tuple.Batch{}
	for _, table := range m.earlier {
		table.Batch = tuple.Batch{}
	}
	return m.startMapper()
}

// RunFeed maps all the lines of a feed, or the rows of its split. It calls between after each block.
//
// If it fails, the tasks that share the feed end with the blocks that they have.
// So the first bad record is that of the failed task with the lowest Line.
func (m *Map) RunFeed(ctx context.Context, f *Feed, between func() error) error {
	defer f.stop()
	m.feed, m.dealtBefore = f, 0
	if columnar, err := f.IsColumnar(m.Job.Inputs[m.Input], m.Origin); err != nil {
		return err
	} else if columnar {
		return m.runColumnar(ctx, &f.columnar, between)
	}
	return m.run(ctx, func() error {
		for block, err := range input.Blocks(m.take) {
			switch {
			case err != nil:
				m.line++
				return m.atLine(err)
			case input.IsLong(block):
				err = m.mapLongBlock(block)
			default:
				err = m.mapBlock(block)
			}
			if err = cmp.Or(err, between(), context.Cause(ctx)); err != nil {
				return err
			}
		}
		return context.Cause(ctx)
	})
}

// RunRange maps the records in one range of a source. It calls between after each block.
func (m *Map) RunRange(ctx context.Context, source Source, keyRange string, between func() error) error {
	m.Origin = Origin{Name: fmt.Sprintf("input %s, range %s", m.Job.InputName(m.Input), keyRange)}
	if checked, ok := source.(CheckedSource); ok {
		share, err := checked.Share(keyRange)
		if err != nil {
			return err
		}
		m.Tally.Share += share
	}
	return m.run(ctx, func() error {
		return source.Scan(ctx, keyRange, func(block []byte) error { return cmp.Or(m.mapBlock(block), between()) })
	})
}
