package codec

import (
	"bufio"
	"io"
	"runtime"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

func decodeGzip(r *bufio.Reader) (io.ReadCloser, error) { return gzip.NewReader(r) }

func decodeZstd(r *bufio.Reader) (io.ReadCloser, error) {
	const maxWindow = 128 << 20 // as in the reference library, which Hadoop uses
	decoder, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
	if err != nil {
		return nil, err
	}
	return decoder.IOReadCloser(), nil
}

func decodeDeflate(r *bufio.Reader) (io.ReadCloser, error) {
	stream, err := zlib.NewReader(r)
	return joinedZlib{stream, r}, err
}

// joinedZlib reads on past the end of a zlib stream, as Hadoop does.
type joinedZlib struct {
	io.ReadCloser
	source *bufio.Reader
}

func (z joinedZlib) Read(p []byte) (int, error) {
	n, err := z.ReadCloser.Read(p)
	if err != io.EOF {
		return n, err
	}
	if _, err := z.source.Peek(1); err != nil {
		return n, err
	}
	return n, z.ReadCloser.(zlib.Resetter).Reset(z.source, nil)
}

// encodeZstd writes one frame, because some readers stop after the first. Its compressors
// cannot be shared with other streams, so the more of those there are, the fewer it takes.
func encodeZstd(streams int) (Encoder, error) {
	cores := max(min(runtime.GOMAXPROCS(0), mostCompressors/max(streams, 2)), 1)
	return zstd.NewWriter(nil, zstd.WithEncoderConcurrency(cores), zstd.WithConcurrentBlocks(true),
		zstd.WithWindowSize(128<<10), zstd.WithLowerEncoderMem(true), zstd.WithZeroFrames(true))
}
