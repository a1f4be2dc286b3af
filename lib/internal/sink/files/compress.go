package files

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/switchyard/switchyard/lib/internal/base/parallel"
	"github.com/switchyard/switchyard/lib/internal/storage/codec"
)

// maxEncoders is how many of a Dir's named files are compressed, or made Parquet, as they
// grow, since each takes megabytes. The rest wait for Close, so many at a time.
const maxEncoders = 6

// A bufferedFile is a file behind a buffer and perhaps a compressor.
type bufferedFile struct {
	io.Writer
	encoder codec.Encoder
	buffer  *bufio.Writer
	file    io.Closer
	ended   func()
}

func newBufferedFile(file io.WriteCloser, encoder codec.Encoder) *bufferedFile {
	s := &bufferedFile{encoder: encoder, buffer: bufio.NewWriterSize(file, writeSize), file: file, ended: func() {}}
	s.Writer = s.buffer
	if encoder != nil {
		encoder.Reset(s.buffer)
		s.Writer = encoder
	}
	return s
}

func (s *bufferedFile) Close() error {
	defer s.ended()
	var err error
	if s.encoder != nil {
		err = s.encoder.Close()
	}
	if err == nil {
		err = s.buffer.Flush()
	}
	return errors.Join(err, s.file.Close())
}

func (s *bufferedFile) abort() {
	s.encoder.Reset(io.Discard)
	s.ended()
}

// compress returns a bufferedFile with a layout's encoder, or nil if there are so many already.
func (d *Dir) compress(l *layout, file io.WriteCloser, most int64) (*bufferedFile, error) {
	streams := d.encoders.Add(1)
	ended := func() { d.encoders.Add(-1) }
	if streams > most {
		ended()
		return nil, nil
	}
	encoder, err := l.newEncoder(int(streams))
	if err != nil {
		ended()
		return nil, err
	}
	s := newBufferedFile(file, encoder)
	s.ended = ended
	return s, nil
}

// compressLate puts plain files through their layout's encoder, for one Writer at a time.
func (d *Dir) compressLate(l *layout, files []*namedFile) error {
	d.compressing.Lock()
	defer d.compressing.Unlock()
	shares := min(parallel.Shares(len(files), 1), maxEncoders)
	return parallel.Do(shares, func(share int) error {
		encoder, err := l.newEncoder(shares)
		temporary := filepath.Join(d.scratch, "0", fmt.Sprint("compressing-", share))
		for i := share; i < len(files) && err == nil; i += shares {
			err = compressInPlace(files[i].path(), temporary, encoder)
		}
		if encoder != nil {
			encoder.Reset(io.Discard) // which frees what a failed file has left
		}
		return err
	})
}

func compressInPlace(path, temporary string, encoder codec.Encoder) error {
	plain, err := os.Open(path)
	if err != nil {
		return err
	}
	defer plain.Close()
	file, err := os.Create(temporary)
	if err != nil {
		return err
	}
	compressed := newBufferedFile(file, encoder)
	_, err = io.Copy(compressed, plain)
	if err = errors.Join(err, compressed.Close()); err != nil {
		return err
	}
	return os.Rename(temporary, path)
}
