package dropin

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/switchyard/switchyard/lib/internal/base/budget"
	"github.com/switchyard/switchyard/lib/internal/base/progress"
	"github.com/switchyard/switchyard/lib/internal/hadoop/jobconf"
	"github.com/switchyard/switchyard/lib/internal/hadoop/streaming"
	"github.com/switchyard/switchyard/lib/internal/run/dropin/chaos"
	"github.com/switchyard/switchyard/lib/internal/run/dropin/sorter"
	"github.com/switchyard/switchyard/lib/internal/run/dropin/workdir"
	"github.com/switchyard/switchyard/lib/internal/sink/files"
	"github.com/switchyard/switchyard/lib/internal/sink/result"
	"github.com/switchyard/switchyard/lib/internal/storage/input"
)

// A run is one job under way.
type run struct {
	*plan
	job   *jobconf.Job
	id    string // what job, task and attempt ids share
	props streaming.Properties
	seed  chaos.Seed

	mapStep, combineStep, reduceStep *stepCommand // nil where there is no command
	mapSlots, reduceSlots            int
	keepFinished                     bool // a failed job keeps its finished tasks' files

	splits    []input.Split
	inputSize int64
	stage     *workdir.Stage
	sorted    *sorter.Sorter
	output    *files.Dir
	promoted  atomic.Bool // some task's part of the output is done

	log           *progress.Meter
	warned        sync.Map
	framework     streaming.Counters
	user          streaming.Counters
	counterLimits counterLimits

	merging sync.Mutex
	result  result.Result
}

// warn prints a warning, unless it has printed one on the same topic.
func (r *run) warn(topic, format string, args ...any) {
	if _, again := r.warned.LoadOrStore(topic, true); !again {
		fmt.Fprintf(r.log, "localrun: warning: "+format+"\n", args...)
	}
}

// mapWriters is how many map attempts can be under way at once.
func (r *run) mapWriters() int {
	writers := max(min(r.mapSlots, len(r.splits)), 1)
	if r.job.Chaos {
		return 2 * writers
	}
	return writers
}

// sortMemory is the budget less what the runtime, blocks in transit and merges take.
func (r *run) sortMemory() int64 {
	memory := r.job.Memory - r.mergeMemory() - min(budget.Pipes.Of(r.job.Memory), int64(24+2*r.mapWriters())<<20)
	if r.combineStep != nil {
		return memory / 2 // the combiners' input takes the rest
	}
	return memory
}

// mergeMemory holds the lines that wait for their turn to reach a reducer.
func (r *run) mergeMemory() int64 {
	return min(budget.Merging.Of(r.job.Memory), int64(runtime.GOMAXPROCS(0))*8<<20)
}

func (r *run) runTasks(ctx context.Context) error {
	if !r.mapOnly() {
		r.sorted = sorter.New(r.order, r.sortMemory(), r.mapWriters())
		defer r.sorted.Close()
	}
	r.log.Phase("map", r.inputSize)
	if err := r.runPhase(ctx, true, len(r.splits), r.mapSlots); err != nil || r.mapOnly() {
		return err
	}
	r.log.Phase("reduce", r.sorted.Size())
	return r.runPhase(ctx, false, r.order.Partitions, r.reduceSlots)
}

// failureGrace is how long other tasks may go on writing output once one has
// failed. It lets a small job leave the same files as under Hadoop's local
// runner, which runs every task, without making a large one slow to fail.
const failureGrace = time.Second

// runPhase runs all maps or all reducers, and returns the first failure.
func (r *run) runPhase(ctx context.Context, isMap bool, tasks, slots int) error {
	var grace time.Duration
	if r.keepFinished && isMap == r.mapOnly() {
		grace = failureGrace
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var (
		workers sync.WaitGroup
		next    atomic.Int64
		failing sync.Once
		failure error
	)
	for range min(slots, tasks) {
		workers.Go(func() {
			for index := next.Add(1) - 1; index < int64(tasks) && ctx.Err() == nil; index = next.Add(1) - 1 {
				if err := r.runTask(ctx, task{isMap: isMap, index: int(index)}); err != nil {
					failing.Do(func() {
						failure = err
						time.AfterFunc(grace, cancel)
					})
				}
			}
		})
	}
	workers.Wait()
	if failure != nil {
		return failure
	}
	return ctx.Err()
}

// runTask makes one attempt at a task or, under -chaos, those of its script.
func (r *run) runTask(ctx context.Context, t task) error {
	script := chaos.Script{Twins: 1}
	if r.job.Chaos {
		script = r.seed.Script(t.name())
	}
	for number, fault := range script.Faults {
		a := r.newAttempt(t, number)
		a.fault, a.spare = fault, true
		fmt.Fprintf(r.log, "chaos: attempt %s %v\n", a.name(), fault.Kind)
		_ = a.work(ctx) // a fault of the job's own will show in the next attempt
		if err := a.discard(); err != nil {
			return err
		}
	}
	winner := r.newAttempt(t, len(script.Faults)+script.Winner)
	if script.Twins == 1 {
		return winner.settle(winner.work(ctx))
	}
	twin := r.newAttempt(t, len(script.Faults)+1-script.Winner)
	twin.spare = true
	fmt.Fprintf(r.log, "chaos: attempt %s runs beside %s\n", twin.name(), winner.name())
	twinDone := make(chan error)
	go func() { twinDone <- twin.work(ctx) }()
	err := winner.work(ctx)
	if twinErr := <-twinDone; err != nil && twinErr == nil && !errors.Is(err, errCombiner) {
		winner, twin, err = twin, winner, nil
	}
	return winner.settle(errors.Join(err, twin.discard()))
}

// finish commits the output, or leaves what a failed or interrupted job should.
func (r *run) finish(ctx context.Context, err error) error {
	if err == nil {
		r.log.Phase("commit", 0)
		commit := r.output.Commit
		if !r.props.Bool("mapreduce.fileoutputcommitter.marksuccessfuljobs", true) {
			commit = r.output.Abandon
		}
		if err = commit(); err == nil {
			r.finishResult()
			if !r.job.Preview {
				r.summarize()
			}
			return nil
		}
	} else if ctx.Err() == nil && r.keepFinished && r.promoted.Load() {
		return errors.Join(err, r.output.Abandon())
	}
	return errors.Join(err, r.output.Abort())
}
