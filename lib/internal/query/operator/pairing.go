package operator

import (
	"slices"

	"github.com/switchyard/switchyard/lib/internal/column"
	"github.com/switchyard/switchyard/lib/internal/query/expr"
	"github.com/switchyard/switchyard/lib/internal/query/plan"
)

// A pairing makes a join's rows from candidates: pairs of a probe row and a build row whose keys agree.
// For each probe batch, call begin, then offer each candidate, and then end.
type pairing struct {
	fanOut
	stopped  func() error
	kind     plan.JoinKind
	residual *expr.Evaluator // nil if every candidate pairs
	carried  []int           // the probe's columns that are still in use
	built    int             // how many of the build side's are
	// onPair, if it is set, hears of each build row that pairs.
	onPair func(buildRow int)

	probe                *column.Batch
	build                buildSide
	probeRows, buildRows []int  // the candidates so far
	paired               []bool // for each row of the probe
	out                  *column.Batch
	origins              []int
}

// A buildSide has the rows that probe rows are paired with.
type buildSide interface {
	// gather fills vectors with some of its rows. A negative row stands for NULLs.
	gather(into []*column.Vector, rows []int)
}

func (w *worker) newPairing(p *plan.Pairing, built []*expr.Expr, probe []expr.ID, next []*plan.Step) *pairing {
	layout := slices.Concat(probe, plan.IDs(built))
	if p.Mark != nil {
		layout = append(layout, plan.IDs([]*expr.Expr{p.Mark})...)
	}
	j := &pairing{fanOut: w.start(next, layout), stopped: w.stopped, kind: p.Kind, built: len(built), out: column.NewBatch(make([]column.Type, len(layout))...)}
	for i, c := range built {
		j.out.Columns[len(probe)+i].Type = c.Type
	}
	if p.Mark != nil {
		j.out.Columns[len(layout)-1].Type = p.Mark.Type
	}
	if p.Residual != nil {
		j.residual = expr.Compile(p.Residual, layout)
	}
	j.carried = inUse(probe, append(plan.Exprs(next), p.Residual))
	return j
}

func (j *pairing) begin(probe *column.Batch, build buildSide) {
	j.probe, j.build = probe, build
	j.paired = append(j.paired[:0], make([]bool, probe.Size)...)
}

// wants reports whether more candidates for a probe row could change anything.
func (j *pairing) wants(probeRow int) bool { return j.kind != plan.MarkJoin || !j.paired[probeRow] }

func (j *pairing) offer(probeRow, buildRow int) error {
	if j.kind == plan.MarkJoin && j.residual == nil {
		j.paired[probeRow] = true
		return nil
	}
	j.probeRows, j.buildRows = append(j.probeRows, probeRow), append(j.buildRows, buildRow)
	if len(j.probeRows) < column.BatchRows {
		return nil
	}
	return j.settle()
}

// settle passes on the candidates that meet the residual. It must precede any change to build.
func (j *pairing) settle() (err error) {
	if err := j.stopped(); err != nil || len(j.probeRows) == 0 {
		return err
	}
	if j.gather(); j.residual != nil {
		j.out.Rows, err = j.residual.Filter(j.out, j.out.Rows)
	}
	for _, row := range j.out.Rows {
		if j.paired[j.probeRows[row]] = true; j.onPair != nil {
			j.onPair(j.buildRows[row])
		}
	}
	j.probeRows, j.buildRows = j.probeRows[:0], j.buildRows[:0]
	if err != nil || j.kind == plan.MarkJoin {
		return atOrigin(j.out, err)
	}
	return j.push(j.out)
}

// gather fills the result with the candidates. A negative row stands for NULLs.
func (j *pairing) gather() {
	for _, i := range j.carried {
		j.out.Columns[i].Gather(j.probe.Columns[i], j.probeRows)
	}
	j.build.gather(j.out.Columns[len(j.probe.Columns):][:j.built], j.buildRows)
	j.origins = j.origins[:0]
	for _, row := range j.probeRows {
		j.origins = append(j.origins, j.probe.Origin(max(row, 0)))
	}
	j.out.Size, j.out.Rows, j.out.Origins = len(j.probeRows), column.AllRows(len(j.probeRows)), j.origins
}

// end deals with the probe rows that have paired with none.
func (j *pairing) end() error {
	if err := j.settle(); err != nil || j.kind == plan.InnerJoin {
		return err
	}
	for _, row := range j.probe.Rows {
		if j.kind == plan.MarkJoin || !j.paired[row] {
			j.probeRows, j.buildRows = append(j.probeRows, row), append(j.buildRows, -1)
		}
	}
	if j.kind == plan.MarkJoin {
		mark := j.out.Columns[len(j.out.Columns)-1]
		mark.Reset(len(j.probeRows))
		for i, row := range j.probeRows {
			if mark.Ints[i] = 0; j.paired[row] {
				mark.Ints[i] = 1
			}
		}
	}
	return j.pushUnpaired()
}

// pushUnpaired passes on the candidates, each of which lacks one side, as they are.
func (j *pairing) pushUnpaired() error {
	j.gather()
	j.probeRows, j.buildRows = j.probeRows[:0], j.buildRows[:0]
	return j.push(j.out)
}

// discard forgets the candidates of a batch that has failed.
func (j *pairing) discard() { j.probeRows, j.buildRows = j.probeRows[:0], j.buildRows[:0] }
