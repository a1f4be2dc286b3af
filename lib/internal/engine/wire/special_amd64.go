package wire

import "github.com/switchyard/switchyard/lib/internal/base/swar"

func init() {
	if swar.HasAVX512 {
		indexSpecial = indexSpecialAVX512
	}
}

//go:noescape
func indexSpecialAVX512(b []byte, spared byte) (index int)

// specials has the top bit set for each special byte of ASCII.
//
//nolint:unused // the kernel reads it
var specials = func() (set [128]byte) {
	for c := range set {
		if isSpecial(byte(c)) {
			set[c] = 0x80
		}
	}
	return set
}()
