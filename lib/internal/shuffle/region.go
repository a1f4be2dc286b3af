package shuffle

import (
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A region is memory outside the Go heap. It counts as resident only once it
// is touched and stops the moment it is freed, which keeps the budget exact.
type region []byte

const hugePage = 2 << 20

// regionSize rounds a large size up to whole huge pages.
func regionSize(size int) int {
	if size < hugePage {
		return size
	}
	return (size + hugePage - 1) &^ (hugePage - 1)
}

func newRegion(size int) (region, error) {
	b, err := unix.Mmap(-1, 0, regionSize(size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, fmt.Errorf("allocating %d bytes to sort in: %w", size, err)
	}
	preferHugePages(b)
	return b, nil
}

func (r region) free() {
	if r != nil {
		_ = unix.Munmap(r) // fails only for a slice that Mmap did not return
	}
}

// lastN views the end of b as n values of a pointer-free type.
func lastN[T any](b []byte, n int) []T {
	var value T
	b = b[len(b)-n*int(unsafe.Sizeof(value)):]
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(b))), n)
}
