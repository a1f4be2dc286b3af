package plan

import (
	"fmt"
	"maps"
	"slices"

	"github.com/switchyard/switchyard/lib/internal/column"
	"github.com/switchyard/switchyard/lib/internal/query/expr"
	"github.com/switchyard/switchyard/lib/internal/query/window"
)

// Analyze computes window functions over rows that come in order. Each call adds a column.
type Analyze struct {
	Partition, Order []*expr.Expr
	Calls            []window.Call
	Results          []*expr.Expr
}

func (a *Analyze) args() []*expr.Expr {
	return slices.Concat(transform(a.Calls, func(c window.Call) []*expr.Expr { return c.Args })...)
}

func (a *Analyze) exprs() []*expr.Expr { return slices.Concat(a.Partition, a.Order, a.args()) }

func (b *builder) lowerWindow(w *Window) pipeline {
	op, results := &Analyze{}, map[expr.ID]*expr.Expr{}
	for _, call := range w.Calls {
		results[idOf(call.Column)], _ = call.bind(func(c window.Call) *expr.Expr { // NewWindowCall has checked it
			op.Calls, op.Results = append(op.Calls, c), append(op.Results, b.NewColumn(c.Func, c.Type))
			return op.Results[len(op.Results)-1]
		})
	}
	wanted := order{groups: w.Partition, by: w.By}
	wanted.early, _ = take(op.args(), (*expr.Expr).CanFail)
	if !slices.ContainsFunc(op.Calls, func(c window.Call) bool { return c.LooksAhead() }) {
		wanted.top = w.top
	}
	s := b.sort(w.From, wanted)
	b.markUsed(s.bindAll(w.ties))
	op.Partition, op.Order = s.bindSorted(w.Partition), s.bindSorted(valuesOf(w.By))
	for i := range op.Calls {
		op.Calls[i].Args = s.bindSorted(op.Calls[i].Args)
	}
	maps.Copy(results, s.values)
	s.values = results
	return s.thenInOrder(op)
}

// pushInto returns the conditions that must wait for the window, and notes any limit that they put on a rank.
func (w *Window) pushInto(conditions []*expr.Expr) []*expr.Expr {
	onPartition, conditions := take(conditions, func(c *expr.Expr) bool { return !c.Parses() && followsFrom(c, w.Partition) })
	w.From = pushDown(w.From, onPartition)
	for _, call := range w.Calls {
		for _, c := range conditions {
			most, ok := upperBound(c, call.Column)
			ranks := call.Func == "rank" || call.Func == "dense_rank" && most <= 1
			if ok && (ranks || call.Func == "row_number") && (w.top == nil || most < w.top.Rows) {
				w.top = &Top{Rows: max(most, 0), WithTies: ranks}
			}
		}
	}
	return conditions
}

// followsFrom reports whether rows that agree in some values agree in an expression.
func followsFrom(e *expr.Expr, values []*expr.Expr) bool {
	if indexOf(values, e) >= 0 {
		return true
	}
	_, isColumn := e.AsColumn()
	return !isColumn && !slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return !followsFrom(arg, values) })
}

// upperBound returns the greatest whole number that a condition allows in a column, if it plainly has one.
func upperBound(condition, of *expr.Expr) (most int64, ok bool) {
	var bounds []*expr.Expr
	switch at, f := indexOf(condition.Args, of), condition.Func; {
	case at == 0 && (f == "=" || f == "<=" || f == "<" || f == "in"):
		bounds = condition.Args[1:]
	case at == 0 && f == "between":
		bounds = condition.Args[2:]
	case at == 1 && (f == "=" || f == ">=" || f == ">"):
		bounds = condition.Args[:1]
	}
	for _, bound := range bounds {
		value, isLiteral := bound.AsLiteral()
		if !isLiteral || bound.Kind != column.Int || !value.Number.Fits() {
			return 0, false
		}
		most = max(most, value.Number.Low)
	}
	if condition.Func == "<" || condition.Func == ">" {
		most--
	}
	return most, len(bounds) > 0
}

// alignTies is for a table with a window that is read in several places, and so planned several times.
// Each copy must break ties alike, so all take every column that the table's own query refers to.
func (j *Job) alignTies() {
	copies := map[string][]*Window{}
	var visit func(node Node, above []*expr.Expr)
	visit = func(node Node, above []*expr.Expr) {
		defs, others := expressionsOf(node)
		above = slices.Concat(above, others, transform(defs, func(d Def) *expr.Expr { return d.Value }))
		if w, ok := node.(*Window); ok {
			used := slices.Concat(transform(above, (*expr.Expr).Columns)...)
			w.ties, _ = take(w.From.Columns(), func(c *expr.Expr) bool { return slices.Contains(used, idOf(c)) })
			text := fmt.Sprint(w.Partition, valuesOf(w.By))
			copies[text] = append(copies[text], w)
		}
		for _, child := range node.children() {
			visit(*child, above)
		}
	}
	for _, w := range j.Writes {
		visit(w.From, slices.Concat(w.Parts, w.Values))
	}
	for _, windows := range copies {
		if !hasUnrelated(windows) {
			for _, w := range windows {
				w.ties = nil
			}
		}
	}
}

// hasUnrelated reports whether some of the windows, which are in the order of a walk, are not below the first.
func hasUnrelated(windows []*Window) bool {
	below := 0
	Walk(windows[0], func(n Node) {
		if w, ok := n.(*Window); ok && slices.Contains(windows, w) {
			below++
		}
	})
	return below < len(windows)
}
