package expr

import (
	"math"

	"github.com/switchyard/switchyard/lib/internal/column"
)

// AsNumber returns e as a number, which a bool counts as, or else nil.
func AsNumber(e *Expr) *Expr { return asNumber(e) }

// AsDouble casts a number.
func AsDouble(e *Expr) *Expr { return convert(e, doubleType) }

// MeanTypes returns the type of a number's average, and that of the hidden places with which an expression goes on.
func MeanTypes(e *Expr) (shown, unrounded column.Type) {
	mean := Mean(Column(0, "", e.Type), Column(0, "", intType))
	return mean.Type, mean.withAllPlaces().Type
}

// Hiding returns a value that has another as its unrounded form.
func Hiding(shown, unrounded *Expr) *Expr { return shown.hiding(unrounded) }

// ShownAs returns a value that is rounded to a type, and hides its other places.
func ShownAs(t column.Type, e *Expr) *Expr {
	return convert(e.withAllPlaces(), t).hiding(e.withAllPlaces())
}

// WithMorePlaces returns the type of a result that could use so many more places than a number.
func WithMorePlaces(e *Expr, places int) column.Type {
	if e.Type == doubleType || places == 0 {
		return e.Type
	}
	return new(call).scaleOf(e.Scale+places, e)
}

// An Averager works out exact averages, whose steps may pass 128 bits. Each result has so many
// more places than the numbers, and a half rounds away from zero. The zero value is ready for use.
type Averager struct{ c calculator }

// Mean returns sum + carries * 2^128, divided by count. It may be cut off instead of rounded.
func (a *Averager) Mean(sum column.Wide, carries, count int64, places int, cutOff bool) (column.Wide, error) {
	c, mode := &a.c, nearest
	if cutOff {
		mode = towardZero
	}
	if carries == 0 {
		return withinDigits(c.divide(sum, places, column.Widen(count), mode))
	}
	c.rest.Lsh(c.rest.SetInt64(carries), 128).Add(&c.rest, c.load(&c.quotient, sum, 0))
	return a.divideRest(count, places, mode)
}

// Between returns the number of a kind that lies part/whole of the way from low to high.
func (a *Averager) Between(kind column.Kind, low, high column.Wide, part, whole int64, places int) (column.Wide, error) {
	if kind == column.Double {
		x, y, fraction := column.ToFloat(low.Low), column.ToFloat(high.Low), float64(part)/float64(whole)
		// The conversions keep a processor from fusing the steps, and so rounding otherwise.
		between := x + float64((y-x)*fraction)
		if math.IsInf(y-x, 0) {
			between = float64(x*(1-fraction)) + float64(y*fraction)
		}
		return column.Widen(column.FromFloat(min(between, y))), nil
	}
	c := &a.c
	c.rest.Mul(c.load(&c.x, low, 0), c.y.SetInt64(whole-part))
	c.rest.Add(&c.rest, c.quotient.Mul(c.load(&c.x, high, 0), c.y.SetInt64(part)))
	return a.divideRest(whole, places, nearest)
}

func (a *Averager) divideRest(divisor int64, places int, mode rounding) (column.Wide, error) {
	a.c.x.Mul(&a.c.rest, bigPow10[places])
	a.c.y.SetInt64(divisor)
	return withinDigits(a.c.divideLoaded(mode))
}

func withinDigits(x column.Wide, fits bool) (column.Wide, error) {
	if !fits {
		return x, errDigits
	}
	return x, checkDigits(x)
}
