package input

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"

	"github.com/switchyard/switchyard/lib/internal/base/tempdir"
	"github.com/switchyard/switchyard/lib/internal/storage/store"
)

// A randomAccess is what the tasks that read one file at any offset have open.
type randomAccess struct {
	mu      sync.Mutex
	holders int
	local   *os.File // the file itself, or a copy of a sequential one
	idle    []cursor // of a file that is elsewhere; the oldest comes first
}

// A cursor is a file that is open at an offset. A column is read from start to end, so it keeps finding its own.
type cursor struct {
	io.ReadCloser
	offset int64
}

const maxIdleCursors = 16

// Hold keeps open what ReadAt opens, until all who hold the file have released it.
func (f File) Hold() (release func()) {
	r := f.random
	r.mu.Lock()
	defer r.mu.Unlock()
	r.holders++
	return sync.OnceFunc(func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.holders--; r.holders > 0 {
			return
		}
		for _, s := range r.idle {
			_ = s.Close() // it was only read
		}
		if r.local != nil {
			_ = r.local.Close()
		}
		r.local, r.idle = nil, nil
	})
}

// Is reports whether two Files come from one entry of a listing.
func (f File) Is(other File) bool { return f.random == other.random }

// ReadAt reads the stored bytes of a file that is held. It is safe for concurrent use.
func (f File) ReadAt(p []byte, offset int64) (n int, err error) {
	local, s, err := f.takeCursor(offset)
	switch {
	case err != nil:
		return 0, err
	case local != nil:
		return local.ReadAt(p, offset)
	case s.ReadCloser == nil:
		if s.ReadCloser, err = f.fs.Open(f.path, offset); err != nil {
			return 0, err
		}
	}
	if n, err = io.ReadFull(s, p); errors.Is(err, io.ErrUnexpectedEOF) {
		err = io.EOF
	}
	if s.offset = offset + int64(n); err != nil || s.offset == f.Size {
		_ = s.Close()
	} else {
		f.random.keep(s)
	}
	return n, err
}

// takeCursor returns a local file, or else an idle cursor at the offset, if there is one.
func (f File) takeCursor(offset int64) (local *os.File, s cursor, err error) {
	r := f.random
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case r.local != nil:
	case f.sequential:
		r.local, err = f.download()
	case store.IsLocal(f.fs):
		r.local, err = os.Open(f.path)
	}
	if i := slices.IndexFunc(r.idle, func(s cursor) bool { return s.offset == offset }); i >= 0 {
		s = r.idle[i]
		r.idle = slices.Delete(r.idle, i, i+1)
	}
	return r.local, s, err
}

func (r *randomAccess) keep(s cursor) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.idle = append(r.idle, s); len(r.idle) > maxIdleCursors {
		_ = r.idle[0].Close()
		r.idle = slices.Delete(r.idle, 0, 1)
	}
}

// download copies a file that can only be read from its start to one that has no name.
func (f File) download() (*os.File, error) {
	from, err := f.fs.Open(f.path, 0)
	if err != nil {
		return nil, err
	}
	defer from.Close()
	to, err := tempdir.File()
	if err != nil {
		return nil, err
	}
	if _, err := io.Copy(to, from); err != nil {
		return nil, errors.Join(fmt.Errorf("copying it to $TMPDIR: %w", err), to.Close())
	}
	return to, nil
}
