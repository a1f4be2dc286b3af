package stdio

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/term"

	"github.com/switchyard/switchyard/lib/internal/base/budget"
	"github.com/switchyard/switchyard/lib/internal/engine/combine"
	"github.com/switchyard/switchyard/lib/internal/engine/wire"
	"github.com/switchyard/switchyard/lib/internal/storage/input"
	"github.com/switchyard/switchyard/lib/internal/storage/store"
	"github.com/switchyard/switchyard/lib/internal/task"
	"github.com/switchyard/switchyard/lib/internal/task/marker"
)

// A mapping is a mapper at work. Its memory goes to combining pairs, which it prints in no order.
type mapping struct {
	*Process
	tables   []*combine.Table // one for each task
	resolver *store.Resolver

	rejected atomic.Int64
	tally    task.Tally // of the tasks that have ended
}

// Map reads records from stdin, or from its files, and prints their pairs to out.
func (p *Process) Map(ctx context.Context, out *marker.Writer) error {
	resolver := store.NewResolver(p.Properties)
	defer resolver.Close()
	switch err := p.prepare(ctx, resolver); {
	case err != nil:
		return err
	case p.Job.Stage > 1:
		return p.passOn(ctx, out)
	case !p.Job.NeedsMappers() && len(p.Files) == 0:
		return p.mapNothing(out)
	}
	if p.Job.Held > 0 { // a join can take long over a few lines
		p.Status("mapping")
		defer p.Heartbeat()()
	}
	return p.mapRecords(ctx, resolver, out)
}

func (p *Process) mapRecords(ctx context.Context, resolver *store.Resolver, out *marker.Writer) (err error) {
	var which int
	var source task.Source
	if len(p.Files) == 0 {
		if which, err = p.whichInput(); err != nil {
			return err
		}
		source = p.Job.Inputs[which].Source
	}
	tasks := budget.Workers(p.Memory)
	if p.InTask || p.Job.SerialMap || source != nil {
		tasks = 1 // Hadoop runs a mapper for each core itself
	}
	pool := p.Job.NewShuffle(p.Memory, tasks)
	defer func() { err = errors.Join(err, pool.Close()) }()
	m := &mapping{Process: p, tables: p.Job.NewTables(pool, tasks), resolver: resolver}
	for _, table := range m.tables {
		defer table.Discard()
		encoder, err := p.newEncoder(out, tasks)
		if err != nil {
			return err
		}
		table.Divert(encoder)
	}
	inputs, split := []int{which}, marker.Split{}
	switch {
	case len(p.Files) > 0:
		inputs, err = p.ReadFiles(func(file task.InputFile, reader *input.Reader) error { return m.mapFile(ctx, file, reader) })
	case source != nil:
		err = m.mapRanges(ctx, which)
	default:
		split, err = p.ReadStdin(ctx, func(split marker.Split) error { return m.mapStdin(ctx, which, split) })
	}
	if err != nil {
		return err
	}
	if err := task.CloseTables(m.tables); err != nil {
		return err
	}
	if p.InTask { // a pipe's reducer prints the whole job's
		m.tally.Report(p.Counters.Add)
	}
	p.ReportCounters()
	return out.End(m.Job, inputs, split, m.tally)
}

// newEncoder returns the way to print pairs for one of so many tasks.
func (p *Process) newEncoder(out io.Writer, tasks int) (*wire.Encoder, error) {
	keys, err := marker.LineKeys(p.Properties, p.InTask)
	return wire.NewEncoder(out, keys, budget.Printing.Of(p.Memory)/int64(tasks)), err
}

// mapNothing serves a job that names all its files itself.
func (p *Process) mapNothing(out *marker.Writer) error {
	if file, ok := p.Stdin.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) {
		if n, _ := io.CopyN(io.Discard, p.Stdin, 1); n > 0 {
			return fmt.Errorf("job %s names all its files itself, so its mapper's input must be empty", p.Job.Name)
		}
	}
	return out.End(p.Job, nil, marker.Split{}, task.Tally{})
}

func (m *mapping) newTask(which int, out *combine.Table) *task.Map {
	number, _ := m.Properties.Int("mapreduce.task.partition", 0) // it only spreads rows
	return &task.Map{Job: m.Job, Properties: m.Properties, Number: number, Input: which, Out: out, Rejected: &m.rejected}
}

