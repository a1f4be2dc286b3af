package jobfile

import (
	"github.com/switchyard/switchyard/lib/internal/record"
	"github.com/switchyard/switchyard/lib/mr"
)

// A step is one thing to do in making pairs of a record. A stream's steps are a
// flat list, so that one loop serves them all without a call of its own for each.
type step struct {
	op     stepOp
	period record.Period
	slot   int
	number int64
}

type stepOp uint8

// Each op that takes a number from a slot is followed by the one that takes text.
const (
	keyNumber stepOp = iota
	keyText
	sortNumber
	sortText
	valueNumber
	valueText
	// A partial that is NULL has a blank value, and its position as a sort field.
	partialNumber
	partialText

	valuePresence // 0 for NULL, else 1
	keyConstant
	sortConstant
	valueConstant
	keySpread
	sortLine
	startPair
	emitPair
)

// A field is a term bound to one slot of one input.
type field struct {
	slot   int
	text   bool
	period record.Period
}

// stepsFor returns a step for each field: op, or its twin for text.
func stepsFor(op stepOp, fields ...field) []step {
	steps := make([]step, len(fields))
	for i, f := range fields {
		if steps[i] = (step{op: op, period: f.period, slot: f.slot}); f.text {
			steps[i].op++
		}
	}
	return steps
}

func constant(op stepOp, n int) []step { return []step{{op: op, number: int64(n)}} }

// pairSteps returns the steps that make one of a stream's pairs from the given parts.
func (l streamLabel) pairSteps(parts ...[]step) []step {
	steps := []step{{op: startPair}}
	if l.fields > 0 {
		steps = append(steps, step{op: keyConstant, number: l.number})
	}
	for _, part := range parts {
		steps = append(steps, part...)
	}
	return append(steps, step{op: emitPair})
}

// run takes the steps for each of some rows of the task's values.
func (t *mapTask) run(steps []step, rows []int) {
	var pair *mr.Pair
	for _, row := range rows {
		values := t.values[row*t.slots:]
		for i := range steps {
			s := &steps[i]
			if s.op <= valuePresence && values[s.slot].Null {
				addNull(pair, s)
				continue
			}
			switch s.op {
			case keyNumber:
				pair.KeyInt(s.period.Of(values[s.slot].Int))
			case keyText:
				pair.Key(values[s.slot].Text)
			case sortNumber:
				pair.SortInt(s.period.Of(values[s.slot].Int))
			case sortText:
				pair.Sort(values[s.slot].Text)
			case valueNumber, partialNumber:
				pair.Int(s.period.Of(values[s.slot].Int))
			case valueText, partialText:
				pair.Bytes(values[s.slot].Text)
			case valuePresence:
				pair.Int(1)
			case keyConstant:
				pair.KeyInt(s.number)
			case sortConstant:
				pair.SortInt(s.number)
			case valueConstant:
				pair.Int(s.number)
			case keySpread:
				pair.KeyInt(t.spread(row))
			case sortLine:
				pair.Sort(t.line(row))
			case startPair:
				pair = t.mapper.Pair()
			case emitPair:
				pair.Emit()
			}
		}
	}
}

func addNull(pair *mr.Pair, s *step) {
	switch s.op {
	case keyNumber, keyText:
		pair.KeyNull()
	case sortNumber, sortText:
		pair.SortNull()
	case partialNumber:
		pair.SortInt(s.number).Int(0)
	case partialText:
		pair.SortInt(s.number).Bytes(nil)
	case valuePresence:
		pair.Int(0)
	default:
		pair.Null()
	}
}
