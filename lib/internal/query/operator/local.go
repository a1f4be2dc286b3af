package operator

import (
	"context"
	"errors"

	"github.com/switchyard/switchyard/lib/internal/base/budget"
	"github.com/switchyard/switchyard/lib/internal/engine/combine"
	"github.com/switchyard/switchyard/lib/internal/engine/shuffle"
	"github.com/switchyard/switchyard/lib/internal/engine/tuple"
	"github.com/switchyard/switchyard/lib/internal/query/plan"
	"github.com/switchyard/switchyard/lib/internal/task"
)

// A local exchange sorts the pairs that one span of its root gives rise to, which need meet no others.
type local struct {
	receiver
	pairs *shuffle.Shuffle
	in    *combine.Table
}

// localFor returns the worker's own sort for a local exchange.
func (w *worker) localFor(e *plan.Exchange) *local {
	if w.locals[e] == nil {
		memory := budget.LocalSorts.Of(w.reduce.Memory) / int64(w.reduce.Workers*len(e.Within.Locals))
		l := &local{pairs: shuffle.New(shuffle.Config{Memory: memory})}
		l.in, w.locals[e] = combine.New(l.pairs, 1)[0], l
		l.receiver = w.newReceiver(e)
	}
	return w.locals[e]
}

// close frees the worker's own tables, and the pairs that a failure has left.
func (w *worker) close() (err error) {
	for _, t := range w.own {
		t.free()
	}
	for _, l := range w.locals {
		l.in.Discard()
		err = errors.Join(err, l.pairs.Close())
	}
	return err
}

// drain hands the pairs so far to the receiver.
func (l *local) drain(ctx context.Context) (err error) {
	if err := l.in.Close(); err != nil {
		return err
	}
	pairs := l.pairs.Take()
	defer func() { err = errors.Join(err, pairs.Close()) }()
	var cursor task.Cursor
	err = pairs.Read(ctx, 0, 1, func(_ int, span *shuffle.Span) error {
		return task.Guard(func() error {
			return cursor.EachGroup(span, func() error { return l.receive(tuple.ReadKey(cursor.Group), &cursor) })
		})
	})
	if err != nil {
		return err
	}
	return l.flush()
}
