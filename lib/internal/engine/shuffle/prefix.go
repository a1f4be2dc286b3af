package shuffle

import (
	"math/bits"

	"github.com/switchyard/switchyard/lib/internal/base/swar"
)

// A prefix is a word that sorts as part of a key does. Its last byte is the length
// of what is left of the key there, or truncated if that is more than the prefix covers.
const (
	prefixBytes = 7
	truncated   = 0xff
)

func prefixAt(records swar.Place, from, to int) uint64 {
	return wordAt(records, from, to)&^0xff | lengthByte(to-from, prefixBytes)
}

func lengthByte(length, covered int) uint64 {
	if length > covered {
		length = truncated
	}
	return uint64(length)
}

// A packer makes the first prefixes of a buffer's keys, from only the bits in which they
// differ. Those cover two or three times as many bytes, and so often the whole key.
type packer struct {
	// The bits that are 1 in any key, and those that are 0 in any. A short key counts as padded with zeros.
	ones, zeros [packedWords]uint64

	covered int // bytes
	// For each big-endian word of a key, the bits that are taken, and where the lowest of them goes.
	masks, shifts [packedWords]uint64
}

const (
	packedWords = 4
	packedBytes = 8 * packedWords
)

// see takes note of a key.
func (p *packer) see(key swar.Place, length int) {
	mask := swar.Keep(min(length, packedBytes))
	a, b, c, d := key.Load(0)&mask.Load(0), key.Load(8)&mask.Load(8), key.Load(16)&mask.Load(16), key.Load(24)&mask.Load(24)
	p.ones[0], p.ones[1], p.ones[2], p.ones[3] = p.ones[0]|a, p.ones[1]|b, p.ones[2]|c, p.ones[3]|d
	p.zeros[0], p.zeros[1], p.zeros[2], p.zeros[3] = p.zeros[0]|^a, p.zeros[1]|^b, p.zeros[2]|^c, p.zeros[3]|^d
}

// plan covers as many bytes as fit below a partition of so many bits.
func (p *packer) plan(partitionBits int) {
	for free := 8*prefixBytes - partitionBits; p.covered < packedBytes; p.covered++ {
		word, shift := p.covered/8, p.covered%8*8
		varying := uint8(p.ones[word] & p.zeros[word] >> shift)
		if free -= bits.OnesCount8(varying); free < 0 {
			return
		}
		p.masks[word] |= uint64(varying) << (56 - shift)
		p.shifts[word] = uint64(8 + free)
	}
}

// pack adds its key's bits to the prefix of each entry.
var pack = packPortable

func packPortable(p *packer, entries []entry, records []byte) {
	// Each piece is the lowest run of ones that is left in a mask.
	type piece struct {
		at     int
		mask   uint64
		rotate int
	}
	pieces := make([]piece, 0, 8*prefixBytes)
	for word, mask := range p.masks {
		for to := int(p.shifts[word]); mask != 0; {
			run := mask &^ (mask + mask&-mask)
			pieces = append(pieces, piece{8 * word, run, to - bits.TrailingZeros64(run)})
			mask, to = mask&^run, to+bits.OnesCount64(run)
		}
	}
	for i := range entries {
		key, value, _ := recordAt(swar.Start(records), int(entries[i].at))
		words, mask, prefix := swar.Start(records).Plus(key), swar.Keep(min(value-key, packedBytes)), lengthByte(value-key, p.covered)
		for _, piece := range pieces {
			prefix |= bits.RotateLeft64(bits.ReverseBytes64(words.Load(piece.at)&mask.Load(piece.at))&piece.mask, piece.rotate)
		}
		entries[i].prefix |= prefix
	}
}
