package bind

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/switchyard/switchyard/lib/internal/column"
	"github.com/switchyard/switchyard/lib/internal/query/expr"
	"github.com/switchyard/switchyard/lib/internal/query/plan"
	"github.com/switchyard/switchyard/lib/internal/query/syntax"
)

const (
	groupingFunction = "grouping"
	maxRollupKeys    = 62 // grouping() has a bit for each
)

// groups are those of one SELECT. The clauses after GROUP BY add the aggregates that they need.
type groups struct {
	*block
	node *plan.Aggregate
	rows plan.Node // the node or the levels, with what has been joined to them

	keys    []*expr.Expr // columns of rows
	byNode  map[*syntax.Node]int
	byValue map[string]int
	calls   map[string]*expr.Expr

	// With ROLLUP, levels has depth, which is how many keys a row is grouped by, then the keys, then the calls.
	levels  *plan.Union
	depth   *expr.Expr
	written []writtenCall
}

type writtenCall struct {
	*syntax.Node
	seesAliases bool
}

// IsAggregate reports whether n is a call of an aggregate function, and not over a window.
func IsAggregate(n *syntax.Node) bool {
	return n.Op == syntax.Call && n.Over == nil && plan.IsAggregate(n.Text)
}

// group binds GROUP BY, which may be absent.
func (b *block) group() (err error) {
	if b.Rollup && len(b.GroupBy) > maxRollupKeys {
		return errorf(b.GroupBy[maxRollupKeys].Pos, "ROLLUP takes at most %d keys", maxRollupKeys)
	}
	g := &groups{
		block: b, node: &plan.Aggregate{Total: b.GroupBy == nil && b.links == nil},
		byNode: map[*syntax.Node]int{}, byValue: map[string]int{}, calls: map[string]*expr.Expr{},
	}
	if b.groups, g.rows = g, g.node; b.Rollup {
		g.depth = b.Job.NewColumn(groupingFunction, column.Type{Kind: column.Int})
		g.levels = &plan.Union{Results: []*expr.Expr{g.depth}}
		g.rows = g.levels
	}
	for _, n := range b.GroupBy {
		if err := g.addKey(n); err != nil {
			return err
		}
	}
	if b.Rollup && b.links != nil {
		return errors.New("a subquery that refers to the outer query cannot have ROLLUP")
	}
	g.node.From = b.from.rows
	b.links, err = b.groupByLinks(g.node, b.links)
	return err
}

func (g *groups) addKey(n *syntax.Node) error {
	it, err := g.numbered(n)
	if it == nil && err == nil && len(g.known(n)) != 1 {
		it, err = g.aliased(n)
		// The item shows that a header has the name, and a column comes before an alias.
		if it != nil && it.node.Op != syntax.Name && g.known(n) == nil && mentions(it.node, n.Text) {
			it = nil
		}
	}
	if err != nil {
		return err
	}
	s := g.scope("GROUP BY")
	if s.seesAliases = it == nil && n.Op != syntax.Name; it != nil {
		n = it.node
	}
	value, err := s.bind(n)
	if err != nil {
		return err
	}
	if _, repeated := g.byValue[value.Key()]; !repeated {
		g.byValue[value.Key()] = len(g.keys)
	}
	key := g.Job.Define(value.String(), value)
	g.node.Keys, g.keys, g.byNode[n] = append(g.node.Keys, key), append(g.keys, g.expose(key.Column)), g.byValue[value.Key()]
	return nil
}

func mentions(n *syntax.Node, name string) bool {
	return slices.ContainsFunc(n.Names(), func(other string) bool { return strings.EqualFold(other, name) })
}

// expose returns the column of rows that has the values of one of the node's.
func (g *groups) expose(c *expr.Expr) *expr.Expr {
	if g.levels != nil {
		c = g.Job.NewColumn(c.String(), c.Type)
		g.levels.Results = append(g.levels.Results, c)
	}
	return c
}

var errNoKey = errors.New("it is not a key")

// keyOf returns which key an expression is, however it is written.
func (g *groups) keyOf(n *syntax.Node) (i int, ok bool) {
	if i, ok = g.byNode[n]; ok || n.Op != syntax.Name && n.Op != syntax.Call {
		return i, ok
	}
	trial := expr.Scope{Zone: g.Zone, Resolve: func(part *syntax.Node) (*expr.Expr, error) {
		if err := g.spend(1); err != nil || part.Op != syntax.Name && part.Over == nil && !IsAggregate(part) {
			return nil, err
		}
		if known := g.known(part); part.Op == syntax.Name && len(known) == 1 {
			return known[0].Value, nil
		}
		return nil, errNoKey
	}}
	if n.Op == syntax.Call && !slices.ContainsFunc(g.node.Keys, func(key plan.Def) bool { return key.Value.Func != "" }) {
		return 0, false
	}
	if value, err := trial.Bind(n); err == nil && (n.Op == syntax.Name || !isLiteral(value)) {
		i, ok = g.byValue[value.Key()]
	}
	return i, ok
}

// bindCall returns a call with its callKey.
func (g *groups) bindCall(n writtenCall) (plan.Call, string, error) {
	s := g.scope("another aggregate")
	s.seesAliases = n.seesAliases
	values, err := s.bindAll(Operands(n.Node))
	if err != nil {
		return plan.Call{}, "", err
	}
	call, err := g.Call(n.Node, values)
	return call, callKey(n.Node, values), err
}

