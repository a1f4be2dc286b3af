package files

import (
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"

	"github.com/switchyard/switchyard/lib/internal/storage/store"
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
	file, err := os.Create(filepath.Join(a.path, name+a.dir.tsv.suffix))
	if err != nil {
		return nil, err
	}
	if a.dir.codec == nil {
		return newBufferedFile(file, nil), nil
	}
	compressed, err := a.dir.compress(a.dir.tsv, file, math.MaxInt64)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return compressed, nil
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
