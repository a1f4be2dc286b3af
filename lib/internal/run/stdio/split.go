package stdio

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/switchyard/switchyard/lib/internal/storage/input"
	"github.com/switchyard/switchyard/lib/internal/storage/store"
	"github.com/switchyard/switchyard/lib/internal/task/marker"
)

const (
	inputFile   = "mapreduce.map.input.file"
	inputStart  = "mapreduce.map.input.start"
	inputLength = "mapreduce.map.input.length"
	inputPaths  = "mapreduce.input.fileinputformat.inputdir"
)

// ReadStdin lets read take a mapper's stdin, and returns which split of which
// file that was. It fails if the file is unfinished, or changes meanwhile.
func (p *Process) ReadStdin(ctx context.Context, read func(marker.Split) error) (marker.Split, error) {
	start, badStart := p.Properties.Int(inputStart, 0)
	length, badLength := p.Properties.Int(inputLength, 0)
	split := marker.Split{File: p.Properties.Get(inputFile), Start: start, Length: length}
	if err := cmp.Or(badStart, badLength, input.CheckFinished(cmp.Or(split.File, p.redirectedFile()))); err != nil {
		return split, err
	}
	format := p.inputFormat()
	if !p.InTask || split.File == "" {
		if err := p.noteRedirectedFile(); err != nil {
			return split, err
		}
		return split, read(split)
	}
	if format.joinsFiles() {
		if err := p.checkListing(ctx); err != nil {
			return split, err
		}
		return marker.Split{}, read(split)
	}
	before := p.stat(ctx, split.File)
	split.Version, split.Size = before.Version, before.Size
	err := read(split)
	// For a sequential file this would start a JVM, and Hadoop's stream notices a change itself.
	if before.Version != "" && !before.Sequential {
		if after := p.stat(ctx, split.File); after.Version != "" && after != before {
			return split, input.Changed(split.File)
		}
	}
	if !format.coversFiles() {
		split.Size = 0
	}
	return split, err
}

// redirectedFile returns the name of the file that is stdin, where the system tells it.
func (p *Process) redirectedFile() (name string) {
	if file, ok := p.Stdin.(*os.File); ok && file == os.Stdin {
		name, _ = os.Readlink("/proc/self/fd/0")
	}
	return name
}

// noteRedirectedFile is noteFile for a pipe's mapper that is about to read a whole file on stdin.
func (p *Process) noteRedirectedFile() error {
	name := p.redirectedFile()
	if p.InTask || !filepath.IsAbs(name) {
		return nil
	}
	resolver := store.NewResolver(p.Properties)
	defer resolver.Close()
	offset, badOffset := os.Stdin.Seek(0, io.SeekCurrent)
	file, badFile := input.Stat(resolver, store.Local.URI(name))
	which, badInput := p.whichInput()
	if offset == 0 && cmp.Or(badOffset, badFile, badInput) == nil {
		return p.noteFile(file, which)
	}
	return nil
}

// stdinFolder returns the URI of the folder that holds that file, if there is one.
func (p *Process) stdinFolder() []string {
	if name := p.redirectedFile(); filepath.IsAbs(name) {
		return []string{store.Local.URI(filepath.Dir(name))}
	}
	return nil
}

// look lets a task look at its input, but not for long: Hadoop can read file systems that it cannot.
func (p *Process) look(ctx context.Context, at func(*store.Resolver)) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	resolver := store.NewResolver(p.Properties)
	defer resolver.Close()
	resolver.CancelWith(ctx)
	at(resolver)
}

// stat describes a file, or returns nothing if the task cannot reach it.
func (p *Process) stat(ctx context.Context, uri string) (info store.Info) {
	p.look(ctx, func(resolver *store.Resolver) {
		if system, path, err := resolver.Resolve(uri); err == nil {
			info, _ = system.Stat(path)
		}
	})
	return info
}

// checkListing has the first task check all the job's files, since none is told which it has.
func (p *Process) checkListing(ctx context.Context) error {
	var files []input.File
	if p.Properties.Get("mapreduce.task.partition") == "0" {
		p.look(ctx, func(resolver *store.Resolver) {
			files, _ = input.List(resolver, []string{p.Properties.Get(inputPaths)}, p.Properties)
		})
	}
	seen := map[string]bool{}
	for _, file := range files {
		if seen[file.URI] {
			return marker.ReadTwice(file.URI)
		}
		if err := input.CheckFinished(file.URI); err != nil {
			return err
		}
		seen[file.URI] = true
	}
	return nil
}

// FileProperties returns the variables by which Hadoop would tell a mapper that it reads a whole file.
func FileProperties(file input.File) map[string]string {
	return map[string]string{inputFile: file.URI, inputStart: "0", inputLength: fmt.Sprint(file.Size)}
}
