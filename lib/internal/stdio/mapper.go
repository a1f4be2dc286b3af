package stdio

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync/atomic"

	"github.com/switchyard/switchyard/lib/internal/input"
	"github.com/switchyard/switchyard/lib/internal/marker"
	"github.com/switchyard/switchyard/lib/internal/shuffle"
	"github.com/switchyard/switchyard/lib/internal/store"
	"github.com/switchyard/switchyard/lib/internal/task"
	"github.com/switchyard/switchyard/lib/internal/wire"
)

// A mapping is a mapper at work. It holds pairs until its memory is full, so
// that it can combine them and print them in order, several to a line.
type mapping struct {
	*Step
	task *task.Map
	held *shuffle.Shuffle
	out  *marker.Writer
}

// Map reads records from stdin and prints their pairs to out.
func (s *Step) Map(ctx context.Context, out *marker.Writer) (err error) {
	m := mapping{Step: s, out: out, task: &task.Map{Job: s.Job, Properties: s.Properties, Rejected: new(atomic.Int64)}}
	if err := s.checkProtocol(); err != nil {
		return err
	}
	if m.task.Input, err = s.whichInput(); err != nil {
		return err
	}
	m.held = task.NewShuffle(m.Memory, 1, 1)
	m.task.Out = m.Job.NewTable(m.held)
	defer func() {
		m.task.Out.Discard()
		err = errors.Join(err, m.held.Close())
	}()
	if source := s.Job.Inputs[m.task.Input].Source; source != nil {
		err = m.mapRanges(ctx, source)
	} else {
		err = m.mapLines(ctx)
	}
	if err != nil {
		return err
	}
	if err := m.print(ctx); err != nil {
		return err
	}
	m.task.Tally.Report(m.task.Counters.Add)
	s.Report(&m.task.Counters)
	return m.out.End(s.Job.Shape(), m.task.Input, m.task.Tally)
}

// StartMarkers returns the writer through which a mapper prints.
func (s *Step) StartMarkers() (*marker.Writer, error) {
	if s.InTask {
		return marker.InTask(s.Stdout, s.Properties), nil
	}
	return marker.InPipe(s.Stdout)
}

func (m *mapping) mapLines(ctx context.Context) (err error) {
	if err := m.checkInputFormat(); err != nil {
		return err
	}
	reader, resolver := input.NewReader(m.Stdin), store.NewResolver(m.Properties)
	defer reader.Close()
	defer resolver.Close()
	reader.KeepBOM = m.InTask // Hadoop has dropped the file's own
	feed := task.NewFeed(reader)
	if m.task.Origin, err = m.origin(feed, resolver); err != nil {
		return err
	}
	return m.task.RunFeed(ctx, feed, func() error { return m.printIfFull(ctx) })
}

// mapRanges scans the ranges that stdin lists, one to a line.
func (m *mapping) mapRanges(ctx context.Context, source task.Source) error {
	defer m.Heartbeat()()
	ranges := bufio.NewScanner(m.Stdin)
	for ranges.Scan() {
		// NLineInputFormat puts an offset and a tab in front.
		keyRange := ranges.Text()[strings.LastIndexByte(ranges.Text(), '\t')+1:]
		m.Status("scanning " + keyRange)
		if err := m.task.RunRange(ctx, source, keyRange, func() error { return m.printIfFull(ctx) }); err != nil {
			return err
		}
	}
	if err := ranges.Err(); err != nil {
		return fmt.Errorf("reading the list of ranges: %w", err)
	}
	return nil
}

func (m *mapping) printIfFull(ctx context.Context) error {
	if !m.held.Full() {
		return nil
	}
	return errors.Join(m.print(ctx), m.held.Close())
}

func (m *mapping) print(ctx context.Context) error {
	if err := task.Guard(m.task.Out.Close); err != nil {
		return err
	}
	encoders := make([]wire.Encoder, runtime.GOMAXPROCS(0))
	enough := max(int(m.Memory)/32/len(encoders), 32<<10)
	return m.held.Read(ctx, 0, len(encoders), func(worker int, span *shuffle.Span) error {
		encoder := encoders[worker]
		defer func() { encoders[worker] = encoder }()
		for span.Next() {
			if encoder.Add(span.Key(), span.Value()); len(encoder.Lines) >= enough {
				if err := m.printLines(&encoder, span); err != nil {
					return err
				}
			}
		}
		return m.printLines(&encoder, span)
	})
}

func (m *mapping) printLines(encoder *wire.Encoder, span *shuffle.Span) error {
	encoder.EndLine()
	if err := span.AwaitTurn(); err != nil {
		return err
	}
	_, err := m.out.Write(encoder.Lines)
	encoder.Lines = encoder.Lines[:0]
	return err
}
