//go:build !amd64 && !arm64

package swar

import "unsafe"

func prefetch(unsafe.Pointer, []uint32, int) {}
