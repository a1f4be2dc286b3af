package task

import (
	"hash/maphash"
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/switchyard/switchyard/lib/internal/base/budget"
	"github.com/switchyard/switchyard/lib/internal/base/swar"
	"github.com/switchyard/switchyard/lib/internal/engine/tuple"
)

// A BloomFilter holds the keys of the job's required input, so that other inputs'
// pairs with no match can be dropped before the shuffle. It may let such a pair
// through, but never drops one that matches. Only a process that maps all of the
// required input can use one. It is safe for concurrent use.
type BloomFilter struct {
	required int
	pending  atomic.Int64 // map tasks of the required input that have yet to end
	words    []atomic.Uint64
	seed     maphash.Seed
}

// NewBloomFilter returns a BloomFilter for the input that has so many map tasks, of so many bytes in all.
func NewBloomFilter(input, tasks int, bytes, memory int64) *BloomFilter {
	const typicalLine = 100 // the filter gets a byte for each line
	size := min(max(bytes/typicalLine, 1<<10), budget.BloomFilter.Of(memory))
	f := &BloomFilter{required: input, words: make([]atomic.Uint64, max(size/8, 1)), seed: maphash.MakeSeed()}
	f.pending.Store(int64(tasks))
	return f
}

// For returns the Gate for one map task of an input.
func (f *BloomFilter) For(input int) *Gate { return &Gate{filter: f, fills: input == f.required} }

// Ended records that a map task of an input has ended well.
func (f *BloomFilter) Ended(input int) {
	if input == f.required {
		f.pending.Add(-1)
	}
}

// wordOf returns the one word that has all of a key's bits, so a lookup costs one cache miss.
func (f *BloomFilter) wordOf(hash uint64) uint32 {
	return uint32(hash >> 32 * uint64(len(f.words)) >> 32)
}

func bitsOf(hash uint64) uint64 { return 1<<(hash&63) | 1<<(hash>>6&63) | 1<<(hash>>12&63) }

// A Gate is one map task's view of a BloomFilter, with its scratch buffers.
type Gate struct {
	filter  *BloomFilter
	fills   bool // the task is of the required input
	hashes  []uint64
	offsets []uint32
	kept    []int
}

// Admits reports whether a pair with this key need be sent.
func (g *Gate) Admits(key []byte) bool {
	hash := maphash.Bytes(g.filter.seed, key[:tuple.GroupSize(key)])
	if g.fills {
		g.fill(hash)
	}
	return g.isOpen() || g.has(hash) == 1
}

// Select is Admits for a batch whose keys have just their group fields. It returns
// a selection vector of the pairs to send, or nil for all.
func (g *Gate) Select(b *tuple.Batch) []int {
	hashes, offsets := g.hashes[:0], g.offsets[:0]
	for i := range b.Len() {
		hash := maphash.Bytes(g.filter.seed, b.Key(i))
		hashes, offsets = append(hashes, hash), append(offsets, 8*g.filter.wordOf(hash))
	}
	g.hashes, g.offsets = hashes, offsets
	swar.Prefetch(g.filter.words, offsets, 1)
	if g.fills {
		for _, hash := range hashes {
			g.fill(hash)
		}
	}
	if g.isOpen() {
		return nil
	}
	g.kept = slices.Grow(g.kept[:0], len(hashes)+1) // never nil, which would mean all
	kept, count := g.kept[:len(hashes)], 0
	for i, hash := range hashes {
		kept[count] = i
		count += g.has(hash)
	}
	return kept[:count]
}

// isOpen reports whether keys are still being added, so that no pair can be dropped yet.
func (g *Gate) isOpen() bool { return g.fills || g.filter.pending.Load() > 0 }

func (g *Gate) fill(hash uint64) {
	if g.has(hash) == 0 { // or the cores would take turns with a frequent key's word
		g.filter.words[g.filter.wordOf(hash)].Or(bitsOf(hash))
	}
}

// has returns 1 if the filter may have had a key, and otherwise 0. It does not branch.
func (g *Gate) has(hash uint64) int {
	_, all := bits.Sub64(bitsOf(hash)&^g.filter.words[g.filter.wordOf(hash)].Load(), 1, 0)
	return int(all)
}
