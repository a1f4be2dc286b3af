package plan

import (
	"fmt"
	"slices"

	"github.com/switchyard/switchyard/lib/internal/column"
	"github.com/switchyard/switchyard/lib/internal/query/expr"
)

// A term is a key or argument of an Aggregate, traced back through each pipeline that it reads.
// Terms of different outputs can be compared, which their own expressions cannot.
type term struct {
	// bases has its value in each pipeline or, if that is a period, the time that it is a period of.
	bases []*expr.Expr
	key   string // equal for equal bases
	column.Type
}

func newTerm(e *expr.Expr, pipelines []pipeline) term {
	bases := transform(pipelines, func(s pipeline) *expr.Expr { return withoutPeriods(s.bind(e)) })
	return term{bases, fmt.Sprintf("%q", transform(bases, (*expr.Expr).Key)), e.Type}
}

func withoutPeriods(e *expr.Expr) *expr.Expr {
	if of, ok := e.AsPeriod(); ok {
		return withoutPeriods(of)
	}
	return e
}

func (t term) equal(other term) bool { return t.key == other.key && t.Type == other.Type }

// in returns the term's value in the nth pipeline.
func (t term) in(pipeline int) *expr.Expr { return expr.Period(t.Kind, t.bases[pipeline]) }

func termsIn(terms []term, pipeline int) []*expr.Expr {
	return transform(terms, func(t term) *expr.Expr { return t.in(pipeline) })
}

func typesOf(terms []term) []column.Type {
	return transform(terms, func(t term) column.Type { return t.Type })
}

// dimensions are the fewest terms that give the same groups, in the same order, as some keys.
type dimensions []term

// add returns a dimension from which t follows. Where t refines the last one, as
// day(at) does month(at), the two become one.
func (d *dimensions) add(t term) int {
	if i := slices.IndexFunc(*d, func(known term) bool { return t.key == known.key && t.Kind.Follows(known.Kind) }); i >= 0 {
		return i
	}
	if i := len(*d) - 1; i >= 0 && t.key == (*d)[i].key {
		switch last := &(*d)[i]; {
		case last.Kind.Holds(t.Kind):
			last.Kind = t.Kind
			return i
		case last.Kind == column.Month && t.Kind == column.Day:
			last.Kind = column.Date
			return i
		}
	}
	*d = append(*d, t)
	return len(*d) - 1
}

func (d dimensions) equal(other dimensions) bool { return slices.EqualFunc(d, other, term.equal) }

// holds reports whether each of d's groups is a run of consecutive groups of finer.
func (d dimensions) holds(finer dimensions) bool {
	last := len(d) - 1
	return last < 0 || last < len(finer) && d[:last].equal(finer[:last]) &&
		d[last].key == finer[last].key && d[last].Kind.Holds(finer[last].Kind)
}
