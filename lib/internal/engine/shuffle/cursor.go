package shuffle

import (
	"os"

	"github.com/switchyard/switchyard/lib/internal/base/swar"
	"github.com/switchyard/switchyard/lib/internal/storage/spill"
)

// A cursor reads the records of one stretch of a run.
type cursor struct {
	window                 []byte // the part of the stretch that is at hand
	start, key, value, end int    // the current record, in the window
	done                   bool
	err                    error

	inMemory int // what is still beyond the window, in memory

	file             *os.File
	diskFrom, diskTo int64 // what is still on disk
	buffer           []byte
}

func (c *cursor) open(r *run, from, to int64) {
	*c = cursor{buffer: c.buffer}
	if r.file == nil {
		c.window, c.inMemory = r.memory[from:from], int(to-from)
	} else {
		c.file, c.diskFrom, c.diskTo = r.file, r.base+from, r.base+to
	}
}

// bytes returns a part of the current record.
func (c *cursor) bytes(from, to int) []byte { return swar.Start(c.window).Bytes(from, to-from) }

func (c *cursor) next() bool {
	if c.end+maxHeader > len(c.window) {
		if c.refill(maxHeader); c.end == len(c.window) {
			c.done = true
			return false
		}
	}
	key, value, end := recordAt(swar.Start(c.window), c.end)
	if end > len(c.window) {
		c.refill(end - c.end)
		return c.next()
	}
	c.start, c.key, c.value, c.end = c.end, key, value, end
	return true
}

// refill reads on until the window has need unread bytes or the stretch ends.
// After an error the window is empty.
func (c *cursor) refill(need int) {
	if c.inMemory > 0 {
		c.advanceWindow(need)
	}
	if c.diskFrom == c.diskTo {
		return
	}
	unread := c.window[c.end:]
	if need > len(c.buffer) {
		c.buffer = make([]byte, need, need+swar.Overhang)
	}
	kept := copy(c.buffer, unread)
	n := int(min(int64(len(c.buffer)-kept), c.diskTo-c.diskFrom))
	c.window, c.end = c.buffer[:kept+n], 0
	if _, err := c.file.ReadAt(c.window[kept:], c.diskFrom); err != nil {
		c.window, c.diskFrom, c.err = nil, c.diskTo, spill.Explain(err)
		return
	}
	c.diskFrom += int64(n)
}

// advanceWindow takes more memory into the window, and prefetches what follows: a
// processor cannot read ahead by itself in as many places as a merge has.
func (c *cursor) advanceWindow(need int) {
	const step = 512
	more := min(need+step, c.inMemory)
	c.window, c.inMemory = c.window[:len(c.window)+more], c.inMemory-more
	swar.Prefetch(c.window[len(c.window):], []uint32{0}, step+64)
}
