package submit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/switchyard/switchyard/lib/internal/base/lazy"
	"github.com/switchyard/switchyard/lib/internal/base/progress"
	"github.com/switchyard/switchyard/lib/internal/base/tempdir"
	"github.com/switchyard/switchyard/lib/internal/hadoop/streaming"
	"github.com/switchyard/switchyard/lib/internal/sink"
	"github.com/switchyard/switchyard/lib/internal/sink/files"
	"github.com/switchyard/switchyard/lib/internal/sink/result"
	"github.com/switchyard/switchyard/lib/internal/storage/store"
	"github.com/switchyard/switchyard/lib/internal/task"
)

// A Run is one run of a job on Hadoop. Its paths mean what they do to Hadoop.
type Run struct {
	Name       string
	Properties streaming.Properties
	// InputFolders returns the URIs of the folders that hold the input.
	InputFolders func(*store.Resolver) ([]string, error)
	// Spared are more folders, as URIs, that the output must not replace.
	Spared []string
	// Output may be empty, if all rows go to tables.
	Output    string
	Overwrite bool
	// Outputs are those that the job declares, in order.
	Outputs []*sink.Output
	// Reports means that the reducer is Switchyard's, and so leaves a result.
	Reports bool
	MapOnly bool
	// Describe returns the steps, once their places are known.
	Describe func(Places) (*Steps, error)
	Stderr   io.Writer

	client   *client
	meter    *progress.Meter
	attempts *attempts
	counters streaming.Counters // of the stages that have succeeded
	// wroteOutput means that the last stage has started, and so the output folder is this run's.
	wroteOutput bool
}

// Execute runs the steps. If one fails or ctx ends, no job is left running and the output is as it was.
func (r *Run) Execute(ctx context.Context) (_ result.Result, err error) {
	temp, err := tempdir.New()
	if err != nil {
		return result.Result{}, err
	}
	defer func() { err = errors.Join(err, temp.Remove()) }()
	if r.client, err = findClient(temp.Path); err != nil {
		return result.Result{}, err
	}
	// It is not cancelled with ctx, since a job that was stopped has yet to be looked at and cleared up.
	resolver, err := store.NewClusterResolver(ctx, r.Properties)
	if err != nil {
		return result.Result{}, err
	}
	defer resolver.Close()
	r.meter = progress.Start(r.Stderr)
	defer r.meter.Stop()
	if err := r.runIn(ctx, resolver, temp.Path); err != nil {
		return result.Result{}, r.attempts.notePublished(err)
	}
	return r.result()
}

func (r *Run) runIn(ctx context.Context, resolver *store.Resolver, temp string) (err error) {
	places, output := Places{Scratch: ScratchBeside("switchyard"), Temp: temp, Cluster: resolver}, (*files.Handover)(nil)
	if r.Output != "" {
		if output, err = files.HandOver(resolver, r.Output, r.Overwrite); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, output.Abort(r.wroteOutput)) }()
		if err := r.spareInput(resolver, output); err != nil {
			return err
		}
		places.Output, places.Scratch = output.URI(), ScratchBeside(output.URI())
	}
	system, scratch, err := resolver.Resolve(places.Scratch)
	if err != nil {
		return err
	}
	if places.Scratch = system.URI(scratch); output == nil {
		places.Output = places.Scratch + "/output"
	}
	steps, err := r.Describe(places)
	if err != nil {
		return err
	}
	r.attempts = &attempts{system: system, folder: path.Join(scratch, "results"), known: map[string]result.Result{}}
	if err := system.Mkdir(r.attempts.folder); err != nil {
		return fmt.Errorf("making a scratch folder for the job: %w", err)
	}
	err = r.runSteps(ctx, steps)
	if unremoved := system.RemoveAll(scratch); unremoved != nil {
		fmt.Fprintf(r.meter, "warning: %s is left behind: %v\n", places.Scratch, unremoved)
	}
	if err != nil || output == nil {
		return err
	}
	return output.Commit()
}

func (r *Run) spareInput(resolver *store.Resolver, output *files.Handover) error {
	if !r.Overwrite {
		return nil
	}
	folders, err := r.InputFolders(resolver)
	if err != nil {
		return err
	}
	return output.Spare(append(folders, r.Spared...))
}

func (r *Run) runSteps(ctx context.Context, steps *Steps) error {
	for _, words := range steps.Before {
		r.meter.Phase("preparing", 0)
		if err := r.client.run(ctx, words, nil); err != nil {
			return fmt.Errorf("%s %w", shellCommand(words...), err)
		}
	}
	for i, job := range steps.Stages {
		s := &stage{Run: r, job: job, label: r.Name, diagnostics: map[string]string{}, shown: map[string]bool{}}
		if len(steps.Stages) > 1 {
			s.label = fmt.Sprintf("%s, stage %d of %d", r.Name, i+1, len(steps.Stages))
		}
		err := s.execute(ctx)
		r.wroteOutput = i == len(steps.Stages)-1 && s.id != ""
		if err != nil {
			return err
		}
	}
	return nil
}

// The counters that are not the job's own.
var (
	hadoopsGroups = lazy.Regexp(`^(File (System|Input Format|Output Format) Counters|Job Counters|Map-Reduce Framework|Shuffle Errors|org\.apache\.hadoop\..*)$`)
	tallied       = lazy.Regexp(`^(Records \w+|Headers and blanks)$`)
)

// result puts together what the reducers and Hadoop's counters say of a job that has succeeded.
func (r *Run) result() (result.Result, error) {
	total, reducers := r.attempts.merge()
	if want, _ := r.Properties.Int("mapreduce.job.reduces", 1); r.Reports && int64(reducers) < want {
		return total, fmt.Errorf("the job succeeded, but not every reducer could leave its figures in %s: see their logs", r.attempts.uri())
	}
	total.Complete(&r.counters, r.Output, r.MapOnly)
	total.Counters = nil // Hadoop's have those of the mappers too
	r.counters.Report(func(group, name string, n int64) {
		if !hadoopsGroups().MatchString(group) && (group != task.CounterGroup || !tallied().MatchString(name)) {
			total.Count(group, name, n)
		}
	})
	for name, out := range total.Outputs {
		if at := strings.LastIndex(out.Files, "/"+name); at >= 0 { // the tasks know only where they wrote
			out.Files = strings.TrimSuffix(r.Output, "/") + out.Files[at:]
		}
		if out.Position = slices.IndexFunc(r.Outputs, func(o *sink.Output) bool { return o.Name == name }); out.Position < 0 {
			out.Position = len(r.Outputs)
		}
		total.Outputs[name] = out
	}
	return total, nil
}
