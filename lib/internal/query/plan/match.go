package plan

import (
	"fmt"
	"slices"

	"github.com/switchyard/switchyard/lib/internal/query/expr"
)

// A Matching serves the Matches that have the same sides. A pair's group is the row's key.
// It sorts by side and then by line, so that the rows of a key are in the same order
// wherever the job runs.
type Matching struct {
	// Numbers has each side's.
	Numbers []int
	Results []*MatchResult

	key       string // equal for equal sides
	pipelines [][]pipeline
	sides     []MatchSide
}

// A MatchResult is the rows of one Match, with its columns.
type MatchResult struct {
	Port
	in, notIn []int
}

// Wants reports whether the result takes a key that is in just the sides marked.
func (r *MatchResult) Wants(present []bool) bool {
	for _, side := range r.in {
		if !present[side] {
			return false
		}
	}
	for _, side := range r.notIn {
		if present[side] {
			return false
		}
	}
	return true
}

func (m *Matching) ports() []*Port {
	return transform(m.Results, func(r *MatchResult) *Port { return &r.Port })
}

func (b *builder) lowerMatch(n *Match) pipeline {
	m := &Matching{sides: n.Sides}
	for _, side := range n.Sides {
		pipelines := b.lower(side.From)
		m.Numbers, m.pipelines = append(m.Numbers, side.Number), append(m.pipelines, pipelines)
		for _, e := range append(slices.Clip(side.Key), side.Line) {
			m.key += fmt.Sprint(side.Number, rowsKey(pipelines), newTerm(e, pipelines).key)
		}
	}
	i := slices.IndexFunc(b.Exchanges, func(e *Exchange) bool { other, ok := e.Reduce.(*Matching); return ok && other.key == m.key })
	if i < 0 {
		e := b.newExchange(m, slices.Concat(m.pipelines...), nil)
		i = e.Label
		b.later(func() { // when all the results are known
			for side := range m.sides {
				b.feedMatching(e, m, side)
			}
		})
	}
	result := &MatchResult{Port{Layout: n.Results, exchange: b.Exchanges[i]}, n.In, n.NotIn}
	shared, _ := b.Exchanges[i].Reduce.(*Matching)
	shared.Results = append(shared.Results, result)
	return pipeline{port: &result.Port}
}

func (b *builder) feedMatching(to *Exchange, m *Matching, side int) {
	alone, key := make([]bool, len(m.sides)), m.sides[side].Key
	alone[side] = true
	for _, s := range m.pipelines[side] {
		if !slices.ContainsFunc(m.Results, func(r *MatchResult) bool { return r.Wants(alone) }) {
			s = s.where(expr.And(transform(key, isPresent)...))
		}
		b.end(s, &Send{To: to, Group: s.bindAll(key), Sort: []*expr.Expr{expr.Int(int64(side)), s.bind(m.sides[side].Line)}})
	}
}
