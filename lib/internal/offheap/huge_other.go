//go:build !linux

package offheap

func useHugePages([]byte, int) {}
