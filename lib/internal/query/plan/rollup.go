package plan

import (
	"cmp"
	"slices"

	"github.com/switchyard/switchyard/lib/internal/column"
	"github.com/switchyard/switchyard/lib/internal/query/expr"
)

// A RollUp serves the Aggregates that can share one shuffle: the finest of them, and those
// whose groups are runs of its groups. Its pairs are:
//
//	group  the dimensions that all the levels have in full
//	sort   the other dimensions; the lane's number, if there are several; the lane's fields
//	value  the partial totals, or the lane's weight
type RollUp struct {
	Dimensions []column.Type
	// Shared is how many dimensions are in the group. If none is, Lead fields hold the
	// coarsest period of the first, so that pairs still spread over the reducers.
	Shared, Lead int
	// Totals are first the Partials, of which the first Numbers are not text, and then those of the Lanes.
	Totals            []Total
	Partials, Numbers int
	// Words has the op that folds each of the whole numbers in which those Numbers travel.
	Words []TotalOp
	Lanes []*Lane
	// Levels are in order from the finest.
	Levels []*Level
}

// A Level is the groups of one Aggregate. Its port has its dimensions, the last perhaps as a
// coarser period than the roll-up's, and then the Results.
type Level struct {
	Port
	Depth   int
	Results []Result
}

func (r *RollUp) ports() []*Port { return transform(r.Levels, func(l *Level) *Port { return &l.Port }) }

// A grouping is an Aggregate that has yet to join a roll-up.
type grouping struct {
	pipelines  []pipeline
	dimensions dimensions
	totals     []Total
	level      *Level
	// evenIfEmpty means that it has no keys, and its one row whatever the input.
	evenIfEmpty bool
}

func (b *builder) lowerAggregate(a *Aggregate) pipeline {
	a = b.spreadDistinct(a)
	g := &grouping{pipelines: b.lower(a.From), level: &Level{}, evenIfEmpty: a.Total && len(a.Keys) == 0}
	b.groupings = append(b.groupings, g)
	sources := transform(a.Keys, func(key Def) int { return g.dimensions.add(newTerm(key.Value, g.pipelines)) })
	g.level.Depth = len(g.dimensions)
	g.level.Layout = transform(g.dimensions, func(d term) *expr.Expr { return b.columnFor(d.in(0)) })
	var values []*expr.Expr
	for i, key := range a.Keys {
		values = append(values, expr.Period(key.Column.Kind, g.level.Layout[sources[i]]))
	}
	for _, call := range a.Calls {
		for _, result := range call.results(g.pipelines) {
			c := b.NewColumn(call.String(), result.Type)
			g.totals, values = append(g.totals, result.totals...), append(values, c)
			g.level.Results, g.level.Layout = append(g.level.Results, result), append(g.level.Layout, c)
		}
	}
	b.later(func() {
		for i, c := range g.level.Layout[g.level.Depth:] {
			g.level.Results[i].Unused = !b.used[idOf(c)]
		}
	})
	return pipeline{port: &g.level.Port}.project(a.Columns(), values)
}

// spreadDistinct turns a query's grand count(DISTINCT x), which one reducer would have to
// read all of, into a count of the groups of x, which all reducers share.
func (b *builder) spreadDistinct(a *Aggregate) *Aggregate {
	if !a.Total || len(a.Keys) > 0 || len(a.Calls) != 1 || a.Calls[0].Func != "count" || !a.Calls[0].Distinct {
		return a
	}
	call := a.Calls[0]
	groups := &Aggregate{From: a.From, Keys: transform(call.Args, func(arg *expr.Expr) Def { return b.Define(arg.String(), arg) })}
	call.Args, call.Distinct = groups.Columns(), false
	return &Aggregate{From: groups, Calls: []Call{call}, Total: true}
}

// gatherRollUps puts the groupings on as few exchanges as it can.
func (b *builder) gatherRollUps() {
	slices.SortStableFunc(b.groupings, func(x, y *grouping) int {
		return cmp.Or(cmp.Compare(len(y.dimensions), len(x.dimensions)), cmp.Compare(x.grain(), y.grain()))
	})
	var families [][]*grouping
	for _, g := range b.groupings {
		if i := slices.IndexFunc(families, g.canJoin); i >= 0 {
			families[i] = append(families[i], g)
		} else {
			families = append(families, []*grouping{g})
		}
	}
	for _, family := range families {
		b.addRollUp(family)
	}
}

