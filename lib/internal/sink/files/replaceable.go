package files

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/switchyard/switchyard/lib/internal/base/lazy"
	"github.com/switchyard/switchyard/lib/internal/storage/manifest"
	"github.com/switchyard/switchyard/lib/internal/storage/store"
)

var (
	unfinished = lazy.Regexp(`(^|/)_temporary(-\w+)?(/|$)`)
	// A checksum, or a copy under way, counts as the file that it belongs to.
	companion = lazy.Regexp(`^\.(.+)\.crc$|^(.+)\._COPYING_$`)
	partFile  = lazy.Regexp(`^part-([mr]-)?\d{5}`)
	markFile  = lazy.Regexp(`^(_SUCCESS$|_switchyard(\.|$))`)
)

// checkWrittenByJob refuses a folder unless it is one job's output, whole or not, and holds nothing else.
func checkWrittenByJob(system store.FS, dir string) error {
	// Files in folders only, with nothing beside them, are the work of other jobs.
	empty, hasOwnFiles := true, false
	err := system.Walk(dir, func(name string, isDir bool) error {
		atTop, base := !strings.Contains(name, "/"), companion().ReplaceAllString(path.Base(name), "$1$2")
		empty = false
		switch {
		case unfinished().MatchString(name):
		case isDir:
			return nil
		case markFile().MatchString(base) && !atTop:
			return fmt.Errorf("it holds %s, the output of another job", path.Dir(name))
		case !markFile().MatchString(base) && !partFile().MatchString(base) && !manifest.MayDescribe(base):
			return fmt.Errorf("it holds %s, which no job wrote", name)
		}
		hasOwnFiles = hasOwnFiles || atTop
		return nil
	})
	if err == nil && !empty && !hasOwnFiles {
		return errors.New("it holds only folders, and no sign that a job wrote it")
	}
	return err
}

// followLinks returns the local folder that a name leads to, which is the one to replace.
func followLinks(dir string) (string, error) {
	if _, err := os.Lstat(dir); errors.Is(err, fs.ErrNotExist) {
		return dir, nil
	}
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return "", err
	}
	var own, parent unix.Stat_t
	if unix.Stat(dir, &own) == nil && unix.Stat(filepath.Dir(dir), &parent) == nil && own.Dev != parent.Dev {
		return "", errors.New("it is a mount point, which cannot be renamed")
	}
	return dir, nil
}

// lock tells a live run's local folder from a killed one's. It lasts until the Dir or the process ends.
func (d *Dir) lock(dir string) error {
	if !store.IsLocal(d.fs) {
		return nil
	}
	d.locked, _ = os.OpenFile(dir, os.O_RDONLY|unix.O_DIRECTORY, 0) // there may be no folder yet
	if d.locked != nil && errors.Is(unix.Flock(int(d.locked.Fd()), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK) {
		return errors.New("another run is writing it")
	}
	return nil
}

func (d *Dir) unlock() {
	if d.locked != nil {
		_ = d.locked.Close() // it was only read
	}
}
