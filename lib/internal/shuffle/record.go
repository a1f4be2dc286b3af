package shuffle

import (
	"encoding/binary"
	"slices"
)

// Buffers and runs hold records back to back:
//
//	+------------------+--------------------+-----+-------+
//	| uvarint len(key) | uvarint len(value) | key | value |
//	+------------------+--------------------+-----+-------+
const maxHeader = 2 * binary.MaxVarintLen32

// finishRecord writes the lengths of the record at b[at], which has two bytes
// set aside for them and runs to the end of b.
func finishRecord(b []byte, at, value int) []byte {
	keySize, valueSize := value-at-2, len(b)-value
	if keySize|valueSize >= 0x80 {
		return widenHeader(b, at, keySize, valueSize)
	}
	binary.LittleEndian.PutUint16(b[at:], uint16(keySize|valueSize<<8))
	return b
}

func widenHeader(b []byte, at, keySize, valueSize int) []byte {
	var space [maxHeader]byte
	header := binary.AppendUvarint(binary.AppendUvarint(space[:0], uint64(keySize)), uint64(valueSize))
	return slices.Replace(b, at, at+2, header...)
}

// recordAt returns where the key and the value of the record at b[at] start,
// and where it ends.
func recordAt(b []byte, at int) (key, value, end int) {
	keySize, valueSize := int(b[at]), int(b[at+1])
	key = at + 2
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
