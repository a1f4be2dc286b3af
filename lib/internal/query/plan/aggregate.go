package plan

import (
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/switchyard/switchyard/lib/internal/column"
	"github.com/switchyard/switchyard/lib/internal/query/expr"
)

// A Call is an aggregate function with its arguments. NewCall makes one.
type Call struct {
	Column *expr.Expr
	Func   string
	Args   []*expr.Expr
	Modifiers

	unrounded *expr.Expr // another column, if an average has hidden places
}

// Modifiers are what may stand in an aggregate's parentheses besides its arguments.
type Modifiers struct {
	Distinct bool
	// OrderBy and Separator are group_concat's. With no Separator it puts commas.
	OrderBy   []OrderKey
	Separator *expr.Expr
}

// String writes the function with its arguments, for messages.
func (c Call) String() string {
	distinct := ""
	if c.Distinct {
		distinct = "distinct "
	}
	return c.Func + "(" + distinct + strings.Join(transform(c.Args, (*expr.Expr).String), ", ") + ")"
}

// An aggregate is a function of a group's rows. It passes over those in which an argument is NULL.
type aggregate struct {
	takes string // in words
	// accepts reports whether it takes so many arguments.
	accepts     func(args int, distinct bool) bool
	needsNumber bool // as its first argument
	// picks means that the result is the first argument of the row whose last is least or greatest.
	picks bool
	plan  func(c Call) (Result, error)
}

var aggregates = map[string]aggregate{
	"count":        {takes: "one column, or several after DISTINCT", accepts: func(n int, distinct bool) bool { return distinct == (n > 0) || n == 1 }, plan: count},
	"sum":          {takes: "one column", accepts: exactly(1), needsNumber: true, plan: sum},
	"avg":          {takes: "one column", accepts: exactly(1), needsNumber: true, plan: average},
	"stddev_pop":   {takes: "one column", accepts: exactly(1), needsNumber: true, plan: deviation(PopulationDeviation)},
	"stddev_samp":  {takes: "one column", accepts: exactly(1), needsNumber: true, plan: deviation(SampleDeviation)},
	"median":       {takes: "one column", accepts: exactly(1), needsNumber: true, plan: median},
	"percentile":   {takes: "a column and a fraction", accepts: exactly(2), needsNumber: true, plan: percentile},
	"min":          {takes: "one column", accepts: exactly(1), picks: true, plan: extreme(Min)},
	"max":          {takes: "one column", accepts: exactly(1), picks: true, plan: extreme(Max)},
	"min_by":       {takes: "a column to return and one to compare", accepts: exactly(2), picks: true, plan: extremeBy(Min)},
	"max_by":       {takes: "a column to return and one to compare", accepts: exactly(2), picks: true, plan: extremeBy(Max)},
	"group_concat": {takes: "one or more columns", accepts: func(n int, _ bool) bool { return n > 0 }, plan: concatenation},

	"count_distinct": {takes: "one column", accepts: exactly(1), plan: func(c Call) (Result, error) { c.Distinct = true; return count(c) }},
}

func exactly(want int) func(int, bool) bool { return func(n int, _ bool) bool { return n == want } }

// Aggregates returns the names of the aggregate functions.
func Aggregates() []string { return slices.Sorted(maps.Keys(aggregates)) }

// IsAggregate reports whether a function is an aggregate.
func IsAggregate(name string) bool { return aggregates[name].plan != nil }

// NewCall checks the arguments of an aggregate function, and gives its result a column.
func (j *Job) NewCall(name string, m Modifiers, args ...*expr.Expr) (Call, error) {
	call, f := Call{Func: name, Args: slices.Clone(args), Modifiers: m}, aggregates[name]
	if !f.accepts(len(args), m.Distinct) {
		return call, fmt.Errorf("%s() takes %s", name, f.takes)
	}
	if f.needsNumber {
		if call.Args[0] = expr.AsNumber(args[0]); call.Args[0] == nil {
			return call, fmt.Errorf("%s() needs a number, but %v is %v; a column is declared as name:int or name:decimal", name, args[0], args[0].Type)
		}
	}
	result, err := f.plan(call)
	call.Column = j.NewColumn(name, result.Type)
	if result.Op == Mean {
		if shown, unrounded := expr.MeanTypes(call.Args[0]); unrounded != shown {
			call.unrounded = j.NewColumn(name, unrounded)
			call.Column = expr.Hiding(call.Column, call.unrounded)
		}
	}
	return call, err
}

