package plan

import (
	"slices"

	"github.com/switchyard/switchyard/lib/internal/query/expr"
)

// A source is a port that feeds an exchange, with what its pairs' group fields are in that port's terms.
type source struct {
	port *Port
	keys []*expr.Expr
}

func (b *builder) newExchange(reduce Reduction, pipelines []pipeline, keys []*expr.Expr) *Exchange {
	e := &Exchange{Label: len(b.Exchanges), Reduce: reduce}
	e.addSources(pipelines, keys)
	b.Exchanges = append(b.Exchanges, e)
	return e
}

func (e *Exchange) addSources(pipelines []pipeline, keys []*expr.Expr) {
	for _, s := range pipelines {
		e.sources = append(e.sources, source{s.port, s.bindAll(keys)})
	}
}

// Root returns the exchange whose shuffle e's rows last passed through: e, unless it is local. It is nil for nil.
func (e *Exchange) Root() *Exchange {
	if e != nil && e.Within != nil {
		return e.Within
	}
	return e
}

// assignStages runs each exchange as soon as its sources have run. One that feeds no later
// stage waits for the last, so that its rows can be written where they are made.
func (b *builder) assignStages() {
	feeds := map[*Exchange]bool{}
	var place func(e *Exchange)
	place = func(e *Exchange) {
		if e == nil || e.Stage > 0 {
			return
		}
		for _, s := range e.sources {
			place(s.port.exchange)
		}
		if e.Stage = 1; !e.placeWithin() {
			e.placeAfterJoin()
		}
		for _, s := range e.sources {
			if from := s.port.exchange.Root(); from != nil && from != e.Within {
				e.Stage, feeds[from] = max(e.Stage, from.Stage+1), true
			}
		}
		b.Stages = max(b.Stages, e.Stage)
	}
	b.Stages = 1
	for _, e := range b.Exchanges {
		place(e)
	}
	for _, e := range b.Exchanges {
		if e.Stage = e.Root().Stage; !feeds[e.Root()] {
			e.Stage = b.Stages
		}
	}
}

// placeWithin makes an exchange local, if the rows of each of its groups are all in one group of an earlier exchange.
func (e *Exchange) placeWithin() bool {
	root := e.sources[0].port.exchange.Root()
	shared, ok := e.sources[0].sharedKeys()
	for _, s := range e.sources {
		others, has := s.sharedKeys()
		ok = ok && has && s.port.exchange.Root() == root && slices.Equal(others, shared)
	}
	if ok {
		e.makeLocal(root, shared)
	}
	return ok
}

func (e *Exchange) makeLocal(root *Exchange, shared []int) {
	e.Within, e.rootKeys, root.Locals = root, shared, append(root.Locals, e)
	// What its own rows share a reducer by is still the root's group.
	for _, port := range e.Reduce.ports() {
		if port.groupedBy != nil {
			port.groupedBy = transform(shared, func(key int) []*expr.Expr { return port.groupedBy[key] })
		}
	}
}

// sharedKeys returns, for each field that the port's rows are grouped by, which of the keys it is.
func (s source) sharedKeys() (positions []int, ok bool) {
	positions = transform(s.port.groupedBy, func(equals []*expr.Expr) int {
		return slices.IndexFunc(s.keys, func(key *expr.Expr) bool {
			return slices.ContainsFunc(equals, func(field *expr.Expr) bool { return field.Key() == key.Key() })
		})
	})
	return positions, s.port.groupedBy != nil && !slices.Contains(positions, -1)
}

// groupBy notes that rows which agree in these columns are in one group of the port's exchange.
func (p *Port) groupBy(columns []*expr.Expr) {
	p.groupedBy = transform(columns, func(c *expr.Expr) []*expr.Expr { return []*expr.Expr{c} })
}
