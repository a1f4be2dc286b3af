package combine

import (
	"slices"

	"github.com/switchyard/switchyard/lib/internal/offheap"
	"github.com/switchyard/switchyard/lib/internal/tuple"
)

// history is what a table goes by in choosing its shape and size.
type history struct {
	seen    int // pairs looked up since the table was empty
	misfits int // pairs since then that were too long for its slots
	rest    int // pairs to pass before it tries again
	rests   int // how many times running it has not paid
}

const (
	firstSlots = 4 * batchSize
	// Below this many keys, repeats are too few to judge by.
	sampleKeys = 32 << 10
	// Past this size a table's cache misses cost more than its hits save.
	maxSize = 256 << 20
)

func (t *Table) passesAll() bool { return t.rest > 0 || t.Fold == nil && !t.Sums }

// addMisfit takes a pair that has no room in a slot, or comes while the table stands aside.
func (t *Table) addMisfit(p *tuple.Builder) {
	if t.passesAll() {
		t.rest--
		t.Pass(p)
		return
	}
	wider, possible := t.holding(p)
	if wider != t.layout {
		// A rare long key is not worth a wider slot for all.
		if t.misfits++; !possible || 64*t.misfits < t.seen || t.err != nil {
			t.Pass(p)
			return
		}
		t.standAside()
		t.layout, t.batch = wider, make([]byte, batchSize*wider.size())
		if !t.resize(firstSlots) {
			t.Pass(p)
			return
		}
	}
	p.Key = slices.Grow(p.Key, maxRoom)
	t.Add(p)
}

// makeRoom sees to it that another batch fits.
func (t *Table) makeRoom() {
	if 8*(t.used+batchSize) <= 5*t.slots {
		return
	}
	share := int(t.shuffle.Memory) / 4 * 3 / t.shuffle.Writers
	largest := min(share, (len(t.memory)+t.shuffle.Spare())/16*15, maxSize) / t.size()
	hits, wanted := t.seen-t.used, 4*t.slots
	if t.used > sampleKeys {
		// Drawing n pairs evenly from d keys gives about n²/2d hits.
		keys := t.seen / (2*hits + 1) * t.seen
		if wanted = 2 * max(keys, t.slots); keys > 2*largest {
			wanted = 0
		}
	}
	if wanted = min(wanted, largest); wanted > t.slots+t.slots/4 && t.resize(wanted) {
		return
	}
	if wanted > 0 && 8*(t.used+batchSize) <= 7*t.slots {
		return
	}
	if 8*hits >= t.seen {
		t.rests = 0
		t.drain()
		clear(t.memory)
		return
	}
	t.rests++
	t.rest = t.seen << min(3+t.rests, 8)
	t.standAside()
}

// resize moves the table into more slots, if the budget allows.
func (t *Table) resize(slots int) bool {
	size := (slots+1)*t.size() + t.reach() // one more slot ends searches
	if t.slots > 0 && !t.shuffle.Reserve(size-len(t.memory)) {
		return false
	}
	if t.slots == 0 {
		t.shuffle.Release(-size) // the smallest table is always allowed
	}
	old, oldSlots := t.memory, t.slots
	if t.memory, t.err = offheap.New(size); t.err != nil {
		old.Free()
		t.free()
		return false
	}
	t.slots = slots
	t.each(old, oldSlots, func(s slot) { t.copy(t.find(s), s) })
	old.Free()
	return true
}

// drain passes on the pairs in the table.
func (t *Table) drain() {
	// The table's pages go back as it empties, and so are still warm when the shuffle asks for some.
	const stretch = 32 << 10
	for from, forgotten := 0, 0; from < t.slots; from += stretch {
		forgotten, _ = t.memory.Forget(forgotten, from*t.size())
		t.each(t.memory[from*t.size():], min(stretch, t.slots-from), func(s slot) { t.out.Add(t.key(s), t.value(s)) })
	}
	t.used, t.seen, t.misfits = 0, 0, 0
}

func (t *Table) standAside() {
	if t.slots > 0 {
		t.foldBatch()
		t.drain()
	}
	t.free()
}

func (t *Table) free() {
	t.shuffle.Release(len(t.memory))
	t.memory.Free()
	t.layout, t.memory, t.slots, t.used, t.batched = aside, nil, 0, 0, 0
}
