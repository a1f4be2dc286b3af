package operator

import (
	"errors"
	"fmt"

	"github.com/switchyard/switchyard/lib/internal/column"
	"github.com/switchyard/switchyard/lib/internal/engine/tuple"
	"github.com/switchyard/switchyard/lib/internal/query/plan"
	"github.com/switchyard/switchyard/lib/internal/task"
)

// A rollUp reads pairs in the order of the finest groups. When a group ends it
// makes its row, and adds its totals to those of the next level.
type rollUp struct {
	*plan.RollUp
	levels   []level
	current  []column.Value // the dimensions of the open groups
	lanes    []lane
	partials partialReader
	finisher finisher
	periods  *periodSums // nil if there is no fast path
}

type level struct {
	*plan.Level
	*collector
	totals []total // of its open group
	// If its last dimension is a coarser period than the roll-up's, period is that of the open group.
	isCoarse bool
	period   int64
	// repeats means that its last row has the shared dimensions of the next.
	repeats bool
}

const nullPeriod = -1

func (w *worker) newRollUp(p *plan.RollUp) *rollUp {
	r := &rollUp{RollUp: p, current: make([]column.Value, len(p.Dimensions))}
	for _, planned := range p.Levels {
		l := level{Level: planned, collector: w.newCollector(&planned.Port), totals: newTotals(p.Totals)}
		l.isCoarse = l.Depth > 0 && l.Layout[l.Depth-1].Kind != p.Dimensions[l.Depth-1].Kind
		r.levels = append(r.levels, l)
	}
	for _, planned := range p.Lanes {
		r.lanes = append(r.lanes, newLane(planned, r.levels[0].totals))
	}
	r.partials = newPartialReader(p, r.levels[0].totals)
	r.periods = newPeriodSums(r)
	return r
}

func (r *rollUp) receive(group tuple.Reader, pairs *task.Cursor) error {
	for d := range r.Shared {
		group.Next(&r.current[d])
	}
	open := false
	if r.periods != nil {
		if r.periods.gather(pairs) {
			return r.writePeriods()
		}
		if err := r.replayPeriods(); err != nil {
			return err
		}
		open = len(r.periods.periods) > 0
	}
	for more := true; more; open, more = true, pairs.Advance() {
		sort := tuple.ReadKey(pairs.SortFields())
		if err := r.advance(&sort, open); err != nil {
			return err
		}
		if len(r.Totals) == r.Partials {
			r.partials.add(&sort, pairs.Span.Value())
		} else if err := r.addToLane(&sort, pairs.Span.Value()); err != nil {
			return err
		}
	}
	for l := range r.levels {
		if err := r.closeLevel(l); err != nil {
			return err
		}
		r.levels[l].repeats = false
	}
	return nil
}

// advance moves to a pair's dimensions, and closes the open groups that it is not in.
func (r *rollUp) advance(sort *tuple.Reader, open bool) (err error) {
	for d := r.Shared; d < len(r.current) && err == nil; d++ {
		var next column.Value
		sort.Next(&next)
		open, err = r.advanceTo(d, &next, open)
	}
	return err
}

// advanceTo is advance for one dimension. It reports whether all groups are still open.
func (r *rollUp) advanceTo(d int, next *column.Value, open bool) (bool, error) {
	kind := r.Dimensions[d].Kind
	if open && same(next, &r.current[d], kind) {
		return true, nil
	}
	for i := 0; i < len(r.levels) && r.levels[i].Depth > d; i++ {
		l, period := &r.levels[i], int64(nullPeriod)
		if l.isCoarse && l.Depth == d+1 {
			if !next.Null {
				period = l.Columns[d].Kind.From(kind, next.Number.Low)
			}
			if open && period == l.period {
				break
			}
		}
		if open {
			if err := r.closeLevel(i); err != nil {
				return false, err
			}
		}
		l.period = period
	}
	keep(&r.current[d], next)
	return false, nil
}

func (r *rollUp) addToLane(sort *tuple.Reader, value []byte) (err error) {
	l, fields := &r.lanes[0], tuple.ReadValue(value)
	if len(r.lanes) > 1 {
		l = &r.lanes[sort.Int()]
	}
	if l.Weighted {
		return l.take(sort, fields.Int())
	}
	if len(l.Totals) > 0 {
		err = l.take(sort, 1)
	}
	if l == &r.lanes[0] && r.Partials > 0 {
		r.partials.add(sort, value)
	}
	return err
}

func (r *rollUp) closeLevel(number int) error {
	l := &r.levels[number]
	r.setDimensions(l)
	for i := range l.Results {
		result := &l.Results[i]
		if result.Unused {
			continue
		}
		t := &l.totals[result.Totals[0]]
		if t.Null || result.Op == plan.AsIs && t.exact == nil && t.carries == 0 && t.Number.Fits() {
			l.set(l.Depth+i, &t.Value)
			continue
		}
		value, err := r.finisher.finish(result, l.totals)
		if err != nil {
			return fmt.Errorf("%v: %w", l.Layout[l.Depth+i], err)
		}
		l.set(l.Depth+i, &value)
	}
	for i := range l.totals {
		if number+1 < len(r.levels) {
			r.levels[number+1].totals[i].merge(&l.totals[i])
		}
		l.totals[i].reset()
	}
	if number == 0 && len(r.Totals) > r.Partials {
		for i := range r.lanes {
			r.lanes[i].reset()
		}
	}
	return l.endRow()
}

func (r *rollUp) setDimensions(l *level) {
	for d, v := range l.Columns[:l.Depth] {
		if value := &r.current[d]; l.repeats && d < r.Shared && l.row > 0 && v.Kind == column.Text && !value.Null {
			v.Texts[l.row] = v.Texts[l.row-1]
			l.textBytes += len(value.Text)
		} else {
			l.set(d, value)
		}
	}
	if l.repeats = true; l.isCoarse {
		l.Columns[l.Depth-1].Ints[l.row] = l.period
	}
}

func (r *rollUp) flush() (err error) {
	for _, l := range r.levels {
		err = errors.Join(err, l.flush())
	}
	return err
}
