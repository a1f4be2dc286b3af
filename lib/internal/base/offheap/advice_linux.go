package offheap

import "golang.org/x/sys/unix"

func useHugePages(b []byte, wanted bool) {
	advice := unix.MADV_NOHUGEPAGE
	if wanted {
		advice = unix.MADV_HUGEPAGE
	}
	_ = unix.Madvise(b, advice) // which the kernel may decline
}

// Populate gives the Region all its pages at once. That is for memory that is read before it
// is written, where each page would otherwise fault twice and interrupt every other core.
func (r Region) Populate() { _ = unix.Madvise(r, unix.MADV_POPULATE_WRITE) } // advice, which may be ignored
