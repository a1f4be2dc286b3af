package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"sync"

	"github.com/switchyard/switchyard/lib/internal/base/budget"
	"github.com/switchyard/switchyard/lib/internal/base/offheap"
)

// DefaultMaxLine is the length of the longest line that a new Reader accepts.
const DefaultMaxLine = 16 << 20

const (
	blockSize = 256 << 10
	// overshoot is how far past a split to read in the hope of ending its last line.
	overshoot = 4 << 10
	bom       = "\xef\xbb\xbf"
)

var blocks = sync.Pool{New: func() any { return new([blockSize]byte) }}

// A LineTooLongError is about the line after the last one that Next returned.
type LineTooLongError struct{ Limit int }

func (e *LineTooLongError) Error() string {
	return fmt.Sprintf("the line is longer than the limit of %d bytes", e.Limit)
}

// A Reader yields blocks of whole lines. As in Hadoop, LF, CRLF and a lone CR
// each end a line, and the last line needs no end. Set its fields before the
// first call to Next.
type Reader struct {
	Name    string // if it is set, Each counts lines, and its errors name their place
	MaxLine int    // the longest line allowed, without its end
	KeepBOM bool   // for a program's output, where Hadoop leaves a leading BOM alone
	// Lease, if it is set, is taken before a long line is read. Its owner releases it.
	Lease        *budget.Lease
	TrackOffsets bool   // makes Offsets work
	Split        *Split // what it reads, if Split.Open made it

	source   io.Reader
	closer   io.Closer
	consumed func() int64
	last     int64 // the line that holds this offset is the last
	minSize  int64 // an earlier end of the source means that it shrank

	pooled     *[blockSize]byte
	long       offheap.Region // the buffer while it holds a long line
	buf        []byte
	start, end int   // buf[start:end] is read but not yet returned
	searched   int   // that many bytes of it are known to hold no line end
	offset     int64 // of buf[start] in the source
	midLine    bool  // the line in progress belongs to the split before
	afterCR    bool  // an LF that comes next is the rest of a CRLF
	sawBOM     bool
	offsets    []int64
	lines      int64 // that Each has passed on
	err        error // what to return when buf holds no more lines
}

// Leased is a stream whose Reader gets a Lease.
type Leased struct {
	io.Reader
	Lease *budget.Lease
}

// IsLong reports whether a block may have a long line. No other block needs a Lease.
func IsLong(block []byte) bool { return len(block) > budget.LongLine }

// NewReader reads lines from a stream. Close leaves the stream open.
func NewReader(source io.Reader) *Reader {
	r := &Reader{MaxLine: DefaultMaxLine, source: source, last: math.MaxInt64 - overshoot}
	r.consumed = func() int64 { return r.offset }
	if leased, ok := source.(Leased); ok {
		r.Lease = leased.Lease
	}
	return r
}

// Next returns one or more lines, each ended by exactly one LF, or io.EOF after
// the last. The block is the caller's, to read or change, until the next call.
// Errors stick, and do not name the file.
func (r *Reader) Next() ([]byte, error) {
	for {
		r.skipOthersBytes()
		if n := r.wholeLines(); n > 0 {
			return r.take(n), nil
		}
		switch pending := r.buf[r.start:r.end]; {
		case len(pending) > r.MaxLine:
			r.stop(&LineTooLongError{r.MaxLine})
		case r.err == nil:
			r.fill()
		case errors.Is(r.err, io.EOF) && len(pending) > r.bomLength(pending):
			if err := r.compact(); err != nil {
				r.stop(err)
				continue
			}
			r.buf[r.end] = '\n'
			r.end++
			block := r.take(r.end - r.start)
			r.offset-- // that LF is not the source's
			return block, nil
		default:
			return nil, r.err
		}
	}
}

// Blocks is the loop over whatever gives blocks as Next does. An error other than io.EOF comes last, with no block.
func Blocks(next func() ([]byte, error)) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		for {
			if block, err := next(); errors.Is(err, io.EOF) || !yield(block, err) || err != nil {
				return
			}
		}
	}
}

// Each calls visit with every block, and then closes the Reader.
func (r *Reader) Each(visit func(block []byte) error) error {
	defer r.Close()
	for block, err := range Blocks(r.Next) {
		if err != nil && r.Name != "" {
			return fmt.Errorf("%s, line %d: %w", r.Name, r.Line(), err)
		} else if err != nil {
			return err
		}
		lines := r.lines
		if r.Name != "" { // before visit, which may change the block
			lines += int64(bytes.Count(block, []byte{'\n'}))
		}
		if err := visit(block); err != nil {
			return err
		}
		r.lines = lines
	}
	return nil
}

// Line returns the number of the first line in Each's current block, if the Reader has a Name.
func (r *Reader) Line() int64 { return r.lines + 1 }

// Offsets returns where each line of the latest block began in the source,
// counted after decompression. It is valid until the next call to Next.
func (r *Reader) Offsets() []int64 { return r.offsets }

// SawBOM reports whether Next has dropped a byte-order mark from the first line.
func (r *Reader) SawBOM() bool { return r.sawBOM }

// Consumed returns how many of the split's stored bytes have been read.
func (r *Reader) Consumed() int64 { return r.consumed() }

