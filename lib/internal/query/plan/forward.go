package plan

import (
	"slices"

	"github.com/switchyard/switchyard/lib/internal/query/expr"
)

// placeAfterJoin makes a join local to an earlier one on the same keys, though some of its rows do
// not come from that. Those are forwarded: they go through that join's shuffle, and pass it by.
func (e *Exchange) placeAfterJoin() {
	last := slices.MaxFunc(e.sources, func(a, b source) int { return a.stage() - b.stage() })
	root := last.port.exchange.Root()
	shared, ok := last.sharedKeys()
	if !ok || !e.isMerge() || !root.isMerge() || len(shared) != len(last.keys) {
		return
	}
	for _, s := range e.sources {
		others, _ := s.sharedKeys()
		if s.stage() == root.Stage && (s.port.exchange.Root() != root || !slices.Equal(others, shared)) {
			return
		}
	}
	e.makeLocal(root, shared)
}

func (e *Exchange) isMerge() bool {
	_, ok := e.Reduce.(*Merge)
	return ok
}

// stage returns the one whose reducers make the source's rows, or 0 for the mappers.
func (s source) stage() int {
	if root := s.port.exchange.Root(); root != nil {
		return root.Stage
	}
	return 0
}

// sendToMerge ends a pipeline with a Send, by way of the exchange that its target is local to if it is not there yet.
func (b *builder) sendToMerge(s pipeline, send *Send) {
	root := send.To.Within
	if root == nil || s.port.exchange.Root() == root {
		b.end(s, send)
		return
	}
	through, _ := root.Reduce.(*Merge)
	keys := transform(send.To.rootKeys, func(i int) *expr.Expr { return send.Group[i] })
	others, _ := take(slices.Concat(send.Group, send.Values), func(e *expr.Expr) bool { return indexOf(keys, e) < 0 })
	fields := slices.Concat(keys, others)
	port := &Port{Layout: transform(fields, b.columnFor), exchange: root}
	through.Forwarded = append(through.Forwarded, port)
	b.end(s, &Send{To: root, Group: keys, Sort: []*expr.Expr{expr.Int(int64(-len(through.Forwarded)))}, Values: others})

	columnOf := func(e *expr.Expr) *expr.Expr { return port.Layout[indexOf(fields, e)] }
	b.end(pipeline{port: port}, &Send{To: send.To, Group: transform(send.Group, columnOf), Sort: send.Sort, Values: transform(send.Values, columnOf)})
}
