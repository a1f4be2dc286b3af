package operator

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/switchyard/switchyard/lib/internal/column"
	"github.com/switchyard/switchyard/lib/internal/format"
	"github.com/switchyard/switchyard/lib/internal/query/expr"
	"github.com/switchyard/switchyard/lib/internal/query/plan"
	"github.com/switchyard/switchyard/lib/internal/task"
)

// A mapper runs the pipelines of one input for one map task, and accounts for each line.
type mapper struct {
	*task.Map
	reader    *plan.Reader
	decoder   format.Decoder // nil until the first line
	scanner   format.Scanner // in its place, if the file is columnar
	block     *format.Block
	pipelines fanOut

	// allowance is set while the input is loaded into tables.
	allowance *allowance
	reported  int64 // of the task's bytes, to the allowance
	// screens means that a record on which an expression fails is tolerated, and so
	// must be found before any of its pairs is sent.
	screens bool
	// dry means that senders only evaluate.
	dry  bool
	used []bool // for each row of the block, unless allUsed
	// allUsed spares the marking of rows once one sender has had them all.
	allUsed bool
}

// blocks outlast a task, which may be a small file.
var blocks = sync.Pool{New: func() any { return new(format.Block) }}

func (p *program) newMapper(t *task.Map, allowance *allowance) task.Mapper {
	m := &mapper{Map: t, reader: p.Readers[t.Input], allowance: allowance, reported: t.Tally.Bytes}
	m.screens = t.Job.MaxBadRecords > 0 && slices.ContainsFunc(plan.Exprs(m.reader.Steps), canFail)
	m.pipelines = (&worker{program: p, mapper: m}).start(m.reader.Steps, plan.IDs(m.reader.Layout))
	if len(m.reader.Partitions) > 0 {
		m.pipelines = fanOut{&partitionAdder{next: m.pipelines, task: t, reader: m.reader}}
	}
	return task.Mapper{Setup: m.setup, MapBlock: m.mapLines, MapGroups: m.mapGroups, Cleanup: m.pipelines.flush}
}

func (m *mapper) setup() error {
	if f, ok := m.reader.Input.Format.(format.Preparer); ok {
		return f.Setup(m.Map)
	}
	return nil
}

// seed pushes the one row that needs no input.
func (p *program) seed(t *task.Map) error {
	m := &mapper{Map: t, block: &format.Block{}}
	m.block.Start(nil, 1)
	m.pipelines = (&worker{program: p, mapper: m}).start(p.OneRow.Steps, nil)
	if err := m.pipelines.push(&m.block.Batch); err != nil {
		return err
	}
	return m.pipelines.flush()
}

func canFail(e *expr.Expr) bool { return e != nil && e.CanFail() }

func (m *mapper) isLoading() bool { return m.allowance != nil }

func (m *mapper) mapLines(lines []byte) (err error) {
	if m.decoder == nil {
		// A fault in the file's head then has the task's first line as its place.
		if m.decoder, err = m.reader.Input.Format.NewDecoder(m.Map); err != nil {
			return m.Skipped(nil, err)
		}
	}
	m.block, _ = blocks.Get().(*format.Block)
	defer blocks.Put(m.block)
	for len(lines) > 0 && err == nil {
		lines = m.decoder.Decode(m.block, lines)
		err = m.mapBlock()
	}
	return err
}

func (m *mapper) mapGroups(groups *task.Groups) (err error) {
	files, _ := m.reader.Input.Format.(format.Columnar)
	if m.scanner, err = files.NewScanner(m.Map, groups, m.mayUse); err != nil {
		return err
	}
	defer m.scanner.Close()
	for err == nil {
		if m.block, err = m.scanner.Next(); errors.Is(err, io.EOF) {
			return nil
		} else if err == nil {
			err = m.mapBlock()
		}
		if err == nil {
			err = groups.Between()
		}
	}
	return err
}

// mayUse reports whether the job may use a record whose columns are within these bounds.
func (m *mapper) mayUse(bounds []column.Bounds) bool {
	layout := plan.IDs(m.reader.Layout[:len(bounds)])
	boundsOf := func(id expr.ID) (b column.Bounds) {
		if i := slices.Index(layout, id); i >= 0 {
			return bounds[i]
		}
		return b
	}
	return m.reader.MayUse(func(condition *expr.Expr) bool { return condition.MayHold(boundsOf) })
}

func (m *mapper) mapBlock() error {
	if m.isLoading() {
		m.allowance.read.Add(m.Tally.Bytes - m.reported)
		m.reported = m.Tally.Bytes
	}
	if m.screens {
		m.screen()
	}
	m.used, m.allUsed = m.used[:0], false
	if err := m.pipelines.push(&m.block.Batch); err != nil {
		// The job fails, and only has to find which bad record comes first.
		m.screen()
		return cmp.Or(m.account(), err)
	}
	return m.account()
}

// screen moves the records on which an expression fails to the block's skipped lines.
func (m *mapper) screen() {
	m.dry = true
	defer func() { m.dry = false }()
	for b := m.block; ; {
		fault, failed := errors.AsType[*expr.Fault](m.pipelines.push(&b.Batch))
		if !failed {
			return
		}
		at, _ := slices.BinarySearchFunc(b.Skipped, fault.Row, func(s format.Skip, row int) int { return s.Row - row })
		b.Skipped = slices.Insert(b.Skipped, at, format.Skip{Row: fault.Row, Why: task.BadRecord(fault.Cause)})
		b.SelectRecords()
	}
}

// markUsed notes the records that the rows of b were made from.
func (m *mapper) markUsed(b *column.Batch) {
	if m.allUsed = m.allUsed || b.Origins == nil && len(b.Rows) == len(m.block.Rows); m.allUsed {
		return
	}
	m.used = append(m.used, make([]bool, m.block.Size-len(m.used))...)
	for _, row := range b.Rows {
		m.used[b.Origin(row)] = true
	}
}

func (m *mapper) account() error {
	filtered := 0
	if !m.allUsed {
		filtered = len(m.block.Rows)
		for _, used := range m.used {
			if used {
				filtered--
			}
		}
	}
	// Only their count matters, so the filtered records may as well come first.
	row, lines := 0, m.block.Lines
	passRecords := func(end int) {
		dropped := max(min(filtered, end-row), 0)
		m.Mapped(end-row-dropped, dropped)
		filtered -= dropped
	}
	for _, skip := range m.block.Skipped {
		passRecords(skip.Row)
		var line []byte
		for ; row <= skip.Row; row++ {
			line, lines, _ = bytes.Cut(lines, []byte{'\n'})
		}
		if m.scanner != nil {
			line = m.scanner.Record(skip.Row)
		}
		if err := m.Skipped(line, skip.Why); err != nil {
			return err
		}
	}
	passRecords(m.block.Size)
	return nil
}
