package plan

import (
	"errors"
	"slices"

	"github.com/switchyard/switchyard/lib/internal/query/expr"
)

// A Pairing is what every way of joining has. Rows of the build side are held, and those of
// the probe side stream past them. The result has the probe's columns, then Built, then any Mark.
type Pairing struct {
	Kind JoinKind
	// Built has the columns of the build side that are in use.
	Built []*expr.Expr
	// Residual is what a pair must meet besides its keys. It may be nil.
	Residual, Mark *expr.Expr
}

// A Lookup joins each row with those of a Table, and so needs no shuffle.
type Lookup struct {
	*Pairing
	Table *Table
	// Keys are to equal the table's. If that has Ranges, there is one, to lie between its two.
	Keys []*expr.Expr
}

// A Table is a build side that is held in memory. Its rows have the Built columns, and then Keys.
type Table struct {
	*Pairing
	Keys   []*expr.Expr
	Ranges bool
	// Distinct means that it holds equal rows once.
	Distinct bool
	// TooLarge puts the join's place before the refusal of a side that does not fit.
	TooLarge func(error) error
}

// Fill adds rows of a small input to a Table.
type Fill struct {
	Table  *Table
	Values []*expr.Expr
}

func (l *Lookup) exprs() []*expr.Expr { return append(slices.Clip(l.Keys), l.Residual) }
func (f *Fill) exprs() []*expr.Expr   { return f.Values }

// The first sort field of a join's pairs.
const (
	BuildSide = iota
	ProbeSide
)

// A Merge joins through the shuffle. A pair's group is its keys, and its value has the columns
// of its side that are not among those.
type Merge struct {
	Port
	*Pairing
	Keys int
	// FromKey has, for each column of each side, the key that holds it, or -1.
	FromKey [2][]int
	// Forwarded are rows on their way to a local join. The nth port, from 1, has the
	// pairs whose sort field is -n: their keys, and then their values.
	Forwarded []*Port

	required []pipeline // of the smaller side, if a key that it lacks gives no row
}

// A Broadcast joins with no equality. Rows of the probe side are spread over Buckets groups,
// and each of those gets the whole build side as its Table.
type Broadcast struct {
	Port
	Table *Table
}

// Buckets is how many reducers can share a Broadcast.
const Buckets = 8

func (m *Merge) ports() []*Port     { return append([]*Port{&m.Port}, m.Forwarded...) }
func (b *Broadcast) ports() []*Port { return []*Port{&b.Port} }

// A side is one of the two nodes of a join, with its operand of each equality.
type side struct {
	Node
	keys      []*expr.Expr
	pipelines []pipeline
}

// check refuses a join that cannot be run.
func (j *Join) check() error {
	if left, _, _ := j.sides(); j.Kind == FullJoin && len(left.keys) == 0 {
		return j.At(errors.New("a FULL JOIN needs an equality between its two sides"))
	}
	return nil
}

func (j *Join) sides() (left, right side, residual []*expr.Expr) {
	left.Node, right.Node = j.Left, j.Right
	for _, condition := range expr.Conjuncts(j.On) {
		if operands, ok := asEquality(condition, j.Left, j.Right); ok {
			left.keys, right.keys = append(left.keys, operands[0]), append(right.keys, operands[1])
		} else {
			residual = append(residual, condition)
		}
	}
	return left, right, residual
}

func (b *builder) lowerJoin(j *Join) []pipeline {
	probe, build, residual := j.sides()
	if j.Kind != InnerJoin && len(build.keys) == 0 && b.inMemory(probe) && !b.inMemory(build) {
		if bounds := findRange(residual, build, probe); bounds != nil {
			return b.lowerKeptRanges(j, bounds[1:])
		}
	}
	if j.Kind == InnerJoin && b.buildsBetter(probe, build, residual) {
		probe, build = build, probe
	}
	groups, isDistinct := build.Node.(*Aggregate)
	// A table can drop repeats itself, and so spare a small side the shuffle.
	if isDistinct = isDistinct && j.Kind == MarkJoin && groups.Calls == nil && !groups.Total && b.inMemory(groups.From); isDistinct {
		build.Node = &Project{groups.From, groups.Keys}
	}
	probe.pipelines, build.pipelines = b.lower(probe.Node), b.lower(build.Node)
	pairing := &Pairing{Kind: j.Kind, Residual: expr.And(residual...), Mark: j.Mark}
	inMemory := j.Kind != FullJoin && b.inMemory(build)
	if len(build.keys) > 0 && !inMemory {
		return []pipeline{b.merge(pairing, probe, build)}
	}
	table := &Table{Pairing: pairing, Keys: build.keys, Distinct: isDistinct, TooLarge: j.At}
	if bounds := findRange(residual, probe, build); len(build.keys) == 0 && bounds != nil {
		probe.keys, table.Keys, table.Ranges = bounds[:1], bounds[1:], true
	}
	if inMemory {
		b.load(table, build)
	} else {
		probe.pipelines = []pipeline{b.broadcast(table, probe, build)}
	}
	return transform(probe.pipelines, func(s pipeline) pipeline {
		bound := *pairing
		bound.Residual = s.bind(pairing.Residual)
		return s.then(&Lookup{&bound, table, s.bindAll(probe.keys)})
	})
}

