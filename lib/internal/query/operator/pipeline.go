package operator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/switchyard/switchyard/lib/internal/column"
	"github.com/switchyard/switchyard/lib/internal/query/expr"
	"github.com/switchyard/switchyard/lib/internal/query/plan"
	"github.com/switchyard/switchyard/lib/internal/task"
)

// A worker is what the operators of one goroutine share. It either maps or reduces.
type worker struct {
	*program
	mapper *mapper
	reduce *task.Reduce
	locals map[*plan.Exchange]*local
	own    map[*plan.Table]*table // those that come through a Broadcast
}

// context ends when the worker is to stop.
func (w *worker) context() context.Context {
	if w.mapper != nil {
		return w.mapper.Context()
	}
	return w.reduce.Span.Context()
}

// stopped returns why the worker is to stop, if it is. One group, or one block of a join, can take hours.
func (w *worker) stopped() error {
	if ctx := w.context(); ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return nil
}

func (w *worker) tableFor(t *plan.Table) *table { return cmp.Or(w.tables[t], w.own[t]) }

// An operator runs one step of a pipeline.
type operator interface {
	// push takes a batch in which some row is selected.
	push(b *column.Batch) error
	// flush passes on whatever it holds.
	flush() error
}

// A fanOut pushes each batch to several operators.
type fanOut []operator

func (f fanOut) push(b *column.Batch) (err error) {
	for i := 0; i < len(f) && len(b.Rows) > 0 && err == nil; i++ {
		err = f[i].push(b)
	}
	return err
}

func (f fanOut) flush() (err error) {
	for i := 0; i < len(f) && err == nil; i++ {
		err = f[i].flush()
	}
	return err
}

// start returns the operators for steps that take batches of a layout.
func (w *worker) start(steps []*plan.Step, layout []expr.ID) fanOut {
	var operators fanOut
	for _, step := range steps {
		if loads(step) || w.mapper == nil || !w.mapper.isLoading() {
			operators = append(operators, w.newOperator(step, layout))
		}
	}
	return operators
}

// loads reports whether a step runs while a small input is loaded.
func loads(step *plan.Step) bool {
	switch step.Op.(type) {
	case *plan.Select, *plan.Fill:
		return true
	}
	return false
}

func (w *worker) newOperator(step *plan.Step, layout []expr.ID) operator {
	switch op := step.Op.(type) {
	case *plan.Select:
		return &filter{condition: expr.Compile(op.Condition, layout), fanOut: w.start(step.Next, layout)}
	case *plan.Lookup:
		return w.newLookup(op, layout, step.Next)
	case *plan.Expand:
		return w.newExpander(op, layout, step.Next)
	case *plan.Analyze:
		return w.newAnalyzer(op, layout, step.Next)
	case *plan.Limit:
		return &limiter{fanOut: w.start(step.Next, layout), left: *op}
	case *plan.Send:
		return w.newSender(op, layout)
	case *plan.Fill:
		return w.newFiller(op, layout)
	case *plan.Emit:
		return w.newWriter(op, layout)
	}
	panic(fmt.Sprintf("operator: nothing runs a %T", step.Op))
}

// inUse returns the places in a layout of the columns that some expressions refer to.
func inUse(layout []expr.ID, exprs []*expr.Expr) (places []int) {
	for _, id := range plan.IDs(plan.ColumnsIn(exprs, layout)) {
		places = append(places, slices.Index(layout, id))
	}
	return places
}

type filter struct {
	fanOut
	condition *expr.Evaluator
	out       column.Batch
}

func (f *filter) push(b *column.Batch) (err error) {
	f.out = *b
	if f.out.Rows, err = f.condition.Filter(b, b.Rows); err != nil {
		return atOrigin(b, err)
	}
	return f.fanOut.push(&f.out)
}

// A projection evaluates a list of expressions.
type projection struct {
	evaluators []*expr.Evaluator
	vectors    []*column.Vector // the results
}

func newProjection(exprs []*expr.Expr, layout []expr.ID) projection {
	p := projection{vectors: make([]*column.Vector, len(exprs))}
	for _, e := range exprs {
		p.evaluators = append(p.evaluators, expr.Compile(e, layout))
	}
	return p
}

func (p *projection) eval(b *column.Batch) (err error) {
	for i, evaluator := range p.evaluators {
		if p.vectors[i], err = evaluator.Eval(b, b.Rows); err != nil {
			return atOrigin(b, err)
		}
	}
	return nil
}

// atOrigin makes a fault in a row of b name the record that the row was made from.
func atOrigin(b *column.Batch, err error) error {
	if fault, ok := errors.AsType[*expr.Fault](err); ok {
		return &expr.Fault{Row: b.Origin(fault.Row), Cause: fault.Cause}
	}
	return err
}
