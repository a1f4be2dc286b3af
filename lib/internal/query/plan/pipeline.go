package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/switchyard/switchyard/lib/internal/query/expr"
)

// A pipeline is the steps so far from a port, with the last yet to come. A node lowers to one
// pipeline, or to several if there is a Union below it.
//
// A projection is no step: its values are put in the place of its columns. So a value
// is computed only if something uses it, and only after every filter.
type pipeline struct {
	port  *Port
	steps []Op
	// values has each column of the node in terms of what the steps give, unless that is itself.
	values map[expr.ID]*expr.Expr
	// sorted is the port's exchange, if that is a Sorting and the steps keep its order.
	sorted *Sorting
}

// bind puts an expression over the node's columns in terms of what the steps give.
func (s pipeline) bind(e *expr.Expr) *expr.Expr {
	return e.Replace(func(part *expr.Expr) *expr.Expr {
		if id, ok := part.AsColumn(); ok {
			return s.values[id]
		}
		return nil
	})
}

func (s pipeline) bindAll(exprs []*expr.Expr) []*expr.Expr {
	return transform(exprs, s.bind)
}

// then returns the pipeline with one more step.
func (s pipeline) then(op Op) pipeline {
	s.steps, s.sorted = append(slices.Clip(s.steps), op), nil
	return s
}

func (s pipeline) where(condition *expr.Expr) pipeline {
	return s.thenInOrder(&Select{s.bind(condition)})
}

// project returns the pipeline with new columns in place of the old.
func (s pipeline) project(columns, values []*expr.Expr) pipeline {
	bound := make(map[expr.ID]*expr.Expr, len(columns))
	for i, c := range columns {
		bound[idOf(c)] = s.bind(values[i])
	}
	s.values = bound
	return s
}

// opKey is equal for steps that are known to do the same.
func opKey(op Op) string {
	if s, ok := op.(*Select); ok {
		return s.Condition.Key()
	}
	return fmt.Sprintf("%p", op)
}

// rowsKey is equal for lists of pipelines that are known to have the same rows.
func rowsKey(pipelines []pipeline) string {
	var key strings.Builder
	for _, s := range pipelines {
		fmt.Fprintf(&key, "%p%q", s.port, transform(s.steps, opKey))
	}
	return key.String()
}

func transform[From, To any](items []From, f func(From) To) []To {
	results := make([]To, len(items))
	for i, item := range items {
		results[i] = f(item)
	}
	return results
}
