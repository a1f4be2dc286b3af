package plan

import (
	"slices"

	"github.com/switchyard/switchyard/lib/internal/column"
	"github.com/switchyard/switchyard/lib/internal/query/expr"
)

// lowerKeptRanges serves a join that keeps every row of a small list of ranges, while the other side is
// too large to hold. It holds the list for an inner join, and works out apart which ranges found a partner.
func (b *builder) lowerKeptRanges(j *Join, bounds []*expr.Expr) []pipeline {
	inner := &Join{Left: j.Right, Right: j.Left, On: j.On, At: j.At}
	found := &Aggregate{From: inner}
	marked := &Join{Kind: MarkJoin, Left: j.Left, Right: found, Mark: j.Mark, At: j.At}
	match := func(comparison string, value *expr.Expr) {
		key := b.Define(value.String(), value)
		found.Keys, marked.On = append(found.Keys, key), expr.And(marked.On, mustCall(comparison, value, key.Column))
	}
	for _, bound := range bounds {
		match("=", bound)
	}
	for _, c := range ColumnsIn([]*expr.Expr{j.On}, IDs(j.Left.Columns())) {
		if indexOf(bounds, c) < 0 {
			match("<=>", c)
		}
	}
	if j.Kind == MarkJoin {
		return b.lower(marked)
	}
	marked.Mark = b.NewColumn("found", column.Type{Kind: column.Bool})
	nulls := transform(j.Right.Columns(), func(c *expr.Expr) *expr.Expr { return expr.Literal(c.Type, column.Value{Null: true}) })
	unpaired := &Project{Where(marked, mustCall("not", marked.Mark)), zip(j.Columns(), slices.Concat(j.Left.Columns(), nulls))}
	return slices.Concat(b.lower(inner), b.lower(unpaired))
}