func (g *groups) call(n *syntax.Node, seesAliases bool) (*expr.Expr, error) {
	written := writtenCall{n, seesAliases}
	call, key, err := g.bindCall(written)
	if err != nil {
		return nil, err
	}
	shown := call.Column.Type
	if g.seesHiddenPlaces(call) {
		unrounded := []*expr.Expr{call.Args[0].Unrounded()}
		if call, err = g.Call(n, unrounded); err != nil {
			return nil, err
		}
		key += callKey(n, unrounded)
	}
	if g.calls[key] == nil {
		g.node.Calls, g.written = append(g.node.Calls, call), append(g.written, written)
		g.calls[key] = g.expose(call.Column)
		for _, unrounded := range call.Columns()[1:] {
			g.calls[key] = expr.Hiding(g.calls[key], g.expose(unrounded))
		}
		if call.Column.Type != shown {
			g.calls[key] = expr.ShownAs(shown, g.calls[key])
		}
		// An outer row that meets no group has NULLs, but a count of nothing is 0.
		if g.links != nil && g.GroupBy == nil && strings.HasPrefix(call.Func, "count") {
			g.calls[key] = must("coalesce", g.calls[key], expr.Int(0))
		}
	}
	return g.calls[key], nil
}

// seesHiddenPlaces reports whether a call takes a quotient unrounded. MySQL 8 stores what it groups, and so rounds it.
func (g *groups) seesHiddenPlaces(c plan.Call) bool {
	return g.GroupBy == nil && !c.Distinct && slices.Contains([]string{"sum", "avg", "min", "max"}, c.Func) && c.Args[0].Unrounded() != nil
}

// grouping has a bit for each argument, which is set where ROLLUP has left that key out.
func (g *groups) grouping(n *syntax.Node) (*expr.Expr, error) {
	if g.levels == nil || len(n.Args) == 0 || len(n.Args) > maxRollupKeys {
		return nil, errors.New("grouping() takes keys of a GROUP BY that has ROLLUP")
	}
	bits := expr.Int(0)
	for i, arg := range n.Args {
		key, ok := g.keyOf(arg)
		if it, _ := g.aliased(arg); !ok && it != nil {
			key, ok = g.keyOf(it.node)
		}
		if !ok {
			return nil, errorf(arg.Pos, "grouping() takes keys of the GROUP BY, which %v is not", arg)
		}
		isLeftOut := must("<=", g.depth, expr.Int(int64(key)))
		bits = must("+", bits, must("if", isLeftOut, expr.Int(1<<(len(n.Args)-1-i)), expr.Int(0)))
	}
	return bits, nil
}

// finish completes the nodes, once all the aggregates are known, and tells the result what they imply.
func (g *groups) finish(t *Table) error {
	g.node.From = g.from.rows
	switch {
	case g.levels != nil:
		return g.addLevels()
	case g.GroupBy == nil && g.links != nil && g.rows != plan.Node(g.node):
		return errors.New("a subquery that refers to the outer query can have another only in its WHERE or FROM")
	case g.GroupBy == nil:
		t.isTotal = g.links != nil || g.Having == nil && g.Qualify == nil
	}
	for i, key := range g.keys {
		if g.byValue[g.node.Keys[i].Value.Key()] == i {
			t.Key = append(t.Key, g.itemWith(key))
		}
	}
	if slices.Contains(t.Key, -1) {
		t.Key = nil
	}
	return nil
}

func (g *groups) addLevels() error {
	for depth := len(g.keys); depth >= 0; depth-- {
		node, err := g.level(depth)
		if err != nil {
			return err
		}
		values := append([]*expr.Expr{expr.Int(int64(depth))}, node.Columns()[:depth]...)
		for _, key := range g.keys[depth:] {
			values = append(values, null(key.Type))
		}
		g.levels.Branches = append(g.levels.Branches, g.branch(node, append(values, node.Columns()[depth:]...)))
	}
	return nil
}

// level groups a copy of the rows by some of the first keys.
func (g *groups) level(depth int) (*plan.Aggregate, error) {
	if depth == len(g.keys) {
		return g.node, nil
	}
	b, err := g.newBlock(g.Select)
	if err == nil {
		err = b.group()
	}
	if err != nil {
		return nil, err
	}
	node := &plan.Aggregate{Keys: b.groups.node.Keys[:depth], Total: depth == 0}
	for _, written := range g.written {
		call, _, err := b.groups.bindCall(written)
		if err != nil {
			return nil, err
		}
		node.Calls = append(node.Calls, call)
	}
	node.From = b.from.rows
	return node, nil
}

// groupByLinks has a subquery's groups kept apart for each row of the outer query. It makes a key of
// the inner operand of each link, and returns the links in terms of those keys.
func (b *Binder) groupByLinks(node *plan.Aggregate, links []*expr.Expr) (onKeys []*expr.Expr, err error) {
	for _, link := range links {
		columns := node.From.Columns()
		if referred(link, columns) == 0 {
			onKeys = append(onKeys, link)
			continue
		}
		inner := slices.IndexFunc(link.Args, func(arg *expr.Expr) bool { return within(arg, columns) })
		if link.Func != "=" || inner < 0 || referred(link.Args[1-inner], columns) > 0 {
			return nil, fmt.Errorf("this subquery can be linked to the outer query only by equalities, which %v is not; use a join or a window", link)
		}
		key := b.Job.Define(link.Args[inner].String(), link.Args[inner])
		node.Keys, onKeys = append(node.Keys, key), append(onKeys, must("=", key.Column, link.Args[1-inner]))
	}
	return onKeys, nil
}