// Columns returns the Column, and then its unrounded form if it has one.
func (c Call) Columns() []*expr.Expr {
	if c.unrounded == nil {
		return []*expr.Expr{c.Column}
	}
	return []*expr.Expr{c.Column, c.unrounded}
}

// results returns one for each of the call's columns.
func (c Call) results(pipelines []pipeline) []Result {
	result, _ := aggregates[c.Func].plan(c) // NewCall has checked it
	result.totals = transform(result.totals, func(t Total) Total { return t.traced(pipelines) })
	if c.unrounded == nil {
		return []Result{result}
	}
	return []Result{result, {Op: UnroundedMean, Type: c.unrounded.Type, totals: result.totals}}
}

var (
	intType    = column.Type{Kind: column.Int}
	doubleType = column.Type{Kind: column.Double}
	textType   = column.Type{Kind: column.Text}
)

func (c Call) total(op TotalOp, t column.Type, args ...*expr.Expr) Total {
	return Total{Op: op, Type: t, Distinct: c.Distinct, args: args}
}

func asIs(t Total) Result { return Result{Type: t.Type, totals: []Total{t}} }

func count(c Call) (Result, error) { return asIs(c.total(Count, intType, c.Args...)), nil }

func sum(c Call) (Result, error) { return asIs(c.total(Sum, c.Args[0].Type, c.Args...)), nil }

func average(c Call) (Result, error) {
	x := c.Args[0]
	t, _ := expr.MeanTypes(x)
	return Result{Op: Mean, Type: t, totals: []Total{c.total(Sum, x.Type, x), c.total(Count, intType, x)}}, nil
}

func deviation(op ResultOp) func(Call) (Result, error) {
	return func(c Call) (Result, error) {
		x := expr.AsDouble(c.Args[0])
		totals := []Total{c.total(Sum, doubleType, x), c.total(Count, intType, x), c.total(Squares, doubleType, x)}
		return Result{Op: op, Type: doubleType, totals: totals}, nil
	}
}

func extreme(op TotalOp) func(Call) (Result, error) {
	return func(c Call) (Result, error) { return asIs(Total{Op: op, Type: c.Args[0].Type, args: c.Args}), nil }
}

func extremeBy(op TotalOp) func(Call) (Result, error) {
	return func(c Call) (Result, error) {
		packed := Total{Op: op, Type: textType, Packed: true, args: []*expr.Expr{c.Args[1], c.Args[0]}}
		return Result{Op: Unpack, Type: c.Args[0].Type, totals: []Total{packed}}, nil
	}
}

func median(c Call) (Result, error) { return interpolation(c, 5, 1), nil }

func percentile(c Call) (Result, error) {
	if p := expr.AsNumber(c.Args[1]); p != nil {
		value, isLiteral := p.AsLiteral()
		fraction, ok := new(big.Rat).SetString(string(p.Print(nil, value.Number)))
		if isLiteral && !value.Null && ok && fraction.Sign() >= 0 && fraction.Cmp(big.NewRat(1, 1)) <= 0 {
			if places, _ := fraction.FloatPrec(); places < len(column.Pow10) {
				return interpolation(c, fraction.Mul(fraction, big.NewRat(column.Pow10[places], 1)).Num().Int64(), places), nil
			}
		}
	}
	return Result{}, fmt.Errorf("percentile() needs a constant from 0 to 1 with at most 18 places, such as 0.95, not %v", c.Args[1])
}

// interpolation plans the percentile at a fraction with so many places. An exact result has them too.
func interpolation(c Call, digits int64, places int) Result {
	x := c.Args[0]
	t := c.total(Percentile, expr.WithMorePlaces(x, places), x)
	t.Part, t.Whole = digits, column.Pow10[places]
	return Result{Type: t.Type, totals: []Total{t, t.count()}}
}

func concatenation(c Call) (Result, error) {
	t := c.total(Concat, textType, c.Args...)
	if t.order, t.Separator = c.OrderBy, ","; c.Separator != nil {
		value, isLiteral := c.Separator.AsLiteral()
		if !isLiteral || value.Null {
			return Result{}, errors.New("the SEPARATOR of group_concat() must be text in quotes")
		}
		if t.Separator = string(value.Text); c.Separator.Kind != column.Text {
			t.Separator = string(c.Separator.Print(nil, value.Number))
		}
	}
	return asIs(t), nil
}
