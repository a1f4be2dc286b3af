package combine

import (
	"encoding/binary"
	"math/bits"
	"math/rand/v2"
	"slices"
	"unsafe"

	"github.com/switchyard/switchyard/lib/internal/tuple"
)

// A layout is the shape of all of a table's slots. Each part is whole words:
//
//	+---------------------+--------+-----------------------------+
//	| key, padded with 0s | header | the value after its count   |
//	+---------------------+--------+-----------------------------+
//
// The header is, from its first byte: four bytes of hash, the key's length, the
// value's, flags, and the value's count of leading numbers. So an empty slot has
// a header of 0, and the value lies in one piece.
type layout struct{ keyRoom, valueRoom int }

const (
	headerSize = 8
	inUse      = 1 << 48
	// absorbed marks a pair that another table now holds.
	absorbed = 2 << 48
	maxRoom  = 248 // the lengths are one byte each
)

func (l layout) size() int { return l.keyRoom + headerSize + l.valueRoom }

// holding returns a layout with room for this one's pairs and for p, if there is one.
func (l layout) holding(p *tuple.Builder) (layout, bool) {
	l.keyRoom = max(l.keyRoom, (len(p.Key)+7)&^7, 8)
	l.valueRoom = max(l.valueRoom, (valueSize(p)+7)&^7)
	return l, max(l.keyRoom, l.valueRoom) <= maxRoom
}

func valueSize(p *tuple.Builder) int { return 8*len(p.Numbers) + len(p.Tagged) }

// A slot points into a table or a batch. Every pair passes through the loops
// that use it, so they do without bounds checks: a layout keeps them inside.
type slot struct{ start unsafe.Pointer }

func firstSlot(b []byte) slot { return slot{unsafe.Pointer(unsafe.SliceData(b))} }

func (s slot) plus(n int) slot { return slot{unsafe.Add(s.start, n)} }

func (s slot) load(at int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(s.start, at))[:])
}

func (s slot) store(at int, word uint64) {
	binary.LittleEndian.PutUint64((*[8]byte)(unsafe.Add(s.start, at))[:], word)
}

func (s slot) bytes(at, n int) []byte { return unsafe.Slice((*byte)(unsafe.Add(s.start, at)), n) }

func (l layout) key(s slot) []byte { return s.bytes(0, int(uint8(s.load(l.keyRoom)>>32))) }

func (l layout) value(s slot) []byte {
	return s.bytes(l.keyRoom+headerSize-1, 1+int(uint8(s.load(l.keyRoom)>>40)))
}

func (l layout) copy(to, from slot) {
	for at := 0; at < l.size(); at += 8 {
		to.store(at, from.load(at))
	}
}

func (l layout) sameKey(a, b slot) bool {
	var differs uint64
	for at := 0; at < l.keyRoom; at += 8 {
		differs |= a.load(at) ^ b.load(at)
	}
	return differs == 0
}

var seed = rand.Uint64() //nolint:gosec // only spreads keys

// keyMask, read from maxRoom-n, has n bytes of ones and then zeros.
var keyMask = [2 * maxRoom]byte(append(slices.Repeat([]byte{0xff}, maxRoom), make([]byte, maxRoom)...))

func mix(hash, word uint64) uint64 {
	high, low := bits.Mul64(hash^word, 0x9e3779b97f4a7c15)
	return high ^ low
}
