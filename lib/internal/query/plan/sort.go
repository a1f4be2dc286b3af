package plan

import (
	"slices"

	"github.com/switchyard/switchyard/lib/internal/query/expr"
)

// A Sorting puts the rows of each group in order. Its pairs have no value: every column is a field
// of the key, so that ties are broken by value. Its port has those fields.
type Sorting struct {
	Port
	// The first Groups fields are the group. Descending has an entry for each key of the order, which comes next.
	Groups     int
	Descending []bool
	// Top, if it is set, says which rows of a group are all that the later steps need.
	Top *Top

	fields []*expr.Expr // the value of each, before the exchange
}

// A Top is the first rows of a group.
type Top struct {
	Rows int64
	// WithTies adds the rows that equal the last in the keys of the order.
	WithTies bool
}

// Limit passes over some rows, and then takes up to Count. All its rows are of one group.
type Limit struct{ Offset, Count int64 }

func (s *Sorting) ports() []*Port  { return []*Port{&s.Port} }
func (*Limit) exprs() []*expr.Expr { return nil }

// An order is what a node needs of the rows that it reads.
type order struct {
	groups []*expr.Expr
	by     []OrderKey
	// early are computed before the exchange, where a failure can name its record.
	early []*expr.Expr
	top   *Top
}

func (b *builder) lowerSort(n *Sort) pipeline {
	wanted := order{by: n.By}
	if n.Limit < NoLimit-n.Offset {
		wanted.top = &Top{Rows: n.Offset + n.Limit}
	}
	s := b.sort(n.From, wanted)
	if n.Limit == NoLimit && n.Offset == 0 {
		return s
	}
	return s.thenInOrder(&Limit{n.Offset, n.Limit})
}

// sort returns a node's rows in an order, through an exchange unless they are in it already.
func (b *builder) sort(from Node, o order) pipeline {
	pipelines := b.lower(from)
	if len(pipelines) == 1 && pipelines[0].isIn(o) {
		return pipelines[0]
	}
	s := &Sorting{Top: o.top}
	add := func(value *expr.Expr) (isNew bool) {
		if isNew = indexOf(s.fields, value) < 0; isNew {
			c := value
			if _, isColumn := value.AsColumn(); !isColumn {
				c = b.columnFor(value)
			}
			s.fields, s.Layout = append(s.fields, value), append(s.Layout, c)
		}
		return isNew
	}
	s.groupedBy = [][]*expr.Expr{}
	for _, key := range o.groups {
		if add(key) {
			s.groupedBy, s.Groups = append(s.groupedBy, []*expr.Expr{key}), s.Groups+1
		}
	}
	for _, key := range o.by {
		if add(key.Value) {
			s.Descending = append(s.Descending, key.Descending)
		}
	}
	transform(o.early, add)
	s.exchange = b.newExchange(s, pipelines, s.fields[:s.Groups])
	b.later(func() {
		// The rest follow the node's order, in which the early values have no place.
		rest := s.Groups + len(s.Descending)
		early, earlyColumns := slices.Clone(s.fields[rest:]), slices.Clone(s.Layout[rest:])
		s.fields, s.Layout = s.fields[:rest], s.Layout[:rest]
		transform(b.inUse(from), add)
		s.fields, s.Layout = append(s.fields, early...), append(s.Layout, earlyColumns...)
		for _, in := range pipelines {
			fields := in.bindAll(s.fields)
			b.end(in, &Send{To: s.exchange, Group: fields[:s.Groups], Sort: fields[s.Groups:], Descending: s.Descending})
		}
	})
	return pipeline{port: &s.Port, sorted: s}
}

// thenInOrder is then for a step that keeps the order of its rows.
func (s pipeline) thenInOrder(op Op) pipeline {
	next := s.then(op)
	next.sorted = s.sorted
	return next
}

// isIn reports whether the pipeline is known to be in an order.
func (s pipeline) isIn(o order) bool {
	if s.sorted == nil {
		return false
	}
	groups, keys := s.sorted.fields[:s.sorted.Groups], s.sorted.fields[s.sorted.Groups:][:len(s.sorted.Descending)]
	wanted := s.bindAll(o.groups)
	if !hasAll(groups, wanted) || !hasAll(wanted, groups) || len(o.by) > len(keys) {
		return false
	}
	for i, key := range o.by {
		if s.bind(key.Value).Key() != keys[i].Key() || key.Descending != s.sorted.Descending[i] {
			return false
		}
	}
	return true
}

// bindSorted is bindAll for a sorted pipeline. It does not compute again what has come through the exchange.
func (s pipeline) bindSorted(exprs []*expr.Expr) []*expr.Expr {
	return transform(s.bindAll(exprs), func(e *expr.Expr) *expr.Expr {
		if i := indexOf(s.sorted.fields, e); i >= 0 {
			return s.sorted.Layout[i]
		}
		return e
	})
}

// dropNeedlessSorts removes those with no limit, unless they give an output its order.
func dropNeedlessSorts(node *Node, orderMatters bool) {
	switch n := (*node).(type) {
	case *Project, *Filter:
	case *Sort:
		if !orderMatters && n.Limit == NoLimit && n.Offset == 0 {
			*node = n.From
			dropNeedlessSorts(node, false)
			return
		}
		orderMatters = false
	default:
		orderMatters = false
	}
	for _, child := range (*node).children() {
		dropNeedlessSorts(child, orderMatters)
	}
}

func indexOf(exprs []*expr.Expr, e *expr.Expr) int {
	key := e.Key()
	return slices.IndexFunc(exprs, func(other *expr.Expr) bool { return other.Key() == key })
}

func hasAll(exprs, wanted []*expr.Expr) bool {
	return !slices.ContainsFunc(wanted, func(e *expr.Expr) bool { return indexOf(exprs, e) < 0 })
}
