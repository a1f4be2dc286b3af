package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/switchyard/switchyard/lib/internal/base/lazy"
)

// shellFS reaches any of Hadoop's file systems through `hadoop fs`. Each call
// starts a JVM, so a whole tree is put at once.
type shellFS struct {
	ctx             context.Context // the Resolver's
	newScratch      func() (string, error)
	conf            settings
	root, authority string
}

func (s *shellFS) URI(path string) string {
	if s.authority == "" {
		return strings.TrimSuffix(s.root, "//") + path
	}
	return s.root + path
}

var globSyntax = lazy.Regexp(`[\\*?\[\]{}]`)

// literal keeps the shell from taking an existing path for a glob.
func (s *shellFS) literal(path string) string {
	return s.URI(globSyntax().ReplaceAllString(path, `\$0`))
}

func (s *shellFS) Stat(path string) (Info, error) {
	infos, err := s.stat(s.literal(path))
	if err != nil {
		return Info{}, err
	}
	if len(infos) != 1 {
		return Info{}, fmt.Errorf("hadoop fs -stat described %d files for %s", len(infos), s.URI(path))
	}
	return infos[0], nil
}

func (s *shellFS) List(dir string) ([]Info, error) {
	infos, err := s.stat(strings.TrimSuffix(s.literal(dir), "/") + "/*")
	if errors.Is(err, fs.ErrNotExist) { // or is it only empty?
		_, err = s.Stat(dir)
	}
	slices.SortFunc(infos, func(a, b Info) int { return cmp.Compare(a.Name, b.Name) })
	return infos, err
}

// Slashes delimit statLine because no name holds one, and some set-ups log to stdout.
var statLine = lazy.Regexp(`(?m)^/(directory|regular file|symlink)/(\d+)/(\d+)/(-?\d+)/([^/]*)/$`)

func (s *shellFS) stat(glob string) ([]Info, error) {
	out, err := s.run(s.ctx, "-stat", "/%F/%b/%o/%Y/%n/", glob)
	if err != nil {
		return nil, err
	}
	var infos []Info
	for _, m := range statLine().FindAllStringSubmatch(string(out), -1) {
		size, sizeErr := strconv.ParseInt(m[2], 10, 64)
		blockSize, blockErr := strconv.ParseInt(m[3], 10, 64)
		if err := errors.Join(sizeErr, blockErr); err != nil {
			return nil, err
		}
		infos = append(infos, Info{Name: m[5], Size: size, BlockSize: blockSize, Dir: m[1] == "directory", Sequential: true, Version: m[4]})
	}
	return infos, nil
}

func (s *shellFS) Open(path string, offset int64) (io.ReadCloser, error) {
	ctx, cancel := context.WithCancel(s.ctx)
	r := &shellReader{cancel: cancel}
	var err error
	if r.call, err = s.command(ctx, "-cat", s.literal(path)); err == nil {
		r.stdout, err = r.call.StdoutPipe()
	}
	if err == nil {
		err = r.call.Start()
	}
	if err != nil {
		cancel()
		return nil, err
	}
	if _, err := io.CopyN(io.Discard, r, offset); err != nil && !errors.Is(err, io.EOF) {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// A shellReader ends well only if its command does.
type shellReader struct {
	call   *shellCall
	stdout io.ReadCloser
	cancel context.CancelFunc
	end    error
}

func (r *shellReader) Read(p []byte) (int, error) {
	if r.end != nil {
		return 0, r.end
	}
	n, err := r.stdout.Read(p)
	if errors.Is(err, io.EOF) {
		r.end = cmp.Or(r.call.explain(r.call.Wait()), io.EOF)
		return n, r.end
	}
	return n, err
}

func (r *shellReader) Close() error {
	r.cancel()
	if r.end == nil {
		r.end = fs.ErrClosed
		_ = r.stdout.Close() // stops a JVM that a wrapper script left running
		_ = r.call.Wait()    // it was killed
	}
	return nil
}

// writable refuses a destination that the shell could take for a glob: it has
// no escape for a path that does not exist yet.
func (s *shellFS) writable(dir string) error {
	if globSyntax().MatchString(dir) {
		return fmt.Errorf(`%s is written through hadoop fs, so its name cannot hold any of \*?[]{}`, s.URI(dir))
	}
	return nil
}

func (s *shellFS) Mkdir(dir string) error {
	if err := s.writable(dir); err != nil {
		return err
	}
	_, err := s.run(s.ctx, "-mkdir", s.URI(dir))
	if errors.Is(err, fs.ErrNotExist) {
		_, err = s.run(s.ctx, "-mkdir", "-p", s.URI(dir))
	}
	return err
}

func (s *shellFS) Scratch(string) (string, error) { return s.newScratch() }

// Put gives the local folder dir's name and puts it into dir's parent, which is
// the shell's one way to merge a tree without an argument for each entry.
func (s *shellFS) Put(local, dir string) (err error) {
	if err := s.writable(dir); err != nil {
		return err
	}
	holder, err := os.MkdirTemp(filepath.Dir(local), "put-")
	if err != nil {
		return err
	}
	renamed := filepath.Join(holder, path.Base(dir))
	if err := os.Rename(local, renamed); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.Rename(renamed, local), os.Remove(holder)) }()

	// With the final slash, a missing parent is an error and not the copy's new name.
	parent := strings.TrimSuffix(s.URI(path.Dir(dir)), "/") + "/"
	if err = s.putTree(renamed, parent); errors.Is(err, fs.ErrNotExist) {
		if _, err = s.run(s.ctx, "-mkdir", "-p", parent); err == nil {
			err = s.putTree(renamed, parent)
		}
	}
	return err
}

// putTree uploads on several threads where that pays, and where Hadoop is new enough to have -t.
func (s *shellFS) putTree(local, parent string) error {
	source := (&url.URL{Scheme: "file", Path: local}).String()
	if hasManyFiles(local) {
		_, err := s.run(s.ctx, "-put", "-f", "-t", strconv.Itoa(uploaders), source, parent)
		if err == nil || !strings.Contains(err.Error(), "Illegal option -t") {
			return err
		}
	}
	_, err := s.run(s.ctx, "-put", "-f", source, parent)
	return err
}

func hasManyFiles(dir string) bool {
	const many = 100
	n := 0
	_ = filepath.WalkDir(dir, func(string, fs.DirEntry, error) error { // the put will report what cannot be read
		if n++; n == many {
			return fs.SkipAll
		}
		return nil
	})
	return n == many
}

func (s *shellFS) RemoveAll(path string) error {
	_, err := s.run(context.WithoutCancel(s.ctx), "-rm", "-r", "-f", "-skipTrash", s.literal(path))
	return err
}

func (s *shellFS) run(ctx context.Context, args ...string) ([]byte, error) {
	call, err := s.command(ctx, args...)
	if err != nil {
		return nil, err
	}
	out, err := call.Output()
	return out, cmp.Or(ctx.Err(), call.explain(err))
}
