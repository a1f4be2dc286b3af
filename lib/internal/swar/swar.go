// Package swar tests the eight bytes of a word at once.
//
// A mask has the top bit set in the first byte that matches. Bytes after that
// one may be flagged in error, so only First and a test for zero are meaningful.
package swar

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

const (
	ones = 0x0101010101010101
	tops = 0x8080808080808080
)

// Load returns the word at b[at], its first byte lowest.
func Load(b []byte, at int) uint64 { return binary.LittleEndian.Uint64(b[at:]) }

// Below masks the bytes that are less than c, which is at most 128.
func Below(word uint64, c byte) uint64 { return (word - ones*uint64(c)) &^ word & tops }

// Equal masks the bytes that are c.
func Equal(word uint64, c byte) uint64 { return Below(word^ones*uint64(c), 1) }

// First returns the index of a mask's first byte.
func First(mask uint64) int { return bits.TrailingZeros64(mask) >> 3 }

// IndexBelowOr returns the index of the first byte of b that is less than
// limit or equal to c, or len(b) if there is none.
func IndexBelowOr(b []byte, limit, c byte) int {
	if len(b) < 8 {
		for i, x := range b {
			if x < limit || x == c {
				return i
			}
		}
		return len(b)
	}
	for at := 0; ; at += 8 {
		at = min(at, len(b)-8)
		word := Load(b, at)
		if mask := Below(word, limit) | Equal(word, c); mask != 0 {
			return at + First(mask)
		}
		if at == len(b)-8 {
			return len(b)
		}
	}
}

// AppendPlain appends text to dst and returns true if it has no byte that is
// less than limit or equal to c. Otherwise it appends nothing. Checking while
// copying is quicker than either of them as a call, for the short texts of fields.
func AppendPlain(dst, text []byte, limit, c byte) ([]byte, bool) {
	n, start := len(text), len(dst)
	dst = slices.Grow(dst, n)
	to := dst[start : start+n]
	var last, found uint64
	switch {
	case n >= 8:
		for at := 0; at < n-8; at += 8 {
			word := Load(text, at)
			binary.LittleEndian.PutUint64(to[at:], word)
			found |= Below(word, limit) | Equal(word, c)
		}
		last = Load(text, n-8)
		binary.LittleEndian.PutUint64(to[n-8:], last)
	case n >= 4:
		front, back := binary.LittleEndian.Uint32(text), binary.LittleEndian.Uint32(text[n-4:])
		binary.LittleEndian.PutUint32(to, front)
		binary.LittleEndian.PutUint32(to[n-4:], back)
		last = uint64(front)<<32 | uint64(back)
	case n > 0:
		front, middle, back := text[0], text[n/2], text[n-1]
		to[0], to[n/2], to[n-1] = front, middle, back
		last = uint64(front)*0x0101010101010000 | uint64(middle)<<8 | uint64(back)
	default:
		return dst, true
	}
	if found|Below(last, limit)|Equal(last, c) != 0 {
		return dst, false
	}
	return dst[:start+n], true
}
