package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/switchyard/switchyard/lib/internal/codec"
)

const (
	// writeSize is enough bytes to be worth opening a file for.
	writeSize = 64 << 10
	// maxBuffered bounds the rows held back by all of a Dir's Writers.
	maxBuffered = 8 << 20
	// maxEncoders is how many of a Dir's files are compressed as they grow. The
	// rest are compressed on Close, one at a time, since a compressor takes megabytes.
	maxEncoders = 6
)

// A Writer writes one partition's named files, for one goroutine at a time. It
// keeps no file open between calls, so any number of names fits any ulimit.
// Its first error sticks.
type Writer struct {
	dir     *Dir
	suffix  string
	files   map[string]*namedFile
	holding []*namedFile // those with a buffer
	err     error
}

// Partition returns the Writer of partition n. Call it once for each n.
func (d *Dir) Partition(n int) *Writer {
	return &Writer{dir: d, suffix: fmt.Sprintf("-r-%05d%s", n, d.suffix()), files: map[string]*namedFile{}}
}

// Write appends rows to the file NAME-r-0000n, which the first row creates. It
// keeps neither argument.
func (w *Writer) Write(name string, rows []byte) error {
	if w.err == nil && len(rows) > 0 {
		w.err = w.write(name, rows)
	}
	return w.err
}

func (w *Writer) write(name string, rows []byte) (err error) {
	file := w.files[name]
	if file == nil {
		if file, err = w.create(strings.Clone(name)); err != nil {
			return err
		}
	}
	if file.encoder != nil {
		_, err = file.encoder.Write(rows)
	} else {
		_, err = file.Write(rows)
	}
	if err == nil && w.dir.buffered.Load() > maxBuffered {
		return w.flush()
	}
	return err
}

func (w *Writer) create(name string) (*namedFile, error) {
	if err := CheckName(name); err != nil {
		return nil, err
	}
	if len(w.files) == MaxNames {
		return nil, fmt.Errorf("output name %q is past the limit of %d names for one reducer", name, MaxNames)
	}
	file := &namedFile{writer: w, name: name}
	// Exclusive creation is what notices a file system that ignores letter case.
	if err := createEmpty(file.path()); errors.Is(err, fs.ErrExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, fmt.Errorf("output name %q collides with another name's file or folder", name)
	} else if err != nil {
		return nil, err
	}
	w.files[name] = file
	if w.dir.codec == nil {
		return file, nil
	}
	if w.dir.encoders.Add(1) > maxEncoders {
		w.dir.encoders.Add(-1)
		return file, nil
	}
	var err error
	if file.encoder, err = w.dir.codec.NewEncoder(); err != nil {
		return nil, err
	}
	file.encoder.Reset(file)
	return file, nil
}

func createEmpty(path string) error {
	const flags = os.O_WRONLY | os.O_CREATE | os.O_EXCL
	file, err := os.OpenFile(path, flags, 0o666)
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.MkdirAll(filepath.Dir(path), 0o777); err == nil {
			file, err = os.OpenFile(path, flags, 0o666)
		}
	}
	if err != nil {
		return err
	}
	return file.Close()
}

// flush writes out and frees every buffer.
func (w *Writer) flush() error {
	for _, file := range w.holding {
		if err := file.appendToDisk(nil); err != nil {
			return err
		}
		w.dir.buffered.Add(-int64(cap(file.buffer)))
		file.buffer = nil
	}
	w.holding = w.holding[:0]
	return nil
}

// Close finishes the partition's files. They reach the output when the Dir is committed.
func (w *Writer) Close() error {
	if w.err == nil {
		w.err = w.finish()
	}
	w.files, w.holding = nil, nil
	return w.err
}

func (w *Writer) finish() error {
	var plain []*namedFile
	for _, file := range w.files {
		if file.encoder != nil {
			w.dir.encoders.Add(-1)
			if err := file.encoder.Close(); err != nil {
				return err
			}
		} else if w.dir.codec != nil {
			plain = append(plain, file)
		}
	}
	if err := w.flush(); err != nil || len(plain) == 0 {
		return err
	}
	encoder, err := w.dir.codec.NewEncoder()
	if err != nil {
		return err
	}
	for _, file := range plain {
		if err := compressInPlace(file.path(), filepath.Join(w.dir.scratch, "0", "compressing"+w.suffix), encoder); err != nil {
			return err
		}
	}
	return nil
}

func compressInPlace(path, temporary string, encoder codec.Encoder) error {
	plain, err := os.Open(path)
	if err != nil {
		return err
	}
	defer plain.Close()
	compressed, err := createStream(temporary, encoder)
	if err != nil {
		return err
	}
	_, err = io.Copy(compressed, plain)
	if err = errors.Join(err, compressed.Close()); err != nil {
		return err
	}
	return os.Rename(temporary, path)
}

// A namedFile is a file on disk and the bytes that are yet to be appended to it.
type namedFile struct {
	writer  *Writer
	name    string
	encoder codec.Encoder // if set, it writes to this namedFile
	buffer  []byte
}

func (f *namedFile) path() string { return f.writer.dir.ready() + "/" + f.name + f.writer.suffix }

func (f *namedFile) Write(p []byte) (int, error) {
	if len(f.buffer)+len(p) >= writeSize {
		return len(p), f.appendToDisk(p)
	}
	before := cap(f.buffer)
	f.buffer = append(f.buffer, p...)
	if grown := cap(f.buffer) - before; grown > 0 {
		f.writer.dir.buffered.Add(int64(grown))
		if before == 0 {
			f.writer.holding = append(f.writer.holding, f)
		}
	}
	return len(p), nil
}

// appendToDisk writes the buffer and then more.
func (f *namedFile) appendToDisk(more []byte) error {
	if len(f.buffer)+len(more) == 0 {
		return nil
	}
	file, err := os.OpenFile(f.path(), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	for _, p := range [...][]byte{f.buffer, more} {
		if len(p) > 0 && err == nil {
			_, err = file.Write(p)
		}
	}
	f.buffer = f.buffer[:0]
	return errors.Join(err, file.Close())
}
