package cli

import (
	"context"
	"errors"
	"os"

	"github.com/switchyard/switchyard/lib/internal/format/snapshot"
	"github.com/switchyard/switchyard/lib/internal/run/local"
	"github.com/switchyard/switchyard/lib/internal/run/stdio"
	"github.com/switchyard/switchyard/lib/internal/run/submit"
	"github.com/switchyard/switchyard/lib/internal/sink/deliver"
)

// check checks the tables that a job reads and those that it fills.
func (p *Program) check(ctx context.Context, step *stdio.Process) error {
	if _, err := step.MySQLOptions(ctx); err != nil {
		return err
	}
	err := snapshot.Check(ctx, &step.Destination, step.Job, p.Stdout)
	return errors.Join(err, deliver.Check(ctx, step.DeliveryConfig(), p.Stdout))
}

// saveSnapshot is the step that a script takes before its first stage.
func saveSnapshot(ctx context.Context, run *local.Run, folder string) error {
	if run.Job.TableInputs() == nil {
		return usagef("job %s has no mysql input, so there is no -snapshot to take", run.Job.Name)
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	return snapshot.Take(ctx, &run.Destination, run.Job, folder)
}

// planOnCluster counts the job's stages, which depend on the size of the tables that it reads. For a
// script, which may be run much later, it also returns the command that takes the snapshot anew.
func (p *Program) planOnCluster(ctx context.Context, run *local.Run, f *flags, places submit.Places) (stages int, before [][]string, err error) {
	err = snapshot.While(ctx, &run.Destination, run.Job, places.Temp, func() (err error) {
		stages, err = countStages(ctx, run)
		return err
	})
	if err != nil || places.Temp != "" || run.Job.TableInputs() == nil {
		return stages, nil, err
	}
	self, err := os.Executable()
	command := []string{self, "local"}
	if p.Job == nil {
		command = []string{self, "-job", f.job}
	}
	for _, definition := range f.definitions {
		command = append(command, "-D", definition)
	}
	run.Job.UseSnapshot(submit.ScriptsTemp)
	return stages, [][]string{append(command, "-mysql", run.OptionFile, "-snapshot", submit.ScriptsTemp)}, err
}
