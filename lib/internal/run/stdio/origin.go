package stdio

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
	"sync"

	"github.com/switchyard/switchyard/lib/internal/storage/codec"
	"github.com/switchyard/switchyard/lib/internal/storage/input"
	"github.com/switchyard/switchyard/lib/internal/storage/manifest"
	"github.com/switchyard/switchyard/lib/internal/storage/store"
	"github.com/switchyard/switchyard/lib/internal/task"
	"github.com/switchyard/switchyard/lib/internal/task/marker"
)

// whichInput returns the input that the mapper's stdin belongs to.
func (p *Process) whichInput() (int, error) {
	uri := p.Properties.Get(inputFile)
	if p.Source != "" || uri == "" || len(p.Job.Inputs) == 1 && p.Job.Inputs[0].Source != nil {
		return p.Job.InputNamed(p.Source)
	}
	if input, isList := p.listedInput(uri); isList {
		return input, nil
	}
	if p.inputFormat().joinsFiles() && (len(p.Job.Inputs) > 1 || p.Job.Inputs[0].Files != "") {
		return 0, p.hiddenEnds("remove -inputformat")
	}
	return p.Job.InputOf(belowInputPath(uri, p.Properties.Get(inputPaths)), uri)
}

// belowInputPath returns a file's path from the last part of the -input path
// that it was found by, as input.File's Rel is.
func belowInputPath(uri, roots string) string {
	parts := pathParts(uri)
	depth := 1
	// Hadoop joins the paths by commas, and escapes those within them.
	for root := range strings.SplitSeq(strings.ReplaceAll(roots, `\,`, "?"), ",") {
		if rootParts := pathParts(root); len(rootParts) > depth && leadsTo(rootParts, parts) {
			depth = len(rootParts)
		}
	}
	return strings.Join(parts[depth-1:], "/")
}

func pathParts(uri string) []string {
	_, _, p := store.SplitURI(uri)
	return strings.Split(strings.Trim(p, "/"), "/")
}

func leadsTo(globs, parts []string) bool {
	if len(globs) > len(parts) {
		return false
	}
	for i, glob := range globs {
		if ok, _ := path.Match(glob, parts[i]); !ok && glob != parts[i] && !strings.Contains(glob, "{") {
			return false
		}
	}
	return true
}

// origin describes the lines that feed reads. For a pipe the split is empty.
func (p *Process) origin(feed *task.Feed, resolver *store.Resolver, split marker.Split) task.Origin {
	own, full := feed.Head()
	origin := task.Origin{Name: "stdin", Head: func() (task.Head, error) { return task.Head{Lines: own}, nil }}
	uri, start, length := split.File, split.Start, split.Length
	if uri == "" {
		return origin
	}
	origin.File, origin.Name, origin.URI = uri, uri, uri
	if start > 0 {
		origin.Name = fmt.Sprintf("%s, split %d+%d", uri, start, length)
	}
	if len(p.Files) > 0 || !p.inputFormat().readsText() {
		return origin
	}
	origin.Split = sync.OnceValues(func() (*input.Split, error) {
		file, err := input.Stat(resolver, uri)
		switch {
		case start == 0 && errors.Is(err, fs.ErrNotExist):
			return nil, nil
		case start == 0 && length >= file.Size && errors.Is(err, codec.ErrUnreadable): // Hadoop has decompressed all of it
			return nil, nil
		case err != nil:
			return nil, fmt.Errorf("reading the file's first or last lines, which say how to read the rest: %w", err)
		}
		return &input.Split{File: file, Start: start, Length: length}, nil
	})
	origin.Stored = origin.Split
	if manifest.MayDescribe(uri) {
		origin.Format = func() (string, error) {
			part, err := origin.Split()
			if part == nil {
				return "", err
			}
			return part.File.Format()
		}
	}
	if start == 0 && full {
		return origin
	}
	origin.Head = sync.OnceValues(func() (task.Head, error) {
		part, err := origin.Split()
		if part == nil || start == 0 && part.File.Size <= length {
			return task.Head{Lines: own}, err
		}
		return feed.HeadOf(*part)()
	})
	return origin
}
