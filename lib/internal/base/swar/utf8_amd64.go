package swar

func init() {
	if HasAVX512 {
		linesAreUTF8 = linesAreUTF8AVX512
	}
}

//go:noescape
func linesAreUTF8AVX512(lines []byte) (valid bool)

// secondBytes has the least, and then the greatest, byte that may follow each first byte from 0xC0 on.
//
//nolint:unused // the kernel reads it
var secondBytes = func() (bounds [2][64]byte) {
	for first := range 64 {
		if bounds[0][first] = 0x80; 0xc2 <= 0xc0+first && 0xc0+first <= 0xf4 {
			bounds[1][first] = 0xbf
		}
	}
	bounds[0][0xe0-0xc0], bounds[0][0xf0-0xc0] = 0xa0, 0x90 // or fewer bytes would do
	bounds[1][0xed-0xc0], bounds[1][0xf4-0xc0] = 0x9f, 0x8f // or it is a surrogate, or past U+10FFFF
	return bounds
}()
