package operator

import (
	"slices"

	"github.com/switchyard/switchyard/lib/internal/column"
	"github.com/switchyard/switchyard/lib/internal/engine/tuple"
	"github.com/switchyard/switchyard/lib/internal/query/plan"
	"github.com/switchyard/switchyard/lib/internal/storage/spill"
	"github.com/switchyard/switchyard/lib/internal/task"
)

// A merge joins the two sides of each key, whose build rows come first.
//
// It collects the rows of many keys, so that batches are full. A key with more build rows than a
// batch holds has the rest in a spill buffer, through which each batch of its probe rows passes.
type merge struct {
	*plan.Merge
	pairs        *pairing
	probe, build *rowBuffer
	key          []column.Value
	forwarded    []*collector
	// spans has, for each probe row, where the build rows with its key start and end.
	spans [][2]int

	overflow *spill.Buffer
	replayed *rowBuffer
	// paired has a bit for each build row, and then for each of overflow, in a full join.
	paired []uint64
	base   int // the number of the first row of the batch that is being offered
}

func (w *worker) newMerge(p *plan.Merge) *merge {
	probed := p.Layout[:len(p.FromKey[plan.ProbeSide])]
	m := &merge{
		Merge: p, pairs: w.newPairing(p.Pairing, p.Built, plan.IDs(probed), p.Steps), key: make([]column.Value, p.Keys),
		probe: newRowBuffer(probed), build: newRowBuffer(p.Built), replayed: newRowBuffer(p.Built), overflow: spill.New(heldMemory),
	}
	for _, port := range p.Forwarded {
		m.forwarded = append(m.forwarded, w.newCollector(port))
	}
	if p.Kind == plan.FullJoin {
		m.pairs.onPair = func(row int) {
			word := (m.base + row) / 64
			m.paired = append(m.paired, make([]uint64, max(word+1-len(m.paired), 0))...)
			m.paired[word] |= 1 << ((m.base + row) % 64)
		}
	}
	return m
}

func (m *merge) receive(group tuple.Reader, pairs *task.Cursor) (err error) {
	for i := range m.key {
		group.Next(&m.key[i])
	}
	first, more := m.build.row, true
	for ; m.forwarded != nil && more && err == nil && sideOf(pairs) < 0; more = pairs.Advance() {
		err = m.forward(m.forwarded[-sideOf(pairs)-1], pairs.Span.Value())
	}
	for ; more && err == nil && sideOf(pairs) == plan.BuildSide; more = pairs.Advance() {
		switch {
		case m.Kind == plan.MarkJoin && m.Residual == nil && m.build.row > first: // one row tells all
		case m.build.full():
			err = m.overflow.Add(pairs.Span.Value())
		default:
			m.add(m.build, plan.BuildSide, pairs.Span.Value())
		}
	}
	span, overflowed := [2]int{first, m.build.row}, m.overflow.NumChunks() > 0
	if slices.ContainsFunc(m.key, isNull) {
		span[1] = first
	}
	if overflowed && err == nil {
		err = m.join(false) // the probe rows so far are of other keys
	}
	for ; more && err == nil; more = pairs.Advance() {
		if span[0] == span[1] && m.Kind == plan.InnerJoin {
			continue
		}
		m.add(m.probe, plan.ProbeSide, pairs.Span.Value())
		if m.spans = append(m.spans, span); m.probe.full() {
			err = m.join(overflowed && span[0] < span[1])
		}
	}
	if err != nil || !m.build.full() {
		return err
	}
	return m.finish(overflowed && span[0] < span[1])
}

func isNull(v column.Value) bool { return v.Null }

func (m *merge) forward(to *collector, value []byte) error {
	for i := range m.key {
		to.set(i, &m.key[i])
	}
	fields := tuple.ReadValue(value)
	to.read(len(m.key), len(to.Columns), &fields)
	return to.endRow()
}

func (m *merge) add(to *rowBuffer, side int, value []byte) {
	fields := tuple.ReadValue(value)
	for i, key := range m.FromKey[side] {
		if key < 0 {
			to.read(i, i+1, &fields)
		} else {
			to.set(i, &m.key[key])
		}
	}
	to.row++
}

// join empties the probe buffer. With overflow, all its rows are of the key that has overflowed.
func (m *merge) join(overflow bool) (err error) {
	probe := m.probe.rows()
	defer func() { m.probe.reset(); m.spans = m.spans[:0] }()
	m.pairs.begin(probe, m.build)
	m.base = 0
	err = m.offer(func(row int) [2]int { return m.spans[row] })
	if overflow && len(probe.Rows) > 0 && err == nil {
		err = m.replay(func() error { return m.offer(func(int) [2]int { return [2]int{0, m.replayed.row} }) })
	}
	if err != nil {
		return err
	}
	return m.pairs.end()
}

func (m *merge) offer(spanOf func(probeRow int) [2]int) error {
	for row := range m.probe.row {
		for span := spanOf(row); span[0] < span[1] && m.pairs.wants(row); span[0]++ {
			if err := m.pairs.offer(row, span[0]); err != nil {
				return err
			}
		}
	}
	return m.pairs.settle()
}

// replay makes each batch of the overflow the build side in turn.
func (m *merge) replay(visit func() error) error {
	m.base, m.pairs.build = m.build.row, m.replayed
	defer m.replayed.reset()
	for value, err := range m.overflow.Records {
		if err == nil && m.replayed.full() {
			err = visit()
			m.base += m.replayed.row
			m.replayed.reset()
		}
		if err != nil {
			return err
		}
		m.add(m.replayed, plan.BuildSide, value)
	}
	return visit()
}

// finish empties both buffers.
func (m *merge) finish(overflow bool) error {
	err := m.join(overflow)
	if m.Kind == plan.FullJoin && err == nil {
		m.base, m.pairs.build = 0, m.build
		if err = m.pushUnpaired(m.build.row); err == nil {
			err = m.replay(func() error { return m.pushUnpaired(m.replayed.row) })
		}
	}
	m.build.reset()
	m.overflow.Reset()
	m.paired = m.paired[:0]
	return err
}

func (m *merge) pushUnpaired(rows int) error {
	for row := range rows {
		if at := m.base + row; at/64 >= len(m.paired) || m.paired[at/64]&(1<<(at%64)) == 0 {
			m.pairs.probeRows, m.pairs.buildRows = append(m.pairs.probeRows, -1), append(m.pairs.buildRows, row)
		}
	}
	return m.pairs.pushUnpaired()
}

func (m *merge) flush() error {
	for _, c := range m.forwarded {
		if err := c.flush(); err != nil {
			return err
		}
	}
	if err := m.finish(false); err != nil {
		return err
	}
	return m.pairs.flush()
}
