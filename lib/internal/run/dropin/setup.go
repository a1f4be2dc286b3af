package dropin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/switchyard/switchyard/lib/internal/base/progress"
	"github.com/switchyard/switchyard/lib/internal/hadoop/jobconf"
	"github.com/switchyard/switchyard/lib/internal/run/dropin/chaos"
	"github.com/switchyard/switchyard/lib/internal/run/dropin/workdir"
	"github.com/switchyard/switchyard/lib/internal/sink/files"
	"github.com/switchyard/switchyard/lib/internal/storage/input"
	"github.com/switchyard/switchyard/lib/internal/storage/store"
)

// execute sets a job up, runs it and takes it down again.
func (r *run) execute(ctx context.Context, stdout, stderr io.Writer) (err error) {
	r.log = progress.Start(stderr)
	defer r.log.Stop()
	for _, name := range r.job.Overruled {
		r.warn("-"+name, "-%s is given more than once; as on Hadoop, only the first counts", name)
	}
	resolver := store.NewResolver(r.props)
	defer resolver.Close()
	resolver.CancelWith(ctx)

	if r.stage, err = workdir.New(); err != nil {
		return err
	}
	defer func() {
		if err := r.stage.Close(); err != nil {
			r.warn("cleanup", "%v", err)
		}
	}()
	if err := r.prepareCommands(resolver); err != nil {
		return err
	}
	if err := r.cutInput(resolver); err != nil {
		return LaunchError{err}
	}
	if err := r.createOutput(resolver); err != nil {
		return err
	}
	if err = r.describeJob(resolver, stdout); err == nil {
		err = r.runTasks(ctx)
	}
	return r.finish(ctx, err)
}

func (r *run) createOutput(resolver *store.Resolver) (err error) {
	if !r.job.Overwrite {
		if r.output, err = files.Create(resolver, r.job.Output, r.props); errors.Is(err, fs.ErrExist) {
			return LaunchError{err}
		}
		return err
	}
	if r.output, err = files.Replace(resolver, r.job.Output, r.props); err != nil {
		return LaunchError{err}
	}
	if err := r.output.Spare(r.usedFolders(resolver)); err != nil {
		return LaunchError{errors.Join(err, r.output.Abort())}
	}
	return nil
}

// usedFolders returns the folders of the input and of the shipped files.
func (r *run) usedFolders(resolver *store.Resolver) []string {
	var used []input.File
	for _, split := range r.splits {
		used = append(used, split.File)
	}
	var folders []string
	for _, spec := range slices.Concat(r.job.Files, r.job.Archives) {
		uri, _, _ := strings.Cut(spec, "#")
		if file, err := input.Stat(resolver, uri); err == nil {
			used = append(used, file)
		} else {
			folders = append(folders, uri)
		}
	}
	return append(folders, input.Folders(used)...)
}

func newRun(job *jobconf.Job) (*run, error) {
	// A new id for each run: tasks that load a database take it as the load's name.
	r := &run{job: job, id: fmt.Sprintf("local%d_0001", rand.Int64()), seed: chaos.Seed(job.ChaosSeed)}
	job.Conf.Set("mapreduce.job.id", "job_"+r.id)
	r.props = job.Conf.Properties()
	var err error
	if r.plan, err = newPlan(job, r.props); err != nil {
		return nil, err
	}
	s, cores := &settings{Properties: r.props}, int64(runtime.GOMAXPROCS(0))
	r.mapSlots = int(s.number("mapreduce.local.map.tasks.maximum", cores, 1))
	r.reduceSlots = int(s.number("mapreduce.local.reduce.tasks.maximum", cores, 1))
	r.keepFinished = s.number("mapreduce.fileoutputcommitter.algorithm.version", 2, 1) > 1 && !job.Overwrite
	r.counterLimits = newCounterLimits(s, r.mapOnly())
	return r, s.err()
}

