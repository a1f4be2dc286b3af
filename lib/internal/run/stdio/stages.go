package stdio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/switchyard/switchyard/lib/internal/base/budget"
	"github.com/switchyard/switchyard/lib/internal/engine/shuffle"
	"github.com/switchyard/switchyard/lib/internal/engine/wire"
	"github.com/switchyard/switchyard/lib/internal/sink/deliver"
	"github.com/switchyard/switchyard/lib/internal/sink/files"
	"github.com/switchyard/switchyard/lib/internal/storage/input"
	"github.com/switchyard/switchyard/lib/internal/storage/store"
	"github.com/switchyard/switchyard/lib/internal/task"
	"github.com/switchyard/switchyard/lib/internal/task/marker"
)

// prepare plans the job as its other processes do, and refuses to run stages in a way that
// cannot give the right answer.
func (p *Process) prepare(ctx context.Context, resolver *store.Resolver) (err error) {
	if err := p.checkProtocol(); err != nil {
		return err
	}
	p.status.Store("planning") // which Hadoop hears of only if it takes long
	defer p.Heartbeat()()
	if p.named, err = p.Job.PrepareShared(ctx, resolver, p.Properties, p.InTask); err != nil {
		return err
	}
	job, last := p.Job, p.Job.LastStage()
	reducers, _ := p.Properties.Int("mapreduce.job.reduces", 1) // checkProtocol has parsed it
	switch {
	case job.Stage > 0 && !p.InTask:
		err = errors.New("-stage is for Hadoop; in a pipe the reducer runs every stage, so leave it out")
	case job.Stage > last:
		err = fmt.Errorf("job %s has no stage %d: its last is %d", job.Name, job.Stage, last)
	case job.Stage == 0 && last > 1 && p.InTask && reducers > 1:
		err = fmt.Errorf("job %s has %d stages, which one Hadoop job can run only with one reducer; "+
			"use -numReduceTasks 1, or the script that localrun -print-hadoop prints for %d", job.Name, last, reducers)
	case p.isEarly() && p.Destination != deliver.Destination{}:
		err = fmt.Errorf("stage %d of job %s writes no rows; give -mysql, -output and -run-id to the reducer of stage %d", job.Stage, job.Name, last)
	}
	return err
}

// isEarly reports whether the step is of a stage that another Hadoop job follows.
func (p *Process) isEarly() bool { return 0 < p.Job.Stage && p.Job.Stage < p.Job.LastStage() }

func pairsPrefix(stage int) string { return fmt.Sprintf("stage%d-r-", stage) }

// reduceEarly runs one stage, and leaves the pairs of all later ones in the attempt's folder.
// They cannot go to stdout, which Hadoop discards if the job has no map tasks.
func (p *Process) reduceEarly(ctx context.Context, resolver *store.Resolver) (err error) {
	p.Status("reading")
	defer p.Heartbeat()()
	dir, err := files.InAttempt(resolver, p.Properties)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, dir.Abort()) }()
	_, err = p.reduceStages(ctx, marker.NewAudit(p.Job), func(later *shuffle.Shuffle, tally task.Tally) error {
		p.Status("writing the next stage's input")
		return p.writePairs(ctx, dir, later, tally)
	})
	if err != nil {
		return err
	}
	p.ReportCounters()
	return dir.Commit()
}

func (p *Process) writePairs(ctx context.Context, dir *files.Dir, pairs *shuffle.Shuffle, tally task.Tally) error {
	partition, _, _ := p.Properties.ReduceTask() // mapOwnShare has checked it
	name := fmt.Sprintf("%s%05d", pairsPrefix(p.Job.Stage), partition)
	attempt, err := dir.Attempt(name)
	if err != nil {
		return err
	}
	file, err := attempt.Create(name)
	if err != nil {
		return err
	}
	sealer := &marker.Sealer{Out: file}
	out := wire.NewEncoder(sealer, []string{wire.SoleKey}, budget.Printing.Of(p.Memory))
	err = pairs.Read(ctx, 0, 1, func(_ int, span *shuffle.Span) error {
		for ctx.Err() == nil && out.Err() == nil && span.Next() {
			out.Add(span.Key(), span.Value())
		}
		return out.Close()
	})
	if err == nil {
		err = sealer.End(p.Job, p.Properties, tally)
	}
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return attempt.Promote()
}

// passOn is the mapper of any stage but the first.
func (p *Process) passOn(ctx context.Context, out *marker.Writer) error {
	lines, err := p.lines()
	if err != nil {
		return err
	}
	pairs, err := p.newEncoder(out, 1)
	if err != nil {
		return err
	}
	split, err := p.ReadStdin(ctx, func(split marker.Split) error {
		reader := input.NewReader(lines)
		reader.Name, reader.KeepBOM, reader.MaxLine = split.File, true, maxPairLine
		return reader.Each(func(block []byte) error {
			if before := p.Job.Stage - 1; split.File != "" && !strings.HasPrefix(path.Base(split.File), pairsPrefix(before)) {
				return fmt.Errorf("%s is no file of stage %d; the -input of each later stage is the -output of the one before, and nothing else", split.File, before)
			}
			if err := out.PassOn(block, pairs); err != nil {
				return fmt.Errorf("%s: %w", split.File, err)
			}
			return nil
		})
	})
	if err := cmp.Or(err, pairs.Close()); err != nil {
		return err
	}
	return out.End(p.Job, nil, split, task.Tally{})
}
