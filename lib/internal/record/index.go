package record

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
)

const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080

	// stride is how many bytes one bit mask covers.
	stride = 64
)

// An index says where the fields of some whole lines are. It is made 64 bytes
// at a time, as masks with a bit for each byte, so no branch depends on a byte.
type index struct {
	// starts holds the offset of each field, and then the length of the lines.
	starts []uint32
	ascii  bool
	quoted bool
}

// build indexes lines. It fails unless every quote opens a field, closes one,
// or is doubled inside one. A quote of 0 means that there is none.
func (x *index) build(lines []byte, delimiter, quote byte) bool {
	x.quoted = quote != 0 && bytes.IndexByte(lines, quote) >= 0
	starts := append(slices.Grow(x.starts[:0], len(lines)+stride), 0)
	quotes := quoting{afterEnd: 1}
	var all uint64
	for at := 0; at < len(lines); at += stride {
		var last [stride]byte
		text := &last
		if len(lines)-at >= stride {
			text = (*[stride]byte)(lines[at:])
		} else {
			copy(last[:], lines[at:])
		}
		ends, seen := findEither(text, delimiter, '\n')
		all |= seen
		if x.quoted {
			marks, _ := findEither(text, quote, quote)
			ends = quotes.outside(ends, marks)
		}
		starts = appendPositions(starts, ends, uint32(at))
	}
	x.starts, x.ascii = starts, all&highBits == 0
	return quotes.stray == 0 && quotes.inside == 0
}

// findEither masks the bytes that are a or b, which are ASCII. It also returns all words ORed together.
func findEither(text *[stride]byte, a, b byte) (mask, all uint64) {
	const (
		low7   = highBits - lowBits
		gather = 0x0002040810204081 // moves the top bit of each byte into the top byte
	)
	as, bs := lowBits*uint64(a), lowBits*uint64(b)
	others := func(word uint64) uint64 {
		all |= word
		low := word & low7
		return ((low^as+low7)&(low^bs+low7) | word) & highBits * gather >> 56
	}
	mask = others(binary.LittleEndian.Uint64(text[56:]))
	mask = mask<<8 | others(binary.LittleEndian.Uint64(text[48:]))
	mask = mask<<8 | others(binary.LittleEndian.Uint64(text[40:]))
	mask = mask<<8 | others(binary.LittleEndian.Uint64(text[32:]))
	mask = mask<<8 | others(binary.LittleEndian.Uint64(text[24:]))
	mask = mask<<8 | others(binary.LittleEndian.Uint64(text[16:]))
	mask = mask<<8 | others(binary.LittleEndian.Uint64(text[8:]))
	mask = mask<<8 | others(binary.LittleEndian.Uint64(text[0:]))
	return ^mask, all
}

// appendPositions appends base plus the position after each bit. It writes four at
// a time, past the end if need be, so the capacity must be there.
func appendPositions(dst []uint32, mask uint64, base uint32) []uint32 {
	end := len(dst) + bits.OnesCount64(mask)
	for at := len(dst); mask != 0; at += 4 {
		next := dst[at : at+4]
		next[0], mask = base+throughFirst(mask), mask&(mask-1)
		next[1], mask = base+throughFirst(mask), mask&(mask-1)
		next[2], mask = base+throughFirst(mask), mask&(mask-1)
		next[3], mask = base+throughFirst(mask), mask&(mask-1)
	}
	return dst[:end]
}

// throughFirst counts a mask's bits up to and with the first that is set. The
// instruction behind TrailingZeros is slow on many processors.
func throughFirst(mask uint64) uint32 { return uint32(bits.OnesCount64(mask ^ (mask - 1))) }

// quoting follows quotes from one mask to the next.
type quoting struct {
	inside               uint64 // all ones if the last byte was inside quotes
	afterEnd, afterClose uint64 // 1 if the last byte ended a field, or closed quotes
	stray                uint64
}

// outside returns the ends that are not inside quotes.
func (q *quoting) outside(ends, quotes uint64) uint64 {
	// A byte is inside if an odd number of quotes lead up to it.
	inside := quotes ^ quotes<<1
	inside ^= inside << 2
	inside ^= inside << 4
	inside ^= inside << 8
	inside ^= inside << 16
	inside ^= inside<<32 ^ q.inside
	ends &^= inside
	opens, closes := quotes&inside, quotes&^inside
	afterEnd, afterClose := ends<<1|q.afterEnd, closes<<1|q.afterClose
	q.stray |= opens&^(afterEnd|afterClose) | afterClose&^(ends|opens)
	q.inside, q.afterEnd, q.afterClose = -(inside >> 63), ends>>63, closes>>63
	return ends
}