// prepareCommands ships the job's files and finds its programs.
func (r *run) prepareCommands(resolver *store.Resolver) error {
	for _, file := range r.job.Files {
		if err := r.stage.ShipFile(resolver, file); err != nil {
			return err
		}
	}
	for _, archive := range r.job.Archives {
		if err := r.stage.ShipArchive(resolver, archive); err != nil {
			return err
		}
	}
	var mapErr, combineErr, reduceErr error
	r.mapStep, mapErr = r.newStep("mapper", r.mapper)
	r.combineStep, combineErr = r.newStep("combiner", r.combiner)
	r.reduceStep, reduceErr = r.newStep("reducer", r.reducer)
	return errors.Join(mapErr, combineErr, reduceErr)
}

// newStep returns nil for a step with no command.
func (r *run) newStep(name, text string) (*stepCommand, error) {
	words := jobconf.SplitCommand(text)
	if len(words) == 0 {
		return nil, nil
	}
	program, isUnshipped, err := r.stage.Program(words[0], r.job.Programs)
	if err != nil {
		return nil, fmt.Errorf("-%s: %w", name, err)
	}
	args, unshipped := r.stage.Lend(words[1:])
	if isUnshipped {
		unshipped = append(unshipped, words[0])
	}
	for _, file := range unshipped {
		r.warn(file, "the %s uses %s, which a cluster's tasks get only from -files", name, file)
	}
	return &stepCommand{name: name, text: text, args: append([]string{program}, args...)}, nil
}

// localBlockSize is the default of fs.local.block.size.
const localBlockSize = 32 << 20

// cutInput makes the splits, in the order of their map tasks: largest first.
func (r *run) cutInput(resolver *store.Resolver) error {
	inputs, err := input.List(resolver, r.job.Inputs, r.props)
	if err != nil {
		return err
	}
	for _, file := range inputs {
		r.inputSize += file.Size
	}
	s := &settings{Properties: r.props}
	blockSize := s.number("fs.local.block.size", localBlockSize, 1)
	minSize := s.number("mapreduce.input.fileinputformat.split.minsize", 0, 0)
	for _, file := range inputs {
		// Hadoop's local runner aims at one map, whatever mapreduce.job.maps says.
		size := max(minSize, min(r.inputSize, cmp.Or(file.BlockSize, blockSize)), 1)
		if r.job.Chaos {
			size = max(minSize, r.seed.SplitSize(r.inputSize, size))
		}
		splits := input.Splits([]input.File{file}, size)
		if r.linesPerMap > 0 {
			if splits, err = input.LineSplits(file, r.linesPerMap); err != nil {
				return fmt.Errorf("%s: %w", file.Name, err)
			}
		}
		r.splits = append(r.splits, splits...)
	}
	slices.SortStableFunc(r.splits, func(a, b input.Split) int { return cmp.Compare(b.Length, a.Length) })
	return s.err()
}

// describeJob adds the properties that Hadoop sets when a job is submitted.
func (r *run) describeJob(resolver *store.Resolver, stdout io.Writer) error {
	inputDirs, err := qualify(resolver, r.job.Inputs)
	if err != nil {
		return err
	}
	conf := r.job.Conf
	conf.Set("mapreduce.input.fileinputformat.inputdir", inputDirs)
	conf.Set("mapreduce.output.fileoutputformat.outputdir", r.output.URI())
	conf.Set("mapreduce.job.maps", strconv.Itoa(len(r.splits)))
	if dir, err := os.Getwd(); err == nil {
		conf.Set("mapreduce.job.working.dir", store.Local.URI(dir))
	}
	if r.job.Verbose {
		for _, name := range slices.Sorted(maps.Keys(conf)) {
			fmt.Fprintf(stdout, "%s=%s\n", name, conf[name])
		}
	}
	return nil
}

// qualify writes the -input paths as Hadoop does: URIs, with commas between
// them and a backslash before any comma or backslash inside one.
func qualify(resolver *store.Resolver, inputs []string) (string, error) {
	escaper := strings.NewReplacer(`\`, `\\`, ",", `\,`)
	var uris []string
	for _, list := range inputs {
		for _, pattern := range input.SplitList(list) {
			system, path, err := resolver.Resolve(pattern)
			if err != nil {
				return "", err
			}
			uris = append(uris, escaper.Replace(system.URI(path)))
		}
	}
	return strings.Join(uris, ","), nil
}
