package draft

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/switchyard/switchyard/lib/internal/base/progress"
	"github.com/switchyard/switchyard/lib/internal/format/partition"
	"github.com/switchyard/switchyard/lib/internal/format/record"
	"github.com/switchyard/switchyard/lib/internal/hadoop/streaming"
	"github.com/switchyard/switchyard/lib/internal/storage/input"
	"github.com/switchyard/switchyard/lib/internal/storage/store"
	"github.com/switchyard/switchyard/lib/internal/task"
)

// SampleProperty sets how many bytes of text are read, at most.
const SampleProperty = "switchyard.init.bytes"

const (
	defaultSample = 512 << 20
	// leastOfAFile keeps a sample from being made of the heads of a great many files.
	leastOfAFile = 4 << 20
)

// A survey reads the files of one Draft.
type survey struct {
	*Draft
	ctx    context.Context
	files  []input.File
	sample int64
}

var errNoRecord = errors.New("the input has no record from which to learn its columns")

// Of returns the Draft for some -input paths.
func Of(ctx context.Context, paths []string, properties streaming.Properties) (*Draft, error) {
	sample, err := properties.Int(SampleProperty, defaultSample)
	if err != nil {
		return nil, err
	}
	resolver := store.NewResolver(properties)
	defer resolver.Close()
	resolver.CancelWith(ctx)
	files, err := input.ListGuided(resolver, paths, properties, func(rel, _ string, isFolder bool) input.Visit {
		if isFolder && strings.Contains(rel, "=") {
			return input.Enter
		}
		return input.AsHadoop
	})
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(files, func(f input.File) bool { return !f.Rereadable() }); i >= 0 {
		return nil, fmt.Errorf("%s is a pipe or a device, and -init reads its input more than once; save it to a file", files[i].Name)
	}
	s := &survey{Draft: &Draft{Whole: true}, ctx: ctx, sample: max(sample, 1)}
	if s.files = slices.DeleteFunc(files, func(f input.File) bool { return f.Size == 0 }); len(s.files) == 0 {
		return nil, errNoRecord
	}
	if err := s.readColumns(); err != nil {
		return nil, err
	}
	if len(s.columns) == 0 {
		return nil, errNoRecord
	}
	s.readPartitions()
	return s.Draft, nil
}

func (s *survey) readColumns() error {
	if isColumnar, err := s.readSchemas(); isColumnar || err != nil {
		return err
	}
	file, head, err := s.firstHead()
	if err == nil {
		head, err = withoutFences(file, head)
	}
	switch {
	case err != nil:
		return err
	case jsonDocument().Match(head):
		return fmt.Errorf("%s is one JSON document, and a record must be one object on one line; convert it, as with: jq -c '.[]'", file.Name)
	case isJSONLines(head):
		err = s.readJSON()
	case isWebLog(head):
		s.declareWebLog(head)
		return nil
	default:
		err = s.readText(file, head)
	}
	if !s.Whole {
		s.Note("The types are a guess from a sample of about %s. If a later value is a code such as 0138, make its column text.", progress.Size(s.sample))
		s.Note("-D %s=N reads more.", SampleProperty)
	}
	return err
}

// withoutFences drops the Markdown code fences round a file's lines. It refuses a page that has more than the table.
func withoutFences(file input.File, head []byte) (table []byte, err error) {
	if written, err := file.Format(); written != "" || err != nil {
		return head, err
	}
	number, isFenced := 0, record.OpensWithFence(head)
	for line := range bytes.Lines(head) {
		switch number++; {
		case !record.IsFence(line) || bytes.Count(table, []byte(`"`))%2 == 1: // a quoted field may hold one
			table = append(table, line...)
		case !isFenced:
			return nil, fmt.Errorf("%s, line %d: this Markdown code fence has text above it, which could pass for records; "+
				"keep only the lines of the table", file.Name, number)
		}
	}
	return table, nil
}

