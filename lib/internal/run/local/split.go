package local

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/switchyard/switchyard/lib/internal/storage/input"
	"github.com/switchyard/switchyard/lib/internal/task"
)

// An openSplit is being read by one map task or by several in turns.
type openSplit struct {
	first  int // piece
	shared bool
	others atomic.Int64 // how many tasks have yet to end, besides the last

	once   sync.Once
	reader *input.Reader
	feed   *task.Feed
	origin task.Origin
	err    error
}

// shareSplits gives a large file that cannot be split as many pieces as its part
// of the total earns it cores. Otherwise one core would map it while the rest wait.
func shareSplits(pieces []piece, total int64, cores int) (all []piece) {
	const worthSharing = 256 << 10
	for _, p := range pieces {
		tasks := 1
		if size := p.split.Length; size >= worthSharing && !p.split.File.Splittable() {
			tasks = int((size*int64(cores) + total - 1) / total)
		}
		if tasks > 1 {
			p.open = &openSplit{first: len(all), shared: true}
			p.open.others.Store(int64(tasks - 1))
		}
		for range tasks {
			all = append(all, p)
		}
	}
	return all
}

func (s *openSplit) start(split input.Split) error {
	s.once.Do(func() {
		name := split.File.Name
		if s.reader, s.err = split.Open(); s.err != nil {
			s.err = fmt.Errorf("%s: %w", name, s.err)
			return
		}
		s.feed = task.NewFeed(s.reader)
		s.feed.Shared = s.shared
		s.origin = s.feed.OriginOf(split)
	})
	return s.err
}

// leave closes the split when its last task ends.
func (s *openSplit) leave() {
	if s.others.Add(-1) < 0 {
		s.close()
	}
}

// close is for when all its tasks have ended.
func (s *openSplit) close() {
	if s != nil && s.reader != nil {
		s.feed.Release()
		_ = s.reader.Close() // it was only read, and a second Close does nothing
	}
}
