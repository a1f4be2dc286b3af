package orc

import (
	"github.com/switchyard/switchyard/lib/internal/base/swar"
	"github.com/switchyard/switchyard/lib/internal/format/columnar"
)

// A source is one goroutine's access to a file: the memory that it has left, and its first error.
// After an error everything that reads through it gives zeros or nothing, so decoders need not check
// each step, and whoever uses their results checks once.
type source struct {
	*file
	columnar.Budget
	readSize int       // how much to ask of the file at a time
	inflater *inflater // nil until a chunk needs it
}

func (f *file) newSource(memory int64) *source {
	return &source{file: f, Budget: columnar.Budget{Free: memory}, readSize: 64 << 10}
}

func (s *source) close() {
	if s.inflater != nil {
		inflaters.Put(s.inflater)
		s.inflater = nil
	}
}

// message reads a whole section.
func (s *source) message(at section) message {
	in := s.newStream(at)
	for in.fill() {
	}
	return message{in.data, s}
}

// A stream gives the bytes of a section, decompressed, through a window that moves along it.
// Decoders cut what they have used from the front of data.
type stream struct {
	*source
	data   []byte
	buffer []byte  // holds data
	unread section // of a stream that comes straight from the file
	chunks *stream // of one that is compressed
}

func (s *source) newStream(at section) *stream {
	in := &stream{source: s, unread: at}
	if s.codec != noCodec {
		return &stream{source: s, chunks: in}
	}
	return in
}

// want makes data at least n bytes long if the stream has that many, and reports whether it has.
// It may overwrite the bytes that were cut from data.
func (in *stream) want(n int) bool { return len(in.data) >= n || in.extend(n) }

func (in *stream) extend(n int) bool {
	const long = 1 << 20
	if n > max(len(in.buffer), long) && !in.prepareFor(n) {
		return false
	}
	for len(in.data) < n {
		if !in.fill() {
			return false
		}
	}
	return true
}

// prepareFor grows the buffer for a long value in one step. If memory forbids that, it reads on to tell
// a value that is too long from a length that is damaged.
func (in *stream) prepareFor(n int) bool {
	if size := n + max(in.readSize, in.blockSize); int64(size+swar.Overhang-len(in.buffer)) <= in.Free {
		return in.resize(size)
	}
	for n -= len(in.data); n > 0; n -= len(in.data) {
		if in.data = nil; !in.fill() {
			return false
		}
	}
	in.Fail(columnar.ErrMemory)
	return false
}

// take cuts n bytes from the stream. If it has fewer the source fails, and the result is empty.
func (in *stream) take(n int) []byte {
	if !in.want(n) {
		in.endsEarly()
		return nil
	}
	taken := in.data[:n]
	in.data = in.data[n:]
	return taken
}

func (in *stream) endsEarly() { in.Damaged("a stream ends before its last value") }

// fill adds the next piece to data, and reports whether there was one.
func (in *stream) fill() bool {
	switch {
	case in.Err() != nil:
		return false
	case in.chunks != nil:
		return in.fillFromChunk()
	case in.unread.length == 0:
		return false
	}
	n := min(in.unread.length, int64(in.readSize))
	in.ReadAt(in.r, in.lengthen(int(n)), in.unread.offset)
	in.unread = section{in.unread.offset + n, in.unread.length - n}
	return in.Err() == nil
}

// fillFromChunk reads three bytes, little-endian, that have a chunk's length and then a bit that is
// set if it was left uncompressed; and the chunk.
func (in *stream) fillFromChunk() bool {
	if !in.chunks.want(1) {
		return false
	}
	header := in.chunks.take(3)
	if in.Err() != nil {
		return false
	}
	word := int(header[0]) | int(header[1])<<8 | int(header[2])<<16
	chunk := in.chunks.take(word >> 1)
	if word&1 == 0 && in.Err() == nil {
		chunk = in.inflate(chunk)
	}
	copy(in.lengthen(len(chunk)), chunk)
	return in.Err() == nil
}

// lengthen adds n bytes to data, and returns them to be set.
func (in *stream) lengthen(n int) []byte {
	had := len(in.data)
	if size := had + n; size+swar.Overhang > len(in.buffer) {
		// The extra is for what is left of one piece when the next comes.
		if !in.resize(size + max(had/2, min(n/8, maxRunBytes))) {
			return nil
		}
	} else if size+swar.Overhang > cap(in.data) {
		in.data = in.buffer[:copy(in.buffer, in.data)]
	}
	in.data = in.data[:had+n]
	return in.data[had:]
}

func (in *stream) resize(size int) bool {
	if !in.Reserve(size + swar.Overhang - len(in.buffer)) {
		return false
	}
	in.buffer = make([]byte, size+swar.Overhang)
	in.data = in.buffer[:copy(in.buffer, in.data)]
	return true
}