var errEnough = errors.New("enough has been read")

// firstHead returns the first lines of the first file that has any.
func (s *survey) firstHead() (file input.File, head []byte, err error) {
	for _, file = range s.files {
		head = nil
		if _, err := s.eachLineOf(file, input.HeadSize, func(line []byte) { head = append(append(head, line...), '\n') }); err != nil {
			return file, nil, err
		}
		if len(bytes.TrimSpace(head)) > 0 {
			return file, head, nil
		}
	}
	return file, nil, errNoRecord
}

// eachLine reads the sample, which is spread over the files. end hears of each file's end, and whether that is its real one.
func (s *survey) eachLine(visit func(line []byte), end func(isWhole bool)) error {
	step, left, isSmall := 1, s.sample, s.isSmall()
	if !isSmall {
		step = len(s.files)/int(s.sample/leastOfAFile+1) + 1
	}
	s.Whole = step == 1
	for i := 0; i < len(s.files); i += step {
		limit := max(left/int64((len(s.files)-i+step-1)/step), 1)
		if isSmall { // only compressed files can then be cut short
			limit = max(left, 1)
		}
		isWhole, err := s.eachLineOf(s.files[i], limit, func(line []byte) { left -= int64(len(line)) + 1; visit(line) })
		if err != nil {
			return err
		}
		end(isWhole)
		s.Whole = s.Whole && isWhole
	}
	return nil
}

// eachLineOf visits the lines that start in so many bytes of a file, and reports whether those are all.
func (s *survey) eachLineOf(file input.File, limit int64, visit func(line []byte)) (isWhole bool, err error) {
	reader, err := file.Whole().Open()
	if err != nil {
		return false, fmt.Errorf("%s: %w", file.Name, err)
	}
	defer reader.Close()
	reader.Name = file.Name
	err = reader.Each(func(block []byte) error {
		for line := range bytes.Lines(block) {
			if limit <= 0 {
				return errEnough
			}
			limit -= int64(len(line))
			visit(line[:len(line)-1])
		}
		return context.Cause(s.ctx)
	})
	if errors.Is(err, errEnough) {
		return false, nil
	}
	return err == nil, err
}

// readPartitions declares the name=value folders that every file is in, and names the input after what holds them.
func (s *survey) readPartitions() {
	var guesses []*guess
	for i, file := range s.files {
		at := strings.LastIndexByte(file.URI, '/')
		table, folders := task.CutPartitions(file.URI[:at])
		if i == 0 {
			if s.name = nameAfter(file.URI[at+1:]); len(s.files) > 1 || len(folders) > 0 {
				s.name = nameAfter(table[strings.LastIndexByte(table, '/')+1:])
			}
		}
		for _, folder := range folders {
			name, value, ok := partition.Parse(folder)
			known := slices.IndexFunc(guesses, func(g *guess) bool { return strings.EqualFold(g.name, name) })
			if known < 0 && ok {
				known, guesses = len(guesses), append(guesses, &guess{name: name})
			}
			if ok {
				guesses[known].files++
			}
			if ok && !value.Absent {
				guesses[known].add(value.Text, plainOnly)
			}
		}
	}
	for _, g := range guesses {
		if g.files < len(s.files) {
			s.Note("Only some files are in a folder %s=..., so that is no partition.", g.name)
			continue
		}
		s.partitions = append(s.partitions, g.declare(&conventions{}))
		if i := slices.IndexFunc(s.columns, func(c declaration) bool { return strings.EqualFold(c.name, g.name) }); i >= 0 {
			s.columns[i] = declaration{name: skipped, comment: "the files' own " + g.name + ", which the partition replaces"}
		}
	}
}

// isSmall reports whether the files, as they are stored, are no more than a sample.
func (s *survey) isSmall() bool {
	var size int64
	for _, file := range s.files {
		size += file.Size
	}
	return size <= s.sample
}
