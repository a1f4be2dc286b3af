package codec

import (
	"bufio"
	"compress/bzip2"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

func decodeGzip(r *bufio.Reader) (io.ReadCloser, error) { return gzip.NewReader(r) }

func decodeBzip2(r *bufio.Reader) (io.ReadCloser, error) {
	return io.NopCloser(bzip2.NewReader(r)), nil
}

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

func encodeZstd() (Encoder, error) {
	return zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20),
		zstd.WithLowerEncoderMem(true), zstd.WithZeroFrames(true))
}
