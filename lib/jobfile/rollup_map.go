package jobfile

import (
	"bytes"
	"slices"

	"github.com/switchyard/switchyard/lib/internal/record"
	"github.com/switchyard/switchyard/lib/mr"
)

// A rollUpEmitter is a rollUp bound to the slots of one input.
type rollUpEmitter struct {
	label    streamLabel
	copies   []dimensionFields
	distinct []field
	partials []partialField
}

type dimensionFields struct{ key, sort []field }

type partialField struct {
	op partialOp
	field
}

func (r *rollUp) connect(label streamLabel) error {
	r.label = label
	first := r.levels[0].groupings[0]
	for _, in := range first.inputs {
		e := &rollUpEmitter{label: label, distinct: bind(r.distinct, in)[0]}
		keys := len(r.lead) + r.shared
		for _, fields := range bind(slices.Concat(r.lead, r.dimensions), in) {
			e.copies = append(e.copies, dimensionFields{fields[:keys], fields[keys:]})
		}
		for _, p := range r.partials {
			bound := partialField{op: p.op}
			if p.op != countRows {
				bound.field = bind([]term{p.of}, in)[0][0]
			}
			e.partials = append(e.partials, bound)
		}
		if err := in.addRoute(first.output, first.where.Node, e.emit); err != nil {
			return err
		}
	}
	return nil
}

func (e *rollUpEmitter) emit(t *mapTask) bool {
	for i := range e.copies {
		fields := &e.copies[i]
		pair := e.label.pair(t.mapper)
		addKeys(pair, fields.key, t.values)
		if len(fields.sort) > 0 {
			addSorts(pair, fields.sort, t.values)
		}
		if len(e.distinct) > 0 {
			e.addDistinct(pair, 0, t.values)
		}
		e.addPartials(pair, t.values)
		pair.Emit()
		// Each further column to count distinct needs a pair of its own, with no value.
		for d := 1; d < len(e.distinct); d++ {
			pair = e.label.pair(t.mapper)
			addKeys(pair, fields.key, t.values)
			e.addDistinct(pair, d, t.values)
			pair.Emit()
		}
	}
	return true
}

func (e *rollUpEmitter) addDistinct(pair *mr.Pair, d int, values []record.Value) {
	if len(e.distinct) > 1 {
		pair.SortInt(int64(d))
	}
	addSorts(pair, e.distinct[d:d+1], values)
}

func (e *rollUpEmitter) addPartials(pair *mr.Pair, values []record.Value) {
	for i := range e.partials {
		if p := &e.partials[i]; p.op >= sum && values[p.slot].Null {
			pair.SortInt(int64(i))
		}
	}
	for i := range e.partials {
		p := &e.partials[i]
		if p.op == countRows {
			pair.Int(1)
			continue
		}
		switch v := &values[p.slot]; {
		case p.op == countValues && v.Null:
			pair.Int(0)
		case p.op == countValues:
			pair.Int(1)
		case v.Null && p.text:
			pair.Bytes(nil)
		case v.Null:
			pair.Int(0)
		case p.text:
			pair.Bytes(v.Text)
		default:
			pair.Int(p.number(v))
		}
	}
}

func (r *rollUp) onlyAdds() bool {
	return !slices.ContainsFunc(r.partials, func(p partial) bool { return p.op > sum })
}

// combine declines where a sum would overflow or a text would have to change.
func (r *rollUp) combine(total, next *mr.Fields) bool {
	if len(r.distinct) > 1 && total.Len() == 0 {
		return true
	}
	for i := r.numbers; i < len(r.partials); i++ {
		if r.partials[i].op.prefers(next.Bytes(i), total.Bytes(i)) {
			return false
		}
	}
	numbers := r.partials[:r.numbers]
	for i := range numbers {
		if numbers[i].op == sum {
			if a, b := total.Int(i), next.Int(i); (a+b > a) != (b > 0) {
				return false
			}
		}
	}
	for i := range numbers {
		switch a, b := total.Int(i), next.Int(i); numbers[i].op {
		case least:
			total.SetInt(i, min(a, b))
		case greatest:
			total.SetInt(i, max(a, b))
		default:
			total.SetInt(i, a+b)
		}
	}
	return true
}

// prefers reports whether text should replace old as the least or greatest.
func (op partialOp) prefers(text, old []byte) bool {
	order := bytes.Compare(text, old)
	return op == leastText && order < 0 || op == greatestText && order > 0
}
