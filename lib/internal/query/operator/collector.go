package operator

import (
	"github.com/switchyard/switchyard/lib/internal/column"
	"github.com/switchyard/switchyard/lib/internal/engine/tuple"
	"github.com/switchyard/switchyard/lib/internal/query/expr"
	"github.com/switchyard/switchyard/lib/internal/query/plan"
)

// A rowBuffer is a batch that is filled a row at a time.
type rowBuffer struct {
	*column.Batch
	row       int // the one being set
	textBytes int
}

func newBatch(columns []*expr.Expr) *column.Batch {
	b := &column.Batch{}
	for _, c := range columns {
		b.Columns = append(b.Columns, &column.Vector{Type: c.Type})
	}
	return b
}

func newRowBuffer(columns []*expr.Expr) *rowBuffer {
	b := &rowBuffer{Batch: newBatch(columns)}
	b.reset()
	return b
}

// set copies a value to a column of the row.
func (b *rowBuffer) set(i int, value *column.Value) {
	switch v := b.Columns[i]; {
	case value.Null:
		v.SetNull(b.row)
	case v.Kind == column.Text:
		v.Texts[b.row] = v.Keep(value.Text)
		b.textBytes += len(value.Text)
	default:
		v.SetNumber(b.row, value.Number)
	}
}

// repeat is set for the row and those after it, n in all.
func (b *rowBuffer) repeat(i int, value *column.Value, n int) {
	b.set(i, value)
	v := b.Columns[i]
	if v.Kind != column.Text || value.Null {
		for row := b.row + 1; row < b.row+n; row++ {
			v.Set(row, *value)
		}
		return
	}
	texts := v.Texts[b.row:][:n]
	for row, text := 1, texts[0]; row < len(texts); row++ {
		texts[row] = text
	}
	b.textBytes += (n - 1) * len(value.Text)
}

// read sets a range of the row's columns from a pair's fields.
func (b *rowBuffer) read(from, to int, fields *tuple.Reader) {
	for _, v := range b.Columns[from:to] {
		if fields.BorrowInto(v, b.row); v.Kind == column.Text && !v.IsNull(b.row) {
			v.Texts[b.row] = v.Keep(v.Texts[b.row])
			b.textBytes += len(v.Texts[b.row])
		}
	}
}

func (b *rowBuffer) full() bool {
	const enoughText = 64 << 10
	return b.row == column.BatchRows || b.textBytes >= enoughText
}

// rows returns the batch, with the rows that have been set selected.
func (b *rowBuffer) rows() *column.Batch {
	b.Rows = column.AllRows(b.row)
	return b.Batch
}

// gather implements buildSide.
func (b *rowBuffer) gather(into []*column.Vector, rows []int) {
	for i, v := range into {
		v.Gather(b.Columns[i], rows)
	}
}

func (b *rowBuffer) reset() {
	b.Reset(column.BatchRows)
	b.row, b.textBytes = 0, 0
}

// A collector gathers the rows that a receiver makes into batches for a port's pipelines.
type collector struct {
	rowBuffer
	pipelines fanOut
	stopped   func() error
}

func (w *worker) newCollector(port *plan.Port) *collector {
	return &collector{*newRowBuffer(port.Layout), w.start(port.Steps, plan.IDs(port.Layout)), w.stopped}
}

func (c *collector) endRow() error { return c.endRows(1) }

func (c *collector) endRows(n int) error {
	if c.row += n; !c.full() {
		return nil
	}
	return c.endBatch()
}

func (c *collector) endBatch() error {
	defer c.reset()
	if err := c.stopped(); err != nil {
		return err
	}
	return c.pipelines.push(c.rows())
}

func (c *collector) flush() error {
	if err := c.endBatch(); err != nil {
		return err
	}
	return c.pipelines.flush()
}

// keep copies a borrowed value.
func keep(into, value *column.Value) {
	into.Null, into.Number = value.Null, value.Number
	if len(value.Text) > 0 || len(into.Text) > 0 {
		into.Text = append(into.Text[:0], value.Text...)
	}
}

// same reports whether two values of a kind are in one group, in which NULL equals NULL.
func same(a, b *column.Value, kind column.Kind) bool {
	switch {
	case a.Null || b.Null:
		return a.Null == b.Null
	case kind == column.Text:
		return string(a.Text) == string(b.Text)
	}
	return a.Number == b.Number
}
