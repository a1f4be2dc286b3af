package combine

import (
	"math/bits"
	"math/rand/v2"

	"github.com/switchyard/switchyard/lib/internal/base/swar"
	"github.com/switchyard/switchyard/lib/internal/engine/tuple"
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
type layout struct{ keyWidth, valueWidth int }

const (
	headerSize = 8
	inUse      = 1 << 48
	// notAllNumbers marks a value that cannot be summed.
	notAllNumbers = 2 << 48
	maxWidth      = 248 // the lengths are one byte each
)

// MaxNumbers is how many numbers a value can have and still be combined.
const MaxNumbers = maxWidth / 8

func (l layout) size() int { return l.keyWidth + headerSize + l.valueWidth }

// widenedFor returns a layout wide enough for this one's pairs and for p, and whether that is allowed.
func (l layout) widenedFor(p *tuple.Builder) (layout, bool) {
	l.keyWidth = max(l.keyWidth, (len(p.Key)+7)&^7, 8)
	l.valueWidth = max(l.valueWidth, (valueSize(p)+7)&^7)
	return l, max(l.keyWidth, l.valueWidth) <= maxWidth
}

func valueSize(p *tuple.Builder) int { return 8*len(p.Numbers) + len(p.Tagged) }

// A slot points into a table or a batch. The layout gives its size.
type slot = swar.Place

func (l layout) key(s slot) []byte { return s.Bytes(0, int(uint8(s.Load(l.keyWidth)>>32))) }

func (l layout) value(s slot) []byte {
	return s.Bytes(l.keyWidth+headerSize-1, 1+int(uint8(s.Load(l.keyWidth)>>40)))
}

func (l layout) copy(to, from slot) {
	for at := 0; at < l.size(); at += 8 {
		to.Store(at, from.Load(at))
	}
}

func (l layout) sameKey(a, b slot) bool {
	var differs uint64
	for at := 0; at < l.keyWidth; at += 8 {
		differs |= a.Load(at) ^ b.Load(at)
	}
	return differs == 0
}

var seed = rand.Uint64() //nolint:gosec // only spreads keys

// copyKey copies a key into a slot, padded to width, and returns its hash. It reads width bytes.
// It is just small enough to be inlined.
func copyKey(to slot, key, mask swar.Place, width int) (hash uint64) {
	for hash = seed; width > 0; {
		width -= 8
		word := key.Load(width) & mask.Load(width)
		to.Store(width, word)
		high, low := bits.Mul64(hash^word, 0x9e3779b97f4a7c15)
		hash = high ^ low
	}
	return hash
}

// keyHeader returns the key's part of a header.
func keyHeader(hash uint64, size int) uint64 { return uint64(uint32(hash)) | uint64(size)<<32 }

// numbersHeader returns the value's part of a header, if it is so many numbers.
func numbersHeader(count int) uint64 { return uint64(count)*(8<<40|1<<56) | inUse }
