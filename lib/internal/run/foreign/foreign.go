// Package foreign runs a program in any language as the map or reduce step,
// and gives it markers, named outputs and the commit of a job of our own.
package foreign

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/switchyard/switchyard/lib/internal/hadoop/child"
	"github.com/switchyard/switchyard/lib/internal/hadoop/streaming"
	"github.com/switchyard/switchyard/lib/internal/run/stdio"
	"github.com/switchyard/switchyard/lib/internal/task"
)

// A Program is the command of an -exec flag, and the step that it stands in for.
type Program struct {
	*stdio.Process
	Command string
	// Environ is the program's environment, to which the job's properties are added.
	Environ []string
}

// UndeclaredJob returns the job of a program that has no job file. Its name does
// not depend on the command, so that editing that cannot make a run id load twice.
func UndeclaredJob() *task.Job { return &task.Job{Name: "exec", Inputs: []task.Input{{}}} }

// run runs the program to its end. It passes stderr on.
func (p *Program) run(ctx context.Context, feed func(io.Writer) error, consume func(io.Reader) error) error {
	args, err := shellArgs(p.Command)
	if err != nil {
		return err
	}
	watchedCtx, alive, stop := p.watch(ctx)
	defer stop()
	command := child.Command{Args: args, Env: slices.Clone(p.Environ)}
	for name, value := range p.Properties {
		command.Env = append(command.Env, name+"="+value)
	}
	var failedPipeline string
	command.Stderr = func(line []byte) (keep bool, err error) {
		alive()
		line, statuses := cutPipelineFailure(line)
		if failedPipeline = cmp.Or(failedPipeline, statuses); statuses != "" && len(line) == 0 {
			return false, nil
		}
		return p.passOn(line), nil
	}
	var ours [2]error
	err = command.Run(watchedCtx,
		func(w io.Writer) error { ours[0] = feed(watched{Writer: w, alive: alive}); return ours[0] },
		func(r io.Reader) error { ours[1] = consume(watched{Reader: r, alive: alive}); return ours[1] })
	switch {
	case err != nil && (ctx.Err() != nil || errors.Is(err, ours[0]) || errors.Is(err, ours[1])):
		return err
	case failedPipeline != "":
		return fmt.Errorf("the program %q %w\nits pipeline's commands exited with %s; write { COMMAND || true; } for one that may fail",
			p.Command, cmp.Or[error](err, child.Failure("failed")), failedPipeline)
	case err != nil:
		return fmt.Errorf("the program %q %w", p.Command, err)
	}
	return nil
}

// passOn handles a line of the program's stderr, and reports whether it is a message.
// Reports are for Hadoop: without it, counters join the step's own.
func (p *Program) passOn(line []byte) (isMessage bool) {
	report, isReport := bytes.CutPrefix(line, []byte(streaming.ReportPrefix))
	if status, ok := bytes.CutPrefix(report, []byte("status:")); isReport && ok {
		p.Status(string(status)) // so that the heartbeat repeats it
	} else if !isReport || p.InTask {
		fmt.Fprintf(p.Stderr, "%s\n", line)
	} else if text, ok := bytes.CutPrefix(report, []byte("counter:")); ok {
		if counter, ok := streaming.ParseCounter(string(text)); ok {
			p.Counters.Add(counter.Group, counter.Name, counter.Value)
		}
	}
	return !isReport
}

// watch ends the context when alive has not been called for a task's timeout.
// Hadoop cannot notice a hung reduce program, because it hears our heartbeat.
func (p *Program) watch(ctx context.Context) (_ context.Context, alive, stop func()) {
	millis, _ := p.Properties.Int("mapreduce.task.timeout", 0)
	if !p.InTask || p.Properties.Bool("mapreduce.task.ismap", false) || millis <= 0 {
		return ctx, func() {}, func() {}
	}
	ctx, cancel := context.WithCancelCause(ctx)
	timeout := time.Duration(millis) * time.Millisecond
	timer := time.AfterFunc(timeout, func() {
		cancel(fmt.Errorf("neither read nor printed anything for %v (mapreduce.task.timeout)", timeout))
	})
	return ctx, func() { timer.Reset(timeout) }, func() { timer.Stop(); cancel(nil) }
}

// watched is one of the program's pipes.
type watched struct {
	io.Reader
	io.Writer
	alive func()
}

func (w watched) Read(p []byte) (int, error) {
	defer w.alive()
	return w.Reader.Read(p)
}

// Write goes by small pieces, so that a slow program is seen to be reading.
func (w watched) Write(p []byte) (written int, err error) {
	for piece := range slices.Chunk(p, 64<<10) {
		n, err := w.Writer.Write(piece)
		if written += n; err != nil {
			return written, err
		}
		w.alive()
	}
	return written, nil
}
