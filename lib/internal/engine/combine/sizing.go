package combine

import (
	"cmp"
	"slices"

	"github.com/switchyard/switchyard/lib/internal/base/budget"
	"github.com/switchyard/switchyard/lib/internal/base/swar"
	"github.com/switchyard/switchyard/lib/internal/engine/tuple"
)

const (
	firstSlots = 4 * batchSize
	// Below this many keys, repeats are too few to judge by.
	sampleKeys = 16 << 10
	// Past this size a table's cache misses cost more than its hits save.
	maxSize = 256 << 20
	// Past this size a team's table is no faster than the shards.
	maxOwnSize = 4 << 20

	// A store is worth keeping if it folds one pair in so many. The bar is higher when a shard would fold them anyway.
	minFoldsBeforeShuffle, minFoldsBeforeShards = 8, 2
)

func (t *Table) passesAll() bool { return t.bypass > 0 || t.Fold == nil && !t.Sums }

// addSlow is the slow path of Add, for a pair that is too wide for a slot or finds the table bypassed.
func (t *Table) addSlow(p *tuple.Builder) {
	if t.passesAll() {
		t.bypass--
		t.Pass(p)
		return
	}
	wider, possible := t.widenedFor(p)
	if wider != t.layout {
		// A rare long key is not worth a wider slot for all.
		if t.oversized++; !possible || 64*t.oversized < t.fitted || t.err != nil {
			t.Pass(p)
			return
		}
		t.startBypass()
		t.layout, t.batch = wider, make([]byte, batchSize*wider.size()+swar.Overhang)
		if !t.open(&t.store, t.ownAllowance()) {
			t.free()
			t.Pass(p)
			return
		}
	}
	p.Key = slices.Grow(p.Key, maxWidth)
	t.Add(p)
}

// keys estimates how many the input has: drawing n pairs evenly from d keys gives
// about n²/2d hits. It is 0 once most pairs are hits.
func (s *store) keys() int { return s.seen / (2*(s.seen-s.used) + 1) * s.seen }

// sampledKeys is keys, or 0 until that is good enough to choose a size by.
func (s *store) sampledKeys() int {
	if s.used <= sampleKeys {
		return 0
	}
	return s.keys()
}

// crowded reports whether another batch might not fit.
func (s *store) crowded() bool { return s.used+batchSize > s.capacity }

// backoff returns how many pairs should bypass a full store: none if it has folded one
// in oneIn, and otherwise more each time.
func (s *store) backoff(oneIn int) int {
	if oneIn*(s.seen-s.used) >= s.seen {
		s.backoffs = 0
		return 0
	}
	s.backoffs++
	return s.seen << min(3+s.backoffs, 8)
}

// ensureCapacity grows, drains or bypasses the table's own store, so that another batch fits.
func (t *Table) ensureCapacity() {
	if !t.crowded() {
		return
	}
	if t.grow(&t.store, t.sampledKeys(), t.ownAllowance()) {
		return
	}
	if t.chooseRoute(); t.outbox != nil {
		t.forwards = t.backoff(minFoldsBeforeShards)
	} else if t.bypass = t.backoff(minFoldsBeforeShuffle); t.bypass > 0 {
		t.startBypass()
		return
	}
	t.emptyOwn(t.drain)
}

// allowance is how much memory all stores together may take.
func (t *Table) allowance() int { return int(budget.Combining.Of(t.shuffle.Memory)) }

func (t *Table) ownAllowance() int {
	most := min(t.allowance()/t.shuffle.Writers, maxSize)
	if t.team != nil {
		return min(most/6, maxOwnSize) // the rest is for the shards
	}
	return most
}

// grow enlarges a crowded store up to most bytes, for as many keys as are expected if
// that is known. It reports whether it is worth adding another batch.
func (t *Table) grow(s *store, keys, most int) bool {
	largest, expected := min(most, (s.held+t.shuffle.Spare())/16*15)/s.cost(), keys+keys/2
	if keys > 2*largest || expected <= s.capacity && s.hasLongTail() {
		return false
	}
	wanted := 2 * s.capacity
	if s.used <= sampleKeys {
		wanted *= 2
	}
	wanted = min(max(wanted, expected), largest)
	return wanted > s.capacity+s.capacity/4 && s.resize(t.shuffle, wanted)
}

// hasLongTail reports whether new keys come almost as often as when the store was smaller. With skewed
// keys they do: the frequent ones are held already, and more slots would only hold those that never recur.
func (s *store) hasLongTail() bool {
	last := s.lastGrowth
	if !last.stalled && s.seen > last.seen {
		newShare := float64(s.used-last.used) / float64(s.seen-last.seen)
		s.lastGrowth = growth{s.seen, s.used, newShare, s.held >= maxOwnSize && newShare > 0.85*last.newShare && last.seen > 0}
	}
	return s.lastGrowth.stalled
}

// A growth is what a store had when it was last crowded.
type growth struct {
	seen, used int
	newShare   float64 // of the pairs since the time before, those that had new keys
	stalled    bool
}

func (t *Table) open(s *store, most int) bool {
	err := s.open(t.shuffle, most)
	t.err = cmp.Or(t.err, err)
	return err == nil
}

// toShuffle returns a function that writes slots of a layout to the shuffle.
func (t *Table) toShuffle(l layout) func(slot) {
	return func(pair slot) { t.out.Add(l.key(pair), l.value(pair)) }
}

// emptyOwn sends on the pairs that empty passes to its argument.
func (t *Table) emptyOwn(empty func(to func(slot))) {
	if t.outbox == nil {
		empty(t.toShuffle(t.layout))
		return
	}
	count := 0
	empty(func(pair slot) {
		t.copy(swar.Start(t.batch).Plus(count*t.size()), pair)
		if count++; count == batchSize {
			t.post(count)
			count = 0
		}
	})
	t.post(count)
}

func (t *Table) startBypass() {
	if t.capacity > 0 {
		t.sendBatch()
		t.emptyOwn(func(to func(slot)) { t.close(t.shuffle, to) })
		t.closeOutbox()
	}
	t.free()
}

func (t *Table) free() {
	t.store.free(t.shuffle)
	t.dropOutbox()
	t.layout, t.batched, t.fitted, t.oversized, t.forwards = bypassed, 0, 0, 0, 0
}
