package combine

import (
	"github.com/switchyard/switchyard/lib/internal/base/offheap"
	"github.com/switchyard/switchyard/lib/internal/base/swar"
)

// An outbox gathers a table's pairs into a batch for each shard.
type outbox struct {
	shards []shard
	keys   int // expected in each
	counts []int
	pairs  offheap.Region
}

const (
	// worthDelivering is less than a batch, so that a table can work on while a shard is taken.
	worthDelivering = batchSize * 5 / 8
	outboxSlots     = 2 * batchSize
)

// boxSize is the space for one shard's pairs.
func (l layout) boxSize() int { return outboxSlots*l.size() + swar.Overhang }

// chooseRoute gives the table an outbox, unless its keys are too many even for the shards.
func (t *Table) chooseRoute() {
	if t.team == nil || t.keys() > 2*t.sharedAllowance()/t.cost() {
		t.closeOutbox()
		return
	}
	if t.outbox == nil {
		shards := t.team.shardsOf(t.layout)
		size := len(shards) * t.boxSize()
		if !t.shuffle.Reserve(size) {
			return
		}
		pairs, err := offheap.New(size)
		if err != nil {
			t.err = err
			return
		}
		t.outbox = &outbox{shards: shards, counts: make([]int, len(shards)), pairs: pairs}
	}
	t.outbox.keys = max(t.sampledKeys(), 2*t.used) / len(t.outbox.shards) // the other tables bring more
}

// post puts at most a batch of pairs in the outbox, and delivers where enough wait.
func (t *Table) post(count int) {
	t.outbox.sort(swar.Start(t.batch), count, t.layout)
	for n, waiting := range t.outbox.counts {
		if waiting >= worthDelivering {
			t.deliver(n, waiting > batchSize)
		}
	}
}

func (o *outbox) sort(pairs swar.Place, count int, l layout) {
	counts, boxes, size, boxSize := o.counts, swar.Start(o.pairs), l.size(), l.boxSize()
	for from := 0; from < count*size; from += size {
		n := int(pairs.Load(from+l.keyWidth)) & (len(counts) - 1)
		waiting := counts[n]
		counts[n] = waiting + 1
		boxes.Plus(n*boxSize+waiting*size).Copy(pairs.Plus(from), size)
	}
}

// deliver folds up to a batch of pairs into a shard. It waits for the lock only if it must.
func (t *Table) deliver(n int, must bool) {
	s, waiting := &t.outbox.shards[n], &t.outbox.counts[n]
	held := s.TryLock()
	if !held && !must {
		return
	}
	if !held && !s.slow.Load() {
		s.Lock()
		held = true
	}
	count := min(*waiting, batchSize)
	*waiting -= count
	pairs := t.outbox.pairs[n*t.boxSize()+*waiting*t.size():]
	if !held || !t.foldShared(s, pairs, count) {
		t.each(pairs, count, t.toShuffle(t.layout))
	}
}

// closeOutbox delivers what is left. Each table starts at another shard.
func (t *Table) closeOutbox() {
	if t.outbox == nil {
		return
	}
	counts := t.outbox.counts
	for i := range counts {
		for n := (i + t.number*len(counts)/t.team.size) % len(counts); counts[n] > 0; {
			t.deliver(n, true)
		}
	}
	t.dropOutbox()
}

func (t *Table) dropOutbox() {
	if t.outbox != nil {
		t.shuffle.Release(len(t.outbox.pairs))
		t.outbox.pairs.Free()
		t.outbox = nil
	}
}
