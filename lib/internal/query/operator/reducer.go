package operator

import (
	"fmt"

	"github.com/switchyard/switchyard/lib/internal/engine/tuple"
	"github.com/switchyard/switchyard/lib/internal/query/plan"
	"github.com/switchyard/switchyard/lib/internal/task"
)

// A receiver is the half of an exchange that follows the shuffle.
type receiver interface {
	// receive takes the pairs of the group at the cursor, whose fields are in group, and moves past them.
	receive(group tuple.Reader, pairs *task.Cursor) error
	// flush pushes on the rows that it holds. The next group, if any, is far from the last.
	flush() error
}

func (p *program) newReducer(r *task.Reduce) task.Reducer {
	w := &worker{program: p, reduce: r, locals: map[*plan.Exchange]*local{}, own: map[*plan.Table]*table{}}
	receivers := make([]receiver, len(p.Exchanges))
	var current *plan.Exchange // a span has each exchange's groups together
	flush := func() (err error) {
		if current == nil {
			return nil
		}
		e := current
		current, err = nil, receivers[e.Label].flush()
		for i := 0; i < len(e.Locals) && err == nil; i++ {
			err = w.localFor(e.Locals[i]).drain(w.context())
		}
		return err
	}
	reduce := func() error {
		e, group := p.cutLabel(r.Group)
		if e != current {
			if err := flush(); err != nil {
				return err
			}
			if current = e; receivers[e.Label] == nil {
				receivers[e.Label] = w.newReceiver(e)
			}
		}
		return receivers[e.Label].receive(tuple.ReadKey(group), &r.Cursor)
	}
	return task.Reducer{Reduce: reduce, Flush: flush, Close: w.close}
}

func (w *worker) newReceiver(e *plan.Exchange) receiver {
	switch reduce := e.Reduce.(type) {
	case *plan.RollUp:
		return w.newRollUp(reduce)
	case *plan.Matching:
		return w.newMatcher(reduce)
	case *plan.Relay:
		return w.newRelay(reduce)
	case *plan.Sorting:
		return w.newSorted(reduce)
	case *plan.Merge:
		return w.newMerge(reduce)
	case *plan.Broadcast:
		return w.newBroadcast(reduce)
	}
	panic(fmt.Sprintf("operator: no receiver for a %T", e.Reduce))
}
