// Package combine folds together the pairs that have one key, before they are
// shuffled.
//
// Pairs lie whole in a table's slots, behind a small index, and they are looked up a batch at a time,
// so that the cache misses overlap. The table grows while keys repeat enough, and is bypassed while they do not.
//
// The tables of several goroutines stay small. Keys that do not fit them go on
// to shards that they all share, so more cores do not make for fewer repeats.
package combine

import (
	"github.com/switchyard/switchyard/lib/internal/base/swar"
	"github.com/switchyard/switchyard/lib/internal/engine/shuffle"
	"github.com/switchyard/switchyard/lib/internal/engine/tuple"
)

// A Table stands in front of a shuffle's writer, for one goroutine.
type Table struct {
	// Fold folds the value next into total, which is as long, in place. If it
	// returns false it must have changed nothing, and both values are kept.
	Fold func(key, total, next []byte) bool
	// Sums, in place of Fold, adds up the values that are all numbers. With
	// neither, every pair passes straight through.
	Sums bool
	// Batch is scratch space for the pairs of AddBatch. It outlasts a task.
	Batch tuple.Batch

	shuffle *shuffle.Shuffle
	out     Outlet
	err     error

	store          // its own
	team   *team   // nil if it works alone
	number int     // in the team
	outbox *outbox // nil while its pairs go straight to the shuffle

	tops map[int]*Top

	batch   []byte
	probes  [batchSize]uint32
	batched int

	fitted, oversized int // pairs since it took its layout, and those that were too long for it
	forwards          int // pairs to send to the outbox before it looks any up again
}

const batchSize = 256

// An Outlet takes the pairs that leave a Table, as a shuffle's Writer does.
type Outlet interface {
	Add(key, value []byte)
	Err() error
	Close() error
	Discard()
}

// Divert sends the pairs of a new table elsewhere. Its shuffle then only lends it memory.
func (t *Table) Divert(to Outlet) { t.out = to }

// New returns tables that write to s and share their keys. The caller must Discard
// them all, or else Settle them all and then Close them all.
func New(s *shuffle.Shuffle, count int) []*Table {
	var shared *team
	if count > 1 {
		shared = &team{size: count, shards: map[layout][]shard{}}
	}
	tables := make([]*Table, count)
	for i := range tables {
		tables[i] = &Table{shuffle: s, out: s.NewWriter(), store: store{layout: bypassed}, team: shared, number: i}
	}
	return tables
}

// bypassed is the layout of a bypassed table: no pair fits it.
var bypassed = layout{keyWidth: -1}

// Add takes a copy of a pair.
func (t *Table) Add(p *tuple.Builder) {
	keyWidth := t.keyWidth
	if len(p.Key) > keyWidth || valueSize(p) > t.valueWidth || cap(p.Key) < keyWidth {
		t.addSlow(p)
		return
	}
	s := swar.Start(t.batch).Plus(t.batched * t.size())
	header := keyHeader(copyKey(s, swar.Start(p.Key), swar.Keep(len(p.Key)), keyWidth), len(p.Key))
	s = s.Plus(keyWidth)
	s.Store(0, header|numbersHeader(len(p.Numbers)))
	for i, n := range p.Numbers {
		s.Store(headerSize+8*i, uint64(n))
	}
	if len(p.Tagged) > 0 {
		s.Store(0, s.Load(0)+uint64(len(p.Tagged))<<40|notAllNumbers)
		copy(s.Bytes(headerSize+8*len(p.Numbers), len(p.Tagged)), p.Tagged)
	}
	if t.batched++; t.batched == batchSize {
		t.endBatch()
	}
}

func (t *Table) endBatch() {
	t.sendBatch()
	t.ensureCapacity()
}

func (t *Table) sendBatch() {
	count := t.batched
	t.fitted, t.batched = t.fitted+count, 0
	if t.forwards <= 0 {
		t.foldInto(&t.store, swar.Start(t.batch), count)
		return
	}
	t.forwards -= count
	t.post(count)
}

// Pass sends a pair on uncombined.
func (t *Table) Pass(p *tuple.Builder) { t.out.Add(p.Key, p.Value()) }

// PassEncoded is Pass for a pair that is made already.
func (t *Table) PassEncoded(key, value []byte) { t.out.Add(key, value) }

// Err returns the first error in storing a pair.
func (t *Table) Err() error {
	if t.err != nil {
		return t.err
	}
	return t.out.Err()
}

// Settle flushes the table's own pairs to the shards or the shuffle. A table that works alone does not need it.
func (t *Table) Settle() {
	if t.capacity > 0 && t.outbox == nil {
		t.chooseRoute()
	}
	t.startBypass()
}

// Close hands all pairs to the shuffle. The table can then be filled again.
func (t *Table) Close() error {
	for _, top := range t.tops {
		top.drain()
	}
	t.startBypass()
	t.eachOwnShard(func(s *store) { s.close(t.shuffle, t.toShuffle(s.layout)) })
	if err := t.out.Close(); err != nil {
		return err
	}
	return t.err
}

// Discard takes back every pair, even after Close.
func (t *Table) Discard() {
	for _, top := range t.tops {
		top.free()
	}
	t.free()
	t.eachOwnShard(func(s *store) { s.free(t.shuffle) })
	t.out.Discard()
}
