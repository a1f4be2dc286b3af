package jobfile

import (
	"bytes"
	"slices"

	"github.com/switchyard/switchyard/lib/mr"
)

func (r *rollUp) connect(label streamLabel) error {
	r.label = label
	first := r.levels[0].groupings[0]
	for _, in := range first.inputs {
		if err := in.addRoute(first.output, first.where.Node, r.recipes(in)...); err != nil {
			return err
		}
	}
	return nil
}

func (r *rollUp) recipes(in *input) (recipes []recipe) {
	distinct, partials := r.distinctSteps(in), r.partialSteps(in)
	keys := len(r.lead) + r.shared
	for _, fields := range bind(slices.Concat(r.lead, r.dimensions), in) {
		key := stepsFor(keyNumber, fields[:keys]...)
		recipes = append(recipes, r.label.recipe(key, stepsFor(sortNumber, fields[keys:]...), distinct[0], partials))
		// Each further column to count distinct needs a pair of its own, with no value.
		for _, further := range distinct[1:] {
			recipes = append(recipes, r.label.recipe(key, further))
		}
	}
	return recipes
}

// distinctSteps returns the sort fields for each column to count distinct, or one empty list.
func (r *rollUp) distinctSteps(in *input) [][]step {
	all := make([][]step, max(len(r.distinct), 1))
	for i, f := range bind(r.distinct, in)[0] {
		if len(all) > 1 {
			all[i] = constant(sortConstant, i)
		}
		all[i] = append(all[i], stepsFor(sortNumber, f)...)
	}
	return all
}

func (r *rollUp) partialSteps(in *input) []step {
	steps := make([]step, len(r.partials))
	for i, p := range r.partials {
		if p.op == countRows {
			steps[i] = step{op: valueConstant, number: 1}
			continue
		}
		steps[i] = stepsFor(partialNumber, bind([]term{p.of}, in)[0]...)[0]
		if steps[i].number = int64(i); p.op == countValues {
			steps[i].op = valuePresence
		}
	}
	return steps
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

func (r *rollUp) onlyAdds() bool {
	return !slices.ContainsFunc(r.partials, func(p partial) bool { return p.op > sum })
}
