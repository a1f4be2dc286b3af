package swar

import "unsafe"

// Prefetch starts to load size bytes at each of some byte offsets of a buffer, so that
// their cache misses overlap. It is only a hint, and harmless past the buffer's end.
func Prefetch[T any](buffer []T, offsets []uint32, size int) {
	prefetch(unsafe.Pointer(unsafe.SliceData(buffer)), offsets, size)
}
