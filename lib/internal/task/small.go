package task

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/switchyard/switchyard/lib/internal/base/budget"
	"github.com/switchyard/switchyard/lib/internal/base/parallel"
	"github.com/switchyard/switchyard/lib/internal/engine/combine"
	"github.com/switchyard/switchyard/lib/internal/engine/shuffle"
	"github.com/switchyard/switchyard/lib/internal/hadoop/streaming"
	"github.com/switchyard/switchyard/lib/internal/storage/input"
)

// SmallInputs lets a job read, before its tasks start, the inputs that every process of it can.
// All those processes must get the same answers, because their plans follow from them.
type SmallInputs interface {
	// Size returns an input's stored bytes, or 0 if they are not known, and whether Map can read it.
	Size(input int) (bytes int64, readable bool)
	// Memory is how many bytes the job may keep of them in all.
	Memory() int64
	// Map runs an input's map tasks with other steps, several at once, and numbers them in the order of their records.
	// It counts nothing, and passes over the bad records that the job tolerates: the input is mapped again later.
	Map(input int, newMapper func(*Map) Mapper) error
}

// PrepareWith lets the job plan for the inputs that have these files, and hold so many bytes of them.
func (j *Job) PrepareWith(ctx context.Context, properties streaming.Properties, files []InputFile, memory int64) error {
	if j.Prepare == nil {
		return nil
	}
	return j.Prepare(&smallFiles{ctx, j, properties, files, memory})
}

type smallFiles struct {
	ctx        context.Context
	job        *Job
	properties streaming.Properties
	files      []InputFile
	memory     int64
}

func (s *smallFiles) Memory() int64 { return s.memory }

func (s *smallFiles) Size(input int) (bytes int64, readable bool) {
	for _, file := range s.files {
		if file.Input != input {
			continue
		}
		if !file.Rereadable() {
			return 0, false
		}
		bytes += max(file.Size, 1)
	}
	return bytes, 0 < bytes && bytes <= s.memory
}

// Map returns the error of the first split that fails.
func (s *smallFiles) Map(which int, newMapper func(*Map) Mapper) error {
	const splitSize = 8 << 20
	var splits []input.Split
	for _, file := range s.files {
		if file.Input == which {
			splits = append(splits, input.Splits([]input.File{file.File}, splitSize)...)
		}
	}
	var next, rejected atomic.Int64
	failures := make([]error, len(splits))
	err := parallel.Do(max(min(budget.Workers(s.memory), len(splits)), 1), func(int) error {
		rejects := shuffle.New(shuffle.Config{})
		out := combine.New(rejects, 1)[0]
		for i := next.Add(1) - 1; i < int64(len(splits)); i = next.Add(1) - 1 {
			m := &Map{Job: s.job, Properties: s.properties, Input: which, Number: i, Out: out, Rejected: &rejected, newMapper: newMapper}
			if failures[i] = m.runSplit(s.ctx, splits[i]); failures[i] != nil {
				next.Store(int64(len(splits)))
			}
		}
		out.Discard()
		return rejects.Close()
	})
	return errors.Join(cmp.Or(failures...), err)
}

// RunFile maps a whole file.
func (m *Map) RunFile(ctx context.Context, file InputFile) error {
	m.Input = file.Input
	return m.runSplit(ctx, file.Whole())
}

func (m *Map) runSplit(ctx context.Context, split input.Split) error {
	reader, err := split.Open()
	if err != nil {
		return fmt.Errorf("%s: %w", split.File.Name, err)
	}
	feed := NewFeed(reader)
	defer feed.Release()
	m.Origin = feed.OriginOf(split)
	err = m.RunFeed(ctx, feed, func() error { return nil })
	return cmp.Or(split.File.CheckUnchanged(), err) // a change explains a bad record too
}

// OriginOf describes the split that the feed reads.
func (f *Feed) OriginOf(split input.Split) Origin {
	name := split.File.Name
	origin := Origin{File: name, Name: name, URI: split.File.URI, LinesBefore: split.LinesBefore, Head: f.HeadOf(split), Format: split.File.Format}
	origin.Stored = func() (*input.Split, error) { return &split, nil }
	if split.Start > 0 || split.Length != split.File.Size {
		origin.Split = origin.Stored
		return origin
	}
	// The split is the whole file, which need not be opened twice.
	head, _ := f.Head()
	origin.Head = func() (Head, error) { return Head{Lines: head}, nil }
	return origin
}
