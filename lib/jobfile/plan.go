package jobfile

import (
	"slices"
	"strings"

	"github.com/switchyard/switchyard/lib/jobfile/internal/spec"
	"github.com/switchyard/switchyard/lib/mr"
)

// A stream is one kind of pair, with the outputs that are made from it.
type stream interface {
	// connect gives each input that the stream reads a route.
	connect(label streamLabel) error
	combine(total, next *mr.Fields) bool
	// newReducer returns a reduce function for one goroutine.
	newReducer() func(g *mr.Group) error
}

// A streamLabel is the first key field of a stream's pairs. A job's only stream needs none.
type streamLabel struct {
	number int64
	fields int // 1, or 0 if there is no label
}

// A plan is a job file on its way to being a job. Once built it is only read.
type plan struct {
	job     *mr.Job
	inputs  []*input
	streams []stream
	rollUps []*grouping // until they are gathered into streams
}

func (p *plan) build(inputs, outputs []*spec.Table) error {
	for _, table := range inputs {
		if err := p.addInput(table, len(inputs) > 1); err != nil {
			return err
		}
	}
	for _, table := range outputs {
		if err := p.addOutput(table); err != nil {
			return err
		}
	}
	if len(inputs) == 0 {
		return nil // another program does the work
	}
	for _, r := range gatherRollUps(p.rollUps) {
		p.streams, p.job.Combine = append(p.streams, r), p.combine
	}
	if !slices.ContainsFunc(p.streams, func(s stream) bool { r, ok := s.(*rollUp); return !ok || !r.onlyAdds() }) {
		p.job.Combine = mr.Sum // which the engine runs fastest
	}
	for i, s := range p.streams {
		if err := s.connect(streamLabel{int64(i), min(1, len(p.streams)-1)}); err != nil {
			return err
		}
	}
	for _, in := range p.inputs {
		if len(in.routes) == 0 {
			return in.table.Errorf("no output reads this input: it lacks a column or the key that each of them needs")
		}
	}
	if m, ok := p.streams[0].(*match); ok && len(p.streams) == 1 {
		for i := range p.job.Inputs {
			p.job.Inputs[i].Required = m.requires(i)
		}
	}
	p.job.Map, p.job.MapBlock = p.mapLine, p.mapBlock
	p.job.SetupReduce, p.job.Reduce = p.setupReduce, p.reduce
	return nil
}

func (p *plan) addInput(table *spec.Table, several bool) error {
	in, err := newInput(table, len(p.inputs), several)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(p.inputs, func(other *input) bool { return other.Name == in.Name }) {
		return table.At("name").Errorf("two inputs are named %q", in.Name)
	}
	in.format.Tolerant = p.job.MaxBadRecords > 0
	p.inputs, p.job.Inputs = append(p.inputs, in), append(p.job.Inputs, in.Input)
	return nil
}

func (p *plan) addOutput(table *spec.Table) error {
	out, err := newOutput(table)
	switch {
	case err != nil:
		return err
	case slices.ContainsFunc(p.job.Outputs, func(other *mr.Output) bool { return strings.EqualFold(other.Name, out.Name) }):
		return table.At("name").Errorf("two outputs are named %q", out.Name)
	case out.Name == "rejects" && p.job.MaxBadRecords > 0:
		return table.At("name").Errorf("with max_bad_records, the name %q is taken by the bad records", out.Name)
	case len(p.inputs) == 0:
		err = out.declareOnly()
	case table.Has("keys_in"):
		err = p.addMatch(out)
	case table.Has("select"):
		err = p.addSelection(out)
	case table.Has("group_by") || table.Has("values"):
		err = p.addGrouping(out)
	default:
		err = table.Errorf("output %s needs group_by, values, select or keys_in", out.Name)
	}
	p.job.Outputs = append(p.job.Outputs, &out.Output)
	return err
}

func (p *plan) streamOf(key *mr.Fields) int64 {
	if len(p.streams) == 1 {
		return 0
	}
	return key.Int(0)
}

func (p *plan) combine(key, total, next *mr.Fields) bool {
	return p.streams[p.streamOf(key)].combine(total, next)
}

type reducers []func(g *mr.Group) error

func (p *plan) setupReduce(g *mr.Group) error {
	all := make(reducers, len(p.streams))
	for i, s := range p.streams {
		all[i] = s.newReducer()
	}
	g.State = all
	return nil
}

func (p *plan) reduce(g *mr.Group) error {
	all, _ := g.State.(reducers)
	return all[p.streamOf(g.Keys())](g)
}
