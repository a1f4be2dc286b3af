package mr

import (
	"errors"
	"fmt"

	"github.com/switchyard/switchyard/lib/internal/record"
	"github.com/switchyard/switchyard/lib/internal/task"
	"github.com/switchyard/switchyard/lib/internal/tuple"
)

// What Map returns for a line that it does not use. Both are counted, and
// neither is a failure.
//
//nolint:revive,staticcheck,errname // verdicts, named like fs.SkipDir
var (
	// Filtered is for a sound record that the job does not want.
	Filtered = task.ErrFiltered
	// NotData is for a header or a blank line.
	NotData = task.ErrNotData
)

// A Mapper is one map task: a stretch of one file.
type Mapper struct {
	// State is the job's own, for the length of the task.
	State any
	Task

	task  *task.Map
	pair  Pair
	clock record.Clock
	err   error
}

func (j *Job) newMapper(t *task.Map) task.Mapper {
	m := &Mapper{task: t, Task: Task{t.Properties, &t.Counters}}
	m.pair.mapper = m
	mapLine := j.Map
	return task.Mapper{
		Setup:   func() error { return m.verdict(optional(j.SetupMap, m)) },
		Cleanup: func() error { return m.verdict(optional(j.CleanupMap, m)) },
		Map: func(line []byte) error {
			err := mapLine(m, line)
			if m.err == nil && !m.pair.open {
				return err
			}
			return m.verdict(err)
		},
	}
}

func optional[T any](step func(T) error, argument T) error {
	if step == nil {
		return nil
	}
	return step(argument)
}

var errPairNotEmitted = errors.New("a pair was started but never emitted")

// verdict prefers an error that stuck to the one that the job returned, and
// clears the way for the next line.
func (m *Mapper) verdict(err error) error {
	if m.err != nil {
		err = m.err
	} else if m.pair.open && err == nil {
		err = errPairNotEmitted
	}
	m.err, m.pair.open = nil, false
	return err
}

func (m *Mapper) fail(err error) {
	if m.err == nil {
		m.err = err
	}
}

// File returns the name of the file being read, which is empty in a pipe.
func (m *Mapper) File() string { return m.task.Origin.File }

// Input returns which of the job's Inputs is being read, from 0.
func (m *Mapper) Input() int { return m.task.Input }

// Head returns the lines that start in the first 64 KiB of the file, each
// ended by LF, and how many of them come before this task's first line. It is
// how a task that starts in the middle of a file learns its header.
func (m *Mapper) Head() (lines []byte, before int, err error) {
	if m.task.Origin.Head == nil {
		return nil, 0, nil
	}
	head, err := m.task.Origin.Head()
	return head.Lines, head.Before, err
}

// Skip returns the error by which Map declares its line a bad record, with the
// reason. Past the job's MaxBadRecords, that fails the job.
func (*Mapper) Skip(format string, args ...any) error {
	return task.BadRecord(fmt.Sprintf(format, args...))
}

// A Pair is a key and a value on their way to Reduce. Give it key fields, then
// any sort fields, then any value fields, and Emit it. It copies what it is given.
//
// Pairs with the same key fields form a group, and sort fields order a group's
// values. Both sort NULL first, numbers by value and text by its bytes.
type Pair struct {
	mapper     *Mapper
	key, value []byte
	sorted     bool
	open       bool
}

// Key starts a pair whose first key field is text.
func (m *Mapper) Key(text []byte) *Pair { return m.Pair().Key(text) }

// Pair starts a pair with no fields. A Mapper builds one pair at a time.
func (m *Mapper) Pair() *Pair {
	p := &m.pair
	if p.open {
		m.fail(errPairNotEmitted)
	}
	p.key, p.value = p.key[:0], tuple.NewValue(p.value)
	p.sorted, p.open = false, true
	return p
}

// Key adds a key field of text.
func (p *Pair) Key(text []byte) *Pair {
	p.key = tuple.AppendKeyText(p.key, text)
	return p
}

// KeyInt adds a key field that is a number.
func (p *Pair) KeyInt(n int64) *Pair {
	p.key = tuple.AppendKeyInt(p.key, n)
	return p
}

// KeyNull adds a key field that is NULL.
func (p *Pair) KeyNull() *Pair {
	p.key = tuple.AppendNull(p.key)
	return p
}

// Sort adds a sort field of text.
func (p *Pair) Sort(text []byte) *Pair { return p.endKey().Key(text) }

// SortInt adds a sort field that is a number.
func (p *Pair) SortInt(n int64) *Pair { return p.endKey().KeyInt(n) }

// SortNull adds a sort field that is NULL.
func (p *Pair) SortNull() *Pair { return p.endKey().KeyNull() }

func (p *Pair) endKey() *Pair {
	if !p.sorted {
		p.key, p.sorted = append(p.key, tuple.Divider), true
	}
	return p
}

// Bytes adds a value field of text.
func (p *Pair) Bytes(text []byte) *Pair {
	p.value = tuple.AppendValueText(p.value, text)
	return p
}

// Int adds a value field that is a number.
func (p *Pair) Int(n int64) *Pair {
	p.value = tuple.AppendValueInt(p.value, n)
	return p
}

// Null adds a value field that is NULL.
func (p *Pair) Null() *Pair {
	p.value = tuple.AppendNull(p.value)
	return p
}

// Emit sends the pair, unless a field of this line has failed to parse.
func (p *Pair) Emit() {
	if m := p.mapper; m.err == nil {
		m.task.Out.Add(p.key, p.value)
	}
	p.open = false
}
