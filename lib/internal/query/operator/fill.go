package operator

import (
	"cmp"
	"sync/atomic"

	"github.com/switchyard/switchyard/lib/internal/base/budget"
	"github.com/switchyard/switchyard/lib/internal/column"
	"github.com/switchyard/switchyard/lib/internal/query/expr"
	"github.com/switchyard/switchyard/lib/internal/query/plan"
)

// A filler adds rows to a table while a small input is loaded. When that input is
// mapped, it only evaluates them, so that bad records are found and counted once.
type filler struct {
	projection
	mapper *mapper
	writer tableWriter
}

func (w *worker) newFiller(op *plan.Fill, layout []expr.ID) *filler {
	return &filler{newProjection(op.Values, layout), w.mapper, tableWriter{table: w.tables[op.Table], input: int64(w.mapper.Input), task: w.mapper.Number}}
}

func (f *filler) push(b *column.Batch) error {
	if err := f.eval(b); err != nil || f.mapper.dry {
		return err
	}
	if f.mapper.markUsed(b); !f.mapper.isLoading() {
		return nil
	}
	bytes, err := f.writer.add(f.vectors, b.Rows)
	return cmp.Or(err, f.mapper.allowance.take(f.writer.table, bytes))
}

func (*filler) flush() error { return nil }

// An allowance is the memory that the tables may take, while inputs are loaded into them.
type allowance struct {
	left atomic.Int64
	// These are bytes of the input that is being loaded: stored, read so far, and in tables.
	size        int64
	read, taken atomic.Int64
}

func (a *allowance) take(t *table, bytes int64) error {
	left, taken, read := a.left.Add(-bytes), a.taken.Add(bytes), a.read.Load()
	// An input too large to be shared is loaded by one process, which may judge it by its start.
	hopeless := a.size > budget.SharedTables && read > a.size/32 && len(t.Keys) > 0 && !t.Ranges &&
		taken*(a.size/read-1) > left
	if left < 0 || hopeless {
		return errDoesNotFit
	}
	return nil
}
