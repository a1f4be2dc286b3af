package plan

import (
	"slices"

	"github.com/switchyard/switchyard/lib/internal/query/expr"
)

// pushDown returns a node's rows that meet some conditions, with each condition and each
// of the node's own as near to the inputs as it can go. Conditions keep their order, and
// one that parses text passes no step that drops rows, which may be there to guard it.
func pushDown(node Node, conditions []*expr.Expr) Node {
	switch n := node.(type) {
	case *Filter:
		return pushDown(n.From, slices.Concat(conjuncts(n.Condition), conditions))
	case *Project:
		n.From, conditions = pushDown(n.From, substitute(conditions, n.Defs)), nil
	case *Union:
		for i, branch := range n.Branches {
			n.Branches[i] = pushDown(branch, substitute(conditions, zip(n.Results, branch.Columns())))
		}
		conditions = nil
	case *Aggregate:
		var onKeys []*expr.Expr
		if len(n.Keys) > 0 {
			onKeys, conditions = takeMovable(conditions, ColumnsOf(n.Keys))
		}
		n.From = pushDown(n.From, substitute(onKeys, n.Keys))
	case *Window:
		conditions = n.pushInto(conditions)
	case *Unnest:
		var onRows []*expr.Expr
		onRows, conditions = takeMovable(conditions, n.From.Columns())
		n.From = pushDown(n.From, onRows)
	case *Join:
		if n.Kind == InnerJoin {
			return orderJoins(n, conditions)
		}
		conditions = n.pushIntoSides(conditions)
	default:
		for _, child := range node.children() {
			*child = pushDown(*child, nil)
		}
	}
	return Where(node, expr.And(conditions...))
}

// pushIntoSides serves a join that keeps rows with no partner. It returns the conditions that must wait for it.
func (j *Join) pushIntoSides(conditions []*expr.Expr) []*expr.Expr {
	var left, right []*expr.Expr
	on := conjuncts(j.On)
	if j.Kind != FullJoin {
		left, conditions = takeMovable(conditions, j.Left.Columns())
		right, on = takeMovable(on, j.Right.Columns())
	}
	j.Left, j.Right, j.On = pushDown(j.Left, left), pushDown(j.Right, right), expr.And(on...)
	return conditions
}

// orderJoins rebuilds a tree of inner joins in the order in which the query has its tables,
// except that one which no equality links to those before it waits until one does.
func orderJoins(top *Join, above []*expr.Expr) Node {
	tables, conditions := flatten(top)
	conditions = append(conditions, above...)
	for i, t := range tables {
		var own []*expr.Expr
		own, conditions = takeMovable(conditions, t.Columns())
		tables[i].Node = pushDown(t.Node, own)
	}
	joined := tables[0].Node
	for tables = tables[1:]; len(tables) > 0; {
		i := max(slices.IndexFunc(tables, func(t joinedTable) bool {
			return slices.ContainsFunc(conditions, func(c *expr.Expr) bool { _, ok := asEquality(c, joined, t); return ok })
		}), 0)
		join := &Join{Left: joined, Right: tables[i].Node, At: tables[i].at}
		tables = slices.Delete(tables, i, i+1)
		var on []*expr.Expr
		on, conditions = take(conditions, func(c *expr.Expr) bool {
			return within(c, join.Columns()) && !within(c, join.Left.Columns()) && !within(c, join.Right.Columns())
		})
		join.On, joined = expr.And(on...), join
	}
	columns := top.Columns()
	return &Project{Where(joined, expr.And(conditions...)), zip(columns, columns)}
}

type joinedTable struct {
	Node
	at func(error) error
}

func flatten(j *Join) (tables []joinedTable, conditions []*expr.Expr) {
	for _, side := range []Node{j.Left, j.Right} {
		if inner, ok := side.(*Join); ok && inner.Kind == InnerJoin {
			more, on := flatten(inner)
			tables, conditions = append(tables, more...), append(conditions, on...)
		} else {
			tables = append(tables, joinedTable{side, j.At})
		}
	}
	return tables, append(conditions, conjuncts(j.On)...)
}

// asEquality returns the two operands, left first, of a condition that equates a value of each side.
func asEquality(condition *expr.Expr, left, right Node) (operands []*expr.Expr, ok bool) {
	if condition.Func != "=" {
		return nil, false
	}
	a, b := condition.Args[0], condition.Args[1]
	if !isOf(a, left) {
		a, b = b, a
	}
	operands, err := expr.Common(a, b)
	return operands, err == nil && isOf(a, left) && isOf(b, right)
}

// conjuncts cuts a condition at AND. What every branch of an OR requires comes out in front of it.
func conjuncts(condition *expr.Expr) (all []*expr.Expr) {
	for _, part := range expr.Conjuncts(condition) {
		if part.Func == "or" {
			common := slices.Clone(expr.Conjuncts(part.Args[0]))
			for _, branch := range part.Args {
				keys := transform(expr.Conjuncts(branch), (*expr.Expr).Key)
				common = slices.DeleteFunc(common, func(c *expr.Expr) bool { return c.Parses() || !slices.Contains(keys, c.Key()) })
			}
			all = append(all, common...)
		}
		all = append(all, part)
	}
	return all
}

// within reports whether an expression refers to no column but these.
func within(e *expr.Expr, columns []*expr.Expr) bool {
	ids := IDs(columns)
	return !slices.ContainsFunc(e.Columns(), func(id expr.ID) bool { return !slices.Contains(ids, id) })
}

// isOf reports whether an expression is a value of a node's rows, and no constant.
func isOf(e *expr.Expr, n Node) bool { return len(e.Columns()) > 0 && within(e, n.Columns()) }

func takeMovable(conditions, columns []*expr.Expr) (taken, rest []*expr.Expr) {
	return take(conditions, func(c *expr.Expr) bool { return !c.Parses() && within(c, columns) })
}

func take(exprs []*expr.Expr, wanted func(*expr.Expr) bool) (taken, rest []*expr.Expr) {
	for _, e := range exprs {
		if wanted(e) {
			taken = append(taken, e)
		} else {
			rest = append(rest, e)
		}
	}
	return taken, rest
}

func zip(columns, values []*expr.Expr) []Def {
	defs := make([]Def, len(columns))
	for i := range defs {
		defs[i] = Def{columns[i], values[i]}
	}
	return defs
}

// substitute puts the value of each defined column in its place.
func substitute(exprs []*expr.Expr, defs []Def) []*expr.Expr {
	values := transform(defs, func(d Def) *expr.Expr { return d.Value })
	return pipeline{}.project(ColumnsOf(defs), values).bindAll(exprs)
}
