package operator

import (
	"slices"

	"github.com/switchyard/switchyard/lib/internal/base/swar"
	"github.com/switchyard/switchyard/lib/internal/column"
	"github.com/switchyard/switchyard/lib/internal/engine/tuple"
	"github.com/switchyard/switchyard/lib/internal/query/plan"
	"github.com/switchyard/switchyard/lib/internal/task"
)

// periodSums is the fast path of the commonest roll-up, which sums and counts by ever coarser periods.
//
// It holds one group as running sums. Each level keeps the last of each of its periods, which takes
// no branch, and a period's own sums are then the difference from the one before.
type periodSums struct {
	periods []int64
	running []int64 // a row of zeros, and then a row for each period
	width   int
}

const (
	// Within these limits a group's sums fit 64 bits, and a batch of its rows has little text.
	maxPeriods, maxPartial = 4096, 1 << 50
	maxGroupKey            = 256
)

// newPeriodSums returns nil if the roll-up is of another kind.
func newPeriodSums(r *rollUp) *periodSums {
	if !r.partials.onlySums || len(r.Totals) > r.Partials || len(r.Dimensions) != r.Shared+1 || !r.Dimensions[r.Shared].Kind.IsTime() {
		return nil
	}
	for _, l := range r.Levels {
		if slices.ContainsFunc(l.Results, func(result plan.Result) bool { return result.Op != plan.AsIs }) {
			return nil
		}
	}
	return &periodSums{running: make([]int64, r.Partials), width: r.Partials}
}

// gather takes a group's pairs for as long as they have no NULL and are within the limits. It reports whether it took all.
func (p *periodSums) gather(pairs *task.Cursor) bool {
	p.periods = p.periods[:0]
	for len(p.periods) < maxPeriods && len(pairs.Group) <= maxGroupKey {
		sort, value := pairs.SortFields(), pairs.Span.Value()
		if tuple.KindAt(sort, 0) != tuple.Int || tuple.Leading(value) != p.width {
			return false
		}
		period, end := tuple.IntAt(sort, 0)
		if missing := (len(p.periods)+2)*p.width - len(p.running); missing > 0 {
			p.running = append(p.running, make([]int64, missing)...)
		}
		before, sums := p.row(len(p.periods)), p.row(len(p.periods)+1)
		var sizes int64
		for i := range sums {
			partial := int64(swar.Load(value, tuple.LeadingAt(i)))
			sums[i], sizes = before[i]+partial, sizes|(partial^partial>>63)
		}
		if end < len(sort) || sizes >= maxPartial {
			return false
		}
		if p.periods = append(p.periods, period); !pairs.Advance() {
			return true
		}
	}
	return false
}

func (p *periodSums) row(n int) []int64 { return p.running[n*p.width:][:p.width] }

// sum returns a total of the nth period.
func (p *periodSums) sum(n, total int) column.Wide {
	return column.Widen(p.running[(n+1)*p.width+total] - p.running[n*p.width+total])
}

// coarsen makes one period of those that are within one of a coarser kind, or of the same.
func (p *periodSums) coarsen(to, from column.Kind) {
	periods := p.periods
	for i := 0; i < len(periods) && to != from; i++ {
		periods[i] = to.From(from, periods[i])
	}
	last, kept := periods[0], 0
	for i, period := range periods {
		if period != last {
			kept++
		}
		last, periods[kept] = period, period
		for total := range p.width {
			p.running[(kept+1)*p.width+total] = p.running[(i+1)*p.width+total]
		}
	}
	p.periods = periods[:kept+1]
}

// writePeriods makes every level's rows from a whole group.
func (r *rollUp) writePeriods() error {
	p, kind := r.periods, r.Dimensions[r.Shared].Kind
	for i := range r.levels {
		l, finer := &r.levels[i], kind
		if l.Depth > r.Shared {
			kind = l.Columns[r.Shared].Kind
		} else {
			clear(p.periods)
		}
		p.coarsen(kind, finer)
		for from := 0; from < len(p.periods); {
			n := min(len(p.periods)-from, column.BatchRows-l.row)
			r.setPeriodRows(l, from, n)
			if err := l.endRows(n); err != nil {
				return err
			}
			from += n
		}
	}
	return nil
}

func (r *rollUp) setPeriodRows(l *level, from, n int) {
	for d := range r.Shared {
		l.repeat(d, &r.current[d], n)
	}
	if l.Depth > r.Shared {
		copy(l.Columns[r.Shared].Ints[l.row:], r.periods.periods[from:][:n])
	}
	for i := range l.Results {
		v, total := l.Columns[l.Depth+i], l.Results[i].Totals[0]
		for row := range n {
			v.SetNumber(l.row+row, r.periods.sum(from+row, total))
		}
	}
}

// replayPeriods hands the start of a group to the general path.
func (r *rollUp) replayPeriods() error {
	for n, period := range r.periods.periods {
		if _, err := r.advanceTo(r.Shared, &column.Value{Number: column.Widen(period)}, n > 0); err != nil {
			return err
		}
		for i := range r.partials.totals {
			r.partials.totals[i].add(r.periods.sum(n, i))
		}
	}
	return nil
}
