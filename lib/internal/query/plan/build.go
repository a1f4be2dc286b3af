package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/switchyard/switchyard/lib/internal/format"
	"github.com/switchyard/switchyard/lib/internal/query/expr"
)

// A builder lowers a logical plan.
type builder struct {
	*Job
	*Physical
	sizes     []Size
	groupings []*grouping // until they are gathered into roll-ups
	// deferred work needs to know which columns later steps use, and so is done from the outputs back.
	deferred []func()
	used     map[expr.ID]bool
}

// Optimize rewrites the job in the ways that pay whatever its inputs' sizes, and refuses what cannot be run.
func (j *Job) Optimize() (err error) {
	j.alignTies()
	for _, w := range j.Writes {
		dropNeedlessSorts(&w.From, true)
		w.From = pushDown(w.From, nil)
	}
	j.eachJoin(func(join *Join) { err = cmp.Or(err, join.check()) })
	return err
}

// HasJoin reports whether sizes matter to Build.
func (j *Job) HasJoin() (found bool) {
	j.eachJoin(func(*Join) { found = true })
	return found
}

func (j *Job) eachJoin(visit func(*Join)) {
	for _, w := range j.Writes {
		Walk(w.From, func(n Node) {
			if join, ok := n.(*Join); ok {
				visit(join)
			}
		})
	}
}

// Build plans how to run a job. sizes may be nil, or else has an entry for each input.
func Build(job *Job, sizes []Size) *Physical {
	b := &builder{Job: job, Physical: &Physical{}, sizes: sizes, used: map[expr.ID]bool{}}
	for _, in := range job.Inputs {
		b.Readers = append(b.Readers, &Reader{Input: in})
	}
	written := transform(job.Writes, func(w *Write) []pipeline { return b.lower(w.From) })
	b.gatherRollUps()
	b.assignStages()
	for i, w := range job.Writes {
		b.write(i, w, written[i])
	}
	for _, work := range slices.Backward(b.deferred) {
		work()
	}
	for _, r := range b.Readers {
		r.chooseColumns()
	}
	if roots := slices.DeleteFunc(slices.Clone(b.Exchanges), func(e *Exchange) bool { return e.Within != nil }); len(roots) == 1 {
		b.Only = roots[0]
	}
	b.markRequired()
	return b.Physical
}

func (b *builder) lower(node Node) []pipeline {
	switch n := node.(type) {
	case *Scan:
		return []pipeline{{port: &b.Readers[slices.Index(b.Inputs, n.Input)].Port}}
	case *OneRow:
		return []pipeline{{port: &b.OneRow}}
	case *Filter:
		return transform(b.lower(n.From), func(s pipeline) pipeline { return s.where(n.Condition) })
	case *Project:
		values := transform(n.Defs, func(d Def) *expr.Expr { return d.Value })
		return transform(b.lower(n.From), func(s pipeline) pipeline { return s.project(n.Columns(), values) })
	case *Union:
		var all []pipeline
		for _, branch := range n.Branches {
			all = append(all, transform(b.lower(branch), func(s pipeline) pipeline { return s.project(n.Results, branch.Columns()) })...)
		}
		return all
	case *Aggregate:
		return []pipeline{b.lowerAggregate(n)}
	case *Match:
		return []pipeline{b.lowerMatch(n)}
	case *Join:
		return b.lowerJoin(n)
	case *Window:
		return []pipeline{b.lowerWindow(n)}
	case *Sort:
		return []pipeline{b.lowerSort(n)}
	case *Unnest:
		return b.lowerUnnest(n)
	}
	panic(fmt.Sprintf("plan: cannot lower a %T", node))
}

func (b *builder) later(work func()) { b.deferred = append(b.deferred, work) }

// end gives a pipeline its last step and hangs it on its port, sharing the first
// steps of any pipeline that starts alike.
func (b *builder) end(s pipeline, last Op) {
	level := &s.port.Steps
	for _, op := range s.then(last).steps {
		b.markUsed(op.exprs())
		i := slices.IndexFunc(*level, func(step *Step) bool { return opKey(step.Op) == opKey(op) })
		if i < 0 {
			i, *level = len(*level), append(*level, &Step{Op: op})
		}
		level = &(*level)[i].Next
	}
}

func (b *builder) markUsed(exprs []*expr.Expr) {
	for _, e := range exprs {
		for _, id := range e.Columns() {
			b.used[id] = true
		}
	}
}

// write ends the pipelines of an output. Those that run before the last stage's reducers are relayed to them.
func (b *builder) write(output int, w *Write, pipelines []pipeline) {
	var relay *Exchange
	for _, s := range pipelines {
		parts, values := s.bindAll(w.Parts), s.bindAll(w.Values)
		if from := s.port.exchange; from != nil && from.Stage == b.Stages {
			b.end(s, &Emit{output, parts, values})
			continue
		}
		// With the name as its key, all of a selection's rows for one file come from one reducer.
		r := &Relay{Groups: len(w.Parts) + w.Ordered}
		if len(pipelines) == 1 && s.sorted != nil && s.sorted.Groups == 0 && w.Ordered == 0 {
			r = &Relay{InOrder: true}
		}
		if relay == nil {
			relay = b.newRelay(r, output, w)
		}
		fields := slices.Concat(parts, values)
		b.end(s, &Send{To: relay, Group: fields[:r.Groups], Values: fields[r.Groups:]})
	}
}

func (b *builder) newRelay(r *Relay, output int, w *Write) *Exchange {
	r.Layout = transform(slices.Concat(w.Parts, w.Values), b.columnFor)
	r.exchange = b.newExchange(r, nil, nil)
	r.exchange.Stage = b.Stages
	b.end(pipeline{port: &r.Port}, &Emit{output, r.Layout[:len(w.Parts)], r.Layout[len(w.Parts):]})
	return r.exchange
}

// columnFor returns a new column that can hold a value.
func (b *builder) columnFor(value *expr.Expr) *expr.Expr {
	return b.NewColumn(value.String(), value.Type)
}

// chooseColumns has only those converted that some step uses.
func (r *Reader) chooseColumns() {
	coarse := map[expr.ID]bool{}
	for _, e := range Exprs(r.Steps) {
		e.Replace(func(part *expr.Expr) *expr.Expr {
			of, isPeriod := part.AsPeriod()
			if !isPeriod {
				of = part
			}
			id, isColumn := of.AsColumn()
			if !isColumn {
				return nil
			}
			onlyPeriods, seen := coarse[id]
			coarse[id] = isPeriod && (onlyPeriods || !seen)
			return part
		})
	}
	for i, c := range (&Scan{r.Input}).Columns() {
		onlyPeriods, used := coarse[idOf(c)]
		if !used {
			continue
		}
		switch r.Layout = append(r.Layout, c); {
		case c == r.Input.Line:
			r.Uses = append(r.Uses, format.Use{Column: format.WholeLine})
		case i < len(r.Input.Columns):
			r.Uses = append(r.Uses, format.Use{Column: i, Coarse: onlyPeriods})
		default:
			r.Partitions = append(r.Partitions, slices.Index(r.Input.Partitions, c))
		}
	}
}
