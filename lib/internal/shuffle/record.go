package shuffle

import (
	"encoding/binary"
)

// Buffers and runs hold records back to back:
//
//	+------------------+--------------------+-----+-------+
//	| uvarint len(key) | uvarint len(value) | key | value |
//	+------------------+--------------------+-----+-------+
const (
	shortHeader = 2
	maxHeader   = 2 * binary.MaxVarintLen32
)

func appendRecord(dst, key, value []byte) []byte {
	if len(key)|len(value) < 0x80 {
		dst = append(dst, byte(len(key)), byte(len(value)))
	} else {
		dst = binary.AppendUvarint(binary.AppendUvarint(dst, uint64(len(key))), uint64(len(value)))
	}
	return append(append(dst, key...), value...)
}

// recordAt returns where the key and the value of the record at b[at] start,
// and where it ends.
func recordAt(b []byte, at int) (key, value, end int) {
	keySize, valueSize := int(b[at]), int(b[at+1])
	key = at + shortHeader
	if keySize|valueSize >= 0x80 {
		keySize, key = uvarintAt(b, at)
		valueSize, key = uvarintAt(b, key)
	}
	return key, key + keySize, key + keySize + valueSize
}

func uvarintAt(b []byte, at int) (n, next int) {
	for shift := 0; ; shift += 7 {
		c := b[at]
		at++
		n |= int(c&0x7f) << shift
		if c < 0x80 {
			return n, at
		}
	}
}

// wordAt returns b[from:to] as a big-endian word: its first eight bytes, or
// all of them followed by zeros.
func wordAt(b []byte, from, to int) uint64 {
	if from+8 > len(b) {
		return wordNearEnd(b, from, to)
	}
	kept := uint(max(to-from, 0))
	return binary.BigEndian.Uint64(b[from:]) &^ (^uint64(0) >> (8 * kept))
}

func wordNearEnd(b []byte, from, to int) uint64 {
	var word [8]byte
	copy(word[:], b[min(from, to):to])
	return binary.BigEndian.Uint64(word[:])
}
