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
	memory       offheap.Region
	index, slots []byte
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

// find returns the slot that has the key and header of a pair. If there is none, it takes the next, for the caller to fill.
func (s *store) find(pair slot) (found slot, isNew bool) {
	header := pair.Load(s.keyWidth)
	index, tag := swar.Start(s.index), tagOf(header)
	for at := home(header, s.capacity); ; at += cellSize {
		if at == s.capacity*cellsPerSlot*cellSize {
			at = 0
		}
		cell := uint32(index.Load(at))
		if cell == 0 {
			s.used++
			binary.LittleEndian.PutUint32(s.index[at:], tag|uint32(s.used*s.size()/8))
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

// resize gives the store a larger capacity, if the budget allows. The smallest store is always allowed.
func (s *store) resize(pool *shuffle.Shuffle, capacity int) (bool, error) {
	indexSize := capacity*cellsPerSlot*cellSize + cacheLine // the last cells stay empty, which ends a search
	size := indexSize + (capacity+1)*s.size() + swar.Overhang
	if s.capacity == 0 {
		pool.Release(-size)
	} else if !pool.Reserve(size - len(s.memory)) {
		return false, nil
	}
	memory, err := offheap.New(size)
	if err != nil {
		pool.Release(size - len(s.memory))
		return false, err
	}
	memory[:indexSize].Populate()
	old := *s
	s.memory, s.index, s.slots, s.capacity, s.used = memory, memory[:indexSize], memory[indexSize:], capacity, 0
	old.drain(func(pair slot) {
		to, _ := s.find(pair)
		s.copy(to, pair)
	})
	old.memory.Free()
	return true, nil
}

// drain passes on all pairs. The index must then be cleared, or the store freed.
func (s *store) drain(to func(slot)) {
	// The pages go back as they empty, and so are still warm when the next memory is asked for.
	const stretch = 32 << 10
	for from, forgotten := 0, 0; from < s.used; from += stretch {
		forgotten, _ = s.memory.Forget(forgotten, len(s.index)+from*s.size())
		s.each(s.slots[(from+1)*s.size():], min(stretch, s.used-from), to)
	}
	s.used, s.seen, s.lastGrowth = 0, 0, growth{stalled: s.lastGrowth.stalled}
}

func (s *store) free(pool *shuffle.Shuffle) {
	pool.Release(len(s.memory))
	s.memory.Free()
	*s = store{layout: s.layout, bypass: s.bypass, backoffs: s.backoffs}
}
