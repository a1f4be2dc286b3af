package combine

import (
	"encoding/binary"

	"github.com/switchyard/switchyard/lib/internal/base/offheap"
	"github.com/switchyard/switchyard/lib/internal/base/swar"
	"github.com/switchyard/switchyard/lib/internal/engine/shuffle"
)

// A store is the pairs of one table or shard, and the statistics that choose its capacity.
//
// Its slots are filled in order from the second, so they lie close together and the frequent
// keys come first. The index that finds them is open-addressed, and has four bytes to a cell:
//
//	1:1  tag:6  the slot's offset, in words:25
type store struct {
	layout
	memory       offheap.Region // as large as the store may grow
	slots, index []byte
	held         int // how much of that is taken from the budget
	capacity     int // 0 while it is bypassed
	used         int

	seen       int // pairs looked up since it was empty
	bypass     int // pairs that bypass it before it is tried again
	lastGrowth growth
	backoffs   int // how many times in a row too few pairs were folded
}

const (
	cellSize     = 4
	cellsPerSlot = 2
	offsetBits   = 25
	_            = uint(8<<offsetBits - maxSize)
)

// cost is the memory for each pair of a store's capacity.
func (l layout) cost() int { return l.size() + cellsPerSlot*cellSize }

// home returns the offset of the cell where the search for a header starts.
func home(header uint64, capacity int) int {
	return int(uint64(uint32(header))*uint64(cellsPerSlot*capacity)>>32) * cellSize
}

// tagOf returns a cell without its offset. It leaves out the bits of the hash that choose a shard.
func tagOf(header uint64) uint32 { return (uint32(header)/maxShards | 1<<6) << offsetBits }

func (s *store) cellAfter(at int) int {
	if at += cellSize; at == s.capacity*cellsPerSlot*cellSize {
		return 0
	}
	return at
}

func (s *store) setCell(at int, header uint64, offset int) {
	binary.LittleEndian.PutUint32(s.index[at:], tagOf(header)|uint32(offset/8))
}

// find returns the slot that has the key and header of a pair. If there is none, it takes the next, for the caller to fill.
func (s *store) find(pair slot) (found slot, isNew bool) {
	header := pair.Load(s.keyWidth)
	index, tag := swar.Start(s.index), tagOf(header)
	for at := home(header, s.capacity); ; at = s.cellAfter(at) {
		cell := uint32(index.Load(at))
		if cell == 0 {
			s.used++
			s.setCell(at, header, s.used*s.size())
			return swar.Start(s.slots).Plus(s.used * s.size()), true
		}
		if cell ^= tag; cell < 1<<offsetBits {
			if found = swar.Start(s.slots).Plus(8 * int(cell)); found.Load(s.keyWidth) == header && s.sameKey(found, pair) {
				return found, false
			}
		}
	}
}

// each calls visit with so many slots that lie together.
func (l layout) each(slots []byte, count int, visit func(slot)) {
	for i := range count {
		visit(swar.Start(slots).Plus(i * l.size()))
	}
}

// indexSize allows for some last cells that stay empty, and so end a search.
func indexSize(capacity int) int { return capacity*cellsPerSlot*cellSize + cacheLine }

func (l layout) slotsSize(capacity int) int { return (capacity+1)*l.size() + swar.Overhang }

// open gives a bypassed store its first capacity, which the budget always allows. It may grow to most bytes.
func (s *store) open(pool *shuffle.Shuffle, most int) (err error) {
	largest := max(most/s.cost(), firstSlots)
	if s.memory, err = offheap.NewSparse(s.slotsSize(largest) + indexSize(largest)); err == nil {
		s.layOut(firstSlots)
		pool.Release(-s.held)
	}
	return err
}

// resize gives the store a larger capacity, if the budget allows. The pairs stay where they are.
func (s *store) resize(pool *shuffle.Shuffle, capacity int) bool {
	if !pool.Reserve(s.slotsSize(capacity) + indexSize(capacity) - s.held) {
		return false
	}
	s.layOut(capacity)
	for at := s.size(); at <= s.used*s.size(); at += s.size() {
		header := swar.Start(s.slots).Load(at + s.keyWidth)
		cell := home(header, capacity)
		for uint32(swar.Start(s.index).Load(cell)) != 0 {
			cell = s.cellAfter(cell)
		}
		s.setCell(cell, header, at)
	}
	return true
}

// layOut puts an empty index after the slots.
func (s *store) layOut(capacity int) {
	start := s.slotsSize(capacity)
	s.capacity, s.held = capacity, start+indexSize(capacity)
	s.memory.WillUse(s.held)
	s.slots, s.index = s.memory[:start:start], s.memory[start:s.held:s.held]
	clear(s.index)
}

// drain passes on all pairs, and leaves the store ready for more.
func (s *store) drain(to func(slot)) {
	s.each(s.slots[s.size():], s.used, to)
	clear(s.index)
	s.used, s.seen, s.lastGrowth = 0, 0, growth{stalled: s.lastGrowth.stalled}
}

// close passes on all pairs, and frees the store.
func (s *store) close(pool *shuffle.Shuffle, to func(slot)) {
	// The pages go back as they empty, and so are still warm when the shuffle asks for some.
	const stretch = 32 << 10
	for from, forgotten := 0, 0; from < s.used; from += stretch {
		forgotten, _ = s.memory.Forget(forgotten, from*s.size())
		s.each(s.slots[(from+1)*s.size():], min(stretch, s.used-from), to)
	}
	s.free(pool)
}

func (s *store) free(pool *shuffle.Shuffle) {
	pool.Release(s.held)
	s.memory.Free()
	*s = store{layout: s.layout, bypass: s.bypass, backoffs: s.backoffs}
}
