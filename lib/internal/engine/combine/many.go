package combine

import (
	"github.com/switchyard/switchyard/lib/internal/base/swar"
	"github.com/switchyard/switchyard/lib/internal/engine/tuple"
)

// copyKey reads past the last key of a Batch, but not past its overhang.
const _ = uint(swar.Overhang - maxWidth)

// AddBatch is Add for each of a Batch's pairs.
func (t *Table) AddBatch(b *tuple.Batch) {
	for from := 0; from < b.Len(); {
		if t.passesAll() {
			t.bypass -= b.Len() - from
			t.passBatch(b, from)
			return
		}
		n := t.copyKeys(b, from, min(b.Len()-from, batchSize-t.batched))
		if n == 0 {
			t.Add(b.Pair(from))
			from++
			continue
		}
		t.copyValues(b, from, n)
		if t.batched += n; t.batched == batchSize {
			t.endBatch()
		}
		from += n
	}
}

func (t *Table) passBatch(b *tuple.Batch, from int) {
	values, size := b.Values()
	for i := from; i < b.Len(); i++ {
		t.out.Add(b.Key(i), values[i*size:][:size])
	}
}

// copyKeys appends n keys to the pending batch, or stops at the first pair that does
// not fit a slot. It returns how many did.
func (t *Table) copyKeys(b *tuple.Batch, from, n int) int {
	if 8*b.Width() > t.valueWidth {
		return 0
	}
	keys, stride, ends := b.Keys()
	width, size, rest := t.keyWidth, t.size(), numbersHeader(b.Width())
	start, s := from*stride, swar.Start(t.batch).Plus(t.batched*size)
	for i, end := range ends[from:][:n] {
		if end-start > width {
			return i
		}
		s.Store(width, keyHeader(copyKey(s, keys.Plus(start), swar.Keep(end-start), width), end-start)|rest)
		start, s = start+stride, s.Plus(size)
	}
	return n
}

func (t *Table) copyValues(b *tuple.Batch, from, n int) {
	batch, size := swar.Start(t.batch), t.size()
	for field := range b.Width() {
		at := t.batched*size + t.keyWidth + headerSize + 8*field
		for _, number := range b.Numbers(field)[from:][:n] {
			batch.Store(at, uint64(number))
			at += size
		}
	}
}
