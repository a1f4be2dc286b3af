package task

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/switchyard/switchyard/lib/internal/engine/combine"
	"github.com/switchyard/switchyard/lib/internal/hadoop/streaming"
	"github.com/switchyard/switchyard/lib/internal/sink"
	"github.com/switchyard/switchyard/lib/internal/storage/input"
)

// A Map is one map task.
type Map struct {
	Job        *Job
	Properties streaming.Properties
	Input      int // index in Job.Inputs
	Origin     Origin
	// Number is the task's among the job's, and the same for each attempt.
	Number int64
	// Out is the way into the last stage's shuffle.
	Out *combine.Table
	// Gate, if it is set, says which pairs need be sent.
	Gate *Gate
	// Rejected counts the bad records of all the tasks in this process.
	Rejected *atomic.Int64

	Tally    Tally
	Counters streaming.Counters

	ctx         context.Context
	earlier     []*combine.Table  // the ways into the stages before Out's
	newMapper   func(*Map) Mapper // if it is set, in place of the job's
	mapper      Mapper
	line        int64 // within the task, from 1
	linesBefore int64
	inRows      bool   // the file is columnar, and line is the row within it
	block       []byte // a copy, from a shared feed
	dealtBefore int64  // that feed's lines before the task's first
	feed        *Feed
	part        input.Part
	placed      error // the failure, once it names its place
}

// An Origin is where a map task's lines come from.
type Origin struct {
	// File is the file's name as the job may see it, and Name as messages do.
	File, Name string
	// URI is the file's whole path. It is empty in a pipe.
	URI string
	// FileHidden, if it is set, says why the job cannot be told its file.
	FileHidden error
	// LinesBefore, if it is set, counts the file's lines before the task's first.
	LinesBefore func() (int64, error)
	// Head, if it is set, reads the file's head.
	Head func() (Head, error)
	// Format, if it is set, returns what a manifest says of the file.
	Format func() (string, error)
	// Split, if it is set, finds the split that the lines are from, or nil if its file is not to be found.
	Split func() (*input.Split, error)
	// Stored is like Split, but is set for a whole file too.
	Stored func() (*input.Split, error)
}

// Context ends when the task is to stop. A Mapper that can take long over one block must watch it.
func (m *Map) Context() context.Context { return m.ctx }

// run calls mapAll between the start and the end of a mapper.
func (m *Map) run(ctx context.Context, mapAll func() error) error {
	defer func() { m.mapper, m.part = Mapper{}, input.Part{} }()
	m.ctx, m.line = ctx, 0
	if err := m.startMapper(); err != nil {
		return err
	}
	if err := mapAll(); err != nil {
		return err
	}
	defer m.noteRecords()
	return cmp.Or(m.runHook(m.mapper.Cleanup), m.Out.Err())
}

func (m *Map) startMapper() error {
	newMapper := m.newMapper
	if m.Job.Inputs[m.Input].rulesOut(m.Origin.URI, false) {
		newMapper = passOver
	} else if newMapper == nil {
		newMapper = m.Job.NewMapper
	}
	m.mapper = newMapper(m)
	return m.runHook(m.mapper.Setup)
}

func (m *Map) runHook(hook func() error) error {
	if err := Guard(hook); err != nil {
		return fmt.Errorf("%s: %w", m.Origin.Name, err)
	}
	return nil
}

// noteRecords keeps what tells whether the job, and each of its outputs, had any input.
func (m *Map) noteRecords() {
	t := &m.Tally
	records := t.Read - t.NotData - t.Unmatched - t.Rejected
	if records > 0 {
		t.Observations.Of(sink.InputColumn{Input: m.Input}).Records = true
	}
	if m.Job.Inputs[m.Input].Path != "" && m.Job.NeedsMappers() {
		t.Auxiliary = records
	}
}

func (m *Map) mapBlock(block []byte) error {
	m.Tally.Bytes += int64(len(block))
	mapLines := m.mapper.MapBlock
	if mapLines == nil {
		mapLines = m.mapEach
	}
	first := m.line
	err := Guard(func() error { return mapLines(block) })
	m.Tally.Read += m.line - first
	if err != nil && !errors.Is(err, m.placed) {
		return m.atLine(err)
	}
	return cmp.Or(m.placed, m.Out.Err())
}

func (m *Map) mapEach(block []byte) error {
	for len(block) > 0 {
		end := bytes.IndexByte(block, '\n')
		if err := m.MapLine(block[:end:end]); err != nil {
			return err
		}
		block = block[end+1:]
	}
	return nil
}

// MapLine maps the next line. An error means that the task has failed.
func (m *Map) MapLine(line []byte) error {
	m.line++
	if verdict := m.mapper.Map(line); verdict != nil {
		m.placed = m.settle(line, verdict)
	}
	return m.placed
}

// Skipped accounts for the next line, which MapBlock has found to be no record, for
// a reason that Map could give. An error means that the task has failed.
func (m *Map) Skipped(line []byte, verdict error) error {
	m.line++
	m.placed = m.settle(line, verdict)
	return m.placed
}

// Line returns the number of the line that the task has reached.
func (m *Map) Line() int64 { return m.line }

// Mapped accounts for the next lines, which MapBlock has mapped itself.
func (m *Map) Mapped(used, filtered int) {
	m.line += int64(used + filtered)
	m.Tally.Filtered += int64(filtered)
}

func (m *Map) settle(line []byte, verdict error) error {
	switch {
	case errors.Is(verdict, ErrFiltered):
		m.Tally.Filtered++
	case errors.Is(verdict, ErrUnmatched):
		m.Tally.Filtered++
		m.Tally.Unmatched++
	case errors.Is(verdict, ErrNotData):
		m.Tally.NotData++
		m.Tally.Bytes -= int64(len(line) + 1)
	default:
		if bad, ok := errors.AsType[BadRecord](verdict); ok {
			return m.reject(line, bad)
		}
		return m.atLine(verdict)
	}
	return nil
}

func (m *Map) atLine(cause error) error {
	place, err := m.place()
	if err != nil {
		return errors.Join(cause, err)
	}
	return fmt.Errorf("%s: %w", place, cause)
}

func (m *Map) place() (string, error) {
	if m.inRows {
		return fmt.Sprintf("%s, row %d", m.Origin.Name, m.line), nil
	}
	if count := m.Origin.LinesBefore; count != nil {
		var err error
		if m.linesBefore, err = count(); err != nil {
			return "", err
		}
		m.Origin.LinesBefore = nil
	}
	return fmt.Sprintf("%s, line %d", m.Origin.Name, m.linesBefore+m.line), nil
}
