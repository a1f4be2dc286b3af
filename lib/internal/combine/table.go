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

	shuffle *shuffle.Shuffle
	out     *shuffle.Writer
	err     error

	layout
	memory offheap.Region
	slots  int // 0 while the table stands aside
	used   int

	batch   []byte
	batched int    // bytes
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
	s, key, mask := firstSlot(t.batch).plus(t.batched), firstSlot(p.Key), firstSlot(keyMask[:]).plus(maxRoom-keySize)
	hash := seed
	for at := 0; at < keyRoom; at += 8 {
		word := key.load(at) & mask.load(at)
		s.store(at, word)
		hash = mix(hash, word)
	}
	s = s.plus(keyRoom)
	s.store(0, uint64(uint32(hash))|uint64(keySize|size<<8|1<<16|len(p.Numbers)<<24)<<32)
	for i, n := range p.Numbers {
		s.store(headerSize+8*i, uint64(n))
	}
	if len(p.Tagged) > 0 {
		copy(s.bytes(headerSize+8*len(p.Numbers), len(p.Tagged)), p.Tagged)
	}
	if t.batched += t.size(); t.batched == len(t.batch) {
		t.foldBatch()
		t.makeRoom()
	}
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

// home returns the offset of the slot where the search for a header starts.
func (t *Table) home(header uint64) int {
	return int(uint64(uint32(header))*uint64(t.slots)>>32) * t.size()
}

// find returns the slot that has the key and header of s, or else the empty one where it belongs.
func (t *Table) find(s slot) slot {
	header := s.load(t.keyRoom)
	for at := t.home(header); ; at += t.size() {
		if at == t.slots*t.size() {
			at = 0
		}
		found := firstSlot(t.memory).plus(at)
		if h := found.load(t.keyRoom); h == 0 || h == header && t.sameKey(found, s) {
			return found
		}
	}
}

func (t *Table) foldBatch() {
	batch := t.batch[:t.batched]
	t.batched = 0
	t.seen += len(batch) / t.size()
	if len(t.memory) > cachedSize {
		t.touch(batch)
	}
	for at := 0; at < len(batch); at += t.size() {
		if t.Sums {
			if at = t.sumWhileEasy(batch, at); at == len(batch) {
				break
			}
		}
		t.fold(firstSlot(batch).plus(at))
	}
}

// cachedSize is how large a table stays in a core's own cache.
const cachedSize = 128 << 10

// touch loads each pair's first slot, up to the header of the next.
func (t *Table) touch(batch []byte) {
	var sum uint64
	for at := t.keyRoom; at < len(batch); at += t.size() {
		home := firstSlot(t.memory).plus(t.home(firstSlot(batch).load(at)))
		sum += home.load(0) + home.load(t.size()+t.keyRoom)
	}
	t.touched += sum
}

func (t *Table) fold(next slot) {
	total := t.find(next)
	switch {
	case total.load(t.keyRoom) == 0:
		t.used++
	case t.Sums && tuple.Sum(t.value(total), t.value(next)):
		return
	case !t.Sums && t.Fold(t.key(next), t.value(total), t.value(next)):
		return
	default:
		t.out.Add(t.key(total), t.value(total))
	}
	t.copy(total, next)
}

// sumWhileEasy is fold's shortcut, for keys that have been seen and numbers far
// from overflow. It returns the offset of the first pair that is not so easy.
// It calls nothing, and so keeps all it needs in registers.
func (t *Table) sumWhileEasy(batch []byte, at int) int {
	l := t.layout
	for ; at < len(batch); at += l.size() {
		next := firstSlot(batch).plus(at)
		header := next.load(l.keyRoom)
		total := firstSlot(t.memory).plus(t.home(header))
		// The slot after the last stays empty, which ends this search.
		for h := total.load(l.keyRoom); h != header; h = total.load(l.keyRoom) {
			if total = total.plus(l.size()); h == 0 {
				return at
			}
		}
		size := int(header >> 56 << 3)
		if size != int(uint8(header>>40)) || !l.sameKey(total, next) {
			return at
		}
		total, next = total.plus(l.keyRoom+headerSize), next.plus(l.keyRoom+headerSize)
		var large uint64
		for i := 0; i < size; i += 8 {
			large |= (total.load(i) + 1<<62) | (next.load(i) + 1<<62)
		}
		if large>>63 != 0 {
			return at
		}
		for i := 0; i < size; i += 8 {
			total.store(i, total.load(i)+next.load(i))
		}
	}
	return at
}

// each calls visit with every slot of a table's memory that is in use.
func (l layout) each(memory []byte, slots int, visit func(slot)) {
	for i := range slots {
		if s := firstSlot(memory).plus(i * l.size()); s.load(l.keyRoom) != 0 {
			visit(s)
		}
	}
}
