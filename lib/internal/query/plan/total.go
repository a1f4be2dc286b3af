package plan

import (
	"fmt"
	"slices"

	"github.com/switchyard/switchyard/lib/internal/column"
	"github.com/switchyard/switchyard/lib/internal/query/expr"
)

// A Result is how an aggregate's value follows from a group's totals.
type Result struct {
	Op ResultOp
	column.Type
	// Unused means that nothing reads it, so it must not fail.
	Unused bool
	// Totals are positions in the roll-up's, once there is one.
	Totals []int
	totals []Total
}

// A ResultOp is the last step of an aggregate.
type ResultOp uint8

// The steps, with the totals that they take.
const (
	AsIs                ResultOp = iota // the first
	Unpack                              // one that is Packed, whose second field is the result
	Mean                                // Sum, Count
	UnroundedMean                       // the same
	PopulationDeviation                 // Sum, Count, Squares
	SampleDeviation                     // the same
)

// A Total is one value that is kept for each group.
type Total struct {
	Op TotalOp
	column.Type
	Distinct bool
	// Packed means that it is of two arguments, encoded as a key, so that the second breaks ties.
	Packed bool
	// A Percentile lies Part/Whole of the way through the values, which total number Counted counts.
	Part, Whole int64
	Counted     int
	Separator   string // of a Concat

	args  []*expr.Expr
	order []OrderKey
	terms []term // the order and then the args, once they are traced
}

// A TotalOp is a way to fold a group's values into one.
type TotalOp uint8

// The ops.
const (
	Count TotalOp = iota
	Sum
	Squares // their sum
	Min
	Max
	Percentile
	Concat
)

// isPartial reports whether totals of parts of a group fold into the whole's. The others need its values in order.
func (t Total) isPartial() bool { return !t.Distinct && !t.isWeighted() }

func (t Total) isWeighted() bool { return t.Op == Percentile || t.Op == Concat }

// Limbs returns in how many whole numbers a partial sum of doubles travels, and 0 for other totals.
func (t Total) Limbs() int {
	switch {
	case t.Op == Squares:
		return 4
	case t.Op == Sum && t.Kind == column.Double:
		return 2
	}
	return 0
}

// count returns the total that counts t's values.
func (t Total) count() Total {
	return Total{Op: Count, Type: intType, Distinct: t.Distinct, args: t.args, terms: t.terms}
}

func (t Total) traced(pipelines []pipeline) Total {
	exprs := slices.Concat(valuesOf(t.order), t.args)
	t.terms = transform(exprs, func(e *expr.Expr) term { return newTerm(e, pipelines) })
	return t
}

func valuesOf(keys []OrderKey) []*expr.Expr {
	return transform(keys, func(key OrderKey) *expr.Expr { return key.Value })
}

func (t Total) descending() []bool {
	return transform(t.order, func(key OrderKey) bool { return key.Descending })
}

// sortKey is equal for totals that want the same values in the same order.
func (t Total) sortKey() string {
	return fmt.Sprint(t.isWeighted(), t.descending(), transform(t.terms, func(t term) string { return t.key + t.String() }))
}

func (t Total) equal(other Total) bool {
	return t.Op == other.Op && t.Distinct == other.Distinct && t.Part == other.Part && t.Whole == other.Whole &&
		t.Separator == other.Separator && t.sortKey() == other.sortKey()
}

// partial returns the part that a row of the nth pipeline has in a total.
func (t Total) partial(pipeline int) []*expr.Expr {
	args := termsIn(t.terms, pipeline)
	switch {
	case t.Op != Count:
		return args
	case len(args) == 0:
		return []*expr.Expr{expr.Int(1)}
	}
	return []*expr.Expr{expr.And(transform(args, isPresent)...)}
}

// A Lane is one of the pairs that a roll-up makes of each row. It brings the row's arguments, as
// sort fields, to the totals that need a group's values in order. The lanes come one after another.
type Lane struct {
	// Descending has an entry for each sort field that comes before the arguments.
	Descending []bool
	Args       []column.Type
	Totals     []int
	// Weighted means that a pair's value is how many rows it stands for. If the first lane is not, its pairs have the partials.
	Weighted bool
	// Scattered means that equal arguments may not be next to each other.
	Scattered bool

	terms []term
}

func (r *RollUp) position(t Total) int { return slices.IndexFunc(r.Totals, t.equal) }

// chooseTotals keeps one of each of the wanted totals, and lays out the pairs that feed them.
func (r *RollUp) chooseTotals(wanted []Total) {
	add := func(next func(Total) bool) int {
		for _, t := range wanted {
			if next(t) && r.position(t) < 0 {
				r.Totals = append(r.Totals, t)
			}
		}
		return len(r.Totals)
	}
	if slices.ContainsFunc(wanted, Total.isWeighted) {
		r.Totals = []Total{Total{}.count()} // a weight then combines as the first partial does
	}
	r.Numbers = add(func(t Total) bool { return t.isPartial() && t.Kind != column.Text })
	r.Partials = add(Total.isPartial)
	add(func(t Total) bool { return !t.isWeighted() })
	add(Total.isWeighted) // last, because a percentile needs its count first
	for _, t := range r.Totals[:r.Numbers] {
		r.Words = append(r.Words, slices.Repeat([]TotalOp{t.Op}, max(t.Limbs(), 1))...)
	}
	r.chooseLanes()
	if len(r.Lanes) == 0 || r.Lanes[0].Weighted && slices.ContainsFunc(wanted, Total.isPartial) {
		r.Lanes = slices.Insert(r.Lanes, 0, &Lane{})
	}
}

func (r *RollUp) chooseLanes() {
	lanes := map[string]*Lane{}
	for i := r.Partials; i < len(r.Totals); i++ {
		t := &r.Totals[i]
		if t.Op == Percentile {
			t.Counted = r.position(t.count())
		}
		if lanes[t.sortKey()] == nil {
			lanes[t.sortKey()] = t.newLane()
			r.Lanes = append(r.Lanes, lanes[t.sortKey()])
		}
		lane := lanes[t.sortKey()]
		lane.Totals = append(lane.Totals, i)
	}
}

func (t Total) newLane() *Lane {
	order, args := t.terms[:len(t.order)], t.terms[len(t.order):]
	return &Lane{
		Descending: t.descending(), Args: typesOf(args), Weighted: t.isWeighted(), terms: t.terms,
		Scattered: slices.ContainsFunc(order, func(key term) bool { return !slices.ContainsFunc(args, key.equal) }),
	}
}