func (m *mapping) endTask(t *task.Map) {
	m.tally.Add(t.Tally)
	m.Counters.Merge(&t.Counters)
}

// StartMarkers returns the writer through which a mapper prints.
func (p *Process) StartMarkers() (_ *marker.Writer, err error) {
	if p.InTask {
		return marker.InTask(p.Stdout, p.Properties), nil
	}
	if p.markers, err = marker.InPipe(p.Stdout); err == nil {
		p.markers.NoteFolders(p.stdinFolder()...)
	}
	return p.markers, err
}

func (m *mapping) mapStdin(ctx context.Context, which int, split marker.Split) error {
	lines, err := m.lines()
	if err != nil {
		return err
	}
	reader := input.NewReader(lines)
	defer reader.Close()
	reader.KeepBOM = m.InTask // Hadoop has dropped the file's own
	feed := task.NewFeed(reader)
	defer feed.Release()
	origin, in := m.origin(feed, m.resolver, split), m.Job.Inputs[which]
	m.restrictOrigin(&origin, in, split)
	if columnar, _ := feed.IsColumnar(in, origin); columnar { // the task reports an error
		return m.mapColumnarSplit(ctx, feed, which, origin)
	}
	err = m.mapFeed(ctx, feed, which, origin, m.tables)
	return cmp.Or(m.checkPart(split, in, m.tally), err)
}

// mapColumnarSplit reads the file itself. Hadoop cuts its bytes into lines all the same, and fails unless they are taken.
func (m *mapping) mapColumnarSplit(ctx context.Context, feed *task.Feed, which int, origin task.Origin) error {
	m.Status("reading " + origin.Name)
	defer m.Heartbeat()()
	drained := make(chan error, 1)
	go func() {
		_, err := io.Copy(io.Discard, m.Stdin)
		drained <- err
	}()
	if err := m.mapFeed(ctx, feed, which, origin, m.tables); err != nil {
		return err
	}
	return <-drained
}

func (m *mapping) mapFile(ctx context.Context, file task.InputFile, reader *input.Reader) error {
	feed := task.NewFeed(reader)
	defer feed.Release()
	origin := m.origin(feed, m.resolver, marker.Split{File: file.URI, Length: file.Size})
	origin.File, origin.Name, origin.Format = file.Name, file.Name, file.Format
	origin.Stored = func() (*input.Split, error) { return new(file.Whole()), nil }
	tables := m.tables
	if 0 < file.Size && file.Size < 64<<10 {
		tables = tables[:1] // the others would only start and stop
	}
	return m.mapFeed(ctx, feed, file.Input, origin, tables)
}

// mapFeed maps a feed's lines, with a task for each table.
func (m *mapping) mapFeed(ctx context.Context, feed *task.Feed, which int, origin task.Origin, tables []*combine.Table) error {
	feed.Shared = len(tables) > 1
	tasks, failures := make([]*task.Map, len(tables)), make([]error, len(tables))
	var group sync.WaitGroup
	for i, table := range tables {
		tasks[i] = m.newTask(which, table)
		tasks[i].Origin = origin
		group.Go(func() { failures[i] = tasks[i].RunFeed(ctx, feed, func() error { return nil }) })
	}
	group.Wait()
	first := 0
	for i, t := range tasks {
		m.endTask(t)
		if failures[first] == nil || failures[i] != nil && t.Line() < tasks[first].Line() {
			first = i
		}
	}
	return failures[first]
}

// mapRanges scans the ranges that stdin lists, one to a line.
func (m *mapping) mapRanges(ctx context.Context, which int) error {
	source, t := m.Job.Inputs[which].Source, m.newTask(which, m.tables[0])
	defer m.endTask(t)
	defer m.Heartbeat()()
	ranges := bufio.NewScanner(m.Stdin)
	for ranges.Scan() {
		// NLineInputFormat puts an offset and a tab in front.
		keyRange := ranges.Text()[strings.LastIndexByte(ranges.Text(), '\t')+1:]
		m.Status("scanning " + keyRange)
		if err := t.RunRange(ctx, source, keyRange, func() error { return nil }); err != nil {
			return err
		}
	}
	if err := ranges.Err(); err != nil {
		return fmt.Errorf("reading the list of ranges: %w", err)
	}
	return nil
}
