package budget

import (
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// Some memory is sized by the input, not by the budget. It is bounded by making
// threads take turns, across the whole process.
var (
	// DecoderBytes limits the windows and blocks of all the files that are being decompressed.
	DecoderBytes = newLimiter(0)
	// LongLineSlots limits how many tasks work on a long line at once.
	LongLineSlots = newLimiter(0)

	maxWindow atomic.Int64
)

const (
	// LongLine is the length past which a line or record needs a slot.
	LongLine = 1 << 20
	// LargestWindow is that of the reference zstd library, which Hadoop uses.
	LargestWindow = 128 << 20
	// ForLargestWindow is the least budget that has space for it.
	ForLargestWindow = 32 << 20

	// extra is what the Go heap and the decoders may take on top of their shares.
	extra = 64 << 20
	// slotCost is a line of 16 MiB and its copies.
	slotCost = 64 << 20
)

func init() { Apply(LocalDefault) }

// Apply sizes the process's limits for a budget.
func Apply(memory int64) {
	DecoderBytes.resize(extra + Decoders.Of(memory))
	LongLineSlots.resize(1 + LongLines.Of(memory)/slotCost)
	maxWindow.Store(min(LargestWindow, LargestWindow-ForLargestWindow+memory))
}

// MaxWindow returns the largest window that a decoder may have.
func MaxWindow() int64 { return maxWindow.Load() }

// LimitHeap makes the collector keep garbage within the budget. The shuffle is off the heap, so
// only long lines and decoders get near this. It is not for a process that runs a user's Go code.
func LimitHeap(memory int64) {
	debug.SetMemoryLimit(extra + (whole - Shuffle).Of(memory))
	// The heap is mostly a few megabytes, which a large budget need not collect each time that they double.
	debug.SetGCPercent(int(min(100+memory>>22, 300)))
}

// A Limiter is a weighted semaphore that admits any one request, however large, when it is idle.
type Limiter struct {
	mu         sync.Mutex
	freed      sync.Cond
	size, used int64
	waiting    int
}

func newLimiter(size int64) *Limiter {
	l := &Limiter{size: size}
	l.freed.L = &l.mu
	return l
}

// Acquire waits until n is free, and takes it.
func (l *Limiter) Acquire(n int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.waiting++
	for l.used > 0 && l.used+n > l.size {
		l.freed.Wait()
	}
	l.waiting--
	l.used += n
}

// TryAcquire takes n if it is free and nobody waits.
func (l *Limiter) TryAcquire(n int64) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.waiting > 0 || l.used+n > l.size {
		return false
	}
	l.used += n
	return true
}

// Release gives n back. A negative n takes it without waiting.
func (l *Limiter) Release(n int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.used -= n
	l.freed.Broadcast()
}

// Size returns how much there is in all.
func (l *Limiter) Size() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.size
}

// Used returns how much is taken.
func (l *Limiter) Used() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.used
}

func (l *Limiter) resize(size int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.size = size
	l.freed.Broadcast()
}

// A Lease is one task's hold on one of the LongLineSlots. All of a task's readers
// share it, so that they never wait for each other. It is safe for concurrent use.
type Lease struct {
	mu   sync.Mutex
	held bool
}

// Take waits for a slot, unless the Lease has one.
func (l *Lease) Take() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.held {
		LongLineSlots.Acquire(1)
		l.held = true
	}
}

// Release gives up the slot, if the Lease has one.
func (l *Lease) Release() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.held {
		LongLineSlots.Release(1)
		l.held = false
	}
}
