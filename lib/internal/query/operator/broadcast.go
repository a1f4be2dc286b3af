package operator

import (
	"errors"
	"fmt"
	"slices"

	"github.com/switchyard/switchyard/lib/internal/base/budget"
	"github.com/switchyard/switchyard/lib/internal/engine/tuple"
	"github.com/switchyard/switchyard/lib/internal/query/plan"
	"github.com/switchyard/switchyard/lib/internal/task"
)

// A broadcast receives a build side whole, and then the rows that are to be looked up in it.
type broadcast struct {
	*collector
	writer tableWriter
	build  *rowBuffer
}

func (w *worker) newBroadcast(p *plan.Broadcast) *broadcast {
	// However small the budget, there is enough for a lookup list.
	const atLeast = 16 << 20
	t := newTable(p.Table, max(budget.Broadcasts.Of(w.reduce.Memory)/int64(min(w.reduce.Workers, plan.Buckets)), atLeast))
	w.own[p.Table] = t
	return &broadcast{w.newCollector(&p.Port), tableWriter{table: t}, newRowBuffer(slices.Concat(t.Built, t.Keys))}
}

var heldSides = map[plan.JoinKind]string{
	plan.InnerJoin: "one", plan.LeftJoin: "the one that may be missing", plan.MarkJoin: "the subquery's",
}

func (b *broadcast) receive(_ tuple.Reader, pairs *task.Cursor) (err error) {
	more, loaded := true, b.writer.isIndexed() // every bucket has the same
	for ; more && err == nil && sideOf(pairs) == plan.BuildSide; more = pairs.Advance() {
		if loaded {
			continue
		}
		fields := tuple.ReadValue(pairs.Span.Value())
		b.build.read(0, len(b.build.Columns), &fields)
		if b.build.row++; b.build.full() {
			err = b.load()
		}
	}
	if !loaded && err == nil {
		if err = b.load(); err == nil {
			b.writer.index()
		}
	}
	for ; more && err == nil; more = pairs.Advance() {
		fields := tuple.ReadValue(pairs.Span.Value())
		b.read(0, len(b.Columns), &fields)
		err = b.endRow()
	}
	return err
}

// load moves the build rows so far to the table.
func (b *broadcast) load() error {
	defer b.build.reset()
	t := b.writer.table
	_, err := b.writer.add(b.build.Columns, b.build.rows().Rows)
	if errors.Is(err, errDoesNotFit) {
		return t.TooLarge(fmt.Errorf("this join has no equality between its sides, so %s must fit in memory, "+
			"and it takes over %d MB; add an equality, or raise -memory", heldSides[t.Kind], t.limit>>20))
	}
	return err
}

func sideOf(pairs *task.Cursor) int64 {
	side, _ := tuple.IntAt(pairs.SortFields(), 0)
	return side
}
