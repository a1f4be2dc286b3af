package plan

import "github.com/switchyard/switchyard/lib/internal/query/expr"

// Expand has each row once for every item of a call that expr.Items has made. It adds the column Item.
type Expand struct{ Items, Item *expr.Expr }

func (e *Expand) exprs() []*expr.Expr { return []*expr.Expr{e.Items} }

func (b *builder) lowerUnnest(u *Unnest) []pipeline {
	items, err := expr.Items(u.Func, u.Args...)
	if err != nil {
		panic(err) // the binder has checked it
	}
	return transform(b.lower(u.From), func(s pipeline) pipeline { return s.then(&Expand{s.bind(items), u.Item}) })
}