// Close releases the Reader's buffers, its latest block too, and its file.
func (r *Reader) Close() error {
	r.stop(io.ErrClosedPipe)
	if r.pooled != nil {
		blocks.Put(r.pooled)
	}
	r.long.Free()
	closer := r.closer
	r.pooled, r.long, r.buf, r.closer = nil, nil, nil, nil
	if closer == nil {
		return nil
	}
	return closer.Close()
}

func (r *Reader) stop(err error) { r.start, r.end, r.searched, r.err = 0, 0, 0, err }

func (r *Reader) advance(n int) {
	r.start += n
	r.offset += int64(n)
}

// skipOthersBytes passes over what belongs to a line that has been dealt with.
func (r *Reader) skipOthersBytes() {
	if r.midLine {
		pending := r.buf[r.start:r.end]
		if i := firstLineEnd(pending); i < 0 {
			r.advance(len(pending))
		} else {
			r.advance(i + 1)
			r.midLine, r.afterCR = false, pending[i] == '\r'
		}
	}
	if r.afterCR && r.start < r.end {
		if r.buf[r.start] == '\n' {
			r.advance(1)
		}
		r.afterCR = false
	}
	if r.offset > r.last {
		r.stop(io.EOF)
	}
}

// wholeLines returns how many pending bytes form lines of this split. It looks
// no further than MaxLine allows, so no line needs measuring.
func (r *Reader) wholeLines() int {
	window := r.buf[r.start:r.end]
	if len(window) > r.MaxLine {
		window = window[:r.MaxLine+1]
	}
	if last := r.last - r.offset; 0 <= last && last < int64(len(window)) {
		from := max(int(last), r.searched)
		if i := firstLineEnd(window[from:]); i >= 0 {
			return from + i + 1
		}
	}
	for i := len(window) - 1; i >= r.searched; i-- {
		if window[i] == '\n' || window[i] == '\r' {
			return i + 1
		}
	}
	r.searched = len(window)
	return 0
}

func firstLineEnd(b []byte) int { return bytes.IndexAny(b, "\r\n") }

// take turns the next n pending bytes into a block.
func (r *Reader) take(n int) []byte {
	raw := r.buf[r.start : r.start+n]
	if r.TrackOffsets {
		r.noteOffsets(raw)
	}
	block := raw[r.bomLength(raw):]
	if len(block) < n {
		r.sawBOM = true
	}
	r.advance(n)
	r.searched, r.afterCR = 0, raw[n-1] == '\r'
	return normalize(block)
}

func (r *Reader) bomLength(pending []byte) int {
	if r.offset == 0 && !r.KeepBOM && bytes.HasPrefix(pending, []byte(bom)) {
		return len(bom)
	}
	return 0
}

func (r *Reader) noteOffsets(raw []byte) {
	r.offsets = append(r.offsets[:0], r.offset)
	for i, c := range raw[:len(raw)-1] {
		if c == '\n' || c == '\r' && raw[i+1] != '\n' {
			r.offsets = append(r.offsets, r.offset+int64(i)+1)
		}
	}
}

// normalize turns each CRLF and lone CR into LF, in place.
func normalize(block []byte) []byte {
	to := bytes.IndexByte(block, '\r')
	if to < 0 {
		return block
	}
	for from := to; from < len(block); { // block[from] is a CR
		from++
		if from == len(block) || block[from] != '\n' {
			block[to] = '\n'
			to++
		}
		n := bytes.IndexByte(block[from:], '\r')
		if n < 0 {
			n = len(block) - from
		}
		to += copy(block[to:], block[from:from+n])
		from += n
	}
	return block[:to]
}

// fill reads once, so that a slow stream's lines are not held back.
func (r *Reader) fill() {
	if err := r.compact(); err != nil {
		r.stop(err)
		return
	}
	position := r.offset + int64(r.end)
	size := min(int64(len(r.buf)-r.end), blockSize, max(r.last-position, 0)+overshoot)
	n, err := r.source.Read(r.buf[r.end : r.end+int(size)])
	r.end, r.err = r.end+n, err
	if errors.Is(err, io.EOF) && position+int64(n) < r.minSize {
		r.err = fmt.Errorf("the file shrank while it was being read: %w", io.ErrUnexpectedEOF)
	}
}

// compact moves the pending bytes to the front of a buffer that has space left.
// A long line gets one off the heap, which goes back as soon as the line is done with.
func (r *Reader) compact() (err error) {
	pending := r.buf[r.start:r.end]
	switch full := len(pending) == len(r.buf); {
	case r.buf == nil:
		r.pooled = blocks.Get().(*[blockSize]byte)
		r.buf = r.pooled[:]
	case full && len(r.buf) == blockSize:
		r.buf = make([]byte, budget.LongLine+len(bom))
	case full:
		if r.Lease != nil {
			r.Lease.Take()
		}
		if r.long, err = offheap.New(r.MaxLine + 1); err != nil {
			return err
		}
		r.buf = r.long
	case r.long != nil && len(pending) < blockSize:
		defer r.long.Free()
		r.buf, r.long = r.pooled[:], nil
	case r.start == 0:
		return nil
	}
	r.start, r.end = 0, copy(r.buf, pending)
	return nil
}