// grain is less for a finer last dimension.
func (g *grouping) grain() int {
	if len(g.dimensions) == 0 {
		return 0
	}
	return slices.Index([]column.Kind{column.Hour, column.Date, column.Month, column.Year}, g.dimensions[len(g.dimensions)-1].Kind)
}

// canJoin reports whether g can be made from a family's groups, which are no coarser than its own.
func (g *grouping) canJoin(family []*grouping) bool {
	finest, coarsest := family[0], family[len(family)-1]
	switch {
	case rowsKey(g.pipelines) != rowsKey(finest.pipelines) || g.evenIfEmpty != finest.evenIfEmpty:
		return false
	case g.dimensions.equal(finest.dimensions):
		return true
	case len(g.dimensions) == 0:
		return false // a grand total would send every pair to one reducer
	case g.needsLanes() || slices.ContainsFunc(family, (*grouping).needsLanes):
		return false // such totals do not add up
	}
	return g.dimensions.holds(coarsest.dimensions)
}

func (g *grouping) needsLanes() bool {
	return slices.ContainsFunc(g.totals, func(t Total) bool { return !t.isPartial() })
}

func (b *builder) addRollUp(family []*grouping) {
	finest, coarsest := family[0], family[len(family)-1].dimensions
	r := &RollUp{Dimensions: typesOf(finest.dimensions), Shared: len(coarsest)}
	if last := r.Shared - 1; last >= 0 && !coarsest[last].equal(finest.dimensions[last]) {
		if r.Shared--; r.Shared == 0 {
			r.Lead = 1
		}
	}
	r.chooseTotals(slices.Concat(transform(family, func(g *grouping) []Total { return g.totals })...))
	exchange := b.newExchange(r, nil, nil)
	for _, g := range family {
		g.level.exchange = exchange
		for i, result := range g.level.Results {
			g.level.Results[i].Totals = transform(result.totals, r.position)
		}
		if r.Lead == 0 {
			g.level.groupBy(g.level.Layout[:r.Shared])
		}
		r.Levels = append(r.Levels, g.level)
	}
	for i, s := range finest.pipelines {
		fields := termsIn(slices.Concat(coarsest[:r.Lead], finest.dimensions), i)
		exchange.sources = append(exchange.sources, source{s.port, fields[:r.Lead+r.Shared]})
		for lane := range r.Lanes {
			b.end(s, r.send(exchange, fields, lane, i))
		}
	}
	if finest.evenIfEmpty {
		exchange.sources = append(exchange.sources, source{port: &b.OneRow})
		b.end(pipeline{port: &b.OneRow}, r.neutral(exchange))
	}
}

// send makes a lane's pair of a row of the nth pipeline, whose fields are the lead and the dimensions.
func (r *RollUp) send(to *Exchange, fields []*expr.Expr, number, pipeline int) *Send {
	lane := r.Lanes[number]
	send := &Send{To: to, Group: fields[:r.Lead+r.Shared], Sort: slices.Clone(fields[r.Lead+r.Shared:])}
	if len(r.Lanes) > 1 {
		send.Sort = append(send.Sort, expr.Int(int64(number)))
	}
	send.Descending = append(make([]bool, len(send.Sort)), lane.Descending...)
	send.Sort = append(send.Sort, termsIn(lane.terms, pipeline)...)
	if lane.Weighted {
		send.Values = []*expr.Expr{expr.Int(1)}
	} else if number == 0 {
		send.Values = slices.Concat(transform(r.Totals[:r.Partials], func(t Total) []*expr.Expr { return t.partial(pipeline) })...)
	}
	return send
}

// neutral makes a pair that opens the one group of a roll-up with no dimensions, and adds nothing to it.
func (r *RollUp) neutral(to *Exchange) *Send {
	null := func(e *expr.Expr) *expr.Expr { return expr.Literal(e.Type, column.Value{Null: true}) }
	send := r.send(to, nil, 0, 0)
	args := send.Sort[len(send.Sort)-len(r.Lanes[0].terms):]
	copy(args, transform(args, null))
	if !r.Lanes[0].Weighted {
		send.Values = transform(send.Values, null)
	}
	return send
}

// isPresent is 0 for NULL, and otherwise 1.
func isPresent(e *expr.Expr) *expr.Expr { return mustCall("not", mustCall("is null", e)) }

// mustCall is for calls that the planner makes up, whose types it has seen to.
func mustCall(name string, args ...*expr.Expr) *expr.Expr {
	e, err := expr.Call(name, args...)
	if err != nil {
		panic(err)
	}
	return e
}
