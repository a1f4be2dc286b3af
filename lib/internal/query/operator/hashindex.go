package operator

import (
	"encoding/binary"
	"hash/maphash"

	"github.com/switchyard/switchyard/lib/internal/base/swar"
	"github.com/switchyard/switchyard/lib/internal/engine/tuple"
)

// A hashIndex finds a table's rows by their keys. It is open-addressed, with a cell for the last row of each key.
type hashIndex struct {
	rows  []byte
	cells []cell
}

var hashSeed = maphash.MakeSeed()

func hashKey(key []byte) uint32 { return uint32(maphash.Bytes(hashSeed, key)) }

func newHashIndex(t *table) *hashIndex {
	count := 0
	for _, batch := range t.batches {
		count += len(batch.cells)
	}
	x := &hashIndex{t.memory, make([]cell, 2*count+1)}
	var homes []uint32
	for _, batch := range t.batches {
		homes = homes[:0]
		for _, c := range batch.cells {
			homes = append(homes, 8*x.home(c.hash()))
		}
		swar.Prefetch(x.cells, homes, 1)
		for _, c := range batch.cells {
			x.insert(c)
		}
	}
	return x
}

func (x *hashIndex) home(hash uint32) uint32 {
	return uint32(uint64(hash) * uint64(len(x.cells)) >> 32)
}

// search returns the first cell, from one on, that has a hash or is empty.
func (x *hashIndex) search(at, hash uint32) uint32 {
	for ; ; at++ {
		if int(at) == len(x.cells) {
			at = 0
		}
		if c := x.cells[at]; c == 0 || c.hash() == hash {
			return at
		}
	}
}

// confirm goes on from what search has found, to the cell that has a key or is empty.
func (x *hashIndex) confirm(at uint32, key []byte) uint32 {
	for c := x.cells[at]; c != 0; c = x.cells[at] {
		if own := x.rows[c.offset()+linkSize:]; len(own) >= len(key) && string(own[:len(key)]) == string(key) {
			break
		}
		at = x.search(at+1, c.hash())
	}
	return at
}

func (x *hashIndex) insert(c cell) {
	at := x.search(x.home(c.hash()), c.hash())
	if x.cells[at] != 0 {
		row := x.rows[c.offset():]
		at = x.confirm(at, row[linkSize:][:tuple.GroupSize(row[linkSize:])+1])
		binary.LittleEndian.PutUint32(row, uint32(x.cells[at].offset()))
	}
	x.cells[at] = c
}

// next returns another row with the keys of one, or 0.
func (x *hashIndex) next(row int) int { return int(binary.LittleEndian.Uint32(x.rows[row:])) }

// keysAtOnce is about how many cache misses a processor can have under way. It drops further hints.
const keysAtOnce = 64

// A finder looks up a batch of keys, for one goroutine.
type finder struct{ hashes, at, offsets []uint32 }

// find returns a row for each key, or 0. It takes each step for all keys, so that their cache misses overlap.
func (f *finder) find(x *hashIndex, keys *tuple.Batch) []uint32 {
	f.hashes, f.at, f.offsets = f.hashes[:0], f.at[:0], f.offsets[:0]
	for i := range keys.Len() {
		hash := hashKey(keys.Key(i))
		f.hashes, f.offsets = append(f.hashes, hash), append(f.offsets, 8*x.home(hash))
	}
	swar.Prefetch(x.cells, f.offsets, 16)
	for i, hash := range f.hashes {
		at := x.search(f.offsets[i]/8, hash)
		f.at, f.offsets[i] = append(f.at, at), uint32(x.cells[at].offset())
	}
	swar.Prefetch(x.rows, f.offsets, 64)
	for i, at := range f.at {
		f.offsets[i] = uint32(x.cells[x.confirm(at, keys.Key(i))].offset())
	}
	return f.offsets
}
