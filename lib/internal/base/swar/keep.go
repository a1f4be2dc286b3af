package swar

import "slices"

// Masks has an Overhang of ones, and then as many zeros.
var Masks = [2 * Overhang]byte(append(slices.Repeat([]byte{0xff}, Overhang), make([]byte, Overhang)...))

// Keep returns the words of a mask that keeps the first n bytes, up to an Overhang.
func Keep(n int) Place { return Start(Masks[:]).Plus(Overhang - n) }
