package stdio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/switchyard/switchyard/lib/internal/base/budget"
	"github.com/switchyard/switchyard/lib/internal/engine/shuffle"
	"github.com/switchyard/switchyard/lib/internal/format/snapshot"
	"github.com/switchyard/switchyard/lib/internal/sink"
	"github.com/switchyard/switchyard/lib/internal/sink/deliver"
	"github.com/switchyard/switchyard/lib/internal/sink/result"
	"github.com/switchyard/switchyard/lib/internal/storage/store"
	"github.com/switchyard/switchyard/lib/internal/task"
	"github.com/switchyard/switchyard/lib/internal/task/marker"
)

// Reduce reads pairs from stdin and delivers the job's rows.
//
// It does the only sort that counts: mappers print their pairs in no order, and a
// line's key only steers it here. No row is made before the input is known to be whole.
func (p *Process) Reduce(ctx context.Context) error {
	resolver := store.NewResolver(p.Properties)
	defer resolver.Close()
	resolver.CancelWith(ctx)
	if err := p.prepare(ctx, resolver); err != nil {
		return err
	}
	if p.isEarly() {
		return p.reduceEarly(ctx, resolver)
	}
	if p.InTask || p.Job.TableInputs() == nil {
		return p.reduceLast(ctx)
	}
	return snapshot.While(ctx, &p.Destination, p.Job, "", func() (err error) {
		if p.named, err = p.Job.PathFiles(resolver, false); err != nil {
			return err
		}
		return p.reduceLast(ctx)
	})
}

// reduceLast runs the step's stages, of which one is the job's last.
func (p *Process) reduceLast(ctx context.Context) error {
	return p.Deliver(ctx, func(rows sink.Writer, audit *marker.Audit) (task.Tally, error) {
		return p.reduceStages(ctx, audit, func(last *shuffle.Shuffle, _ task.Tally) error {
			p.Status("reducing")
			return p.newPartition(rows).Reduce(ctx, last, 0)
		})
	})
}

func (p *Process) newPartition(rows sink.Writer) *task.Partition {
	return &task.Partition{Job: p.Job, Properties: p.Properties, Counters: &p.Counters, Memory: p.Memory, Sink: rows}
}

// reduceStages reads stdin, and runs the step's stages up to the pairs that finish is to take.
func (p *Process) reduceStages(ctx context.Context, audit *marker.Audit, finish func(*shuffle.Shuffle, task.Tally) error) (tally task.Tally, err error) {
	first, last := max(p.Job.Stage, 1), p.Job.LastStage()
	if p.isEarly() {
		last = first + 1
	}
	pairs := p.Job.NewShuffles(p.Memory, first, last, budget.Workers(p.Memory), 1)
	defer func() { err = errors.Join(err, pairs.Close()) }()
	if first == 1 {
		if err := p.mapOwnShare(ctx, pairs, audit); err != nil {
			return tally, err
		}
	}
	if err := p.readPairs(ctx, pairs, audit); err != nil {
		return tally, err
	}
	if tally, err = p.EndAudit(audit); err != nil {
		return tally, err
	}
	err = pairs.ReduceEarlier(ctx, p.newPartition(nil), func(stage int, _ int64) { p.Status(fmt.Sprint("reducing stage ", stage)) })
	if err == nil {
		err = finish(pairs.Last(), tally)
	}
	return tally, cmp.Or(audit.CheckProperties(), err) // only now is it known which of them Reduce reads
}

// mapOwnShare adds this reducer's part of the pairs that no mapper sends.
func (p *Process) mapOwnShare(ctx context.Context, pairs *task.Shuffles, audit *marker.Audit) (err error) {
	own := task.OwnShare{Properties: p.Properties, Files: p.named, Memory: p.Memory, Partitions: 1}
	if p.InTask {
		if own.Partition, own.Partitions, err = p.Properties.ReduceTask(); err != nil {
			return err
		}
	}
	tally, err := pairs.MapOwnShare(ctx, own)
	if audit.AddOwn(tally); p.InTask && own.Partition == 0 && len(p.named) > 0 {
		tally.Report(p.Counters.Add)
	}
	return err
}

// EndAudit returns the whole job's tally, if the reducer has had all its input.
func (p *Process) EndAudit(audit *marker.Audit) (task.Tally, error) {
	if p.InTask {
		return audit.EndTask(p.Properties)
	}
	return audit.EndPipe()
}

// Deliver checks the destination, lets reduce write rows to it, and commits
// them if reduce succeeds. It keeps Hadoop informed throughout.
func (p *Process) Deliver(ctx context.Context, reduce func(sink.Writer, *marker.Audit) (task.Tally, error)) error {
	p.Status("checking the destination")
	defer p.Heartbeat()()
	audit := marker.NewAudit(p.Job)
	var tally task.Tally
	delivery, err := deliver.Run(ctx, p.DeliveryConfig(), func(delivery *deliver.Delivery) (sink.Totals, sink.Observations, error) {
		p.Status("reading")
		err := delivery.Fill(0, func(rows sink.Writer) (err error) {
			tally, err = reduce(rows, audit)
			return err
		})
		if err == nil && p.Overwrite {
			err = p.spareInput(delivery, audit)
		}
		if err == nil {
			p.Status("committing")
		}
		return tally.Totals(), tally.Observations, err
	})
	if err != nil {
		return err
	}
	p.Status("committed")
	p.conclude(delivery, audit, tally)
	return nil
}

func (p *Process) spareInput(delivery *deliver.Delivery, audit *marker.Audit) error {
	folders, err := audit.Folders()
	if err != nil {
		return fmt.Errorf("-overwrite: %w", err)
	}
	return delivery.Spare(slices.Concat(p.stdinFolder(), folders, task.Folders(p.named)))
}

// conclude fills the Result. A task's figures go to Hadoop, whose summary adds them up.
func (p *Process) conclude(delivery *deliver.Delivery, audit *marker.Audit, tally task.Tally) {
	*p.Result = delivery.Result()
	p.Counters.Report(p.Result.Count)
	if p.Job.NewReducer != nil {
		p.Result.Records = tally.Records()
	} else if audit.Marked() { // what a foreign program did with a line is not known
		p.Result.Records.Read = &tally.Read
	}
	if p.InTask {
		delivery.Report(p.Counters.Add)
		p.ReportCounters()
		if !delivery.Preview {
			p.Result.PrintOutcome(p.Stderr)
		}
	}
}

// DeliveryConfig describes where the reducer's rows go.
func (p *Process) DeliveryConfig() deliver.Config {
	destination := p.Destination
	destination.Preview = p.InTask && p.Properties.Bool(result.PreviewProperty, false)
	return deliver.Config{
		Destination: destination, Job: p.Job.Name, Outputs: p.Job.AllOutputs(), Statements: p.Job.Statements, Needs: p.Job.Needs, Properties: p.Properties,
		InTask: p.InTask, Foreign: p.Job.NewReducer == nil, Memory: p.Memory, Stdout: p.Stdout, Status: p.loadStatus,
	}
}
