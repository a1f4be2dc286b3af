package local

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"

	"github.com/switchyard/switchyard/lib/internal/base/budget"
	"github.com/switchyard/switchyard/lib/internal/storage/input"
	"github.com/switchyard/switchyard/lib/internal/storage/store"
	"github.com/switchyard/switchyard/lib/internal/task"
)

// A piece is the work of one map task: a split of a file, or a range of a source.
type piece struct {
	input    int
	split    input.Split
	keyRange string
	// open, if it is set, is the split, which several pieces take turns to read.
	open *openSplit

	// What chaos does to the task.
	uncombined, retried bool
}

// SplitSizeProperty sets the size of a job's splits, in bytes.
const SplitSizeProperty = "mapreduce.input.fileinputformat.split.maxsize"

// listFiles returns the files of -input, and those that the job names.
func (r *Run) listFiles(resolver *store.Resolver) ([]task.InputFile, error) {
	listed, err := r.Job.List(resolver, r.Inputs, r.Properties)
	if err != nil {
		return nil, err
	}
	r.ruledOut = listed.RuledOut
	files, err := task.AssignFiles(listed.Files, r.Job.InputOf)
	if err != nil {
		return nil, err
	}
	named, err := r.Job.PathFiles(resolver, false)
	if files = append(files, named...); r.Overwrite {
		r.inputFolders = append(listed.Folders(), task.Folders(named)...)
	}
	return files, err
}

// plan lists the job's map tasks, in the order of their records.
func (r *Run) plan(ctx context.Context, files []task.InputFile) (_ []piece, err error) {
	var total int64
	for _, file := range files {
		total += file.Size
	}
	// Many splits to a core keep all cores busy to the end.
	size := min(max(total/int64(32*runtime.GOMAXPROCS(0)), 1<<20), 64<<20)
	var chaos *rand.Rand
	if r.Chaos != nil {
		chaos = rand.New(rand.NewPCG(*r.Chaos, 0)) //nolint:gosec // a schedule to replay, not a secret
		size = total/(10+chaos.Int64N(90)) + 1
	}
	if size, err = r.Properties.Int(SplitSizeProperty, size); err != nil {
		return nil, err
	}
	pieces, err := r.addRanges(ctx, filePieces(files, size))
	if err != nil {
		return nil, err
	}
	if required := r.requiredInput(); required >= 0 {
		// It goes first, and its keys then tell which of the other inputs' pairs matter.
		slices.SortStableFunc(pieces, func(a, b piece) int { return cmp.Compare(a.input^required, b.input^required) })
	}
	if chaos != nil {
		unsettle(pieces, chaos)
	} else if !r.Job.SerialMap {
		pieces = shareSplits(pieces, total, budget.Workers(r.Memory))
	}
	return pieces, r.checkEveryInputIsRead(pieces)
}

func (r *Run) requiredInput() int {
	return slices.IndexFunc(r.Job.Inputs, func(in task.Input) bool { return in.Required })
}

func (r *Run) newBloomFilter(pieces []piece) *task.BloomFilter {
	required := r.requiredInput()
	if required < 0 {
		return nil
	}
	tasks, bytes := 0, int64(0)
	for _, p := range pieces {
		if p.input == required {
			tasks, bytes = tasks+1, bytes+p.split.Length
		}
	}
	return task.NewBloomFilter(required, tasks, bytes, r.Memory)
}

func filePieces(files []task.InputFile, size int64) (pieces []piece) {
	for _, file := range files {
		for _, split := range input.Splits([]input.File{file.File}, size) {
			pieces = append(pieces, piece{input: file.Input, split: split})
		}
	}
	return pieces
}

func (r *Run) addRanges(ctx context.Context, pieces []piece) ([]piece, error) {
	for i, in := range r.Job.Inputs {
		if in.Source == nil {
			continue
		}
		ranges, err := in.Source.Ranges(ctx)
		if err != nil {
			return nil, fmt.Errorf("input %s: %w", r.Job.InputName(i), err)
		}
		for _, keyRange := range ranges {
			pieces = append(pieces, piece{input: i, keyRange: keyRange})
		}
	}
	return pieces, nil
}

// unsettle does what a cluster may: tasks end in any order, so values arrive in
// any order; some are not combined; and some run twice.
func unsettle(pieces []piece, chaos *rand.Rand) {
	chaos.Shuffle(len(pieces), func(i, j int) { pieces[i], pieces[j] = pieces[j], pieces[i] })
	for i := range pieces {
		pieces[i].uncombined, pieces[i].retried = chaos.IntN(2) == 0, chaos.IntN(4) == 0
	}
}

func (r *Run) checkEveryInputIsRead(pieces []piece) error {
	hasInput := slices.ContainsFunc(pieces, func(p piece) bool { return r.Job.Inputs[p.input].Path == "" })
	for i, in := range r.Job.Inputs {
		if hasInput && in.IsListed() && r.ruledOut[i] == "" && !slices.ContainsFunc(pieces, func(p piece) bool { return p.input == i }) {
			return fmt.Errorf("input %s has no files: none under -input matches %q", r.Job.InputName(i), in.Files)
		}
	}
	return nil
}
