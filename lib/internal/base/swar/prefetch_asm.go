//go:build amd64 || arm64

package swar

import "unsafe"

//go:noescape
func prefetch(buffer unsafe.Pointer, offsets []uint32, size int)
