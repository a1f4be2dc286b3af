package combine

import "github.com/switchyard/switchyard/lib/internal/tuple"

// A probe is a pair that waits to be looked up: its offset in the batch, and
// that of the slot where the search for it starts.
type probe struct{ pair, home uint32 }

// home returns the number of the slot where the search for a hash, or a header, starts.
func (t *Table) home(hash uint64) int { return int(uint64(uint32(hash)) * uint64(t.slots) >> 32) }

// find returns the slot that has the key and header of s, or else the empty one where it belongs.
func (t *Table) find(s slot) slot {
	header := s.load(t.keyRoom)
	for at := t.home(header) * t.size(); ; at += t.size() {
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
	probes := t.probes[:t.batched]
	t.seen, t.batched = t.seen+t.batched, 0
	if len(t.memory) > cachedSize {
		// Most pairs are in their first slot. Only the others are worth loading further for.
		t.touch(probes, 0, t.size()-8)
		if t.Sums {
			probes = t.sumEasyOnes(probes, false)
		}
		t.touch(probes, t.size()-8+cacheLine, t.size()-8+2*cacheLine)
	}
	if t.Sums {
		probes = t.sumEasyOnes(probes, true)
	}
	for _, p := range probes {
		t.fold(firstSlot(t.batch).plus(int(p.pair)))
	}
}

const (
	// cachedSize is how large a table stays in a core's own cache.
	cachedSize = 128 << 10
	cacheLine  = 64
	// overhang is how far touch reads past the last slot.
	overhang = 2 * cacheLine
)

// touch loads two places after each probe's home. The loop is short, so that
// the processor sees many of its loads at once.
func (t *Table) touch(probes []probe, first, second int) {
	var sum uint64
	a, b := firstSlot(t.memory).plus(first), firstSlot(t.memory).plus(second)
	for _, p := range probes {
		sum += a.load(int(p.home)) + b.load(int(p.home))
	}
	t.touched += sum
}

func (t *Table) fold(next slot) {
	total := t.find(next)
	switch {
	case total.load(t.keyRoom) == 0:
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

// sumEasyOnes is fold's shortcut for the keys that it finds at home or, if it
// may search, further on. It returns the other probes. It calls nothing, and so
// keeps what it needs in registers.
func (t *Table) sumEasyOnes(probes []probe, search bool) []probe {
	keyRoom, left := t.keyRoom, 0
	for _, p := range probes {
		// These point at the headers.
		next, total := firstSlot(t.batch).plus(int(p.pair)+keyRoom), firstSlot(t.memory).plus(int(p.home)+keyRoom)
		header := next.load(0)
		// The slot after the last stays empty, which ends a search.
		for search && total.load(0) != header && total.load(0) != 0 {
			total = total.plus(t.size())
		}
		size := int(header >> 56 << 3)
		differs := total.load(0) ^ header | uint64(size^int(uint8(header>>40)))
		for i := -keyRoom; i < 0; i += 8 {
			differs |= total.load(i) ^ next.load(i)
		}
		if differs == 0 {
			for i := size; i > 0; i -= 8 {
				a, b := total.load(i), next.load(i)
				total.store(i, a+b)
				differs |= (a ^ (a + b)) & (b ^ (a + b))
			}
			if differs>>63 == 0 {
				continue
			}
			for i := size; i > 0; i -= 8 { // a sum overflowed
				total.store(i, total.load(i)-next.load(i))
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
		if s := firstSlot(memory).plus(i * l.size()); s.load(l.keyRoom)&(absorbed|inUse) == inUse {
			visit(s)
		}
	}
}
