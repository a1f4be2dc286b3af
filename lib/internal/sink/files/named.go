package files

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// A namedFile is a file on disk and the bytes that are yet to be appended to it.
type namedFile struct {
	writer  *Writer
	name    string
	layout  *layout
	created bool
	waiting [][]byte // borrowed from the caller of Write

	// Rows go through one of these.
	buffer     []byte
	compressed *bufferedFile
}

func (f *namedFile) path() string {
	return f.writer.dir.ready() + "/" + f.name + f.writer.suffix + f.layout.suffix
}

func (f *namedFile) writeWaiting() (err error) {
	if !f.created {
		err = f.create()
	}
	for _, rows := range f.waiting {
		if err == nil {
			err = f.write(rows)
		}
	}
	clear(f.waiting)
	f.waiting = f.waiting[:0]
	return err
}

func (f *namedFile) create() (err error) {
	// Exclusive creation is what notices a file system that ignores letter case.
	if err := createEmpty(f.path()); errors.Is(err, fs.ErrExist) || errors.Is(err, syscall.ENOTDIR) {
		return fmt.Errorf("output name %q collides with another name's file or folder", f.name)
	} else if err != nil {
		return err
	}
	if f.created = true; f.layout.newEncoder != nil {
		f.compressed, err = f.writer.dir.compress(f.layout, appender(f.path()), maxEncoders)
	}
	if err != nil || len(f.layout.header) == 0 {
		return err
	}
	return f.write(f.layout.header)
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

func (f *namedFile) write(rows []byte) error {
	if f.compressed != nil {
		_, err := f.compressed.Write(rows)
		return err
	}
	if len(f.buffer)+len(rows) >= writeSize {
		buffered := f.buffer
		f.buffer = f.buffer[:0]
		return appendTo(f.path(), buffered, rows)
	}
	before := cap(f.buffer)
	f.buffer = append(f.buffer, rows...)
	if grown := cap(f.buffer) - before; grown > 0 {
		f.writer.dir.buffered.Add(int64(grown))
		if before == 0 {
			f.writer.hold(f)
		}
	}
	return nil
}

// flush writes out and frees the buffer.
func (f *namedFile) flush() error {
	buffered := f.buffer
	f.buffer = nil
	f.writer.dir.buffered.Add(-int64(cap(buffered)))
	return appendTo(f.path(), buffered, nil)
}

func appendTo(path string, first, second []byte) error {
	if len(first)+len(second) == 0 {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	for _, p := range [...][]byte{first, second} {
		if len(p) > 0 && err == nil {
			_, err = file.Write(p)
		}
	}
	return errors.Join(err, file.Close())
}

// An appender is the path of a file that is open only during each Write.
type appender string

func (a appender) Write(p []byte) (int, error) { return len(p), appendTo(string(a), p, nil) }

func (appender) Close() error { return nil }
