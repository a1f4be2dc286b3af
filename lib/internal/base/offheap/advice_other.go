//go:build !linux

package offheap

func useHugePages([]byte, bool) {}

// Populate does nothing here.
func (Region) Populate() {}
