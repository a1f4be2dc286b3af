// Package tempdir makes a run's files and folders in $TMPDIR, and removes those that a killed run left.
//
// A run holds a lock on its folder, which the system releases however the process
// ends. That works across containers too, where a process id would mean nothing.
package tempdir

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/switchyard/switchyard/lib/internal/base/lazy"
)

const prefix = "switchyard-tmp-"

var ownName = lazy.Regexp(`^` + prefix + `\d+$`)

// File returns a file that has no name, so that it vanishes when it is closed.
func File() (*os.File, error) {
	f, err := os.CreateTemp("", prefix)
	if err != nil {
		return nil, err
	}
	if err := os.Remove(f.Name()); err != nil && !errors.Is(err, fs.ErrNotExist) { // Sweep may come first
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// A Dir is a private folder that Sweep leaves alone while this process lives.
type Dir struct {
	Path string // absolute
	lock *os.File
}

// New makes a Dir, which the caller must Remove.
func New() (*Dir, error) {
	parent, err := filepath.Abs(os.TempDir())
	for err == nil {
		var d Dir
		if d.Path, err = os.MkdirTemp(parent, prefix); err != nil {
			break
		}
		if d.lock, err = os.Open(d.Path); err == nil {
			_ = unix.Flock(int(d.lock.Fd()), unix.LOCK_EX) // where this fails, so does Sweep's lock
			if _, err = os.Lstat(d.Path); err == nil {
				return &d, nil
			}
			_ = d.lock.Close()
		}
		if errors.Is(err, fs.ErrNotExist) {
			err = nil // another run swept it before it was locked
		}
	}
	return nil, err
}

// Remove removes the folder and all that is in it.
func (d *Dir) Remove() error {
	defer d.lock.Close()
	return RemoveAll(d.Path)
}

// Sweep removes what this user's dead runs have left. What it cannot remove stays for the next run.
func Sweep() {
	entries, _ := os.ReadDir(os.TempDir())
	for _, entry := range entries {
		if ownName().MatchString(entry.Name()) {
			removeIfDead(filepath.Join(os.TempDir(), entry.Name()))
		}
	}
}

func removeIfDead(path string) {
	f, err := os.OpenFile(path, os.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0)
	if err != nil {
		return
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	if ok && int(stat.Uid) == os.Geteuid() && unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB) == nil {
		_ = RemoveAll(path)
	}
}

// RemoveAll is os.RemoveAll that also removes folders which a task made read-only.
func RemoveAll(root string) error {
	if os.RemoveAll(root) == nil {
		return nil
	}
	_ = filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	return os.RemoveAll(root)
}
