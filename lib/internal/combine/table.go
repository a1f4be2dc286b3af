// Package combine folds together the pairs that have one key, before they are
// shuffled.
//
// Pairs lie whole in the slots of an open-addressed table, so finding one costs
// one cache miss, and they are looked up a batch at a time, so that the misses
// overlap. The table grows while that pays, and steps aside while it does not.
package combine

import (
	"github.com/switchyard/switchyard/lib/internal/offheap"
	"github.com/switchyard/switchyard/lib/internal/shuffle"
	"github.com/switchyard/switchyard/lib/internal/swar"
	"github.com/switchyard/switchyard/lib/internal/tuple"
)

// A Table stands in front of a shuffle's writer, for one goroutine.
type Table struct {
	// Fold folds the value next into total, which is as long, in place. If it
	// returns false it must have changed nothing, and both values are kept.
	Fold func(key, total, next []byte) bool
	// Sums, in place of Fold, adds up the values that are all numbers. With
	// neither, every pair passes straight through.
	Sums bool
	// Batch is room for making the pairs for AddBatch, which outlasts a task.
	Batch tuple.Batch

	shuffle *shuffle.Shuffle
	out     *shuffle.Writer
	err     error

	layout
	memory offheap.Region
	slots  int // 0 while the table stands aside
	used   int

	batch   []byte
	probes  [batchSize]probe
	batched int
	touched uint64 // keeps the loads that warm the cache from being optimized away

	history
}

const batchSize = 128

// New returns a Table that writes to s. The caller must Close or Discard it.
func New(s *shuffle.Shuffle) *Table {
	return &Table{shuffle: s, out: s.NewWriter(), layout: aside}
}

// aside is the layout that no pair fits.
var aside = layout{keyRoom: -1}

// Add takes a copy of a pair.
func (t *Table) Add(p *tuple.Builder) {
	keyRoom, keySize, size := t.keyRoom, len(p.Key), valueSize(p)
	if keySize > keyRoom || size > t.valueRoom || cap(p.Key) < keyRoom {
		t.addMisfit(p)
		return
	}
	s := swar.Start(t.batch).Plus(t.batched * t.size())
	copyKey(s, swar.Start(p.Key), keySize, keyRoom, valueHeader(size, len(p.Numbers)))
	s = s.Plus(keyRoom)
	for i, n := range p.Numbers {
		s.Store(headerSize+8*i, uint64(n))
	}
	if len(p.Tagged) > 0 {
		copy(s.Bytes(headerSize+8*len(p.Numbers), len(p.Tagged)), p.Tagged)
	}
	if t.batched++; t.batched == batchSize {
		t.endBatch()
	}
}

func (t *Table) endBatch() {
	t.foldBatch()
	t.makeRoom()
}

// Pass sends a pair on uncombined.
func (t *Table) Pass(p *tuple.Builder) { t.out.Add(p.Key, p.Value()) }

// Err returns the first error in storing a pair.
func (t *Table) Err() error {
	if t.err != nil {
		return t.err
	}
	return t.out.Err()
}

// Close hands all pairs to the shuffle. The table can then be filled again.
func (t *Table) Close() error {
	t.standAside()
	if err := t.out.Close(); err != nil {
		return err
	}
	return t.err
}

// Discard takes back every pair, even after Close.
func (t *Table) Discard() {
	t.free()
	t.out.Discard()
}
