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
		probes = t.foldFound(probes)
		t.touch(probes, t.size()-8+cacheLine, t.size()-8+2*cacheLine)
	}
	t.search(probes)
	for _, p := range t.foldFound(probes) {
		t.fold(swar.Start(t.batch).Plus(int(p.pair)))
	}
}

const (
	// cachedSize is how large a table stays in a core's own cache.
	cachedSize = 128 << 10
	cacheLine  = 64
	// overhang is how far touch reads past the last slot.
	overhang = 2 * cacheLine
)

// touch loads two places after each probe's slot. The loop is short, so that
// the processor sees many of its loads at once.
func (t *Table) touch(probes []probe, first, second int) {
	var sum uint64
	a, b := swar.Start(t.memory).Plus(first), swar.Start(t.memory).Plus(second)
	for _, p := range probes {
		sum += a.Load(int(p.slot)) + b.Load(int(p.slot))
	}
	t.touched += sum
}

func (t *Table) fold(next slot) {
	if total := t.find(next); total.Load(t.keyRoom) != 0 {
		t.foldInto(total, next)
	} else {
		t.copy(total, next)
		t.used++
	}
}

// foldInto merges two values of a key, or else passes the older one on.
func (t *Table) foldInto(total, next slot) {
	if !t.merge(total, next) {
		t.out.Add(t.key(total), t.value(total))
		t.copy(total, next)
	}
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

// foldFound folds the pairs whose probes are at their keys, and returns the other probes.
func (t *Table) foldFound(probes []probe) []probe {
	missed := sortOut(probes, &t.found, swar.Start(t.batch), swar.Start(t.memory), t.keyRoom)
	found := t.found[:len(probes)-missed]
	probes = probes[:missed]
	for len(found) > 0 {
		if t.Sums {
			found = found[sumAll(found, swar.Start(t.batch).Plus(t.keyRoom), swar.Start(t.memory).Plus(t.keyRoom)):]
		}
		if len(found) > 0 {
			t.foldInto(swar.Start(t.memory).Plus(int(found[0].slot)), swar.Start(t.batch).Plus(int(found[0].pair)))
			found = found[1:]
		}
	}
	return probes
}

// sortOut moves to found the probes that are at their keys, and returns how many are
// left. That is a toss-up for each, so it does not branch on it.
func sortOut(probes []probe, found *[batchSize]probe, pairs, slots slot, keyRoom int) (left int) {
	for i, p := range probes {
		next, total := pairs.Plus(int(p.pair)), slots.Plus(int(p.slot))
		differs := total.Load(0) ^ next.Load(0)
		for at := keyRoom; at > 0; at -= 8 { // from the header down
			differs |= total.Load(at) ^ next.Load(at)
		}
		probes[left], found[(i-left)&(batchSize-1)] = p, p
		left += int((differs | -differs) >> 63)
	}
	return left
}

// sumAll adds values to their totals, up to the first that is not all numbers or would
// overflow. It returns how many it did. Both places are those of the first header.
func sumAll(found []probe, pairs, slots slot) int {
	for i, p := range found {
		next, total := pairs.Plus(int(p.pair)), slots.Plus(int(p.slot))
		header := next.Load(0)
		if header&notAllNumbers != 0 {
			return i
		}
		size := int(header >> 56 << 3)
		for at := size; at > 0; at -= 8 {
			a, b := total.Load(at), next.Load(at)
			if int64((a^(a+b))&(b^(a+b))) < 0 {
				for at += 8; at <= size; at += 8 {
					total.Store(at, total.Load(at)-next.Load(at))
				}
				return i
			}
			total.Store(at, a+b)
		}
	}
	return len(found)
}

// each calls visit with every slot of a table's memory that is in use.
func (l layout) each(memory []byte, slots int, visit func(slot)) {
	for i := range slots {
		if s := swar.Start(memory).Plus(i * l.size()); s.Load(l.keyRoom)&(absorbed|inUse) == inUse {
			visit(s)
		}
	}
}
