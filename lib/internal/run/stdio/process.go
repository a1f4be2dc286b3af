// Package stdio runs a job's steps as Hadoop Streaming executables, over stdin
// and stdout: inside a Hadoop task, or in a shell pipe.
package stdio

import (
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/switchyard/switchyard/lib/internal/hadoop/streaming"
	"github.com/switchyard/switchyard/lib/internal/sink/deliver"
	"github.com/switchyard/switchyard/lib/internal/sink/result"
	"github.com/switchyard/switchyard/lib/internal/task"
	"github.com/switchyard/switchyard/lib/internal/task/marker"
)

// A Process is one run of the mapper or the reducer.
type Process struct {
	Job        *task.Job
	Properties streaming.Properties
	// InTask means that Hadoop, or localrun in its place, started this process.
	InTask bool
	Memory int64
	// Source is the mapper's -source.
	Source string
	// Files are the paths that the mapper reads in place of stdin.
	Files []string
	// Variant tells apart mappers of one job that make different pairs of a file.
	Variant string
	deliver.Destination

	Stdin          io.Reader
	Stdout, Stderr io.Writer

	// Counters are the job's own, until Hadoop is sent them.
	Counters streaming.Counters
	// Result is filled by a reducer.
	Result *result.Result

	named    []task.InputFile // the files that the job names
	markers  *marker.Writer
	status   atomic.Value
	lastSaid time.Time
}

// ReportCounters sends the counters to Hadoop, or shows them to a pipe's user.
func (p *Process) ReportCounters() {
	if p.InTask {
		p.Counters.Report(streaming.NewReporter(p.Stderr).Counter)
		return
	}
	var own result.Result
	p.Counters.Report(own.Count)
	own.PrintCounters(p.Stderr)
}

// Status tells Hadoop what the step is doing.
func (p *Process) Status(text string) {
	if p.status.Swap(text) != text && p.InTask {
		streaming.NewReporter(p.Stderr).Status(text)
	}
}

// loadStatus is Status for a load into tables. That can wait for minutes, so a
// pipe's user hears of it too, once it takes a while.
func (p *Process) loadStatus(text string) {
	if p.lastSaid.IsZero() {
		p.lastSaid = time.Now()
	}
	if !p.InTask && time.Since(p.lastSaid) > 2*time.Second {
		fmt.Fprintln(p.Stderr, text)
		p.lastSaid = time.Now()
	}
	p.Status(text)
}

// Heartbeat repeats the status until stop is called, so that Hadoop does not
// take a step that neither reads nor prints for dead.
func (p *Process) Heartbeat() (stop func()) {
	if !p.InTask {
		return func() {}
	}
	interval := 5 * time.Second
	if timeout, _ := p.Properties.Int("mapreduce.task.timeout", 0); timeout > 0 {
		interval = min(interval, time.Duration(timeout)*time.Millisecond/8)
	}
	ticker, stopped := time.NewTicker(interval), make(chan struct{})
	go func() {
		for {
			select {
			case <-ticker.C:
				streaming.NewReporter(p.Stderr).Status(fmt.Sprint(p.status.Load()))
			case stopped <- struct{}{}:
				return
			}
		}
	}()
	return func() {
		ticker.Stop()
		<-stopped
	}
}
