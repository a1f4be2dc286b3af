package codec

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/snappy"
	"github.com/pierrec/lz4/v4"
)

// maxChunk keeps a damaged size from claiming gigabytes. Hadoop's chunks hold
// 256 KiB by default.
const maxChunk = 32 << 20

var errFraming = errors.New("damaged, or not in Hadoop's block format")

// blockReader reads the framing that Hadoop puts round snappy and lz4, which is
// not those libraries' own. Sizes are 32 bits, big-endian:
//
//	block: plain size, then chunks until that size is reached
//	chunk: compressed size, compressed bytes
//
// The format has no trailer, so a cut exactly between two blocks cannot be seen.
type blockReader struct {
	source io.Reader
	// expand decompresses a chunk into dst, which is large enough for a sound one.
	expand  func(dst, chunk []byte) ([]byte, error)
	missing int // plain bytes of this block that are still compressed
	chunk   []byte
	plain   []byte
	unread  []byte
}

func decodeSnappy(r *bufio.Reader) (io.ReadCloser, error) {
	return newBlockReader(r, "\xff\x06\x00\x00", func(dst, chunk []byte) ([]byte, error) {
		if n, err := snappy.DecodedLen(chunk); err != nil || n > len(dst) {
			return nil, errFraming
		}
		return snappy.Decode(dst, chunk)
	})
}

func decodeLz4(r *bufio.Reader) (io.ReadCloser, error) {
	return newBlockReader(r, "\x04\x22\x4d\x18", func(dst, chunk []byte) ([]byte, error) {
		n, err := lz4.UncompressBlock(chunk, dst)
		return dst[:max(n, 0)], err
	})
}

func newBlockReader(r *bufio.Reader, toolMagic string, expand func(dst, chunk []byte) ([]byte, error)) (io.ReadCloser, error) {
	if head, _ := r.Peek(len(toolMagic)); string(head) == toolMagic {
		return nil, errors.New("this is the command-line tool's format, which Hadoop cannot read; decompress the file first")
	}
	return io.NopCloser(&blockReader{source: r, expand: expand}), nil
}

func (b *blockReader) Read(p []byte) (int, error) {
	for len(b.unread) == 0 {
		var err error
		if b.missing == 0 {
			b.missing, err = b.readSize()
		} else {
			err = unexpected(b.readChunk())
		}
		if err != nil {
			return 0, err
		}
	}
	n := copy(p, b.unread)
	b.unread = b.unread[n:]
	return n, nil
}

func (b *blockReader) readSize() (int, error) {
	var size int32
	if err := binary.Read(b.source, binary.BigEndian, &size); err != nil {
		return 0, err
	}
	if size < 0 {
		return 0, errFraming
	}
	return int(size), nil
}

func (b *blockReader) readChunk() error {
	size, err := b.readSize()
	if err != nil {
		return err
	}
	if size > maxChunk {
		return fmt.Errorf("a chunk of %d bytes is past the limit of %d MiB: %w", size, maxChunk>>20, errFraming)
	}
	b.chunk = slices.Grow(b.chunk[:0], size)[:size]
	if _, err := io.ReadFull(b.source, b.chunk); err != nil {
		return err
	}
	room := min(b.missing, maxChunk)
	b.plain = slices.Grow(b.plain[:0], room)[:room]
	if b.unread, err = b.expand(b.plain, b.chunk); err != nil {
		return errFraming
	}
	b.missing -= len(b.unread)
	return nil
}
