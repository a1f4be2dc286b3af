package store

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/switchyard/switchyard/lib/internal/base/lazy"
)

// A Visit gets a file or folder by its path below the top of a walk.
type Visit func(name string, isDir bool) error

func (localFS) Walk(dir string, visit Visit) error {
	return filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == dir {
			return err
		}
		return visit(strings.TrimPrefix(name[len(dir):], "/"), entry.IsDir())
	})
}

func (h *hdfsFS) Walk(dir string, visit Visit) error {
	infos, err := h.List(dir)
	for _, info := range infos {
		if err == nil {
			err = visit(info.Name, info.Dir)
		}
		if err == nil && info.Dir {
			err = h.Walk(path.Join(dir, info.Name), func(name string, isDir bool) error { return visit(info.Name+"/"+name, isDir) })
		}
	}
	return err
}

var listLine = lazy.Regexp(`(?m)^([-dl])[-rwxtTsS]{9}.*? \d{4}-\d\d-\d\d \d\d:\d\d (.*)$`)

func (s *shellFS) Walk(dir string, visit Visit) error {
	out, err := s.run(s.ctx, "-ls", "-R", s.literal(dir))
	if err != nil {
		return err
	}
	for _, m := range listLine().FindAllStringSubmatch(string(out), -1) {
		_, _, listed := SplitURI(m[2])
		name, below := strings.CutPrefix(listed, strings.TrimSuffix(dir, "/")+"/")
		if !below {
			return fmt.Errorf("hadoop fs -ls listed %s for %s", m[2], s.URI(dir))
		}
		if err := visit(name, m[1] == "d"); err != nil {
			return err
		}
	}
	return nil
}

func (localFS) Rename(from, to string) error { return os.Rename(from, to) }

func (h *hdfsFS) Rename(from, to string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(h.ctx), 2*time.Minute)
	defer cancel()
	return h.rename(ctx, from, to)
}

func (s *shellFS) Rename(from, to string) error {
	_, err := s.run(context.WithoutCancel(s.ctx), "-mv", s.literal(from), s.URI(to))
	return err
}

// Within reports whether a folder is the folder top or lies below it, by whatever names they are reached.
func Within(system FS, folder string, topSystem FS, top string) bool {
	if IsLocal(system) || IsLocal(topSystem) {
		return IsLocal(system) && IsLocal(topSystem) && withinLocal(folder, top)
	}
	if !strings.HasPrefix(folder+"/", strings.TrimSuffix(top, "/")+"/") {
		return false
	}
	// One cluster may have several names, and two may have the same paths.
	one, err := system.Stat(top)
	other, otherErr := topSystem.Stat(top)
	return system == topSystem || err == nil && otherErr == nil && one.Version == other.Version
}

func withinLocal(folder, top string) bool {
	topInfo, err := os.Stat(top)
	if err == nil {
		folder, err = filepath.EvalSymlinks(folder)
	}
	for last := ""; err == nil && folder != last; last, folder = folder, filepath.Dir(folder) {
		if info, err := os.Stat(folder); err == nil && os.SameFile(info, topInfo) {
			return true
		}
	}
	return false
}
