package jobfile

import (
	"bytes"
	"errors"

	"github.com/switchyard/switchyard/lib/internal/record"
	"github.com/switchyard/switchyard/lib/mr"
)

// A mapTask is the state of one mapper.
type mapTask struct {
	mapper *mr.Mapper
	reader recordReader
	routes []route
	slots  int
	alone  []record.Value // for a line that is read alone

	// The records being sent are rows of a block or, if that is nil, the reader's last as row 0.
	block  *record.Block
	values []record.Value // for each row, one for each slot
	chosen []int
	used   []bool

	selected int   // rows sent by selections
	batch    int64 // their current key
}

// taskOf starts a mapper's task at its first line, which is then the place of any fault in its file's head.
func (p *plan) taskOf(m *mr.Mapper) (*mapTask, error) {
	if t, started := m.State.(*mapTask); started {
		return t, nil
	}
	in := p.inputs[m.Input()]
	reader, err := in.open(m)
	if err != nil {
		return nil, err
	}
	t := &mapTask{mapper: m, reader: reader, routes: in.routes, slots: in.slots, alone: make([]record.Value, in.slots)}
	m.State = t
	return t, nil
}

var firstRow = []int{0}

func (p *plan) mapLine(m *mr.Mapper, line []byte) error {
	t, err := p.taskOf(m)
	if err != nil {
		return err
	}
	if err := t.reader.Parse(line, t.alone); err != nil {
		return verdict(m, err)
	}
	t.block, t.values = nil, t.alone
	if t.send(firstRow, 1) == 0 {
		return mr.Filtered
	}
	return nil
}

func (p *plan) mapBlock(m *mr.Mapper, lines []byte) (err error) {
	for len(lines) > 0 && err == nil {
		if t, started := m.State.(*mapTask); started {
			if parser, ok := t.reader.(*record.Parser); ok {
				var block *record.Block
				block, lines = parser.ParseBlock(lines, t.slots)
				err = t.sendBlock(block)
				continue
			}
		}
		end := bytes.IndexByte(lines, '\n')
		err, lines = m.MapLine(lines[:end:end]), lines[end+1:]
	}
	return err
}

// sendBlock sends the plain rows together, and then gives each odd line its turn and its place.
func (t *mapTask) sendBlock(block *record.Block) error {
	plain := block.Plain()
	t.block, t.values = block, block.Values()
	filtered := len(plain) - t.send(plain, block.Len())
	for row := 0; row < block.Len(); row++ {
		stretch := len(plain)
		if stretch < block.Len()-row {
			for stretch = 0; stretch < len(plain) && plain[stretch] == row+stretch; {
				stretch++
			}
		}
		// Only the count matters, so the filtered rows may as well come first.
		dropped := min(filtered, stretch)
		t.mapper.Mapped(stretch-dropped, dropped)
		plain, filtered, row = plain[stretch:], filtered-dropped, row+stretch
		if row < block.Len() {
			if err := t.mapper.MapLine(block.Line(row)); err != nil {
				return err
			}
		}
	}
	return nil
}

// send offers some of the first size rows to every route, and returns how many any had a use for.
func (t *mapTask) send(rows []int, size int) (used int) {
	t.used = append(t.used[:0], make([]bool, size)...)
	for _, r := range t.routes {
		if r.where == nil {
			t.run(r.recipes, rows)
			used = len(rows)
			continue
		}
		t.chosen = t.chosen[:0]
		for _, row := range rows {
			if r.where(t.values[row*t.slots:]) {
				t.chosen = append(t.chosen, row)
				if !t.used[row] && used < len(rows) {
					t.used[row], used = true, used+1
				}
			}
		}
		t.run(r.recipes, t.chosen)
	}
	return used
}

// line returns a record as keys_in passes it on.
func (t *mapTask) line(row int) []byte {
	if t.block == nil {
		return t.reader.Line()
	}
	return t.block.Line(row)
}

// verdict puts what a reader says of a line in the engine's terms.
func verdict(m *mr.Mapper, err error) error {
	if _, bad := errors.AsType[*record.BadRecord](err); bad {
		return m.Skip("%v", err)
	}
	switch {
	case errors.Is(err, record.ErrNotData):
		return mr.NotData
	case errors.Is(err, record.ErrUnmatched):
		return mr.Filtered
	}
	return err
}
