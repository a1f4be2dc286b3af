package swar

// SurelyUTF8 reports whether some whole lines, which have an Overhang, are valid UTF-8. It is
// false where the processor has no fast way to tell, and each text in use must then be checked.
func SurelyUTF8(lines []byte) bool { return linesAreUTF8 != nil && linesAreUTF8(lines) }

var linesAreUTF8 func(lines []byte) bool
