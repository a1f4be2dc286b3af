package combine

import (
	"math/bits"
	"sync"
	"sync/atomic"

	"github.com/switchyard/switchyard/lib/internal/base/swar"
)

// A team is the tables that share their keys. Those of one layout share shards,
// each of which has the keys whose hashes end alike.
type team struct {
	size int

	mu     sync.Mutex
	shards map[layout][]shard
}

// A shard is a store that one table at a time folds a batch into.
type shard struct {
	sync.Mutex
	// slow is set while it grows or drains, which is too long to wait.
	slow atomic.Bool
	store
	_ [cacheLine]byte
}

const minShards, maxShards = 4, 64

func (t *team) shardsOf(l layout) []shard {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.shards[l] == nil {
		shards := make([]shard, min(max(1<<bits.Len(uint(t.size-1)), minShards), maxShards))
		for i := range shards {
			shards[i].layout = l
		}
		t.shards[l] = shards
	}
	return t.shards[l]
}

// eachOwnShard visits the shards that this table is to close.
func (t *Table) eachOwnShard(visit func(*store)) {
	if t.team == nil {
		return
	}
	for _, shards := range t.team.shards {
		for i := t.number; i < len(shards); i += t.team.size {
			visit(&shards[i].store)
		}
	}
}

func (t *Table) sharedAllowance() int { return min(t.allowance(), maxSize) }

func (t *Table) shardAllowance() int { return t.sharedAllowance() / len(t.outbox.shards) }

// foldShared unlocks the shard in the end. It reports whether it took the pairs.
func (t *Table) foldShared(s *shard, pairs []byte, count int) bool {
	defer s.Unlock()
	if s.capacity > 0 && s.crowded() {
		t.ensureSharedCapacity(s)
	}
	if s.bypass > 0 {
		s.bypass -= count
		return false
	}
	if s.capacity == 0 && !t.open(&s.store, t.shardAllowance()) {
		return false
	}
	t.foldInto(&s.store, swar.Start(pairs), count)
	return true
}

func (t *Table) ensureSharedCapacity(s *shard) {
	s.slow.Store(true)
	defer s.slow.Store(false)
	if t.grow(&s.store, t.outbox.keys, t.shardAllowance()) {
		return
	}
	if s.bypass = s.backoff(minFoldsBeforeShuffle); s.bypass > 0 {
		s.close(t.shuffle, t.toShuffle(s.layout))
	} else {
		s.drain(t.toShuffle(s.layout))
	}
}
