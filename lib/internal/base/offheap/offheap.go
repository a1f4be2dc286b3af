// Package offheap allocates large buffers outside the Go heap. They count as
// resident only once they are touched and stop the moment they are freed,
// which keeps a memory budget exact.
package offheap

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// A Region is zeroed memory that must be freed.
type Region []byte

const hugePage = 2 << 20

// New returns a Region of the given size, for use all over and again and again.
func New(size int) (Region, error) {
	r, err := NewSparse(size)
	if err == nil {
		r.WillUse(size)
	}
	return r, err
}

// NewSparse returns a Region of which little may ever be used. It has small pages, until WillUse says otherwise.
func NewSparse(size int) (Region, error) {
	if size < hugePage {
		return allocate(size)
	}
	r, err := allocate((size + hugePage - 1) &^ (hugePage - 1)) // so that the kernel aligns it
	if err != nil {
		return nil, err
	}
	useHugePages(r, false)
	return r[:size], nil
}

// WillUse asks for huge pages for so many bytes, where they save most page
// faults and TLB misses. It leaves out the last, which would be partly wasted.
func (r Region) WillUse(size int) {
	if size >= hugePage {
		useHugePages(r[:size&^(hugePage-1)], true)
	}
}

// NewSequential returns a Region that is about to be filled once, in order. It has small pages:
// a virtual machine often has to get huge ones back from its host, which costs more than they would save.
func NewSequential(size int) (Region, error) {
	r, err := allocate(size)
	if err == nil {
		r.Populate()
	}
	return r, err
}

func allocate(size int) (Region, error) {
	b, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, fmt.Errorf("allocating %d bytes: %w", size, err)
	}
	return b, nil
}

// Free gives the memory back. A nil Region has none.
func (r Region) Free() {
	if r != nil {
		_ = unix.Munmap(r[:cap(r)]) // fails only for a slice that Mmap did not return
	}
}

// Forget gives back the whole huge pages in r[from:to], whose contents are then
// lost. It returns where they end, or from if there are none, and their size.
func (r Region) Forget(from, to int) (next, freed int) {
	start, end := (from+hugePage-1)&^(hugePage-1), to&^(hugePage-1)
	if start >= end {
		return from, 0
	}
	_ = unix.Madvise(r[start:end], unix.MADV_DONTNEED) // advice, which may be ignored
	return end, end - start
}
