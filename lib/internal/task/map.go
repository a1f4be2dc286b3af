package task

import (
	"bytes"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/switchyard/switchyard/lib/internal/combine"
	"github.com/switchyard/switchyard/lib/internal/streaming"
)

// A Map is one map task.
type Map struct {
	Job        *Job
	Properties streaming.Properties
	Input      int // index in Job.Inputs
	Origin     Origin
	Out        *combine.Table
	// Rejected counts the bad records of all the tasks in this process.
	Rejected *atomic.Int64

	Tally    Tally
	Counters streaming.Counters

	mapper      Mapper
	line        int64 // within the task, from 1
	linesBefore int64
}

// An Origin is where a map task's lines come from.
type Origin struct {
	// File is the file's name as the job may see it, and Name as messages do.
	File, Name string
	// LinesBefore, if it is set, counts the file's lines before the task's first.
	LinesBefore func() (int64, error)
	// Head, if it is set, reads the file's head.
	Head func() (Head, error)
}

// run maps the blocks of whole lines that feed passes to its argument.
func (m *Map) run(feed func(mapBlock func([]byte) error) error) error {
	m.mapper, m.line = m.Job.NewMapper(m), 0
	if err := Guard(m.mapper.Setup); err != nil {
		return fmt.Errorf("%s: %w", m.Origin.Name, err)
	}
	if err := feed(m.mapBlock); err != nil {
		return err
	}
	if err := Guard(m.mapper.Cleanup); err != nil {
		return fmt.Errorf("%s: %w", m.Origin.Name, err)
	}
	m.Tally.Read += m.line
	return m.Out.Err()
}

func (m *Map) mapBlock(block []byte) error {
	m.Tally.Bytes += int64(len(block))
	for len(block) > 0 {
		var line []byte
		verdict := Guard(func() (err error) {
			line, block, err = m.mapLines(block)
			return err
		})
		if err := m.settle(line, verdict); err != nil {
			return err
		}
	}
	return m.Out.Err()
}

// mapLines goes on until a line needs more than counting, and returns that line.
func (m *Map) mapLines(block []byte) (line, rest []byte, verdict error) {
	for len(block) > 0 {
		end := bytes.IndexByte(block, '\n')
		line, block = block[:end:end], block[end+1:]
		m.line++
		switch verdict := m.mapper.Map(line); verdict { //nolint:errorlint // the fast path; settle unwraps
		case nil:
		case ErrFiltered:
			m.Tally.Filtered++
		default:
			return line, block, verdict
		}
	}
	return nil, nil, nil
}

func (m *Map) settle(line []byte, verdict error) error {
	switch {
	case verdict == nil:
	case errors.Is(verdict, ErrFiltered):
		m.Tally.Filtered++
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
	if count := m.Origin.LinesBefore; count != nil {
		var err error
		if m.linesBefore, err = count(); err != nil {
			return "", err
		}
		m.Origin.LinesBefore = nil
	}
	return fmt.Sprintf("%s, line %d", m.Origin.Name, m.linesBefore+m.line), nil
}
