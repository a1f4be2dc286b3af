package task

import (
	"hash/maphash"
	"math/bits"
	"sync/atomic"

	"github.com/switchyard/switchyard/lib/internal/tuple"
)

// A Sieve spares the shuffle the pairs of later inputs whose keys the job's
// required input lacks. It is a Bloom filter, so it lets a few such pairs
// through, and never holds back another. Only a process that maps all of that
// input can use one. It is safe for concurrent use.
type Sieve struct {
	required int
	pending  atomic.Int64 // map tasks of the required input that have yet to end
	words    []atomic.Uint64
	seed     maphash.Seed
}

// NewSieve returns a Sieve for the input that has so many map tasks, of so many bytes in all.
func NewSieve(input, tasks int, bytes, memory int64) *Sieve {
	// That is a byte a key, if lines have a hundred.
	size := min(max(bytes/100, 1<<10), memory/16)
	s := &Sieve{required: input, words: make([]atomic.Uint64, max(size/8, 1)), seed: maphash.MakeSeed()}
	s.pending.Store(int64(tasks))
	return s
}

// For returns what a map task of an input asks of each key before it sends the pair.
func (s *Sieve) For(input int) func(key []byte) bool {
	if input == s.required {
		return s.add
	}
	return s.mayHave
}

// Ended records that a map task of an input has ended well.
func (s *Sieve) Ended(input int) {
	if input == s.required {
		s.pending.Add(-1)
	}
}

func (s *Sieve) add(key []byte) bool {
	word, mask := s.place(key)
	word.Or(mask)
	return true
}

func (s *Sieve) mayHave(key []byte) bool {
	if s.pending.Load() > 0 {
		return true
	}
	word, mask := s.place(key)
	return word.Load()&mask == mask
}

// place puts all of a key's bits in one word, for one cache miss.
func (s *Sieve) place(key []byte) (word *atomic.Uint64, mask uint64) {
	hash := maphash.Bytes(s.seed, key[:tuple.GroupSize(key)])
	i, _ := bits.Mul64(hash, uint64(len(s.words)))
	return &s.words[i], 1<<(hash&63) | 1<<(hash>>6&63) | 1<<(hash>>12&63)
}
