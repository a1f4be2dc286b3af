// Package operator runs a physical plan on the engine.
//
// Operators take typed batches and push batches on. A sender turns rows into pairs for
// the shuffle, and a receiver turns sorted pairs back into batches. Each goroutine has
// operators of its own, and none of them allocates for a row.
package operator

import (
	"errors"
	"fmt"
	"slices"

	"github.com/switchyard/switchyard/lib/internal/base/budget"
	"github.com/switchyard/switchyard/lib/internal/engine/tuple"
	"github.com/switchyard/switchyard/lib/internal/format"
	"github.com/switchyard/switchyard/lib/internal/query/plan"
	"github.com/switchyard/switchyard/lib/internal/sink"
	"github.com/switchyard/switchyard/lib/internal/task"
)

// A Plan is a task.Plan.
type Plan struct {
	logical  *plan.Job
	sizeless *plan.Physical
	needs    [][][]int // of each output
}

// NewPlan plans how to run a job, and tells its inputs which columns to read.
func NewPlan(job *plan.Job) (*Plan, error) {
	var needs [][][]int
	for _, write := range job.Writes {
		needs = append(needs, job.Needs(write.From))
	}
	if err := job.Optimize(); err != nil {
		return nil, err
	}
	p := &Plan{job, plan.Build(job, nil), needs}
	for _, r := range p.sizeless.Readers {
		r.Input.Format.Use(r.Uses)
	}
	return p, nil
}

// Install gives a job the steps of a plan that knows nothing of the inputs' sizes.
func (p *Plan) Install(job *task.Job) {
	newProgram(p.sizeless).install(job)
	job.Needs = sink.Needs{}
	for i, needs := range p.needs {
		if out := job.Outputs[i]; !out.FileOnly {
			job.Needs[out.Name] = needs
		}
	}
	job.Explain = func(small task.SmallInputs) string { return p.explain(job, small) }
	if p.logical.HasJoin() {
		job.Prepare = func(small task.SmallInputs) error { return p.prepare(job, small) }
	}
}

// prepare plans again for inputs of known sizes, and loads those that joins are to hold in memory.
// One that turns out not to fit goes through the shuffle after all.
func (p *Plan) prepare(job *task.Job, small task.SmallInputs) error {
	sizes := sizesOf(job, small)
	for {
		prepared := newProgram(plan.Build(p.logical, sizes))
		input, err := prepared.load(small, job.MaxBadRecords > 0)
		if !errors.Is(err, errDoesNotFit) {
			prepared.install(job)
			job.Facts = append(job.Facts, fmt.Sprint(sizes, prepared.Stages))
			return err
		}
		sizes[input].InMemory = false
		for _, t := range prepared.tables {
			t.free()
		}
	}
}

// A program is a physical plan, with the tables that all its workers share.
type program struct {
	*plan.Physical
	tables map[*plan.Table]*table
}

func newProgram(p *plan.Physical) *program { return &program{p, map[*plan.Table]*table{}} }

// load fills the tables. With an error it returns the input at fault.
func (p *program) load(small task.SmallInputs, tolerant bool) (input int, err error) {
	for _, t := range p.Tables {
		p.tables[t] = newTable(t, small.Memory())
	}
	memory := &allowance{}
	memory.left.Store(small.Memory())
	for i, r := range p.Readers {
		if !r.Fills {
			continue
		}
		if tolerant && failsAfterLoading(r.Steps) {
			return i, errDoesNotFit // or a table could keep a record that the job then rejects
		}
		memory.size, _ = small.Size(i)
		memory.read.Store(0)
		memory.taken.Store(0)
		if err := small.Map(i, func(m *task.Map) task.Mapper { return p.newMapper(m, memory) }); err != nil {
			return i, err
		}
	}
	for _, t := range p.tables {
		t.index()
	}
	return 0, nil
}

// failsAfterLoading reports whether a record can fail in one of the steps that loading leaves out.
func failsAfterLoading(steps []*plan.Step) bool {
	return slices.ContainsFunc(steps, func(step *plan.Step) bool {
		if loads(step) {
			return failsAfterLoading(step.Next)
		}
		return slices.ContainsFunc(plan.Exprs([]*plan.Step{step}), canFail)
	})
}

func (p *program) install(job *task.Job) {
	for i, r := range p.Readers {
		job.Inputs[i].Required = r.Required
		if files, ok := r.Input.Format.(format.Columnar); ok {
			job.Inputs[i].Columnar, job.Inputs[i].Container = true, files.Container()
		}
		if r.Input.Folders != nil {
			job.Inputs[i].RulesOut = func(uri string, isFolder bool) bool { return rulesOut(r, uri, isFolder) }
		}
	}
	job.NewMapper = func(m *task.Map) task.Mapper { return p.newMapper(m, nil) }
	job.NewReducer = p.newReducer
	job.Stages, job.StageOf = p.Stages, p.stageOf
	if job.Seed = nil; len(p.OneRow.Steps) > 0 {
		job.Seed = p.seed
	}
	job.SetAside, job.Held = p.memory()
	job.Sums, job.NewCombiner = !slices.ContainsFunc(p.Exchanges, keepsExtremes), nil
	if !job.Sums {
		job.NewCombiner = func(*bool) func(key, total, next []byte) bool { return p.fold }
	}
}

// memory returns the share of the budget that the program's reducers take, and the bytes of its tables.
func (p *program) memory() (share budget.Share, held int64) {
	if slices.ContainsFunc(p.Exchanges, func(e *plan.Exchange) bool { return e.Within != nil }) {
		share += budget.LocalSorts
	}
	if slices.ContainsFunc(p.Exchanges, func(e *plan.Exchange) bool { _, ok := e.Reduce.(*plan.Broadcast); return ok }) {
		share += budget.Broadcasts
	}
	for _, t := range p.tables {
		held += t.bytes
	}
	return share, held
}

// stageOf may be shown another job's pair, which the reducer refuses once it has that job's markers.
func (p *program) stageOf(key []byte) int {
	if p.Only == nil && tuple.KindAt(key, 0) == tuple.Int {
		if label, _ := tuple.IntAt(key, 0); 0 <= label && label < int64(len(p.Exchanges)) {
			return p.Exchanges[label].Stage
		}
	}
	return p.Stages
}

func keepsExtremes(e *plan.Exchange) bool {
	r, ok := e.Reduce.(*plan.RollUp)
	return ok && slices.ContainsFunc(r.Totals, isExtreme)
}

func (p *program) fold(key, total, next []byte) bool {
	e, _ := p.cutLabel(key)
	r, ok := e.Reduce.(*plan.RollUp)
	return ok && fold(r, total, next)
}

// cutLabel returns a pair's exchange, and the rest of its key.
func (p *program) cutLabel(key []byte) (e *plan.Exchange, rest []byte) {
	if p.Only != nil {
		return p.Only, key
	}
	label, next := tuple.IntAt(key, 0)
	return p.Exchanges[label], key[next:]
}
