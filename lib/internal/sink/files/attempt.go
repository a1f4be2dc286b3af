package files

import (
	"bufio"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/switchyard/switchyard/lib/internal/codec"
	"github.com/switchyard/switchyard/lib/internal/store"
)

// An Attempt is a local folder for one try at a foreign task. All that is in
// it, the task's own side files too, joins the output or is dropped.
type Attempt struct {
	dir  *Dir
	path string
}

// Attempt makes the folder for the attempt with this id.
func (d *Dir) Attempt(id string) (*Attempt, error) {
	a := &Attempt{d, filepath.Join(d.scratch, "0", "_temporary", id)}
	return a, os.MkdirAll(a.path, 0o777)
}

// URI returns the folder as a task expects it in mapreduce.task.output.dir.
func (a *Attempt) URI() string { return store.Local.URI(a.path) }

// Create starts a file such as part-00000, with the job's compression and the
// suffix that goes with it. Writes are buffered.
func (a *Attempt) Create(name string) (io.WriteCloser, error) {
	var encoder codec.Encoder
	if a.dir.codec != nil {
		var err error
		if encoder, err = a.dir.codec.NewEncoder(); err != nil {
			return nil, err
		}
	}
	return createStream(filepath.Join(a.path, name+a.dir.suffix()), encoder)
}

// Promote adds the attempt's files to the output. As in Hadoop, a file replaces
// an earlier task's of the same name.
func (a *Attempt) Promote() error {
	a.dir.promoting.Lock()
	defer a.dir.promoting.Unlock()
	return store.Local.Put(a.path, a.dir.ready())
}

// Drop removes whatever has not been promoted.
func (a *Attempt) Drop() error { return os.RemoveAll(a.path) }

// A stream is an open file behind a buffer and perhaps a compressor.
type stream struct {
	io.Writer
	encoder codec.Encoder
	buffer  *bufio.Writer
	file    *os.File
}

func createStream(path string, encoder codec.Encoder) (*stream, error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	s := &stream{encoder: encoder, buffer: bufio.NewWriterSize(file, writeSize), file: file}
	s.Writer = s.buffer
	if encoder != nil {
		encoder.Reset(s.buffer)
		s.Writer = encoder
	}
	return s, nil
}

func (s *stream) Close() error {
	var err error
	if s.encoder != nil {
		err = s.encoder.Close()
	}
	if err == nil {
		err = s.buffer.Flush()
	}
	return errors.Join(err, s.file.Close())
}
