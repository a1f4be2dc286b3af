package offheap

import "golang.org/x/sys/unix"

// preferHugePages saves most page faults and TLB misses, where the kernel agrees.
func preferHugePages(b []byte) { _ = unix.Madvise(b, unix.MADV_HUGEPAGE) }
