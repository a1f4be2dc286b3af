package wire

import "github.com/switchyard/switchyard/lib/internal/base/swar"

// indexSpecial finds the first backslash, punctuation, or control character other than
// the spared one, and returns len(b) if there is none.
var indexSpecial = indexSpecialPortable

func indexSpecialPortable(b []byte, spared byte) int {
	if len(b) < 8 {
		for at, c := range b {
			if isSpecial(c) && c != spared {
				return at
			}
		}
		return len(b)
	}
	const ones, tops, caseBit = 0x0101010101010101, 0x8080808080808080, '|' ^ '\\'
	spareds := ones * uint64(spared)
	for at := 0; ; at = min(at+8, len(b)-8) {
		word := swar.Start(b).Load(at)
		// With its top bit set, a spared byte passes for part of a longer character.
		word |= ^((word^spareds)&^tops + ^uint64(tops)) & tops
		mask := (word - ones*('\r'+1)) | ((word | ones*caseBit) ^ ones*fieldEnd - ones) | (word ^ ones*keyEnd - ones) | (word ^ ones*pairEnd - ones)
		if mask &= tops &^ word; mask != 0 {
			return at + swar.First(mask)
		}
		if at == len(b)-8 {
			return len(b)
		}
	}
}

func isPunctuation(c byte) bool { return c == fieldEnd || c == keyEnd || c == pairEnd }

func isSpecial(c byte) bool { return c <= '\r' || c == '\\' || isPunctuation(c) }
