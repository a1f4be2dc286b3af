package local

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/switchyard/switchyard/lib/internal/engine/combine"
	"github.com/switchyard/switchyard/lib/internal/task"
)

// A mapPhase deals pieces out to workers, in order.
//
// After a failure, earlier pieces still run to their end, so that the error
// shown is always that of the first bad record.
type mapPhase struct {
	*Run
	pieces   []piece
	pairs    *task.Shuffles
	filter   *task.BloomFilter // nil unless an input is required
	next     atomic.Int64
	rejected atomic.Int64

	mu         sync.Mutex
	failedAt   atomic.Int64 // the first piece that failed; len(pieces) if none has
	failure    error
	failedLine int64 // which orders the failures of one split
}

var errAfterFailure = errors.New("an earlier map task failed")

func (r *Run) mapAll(ctx context.Context, pieces []piece, pairs *task.Shuffles, workers int) error {
	var total int64
	for i, p := range pieces {
		if p.open == nil || p.open.first == i {
			total += p.split.Length
		}
		defer p.open.close()
	}
	r.meter.Phase("map", total)
	phase := &mapPhase{Run: r, pieces: pieces, pairs: pairs, filter: r.newBloomFilter(pieces)}
	phase.failedAt.Store(int64(len(pieces)))
	if r.Chaos != nil {
		workers = 1 // so that a seed always gives the same day
	}
	teams := pairs.NewTeams(workers)
	if err := r.Job.RunSeed(ctx, teams.Of(0)); err != nil {
		return teams.End(err)
	}
	var group sync.WaitGroup
	for worker := range workers {
		group.Go(func() { phase.work(ctx, teams.Of(worker)) })
	}
	group.Wait()
	return teams.End(cmp.Or(context.Cause(ctx), phase.failure))
}

// work runs tasks into one table for each stage, so that they combine with each other.
func (p *mapPhase) work(ctx context.Context, out []*combine.Table) {
	for i := p.next.Add(1) - 1; i < p.failedAt.Load(); i = p.next.Add(1) - 1 {
		if p.Chaos != nil {
			p.fail(i, 0, p.runUnsettled(ctx, i))
		} else {
			m := p.newTask(out)
			err := p.runTask(ctx, i, m)
			p.fail(i, m.Line(), err)
		}
	}
}

func (p *mapPhase) fail(piece, line int64, err error) {
	if s := p.pieces[piece].open; s != nil {
		piece = int64(s.first)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if err != nil && cmp.Or(cmp.Compare(piece, p.failedAt.Load()), cmp.Compare(line, p.failedLine)) < 0 {
		p.failedAt.Store(piece)
		p.failure, p.failedLine = err, line
	}
}

func (p *mapPhase) newTask(out []*combine.Table) *task.Map {
	m := &task.Map{Job: p.Job, Properties: p.Properties, Rejected: &p.rejected}
	m.SendTo(out)
	return m
}

func (p *mapPhase) runTask(ctx context.Context, i int64, m *task.Map) error {
	if p.filter != nil {
		m.Gate = p.filter.For(p.pieces[i].input)
	}
	if err := p.attempt(ctx, i, m); err != nil {
		return err
	}
	if p.filter != nil {
		p.filter.Ended(m.Input)
	}
	p.Counters.Merge(&m.Counters)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.Tally.Add(m.Tally)
	return nil
}

// runUnsettled runs a task as on a cluster: with tables of its own, perhaps
// after an attempt whose work is lost.
func (p *mapPhase) runUnsettled(ctx context.Context, i int64) error {
	if p.pieces[i].retried {
		lost := p.pairs.NewTeams(1)
		m := p.newTask(lost.Of(0))
		m.Rejected = new(atomic.Int64)
		err := p.attempt(ctx, i, m)
		if lost.Discard(); err != nil {
			return err
		}
	}
	out := p.pairs.NewTeams(1)
	if p.pieces[i].uncombined {
		for _, table := range out.Of(0) {
			table.Fold, table.Sums = nil, false
		}
	}
	return out.End(p.runTask(ctx, i, p.newTask(out.Of(0))))
}

func (p *mapPhase) attempt(ctx context.Context, i int64, m *task.Map) error {
	piece := p.pieces[i]
	m.Input, m.Number = piece.input, i
	s := piece.open
	if s == nil {
		s = &openSplit{first: int(i)}
	}
	defer s.leave()
	stillWanted := func() error {
		if int64(s.first) > p.failedAt.Load() {
			return errAfterFailure
		}
		return nil
	}
	if source := p.Job.Inputs[piece.input].Source; source != nil {
		return m.RunRange(ctx, source, piece.keyRange, stillWanted)
	}
	if err := s.start(piece.split); err != nil {
		return err
	}
	m.Origin = s.origin
	err := m.RunFeed(ctx, s.feed, func() error {
		p.meter.Add(s.feed.Progress())
		return stillWanted()
	})
	return cmp.Or(piece.split.File.CheckUnchanged(), err) // a change explains a bad record too
}
