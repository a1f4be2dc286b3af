package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/switchyard/switchyard/lib/internal/base/tempdir"
	"github.com/switchyard/switchyard/lib/internal/run/draft"
	"github.com/switchyard/switchyard/lib/internal/run/local"
	"github.com/switchyard/switchyard/lib/internal/sink/deliver"
	"github.com/switchyard/switchyard/lib/internal/sink/result"
	"github.com/switchyard/switchyard/lib/internal/task"
)

// initJob prints a job file for the input. Unless that is large, it tries the job first.
func (p *Program) initJob(ctx context.Context, run *local.Run, f *flags) (err error) {
	f.Visit(func(given *flag.Flag) {
		if !strings.Contains(" init input D memory ", " "+given.Name+" ") {
			err = usagef("-init prints a new job file for -input, and does not go with -%s", given.Name)
		}
	})
	if err != nil {
		return err
	} else if len(run.Inputs) == 0 {
		return usagef("say what to read, with -input")
	}
	d, err := draft.Of(ctx, run.Inputs, run.Properties)
	if err != nil {
		return err
	}
	if d.Whole {
		if err = p.mend(ctx, run, d); ctx.Err() != nil {
			return context.Cause(ctx)
		} else if err != nil {
			d.Note("This job does not run yet: %v", err)
			err = fmt.Errorf("the job file needs a correction, or -input holds more than one kind of file: %w", err)
		}
	}
	_, unwritten := io.WriteString(p.Stdout, d.String())
	return errors.Join(err, unwritten)
}

// mend tries a draft, and lets it tolerate the input's bad records if those are the lesser part.
func (p *Program) mend(ctx context.Context, run *local.Run, d *draft.Draft) error {
	_, failure := p.try(ctx, run, d)
	for failure != nil && d.Loosen(failure) {
		_, failure = p.try(ctx, run, d)
	}
	if failure == nil || d.Undecided {
		return failure
	}
	d.Tolerate(math.MaxInt64, "")
	tried, err := p.try(ctx, run, d)
	if err != nil || *tried.Records.Rejected > *tried.Records.Used {
		d.Tolerate(0, "")
		return failure
	}
	d.Note("Some lines cannot be read, such as %v", failure)
	d.Tolerate(*tried.Records.Rejected, "they go to the output "+task.Rejects.Name+"; remove this to stop at the first")
	return nil
}

// try runs a draft as a preview.
func (p *Program) try(ctx context.Context, given *local.Run, d *draft.Draft) (tried result.Result, err error) {
	temp, err := tempdir.New()
	if err != nil {
		return tried, err
	}
	defer func() { err = errors.Join(err, temp.Remove()) }()
	path := filepath.Join(temp.Path, "job.toml")
	if err := os.WriteFile(path, []byte(d.String()), 0o600); err != nil {
		return tried, err
	}
	run := &local.Run{
		Properties: given.Properties, Inputs: given.Inputs, Reducers: 1, Memory: given.Memory,
		Destination: deliver.Destination{Preview: true}, Stderr: p.Stderr, Result: &tried,
	}
	if run.Job, err = p.Load(path, run.Properties.Lookup); err != nil {
		return tried, err
	}
	err = run.Execute(ctx)
	return tried, err
}
