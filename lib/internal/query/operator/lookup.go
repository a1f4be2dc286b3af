package operator

import (
	"github.com/switchyard/switchyard/lib/internal/column"
	"github.com/switchyard/switchyard/lib/internal/engine/tuple"
	"github.com/switchyard/switchyard/lib/internal/query/expr"
	"github.com/switchyard/switchyard/lib/internal/query/plan"
)

// A lookup joins each batch with a table.
type lookup struct {
	*pairing
	keys    projection
	table   *table
	encoded tuple.Batch
	finder  finder
	found   []int
}

func (w *worker) newLookup(op *plan.Lookup, layout []expr.ID, next []*plan.Step) *lookup {
	return &lookup{pairing: w.newPairing(op.Pairing, op.Table.Built, layout, next), keys: newProjection(op.Keys, layout), table: w.tableFor(op.Table)}
}

func (l *lookup) push(b *column.Batch) error {
	if err := l.keys.eval(b); err != nil {
		return err
	}
	defer l.discard()
	l.begin(b, l.table)
	search := l.searchHashes
	if l.table.Ranges {
		search = l.searchRanges
	}
	if err := search(b.Rows); err != nil {
		return err
	}
	return l.end()
}

func (l *lookup) searchHashes(rows []int) error {
	for index := l.table.hashed; len(rows) > 0; {
		n := encodeKeys(&l.encoded, l.keys.vectors, rows[:min(len(rows), keysAtOnce)])
		for i, first := range l.finder.find(index, &l.encoded) {
			for at := int(first); at > 0 && l.wants(rows[i]); at = index.next(at) {
				if err := l.offer(rows[i], at+linkSize+len(l.encoded.Key(i))); err != nil {
					return err
				}
			}
		}
		rows = rows[n:]
	}
	return nil
}

func (l *lookup) searchRanges(rows []int) error {
	index, points := l.table.ranged, l.keys.vectors[0]
	for _, row := range rows {
		if points.IsNull(row) {
			continue
		}
		l.found = index.around(l.found[:0], points, row, 0, len(index.byLow))
		for _, at := range l.found {
			if err := l.offer(row, at); err != nil {
				return err
			}
		}
	}
	return nil
}
