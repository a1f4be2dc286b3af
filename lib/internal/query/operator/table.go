package operator

import (
	"cmp"
	"errors"
	"math"
	"runtime"
	"slices"
	"sync"

	"github.com/switchyard/switchyard/lib/internal/base/offheap"
	"github.com/switchyard/switchyard/lib/internal/base/swar"
	"github.com/switchyard/switchyard/lib/internal/column"
	"github.com/switchyard/switchyard/lib/internal/engine/tuple"
	"github.com/switchyard/switchyard/lib/internal/query/plan"
)

// A table holds a join's build side in memory. Any number of goroutines may fill it, and
// once it is indexed any number may search it. A row lies in one piece, at an offset above 0:
//
//	the offset of another row with its keys | the keys and a Divider | the Built columns, as a value
type table struct {
	*plan.Table
	limit int64

	mu      sync.Mutex
	memory  offheap.Region // nil until it has a row
	cleanup runtime.Cleanup
	end     int
	bytes   int64 // of the rows and their index
	batches []addedRows
	seen    map[string]struct{} // each row of a Distinct table

	// One of these is its index.
	hashed *hashIndex
	ranged *rangeIndex
}

// A cell is the hash of a row's keys, and then its offset.
type cell uint64

func (c cell) hash() uint32 { return uint32(c >> 32) }
func (c cell) offset() int  { return int(uint32(c)) }

// addedRows are a batch, with the place in the job's inputs that it came from.
type addedRows struct {
	input, task int64
	cells       []cell
}

const (
	linkSize = 4
	// These are what a row takes in each kind of index, and in the set of those that have been seen.
	hashedCost, rangedCost, seenCost = 24, 72, 64
)

var errDoesNotFit = errors.New("the input does not fit in memory")

// newTable returns one that can take up to so many bytes, and only uses those that it fills.
func newTable(p *plan.Table, limit int64) *table {
	return &table{Table: p, limit: min(limit, math.MaxInt32-linkSize-swar.Overhang), end: linkSize, seen: map[string]struct{}{}}
}

// free is for a table that is certainly done with. A job keeps any other for as long as it may run.
func (t *table) free() {
	t.cleanup.Stop()
	t.memory.Free()
	t.memory = nil
}

// A tableWriter adds one goroutine's rows to a table.
type tableWriter struct {
	*table
	input, task int64

	keys    tuple.Batch
	value   tuple.Builder
	encoded []byte
}

// add takes the Built columns and then the keys. It returns how many more bytes the table takes.
func (w *tableWriter) add(vectors []*column.Vector, rows []int) (bytes int64, err error) {
	built, keys := vectors[:len(w.Built)], vectors[len(w.Built):]
	w.encoded = emptied(w.encoded)
	cells := make([]cell, 0, len(rows))
	for len(rows) > 0 {
		n := encodeKeys(&w.keys, keys, rows)
		for i, row := range rows[:n] {
			if slices.ContainsFunc(keys, func(v *column.Vector) bool { return v.IsNull(row) }) {
				continue // it could pair with none
			}
			w.value.Reset()
			for _, v := range built {
				w.value.ValueOf(v, row)
			}
			start, key := len(w.encoded), w.keys.Key(i)
			w.encoded = append(append(append(w.encoded, make([]byte, linkSize)...), key...), w.value.Value()...)
			if w.Distinct && w.repeats(w.encoded[start:]) {
				w.encoded = w.encoded[:start]
			} else {
				cells = append(cells, cell(hashKey(key))<<32|cell(start))
			}
		}
		rows = rows[n:]
	}
	return w.store(cells)
}

// encodeKeys encodes the keys of the first rows, and returns how many.
func encodeKeys(into *tuple.Batch, keys []*column.Vector, rows []int) int {
	rows = rows[:affordable(keys, rows)]
	into.Reset(len(rows))
	for _, v := range keys {
		into.KeyVector(v, rows)
	}
	into.Divide() // so that no key starts with another
	return len(rows)
}

// repeats reports whether the table has been shown a row before.
func (t *table) repeats(row []byte) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	_, found := t.seen[string(row)]
	if !found {
		t.seen[string(row)] = struct{}{}
	}
	return found
}

func (w *tableWriter) store(cells []cell) (bytes int64, err error) {
	if len(cells) == 0 {
		return 0, nil
	}
	size, count := int64(len(w.encoded)), int64(len(cells))
	if bytes = size + count*hashedCost; w.Ranges {
		bytes = 2*size + count*rangedCost
	}
	if w.Distinct {
		bytes += size + count*seenCost
	}
	start, err := w.reserve(addedRows{w.input, w.task, cells}, len(w.encoded), bytes)
	if err != nil {
		return 0, err
	}
	copy(w.memory[start:], w.encoded)
	for i := range cells {
		cells[i] += cell(start)
	}
	return bytes, nil
}

// reserve returns where some rows go.
func (t *table) reserve(rows addedRows, size int, cost int64) (start int, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.bytes += cost; t.bytes > t.limit {
		return 0, errDoesNotFit
	}
	if t.memory == nil {
		if t.memory, err = offheap.NewSparse(linkSize + int(t.limit) + swar.Overhang); err != nil {
			return 0, err
		}
		t.cleanup = runtime.AddCleanup(t, offheap.Region.Free, t.memory)
	}
	t.end, t.batches = t.end+size, append(t.batches, rows)
	return t.end - size, nil
}

func (t *table) isIndexed() bool { return t.hashed != nil || t.ranged != nil }

// index takes the rows in the order of the inputs, so that a join's rows have one order in every run.
func (t *table) index() {
	slices.SortStableFunc(t.batches, func(a, b addedRows) int { return cmp.Or(cmp.Compare(a.input, b.input), cmp.Compare(a.task, b.task)) })
	if t.Ranges {
		t.ranged = newRangeIndex(t)
	} else {
		t.hashed = newHashIndex(t)
	}
	t.batches, t.seen = nil, nil
}

// gather implements buildSide. A row is the offset of its value. The texts are borrowed.
func (t *table) gather(into []*column.Vector, rows []int) {
	for _, v := range into {
		v.Reset(len(rows))
	}
	for i, row := range rows {
		if row < 0 {
			for _, v := range into {
				v.SetNull(i)
			}
			continue
		}
		fields := tuple.ReadValue(t.memory[row:])
		for _, v := range into {
			fields.BorrowInto(v, i)
		}
	}
}
