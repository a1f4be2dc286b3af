package combine

import (
	"github.com/switchyard/switchyard/lib/internal/base/swar"
	"github.com/switchyard/switchyard/lib/internal/engine/tuple"
)

// foldInto looks up at most a batch of pairs, for which the store must have free slots.
// It takes each step for all of them before the next, so that their cache misses overlap.
func (t *Table) foldInto(s *store, pairs swar.Place, count int) {
	probes, cached := t.probes[:count], s.used*s.cost() <= cachedSize
	s.seen += count
	if s.findHomes(probes, pairs); !cached {
		swar.Prefetch(s.index, probes, 2*cellSize)
	}
	if s.search(probes, pairs); !cached {
		swar.Prefetch(s.slots, probes, s.size())
	}
	if !t.Sums {
		for i := range count {
			t.fold(s, pairs.Plus(i*s.size()))
		}
		return
	}
	for _, at := range s.sumFound(probes, pairs) {
		t.fold(s, pairs.Plus(int(at)))
	}
}

const (
	// cachedSize is how large a table stays in a core's own cache.
	cachedSize = 128 << 10
	cacheLine  = 64
)

// findHomes sets a probe for each pair to the offset of its home cell.
func (s *store) findHomes(probes []uint32, pairs swar.Place) {
	header, size, capacity := pairs.Plus(s.keyWidth), s.size(), s.capacity
	for i := range probes {
		probes[i] = uint32(home(header.Load(i*size), capacity))
	}
}

// search turns each probe into the offset of a slot that has its tag, or else of the first, which is empty.
// It looks at two cells at once, since a branch on each would often be mispredicted.
func (s *store) search(probes []uint32, pairs swar.Place) {
	header, size, index := pairs.Plus(s.keyWidth), s.size(), swar.Start(s.index)
	for i, at := range probes {
		tag := tagOf(header.Load(i * size))
		for probes[i] = 0; ; at += 2 * cellSize {
			cells := index.Load(int(at))
			if cell := min(uint32(cells)^tag, uint32(cells>>32)^tag); cell < 1<<offsetBits {
				probes[i] = 8 * cell
				break
			}
			if cells&(cells>>32)&(1<<31) == 0 { // one is empty
				break
			}
		}
	}
}

func (t *Table) fold(s *store, next slot) {
	total, isNew := s.find(next)
	if !isNew {
		if t.merge(s.layout, total, next) {
			return
		}
		t.out.Add(s.key(total), s.value(total))
	}
	s.copy(total, next)
}

func (t *Table) merge(l layout, total, next slot) bool {
	if t.Sums {
		return tuple.Sum(l.value(total), l.value(next))
	}
	return t.Fold(l.key(next), l.value(total), l.value(next))
}

// sumFound is fold's fast path, for probes that have found their keys. It returns the offsets
// of the other pairs. It calls nothing, and so keeps what it needs in registers.
func (s *store) sumFound(probes []uint32, batch swar.Place) []uint32 {
	// These point at the headers.
	pairs, slots, keyStart := batch.Plus(s.keyWidth), swar.Start(s.slots).Plus(s.keyWidth), -s.keyWidth
	left, size := 0, s.size()
	for i, probe := range probes {
		next, total := pairs.Plus(i*size), slots.Plus(int(probe))
		header, at := next.Load(0), keyStart
		if total.Load(0) == header && header&notAllNumbers == 0 {
			for total.Load(at) == next.Load(at) {
				if at += 8; at == 0 {
					break
				}
			}
		}
		if at == 0 {
			end := int(header >> 56 << 3)
			for ; at < end; at += 8 {
				a, b := total.Load(at+8), next.Load(at+8)
				if int64((a^(a+b))&(b^(a+b))) < 0 {
					break
				}
				total.Store(at+8, a+b)
			}
			if at == end {
				continue
			}
			for ; at > 0; at -= 8 { // a sum would overflow, so none may change
				total.Store(at, total.Load(at)-next.Load(at))
			}
		}
		probes[left] = uint32(i * size)
		left++
	}
	return probes[:left]
}
