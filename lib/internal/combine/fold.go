package combine

import (
	"github.com/switchyard/switchyard/lib/internal/swar"
	"github.com/switchyard/switchyard/lib/internal/tuple"
)

// A probe is a pair that waits to be looked up: its offset in the batch, and
// that of the slot which the search for it has reached.
type probe struct{ pair, slot uint32 }

// home returns the number of the slot where the search for a header starts.
func home(header uint64, slots int) int { return int(uint64(uint32(header)) * uint64(slots) >> 32) }

// find returns the slot that has the key and header of s, or else the empty one where it belongs.
func (t *Table) find(s slot) slot {
	header := s.Load(t.keyRoom)
	for at := home(header, t.slots) * t.size(); ; at += t.size() {
		if at == t.slots*t.size() {
			at = 0
		}
		found := swar.Start(t.memory).Plus(at)
		if h := found.Load(t.keyRoom); h == 0 || h == header && t.sameKey(found, s) {
			return found
		}
	}
}

// aim returns a probe for each waiting pair, at its home.
func (t *Table) aim() []probe {
	probes, headers, size, slots := t.probes[:t.batched], swar.Start(t.batch).Plus(t.keyRoom), t.size(), t.slots
	for i := range probes {
		probes[i] = probe{uint32(i * size), uint32(home(headers.Load(i*size), slots) * size)}
	}
	return probes
}

func (t *Table) foldBatch() {
	probes := t.aim()
	t.seen, t.batched = t.seen+t.batched, 0
	if len(t.memory) > cachedSize {
		// Most pairs are in their first slot. Only the others are worth loading further for.
		t.touch(probes, 0, t.size()-8)
		if t.Sums {
			probes = t.sumFound(probes)
		}
		t.touch(probes, t.size()-8+cacheLine, t.size()-8+t.reach())
	}
	if t.Sums {
		t.search(probes)
		probes = t.sumFound(probes)
	}
	for _, p := range probes {
		t.fold(swar.Start(t.batch).Plus(int(p.pair)))
	}
}

const (
	// cachedSize is how large a table stays in a core's own cache.
	cachedSize = 128 << 10
	cacheLine  = 64
)

// reach is how far past a slot a search is expected to go, and so how far touch reads past the last.
func (l layout) reach() int { return max(l.size(), 2*cacheLine) }

// touch loads the cache lines between two offsets from each probe's slot. The inner
// loop is short, so that the processor sees many of its loads at once.
func (t *Table) touch(probes []probe, first, last int) {
	var sum uint64
	for at := first; at < last+cacheLine; at += 2 * cacheLine {
		a, b := swar.Start(t.memory).Plus(min(at, last)), swar.Start(t.memory).Plus(min(at+cacheLine, last))
		for _, p := range probes {
			sum += a.Load(int(p.slot)) + b.Load(int(p.slot))
		}
	}
	t.touched += sum
}

func (t *Table) fold(next slot) {
	total := t.find(next)
	switch {
	case total.Load(t.keyRoom) == 0:
		t.used++
	case t.merge(total, next):
		return
	default:
		t.out.Add(t.key(total), t.value(total))
	}
	t.copy(total, next)
}

func (t *Table) merge(total, next slot) bool {
	if t.Sums {
		return tuple.Sum(t.value(total), t.value(next))
	}
	return t.Fold(t.key(next), t.value(total), t.value(next))
}

// search moves each probe on to the first slot that has its header, or is empty.
func (t *Table) search(probes []probe) {
	pairs, slots, size := swar.Start(t.batch).Plus(t.keyRoom), swar.Start(t.memory).Plus(t.keyRoom), t.size()
	for i := range probes {
		header, at := pairs.Load(int(probes[i].pair)), int(probes[i].slot)
		// The slot after the last stays empty, which ends a search.
		for slots.Load(at) != header && slots.Load(at) != 0 {
			at += size
		}
		probes[i].slot = uint32(at)
	}
}

// sumFound is fold's shortcut for the probes that are at their keys, and returns the
// others. It calls nothing, and so keeps what it needs in registers.
func (t *Table) sumFound(probes []probe) []probe {
	// These point at the headers.
	pairs, slots, keyRoom := swar.Start(t.batch).Plus(t.keyRoom), swar.Start(t.memory).Plus(t.keyRoom), t.keyRoom
	left := 0
	for _, p := range probes {
		next, total := pairs.Plus(int(p.pair)), slots.Plus(int(p.slot))
		header := next.Load(0)
		differs := total.Load(0) ^ header | header&notAllNumbers
		for at := -keyRoom; at < 0; at += 8 {
			differs |= total.Load(at) ^ next.Load(at)
		}
		if differs == 0 {
			at := int(header >> 56 << 3)
			for ; at > 0; at -= 8 {
				a, b := total.Load(at), next.Load(at)
				if int64((a^(a+b))&(b^(a+b))) < 0 {
					break
				}
				total.Store(at, a+b)
			}
			if at == 0 {
				continue
			}
			for at += 8; at <= int(header>>56<<3); at += 8 { // a sum would overflow, so none may change
				total.Store(at, total.Load(at)-next.Load(at))
			}
		}
		probes[left] = p
		left++
	}
	return probes[:left]
}

// each calls visit with every slot of a table's memory that is in use.
func (l layout) each(memory []byte, slots int, visit func(slot)) {
	for i := range slots {
		if s := swar.Start(memory).Plus(i * l.size()); s.Load(l.keyRoom)&(absorbed|inUse) == inUse {
			visit(s)
		}
	}
}
