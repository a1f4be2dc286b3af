package operator

import (
	"slices"

	"github.com/switchyard/switchyard/lib/internal/column"
	"github.com/switchyard/switchyard/lib/internal/engine/combine"
	"github.com/switchyard/switchyard/lib/internal/engine/tuple"
	"github.com/switchyard/switchyard/lib/internal/query/expr"
	"github.com/switchyard/switchyard/lib/internal/query/plan"
	"github.com/switchyard/switchyard/lib/internal/task"
)

// A sender turns rows into the pairs of an exchange.
type sender struct {
	*worker
	projection
	group, sort, values []*column.Vector // parts of the projection's results
	descending          []bool
	out                 *combine.Table
	// send takes rows whose fields have been evaluated.
	send func(rows []int)

	partials *partialSender // if the values are a roll-up's
	top      *combine.Top   // if only the first rows of each group matter
	gate     *task.Gate     // if some keys cannot matter
	kept     []int          // scratch
	pair     tuple.Builder
	chunk    chunk
	reverser
	bucket column.Vector
	spread int64 // rows so far
}

func (w *worker) newSender(op *plan.Send, layout []expr.ID) *sender {
	group := op.Group
	if op.Spread {
		group = []*expr.Expr{expr.Int(0)} // sendSpread replaces it
	}
	if w.Only == nil && op.To.Within == nil {
		group = slices.Insert(slices.Clone(group), 0, expr.Int(int64(op.To.Label)))
	}
	s := &sender{worker: w, projection: newProjection(slices.Concat(group, op.Sort, op.Values), layout), out: w.wayInto(op.To)}
	s.group, s.sort, s.values = s.vectors[:len(group)], s.vectors[len(group):][:len(op.Sort)], s.vectors[len(group)+len(op.Sort):]
	s.send, s.descending = s.sendPairs, op.Descending
	if w.mapper != nil && op.To == w.Filtered {
		s.gate = w.mapper.Gate
	}
	switch reduce := op.To.Reduce.(type) {
	case *plan.RollUp:
		s.partials = newPartialSender(reduce, s.values, len(s.sort) > 0, s.out)
	case *plan.Sorting:
		if top := reduce.Top; top != nil {
			s.top = s.out.Top(op.To.Label, combine.Quota{Keys: top.Rows, WithTies: top.WithTies, Fields: len(op.Descending)})
		}
	case *plan.Relay:
		if reduce.Groups == 0 {
			s.send, s.chunk.inOrder = s.sendChunks, reduce.InOrder
		}
	case *plan.Broadcast:
		if op.Spread {
			s.send = s.sendSpread
		}
	}
	return s
}

func (w *worker) wayInto(e *plan.Exchange) *combine.Table {
	switch {
	case w.mapper != nil:
		return w.mapper.Into(e.Stage)
	case e.Within != nil:
		return w.localFor(e).in
	}
	return w.reduce.Into(e.Stage)
}

func (s *sender) push(b *column.Batch) error {
	if err := s.eval(b); err != nil {
		return err
	}
	if s.mapper != nil {
		if s.mapper.dry {
			return nil
		}
		s.mapper.markUsed(b)
	}
	s.send(b.Rows)
	return s.out.Err()
}

// sendSpread moves to the next bucket every so many rows. Like a chunk's end, that depends only on the rows.
func (s *sender) sendSpread(rows []int) {
	s.bucket.Kind, s.group[len(s.group)-1] = column.Int, &s.bucket
	s.bucket.Reset(rows[len(rows)-1] + 1)
	for _, row := range rows {
		s.bucket.Ints[row] = s.spread / column.BatchRows % plan.Buckets
		s.spread++
	}
	s.sendPairs(rows)
}

func (s *sender) sendPairs(rows []int) {
	for len(rows) > 0 {
		n := affordable(s.vectors[:len(s.group)+len(s.sort)], rows)
		s.sendBatch(rows[:n])
		rows = rows[n:]
	}
}

// affordable returns for how many of the rows to make keys at once. Each takes as much memory as the longest.
func affordable(keys []*column.Vector, rows []int) int {
	const memory = 256 << 10
	rows, lengths := rows[:min(len(rows), column.BatchRows)], 0
	for _, v := range keys {
		if texts := v.Texts; v.Kind == column.Text {
			for _, row := range rows {
				lengths |= len(texts[row])
			}
		}
	}
	return min(len(rows), max(memory/(lengths+1), 1))
}

func (s *sender) sendBatch(rows []int) {
	pairs := &s.out.Batch
	pairs.Reset(len(rows))
	for _, v := range s.group {
		pairs.KeyVector(v, rows)
	}
	if rows = s.dropUnmatched(pairs, rows); len(rows) == 0 {
		return
	}
	if s.top != nil {
		s.top.Locate(pairs)
	}
	if len(s.sort) > 0 {
		pairs.Divide()
	}
	for i, v := range s.sort {
		if i < len(s.descending) && s.descending[i] {
			v = s.reverse(v, rows)
		}
		pairs.KeyVector(v, rows)
	}
	if s.partials != nil {
		s.partials.send(pairs, rows)
		return
	}
	if s.top != nil {
		s.top.Add(pairs)
		return
	}
	for i, row := range rows {
		s.pair.Reset()
		for _, v := range s.values {
			s.pair.ValueOf(v, row)
		}
		s.out.PassEncoded(pairs.Key(i), s.pair.Value())
	}
}

// dropUnmatched drops the pairs whose keys cannot matter, before any more is copied for them.
func (s *sender) dropUnmatched(pairs *tuple.Batch, rows []int) []int {
	if s.gate == nil {
		return rows
	}
	kept := s.gate.Select(pairs)
	if kept == nil {
		return rows
	}
	pairs.Keep(kept)
	s.kept = s.kept[:0]
	for _, i := range kept {
		s.kept = append(s.kept, rows[i])
	}
	return s.kept
}
