package stdio

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/switchyard/switchyard/lib/internal/storage/input"
	"github.com/switchyard/switchyard/lib/internal/storage/store"
	"github.com/switchyard/switchyard/lib/internal/task"
)

// ReadFiles gives read each file that the mapper's arguments name, and returns the inputs that it has covered.
func (p *Process) ReadFiles(read func(task.InputFile, *input.Reader) error) (inputs []int, err error) {
	if p.InTask {
		return nil, errors.New("every task of a Hadoop job would read the mapper's files again; give them to -input instead")
	}
	resolver := store.NewResolver(p.Properties)
	defer resolver.Close()
	listed, err := p.Job.List(resolver, patterns(p.Files), p.Properties)
	if err != nil {
		return nil, err
	}
	files, err := task.AssignFiles(listed.Files, p.inputOfFile)
	if err != nil {
		return nil, err
	}
	p.markers.NoteFolders(listed.Folders()...)
	inputs = slices.Sorted(maps.Keys(listed.RuledOut))
	for _, file := range files {
		reader, err := file.Whole().Open()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.Name, err)
		}
		err = read(file, reader)
		_ = reader.Close() // it was only read
		if err := cmp.Or(file.CheckUnchanged(), err); err != nil {
			return nil, err
		}
		if err := p.noteFile(file.File, file.Input); err != nil {
			return nil, err
		}
		if !slices.Contains(inputs, file.Input) {
			inputs = append(inputs, file.Input)
		}
	}
	if len(inputs) == 0 {
		return p.emptyInputs(), nil
	}
	return inputs, nil
}

// noteFile lets a pipe's reducer notice a file that another of its mappers has read too.
func (p *Process) noteFile(file input.File, which int) error {
	if file.Size == 0 || !file.Rereadable() {
		return nil
	}
	return p.markers.NoteFile(file.Name, file.Identity(), file.Version(), p.Job.InputName(which), p.Variant)
}

// patterns writes arguments as -input takes them. The shell may have expanded
// a glob already, to names that hold commas or brackets, or that a glob would pass over.
func patterns(args []string) (all []string) {
	for _, arg := range args {
		if _, err := os.Lstat(arg); err != nil {
			all = append(all, arg)
		} else if abs, _ := filepath.Abs(arg); len(args) == 1 || !input.Hidden(filepath.Base(abs)) {
			all = append(all, input.Literal(arg))
		}
	}
	if len(all) == 0 {
		return args // for List to explain
	}
	return all
}

func (p *Process) inputOfFile(rel, name string) (int, error) {
	if p.Source == "" {
		return p.Job.InputOf(rel, name)
	}
	which, err := p.Job.InputNamed(p.Source)
	if err == nil && p.Job.Inputs[which].Source != nil {
		err = fmt.Errorf("input %s is a table, not files; the mapper reads its ranges on stdin", p.Source)
	}
	return which, err
}

// emptyInputs returns the inputs that an empty folder stands for.
func (p *Process) emptyInputs() (inputs []int) {
	for i, in := range p.Job.Inputs {
		if in.IsListed() && (p.Source == "" || p.Source == p.Job.InputName(i)) {
			inputs = append(inputs, i)
		}
	}
	return inputs
}