// buildsBetter reports whether the left side should be held, and not the right.
func (b *builder) buildsBetter(left, right side, residual []*expr.Expr) bool {
	if b.inMemory(left) != b.inMemory(right) && (len(left.keys) > 0 || findRange(residual, left, right) == nil) {
		return b.inMemory(left)
	}
	if l, r := b.estimate(left.Node), b.estimate(right.Node); len(left.keys) > 0 || min(l, r) <= rowBytes {
		return l < r
	}
	return findRange(residual, right, left) != nil || findRange(residual, left, right) == nil && b.estimate(left.Node) < b.estimate(right.Node)
}

// findRange returns a value of the probe side, and the bounds that the build side puts on it, if there are such.
func findRange(conditions []*expr.Expr, probe, build Node) []*expr.Expr {
	var atMost [][2]*expr.Expr
	for _, c := range conditions {
		switch c.Func {
		case "<", "<=":
			atMost = append(atMost, [2]*expr.Expr{c.Args[0], c.Args[1]})
		case ">", ">=":
			atMost = append(atMost, [2]*expr.Expr{c.Args[1], c.Args[0]})
		case "between":
			atMost = append(atMost, [2]*expr.Expr{c.Args[1], c.Args[0]}, [2]*expr.Expr{c.Args[0], c.Args[2]})
		}
	}
	for _, below := range atMost {
		for _, above := range atMost {
			if low, point, high := below[0], below[1], above[1]; point.Key() == above[0].Key() && isOf(point, probe) && isOf(low, build) && isOf(high, build) {
				bounds, _ := expr.Common(point, low, high)
				return bounds
			}
		}
	}
	return nil
}

// inUse returns those of a node's columns that the steps after it refer to, once those are all there.
func (b *builder) inUse(n Node, also ...*expr.Expr) []*expr.Expr {
	b.markUsed(also)
	return slices.DeleteFunc(slices.Clone(n.Columns()), func(c *expr.Expr) bool { return !b.used[idOf(c)] })
}

func (b *builder) load(table *Table, build side) {
	b.Tables = append(b.Tables, table)
	b.later(func() {
		table.Built = b.inUse(build)
		for _, s := range build.pipelines {
			b.Readers[slices.IndexFunc(b.Readers, func(r *Reader) bool { return &r.Port == s.port })].Fills = true
			b.end(s, &Fill{table, s.bindAll(slices.Concat(table.Built, table.Keys))})
		}
	})
}

func (b *builder) broadcast(table *Table, probe, build side) pipeline {
	result := &Broadcast{Table: table}
	result.exchange = b.newExchange(result, slices.Concat(probe.pipelines, build.pipelines), nil)
	b.later(func() {
		result.Layout, table.Built = b.inUse(probe), b.inUse(build)
		for _, s := range probe.pipelines {
			b.end(s, &Send{To: result.exchange, Spread: true, Sort: []*expr.Expr{expr.Int(ProbeSide)}, Values: s.bindAll(result.Layout)})
		}
		for _, s := range build.pipelines {
			for bucket := range int64(Buckets) {
				b.end(s, &Send{
					To: result.exchange, Group: []*expr.Expr{expr.Int(bucket)}, Sort: []*expr.Expr{expr.Int(BuildSide)},
					Values: s.bindAll(slices.Concat(table.Built, table.Keys)),
				})
			}
		}
	})
	return pipeline{port: &result.Port}
}

func (b *builder) merge(pairing *Pairing, probe, build side) pipeline {
	m := &Merge{Pairing: pairing, Keys: len(probe.keys)}
	m.exchange = b.newExchange(m, probe.pipelines, probe.keys)
	m.exchange.addSources(build.pipelines, build.keys)
	if m.Kind == InnerJoin {
		m.required = build.pipelines
	} else if m.Kind != FullJoin && b.estimate(probe.Node) < b.estimate(build.Node) {
		m.required = probe.pipelines
	}
	for i := 0; i < m.Keys && m.Kind != FullJoin; i++ {
		if m.groupedBy = append(m.groupedBy, []*expr.Expr{probe.keys[i]}); m.Kind == InnerJoin {
			m.groupedBy[i] = append(m.groupedBy[i], build.keys[i])
		}
	}
	b.later(func() {
		probed := b.inUse(probe, m.Residual)
		m.Built = b.inUse(build)
		if m.Layout = slices.Concat(probed, m.Built); m.Mark != nil {
			m.Layout = append(m.Layout, m.Mark)
		}
		b.feedMerge(m, ProbeSide, probe, probed, m.Kind != InnerJoin)
		b.feedMerge(m, BuildSide, build, m.Built, m.Kind == FullJoin)
	})
	return pipeline{port: &m.Port}
}

// feedMerge sends a side's rows. Those with a NULL key pair with none, so they go only if the join keeps such.
func (b *builder) feedMerge(m *Merge, which int, from side, columns []*expr.Expr, keepsUnpaired bool) {
	var values []*expr.Expr
	for _, c := range columns {
		key := slices.IndexFunc(from.keys, func(key *expr.Expr) bool { return key.Key() == c.Key() })
		if m.FromKey[which] = append(m.FromKey[which], key); key < 0 {
			values = append(values, c)
		}
	}
	for _, s := range from.pipelines {
		if !keepsUnpaired {
			s = s.where(expr.And(transform(from.keys, isPresent)...))
		}
		b.sendToMerge(s, &Send{To: m.exchange, Group: s.bindAll(from.keys), Sort: []*expr.Expr{expr.Int(int64(which))}, Values: s.bindAll(values)})
	}
}
