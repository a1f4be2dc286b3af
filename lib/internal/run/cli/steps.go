package cli

import (
	"context"
	"os"

	"github.com/switchyard/switchyard/lib/internal/base/budget"
	"github.com/switchyard/switchyard/lib/internal/base/interrupt"
	"github.com/switchyard/switchyard/lib/internal/hadoop/streaming"
	"github.com/switchyard/switchyard/lib/internal/run/stdio"
	"github.com/switchyard/switchyard/lib/internal/sink/mysql"
)

func (p *Program) newStep(ctx context.Context) (*stdio.Process, *flags) {
	step := &stdio.Process{Stdin: p.Stdin, Stdout: interrupt.Writer(ctx, p.Stdout), Stderr: p.Stderr, Result: &p.result}
	for _, stream := range []any{p.Stdin, p.Stdout} {
		if file, ok := stream.(*os.File); ok {
			streaming.EnlargePipe(file)
		}
	}
	step.Properties, step.InTask = streaming.TaskProperties(p.Environ)
	f := p.newFlags(step.Properties, budget.Default(budget.StepDefault))
	f.addStage()
	return step, f
}

func (p *Program) mapper(ctx context.Context, args []string) (err error) {
	step, f := p.newStep(ctx)
	f.StringVar(&step.Source, "source", "", "")
	f.files = &step.Files
	printRanges := f.Bool("print-ranges", false, "")
	program := p.addExec(step, f)
	if err := f.parse(args); err != nil {
		return err
	}
	if *printRanges {
		if len(step.Files) > 0 {
			return usagef("-print-ranges reads no files")
		}
		if step.Job, err = p.loadJob(f); err != nil {
			return err
		}
		return step.PrintRanges(ctx)
	}
	step.Memory = f.memory
	// Markers come first, so that a pipe's reducer learns of a mapper that fails from here on.
	out, err := step.StartMarkers()
	if err != nil {
		return err
	}
	if program.Command != "" {
		if err := p.loadExecJob(program, f); err != nil {
			return err
		}
		return program.Map(ctx, out)
	}
	if step.Job, err = p.loadJob(f); err != nil {
		return err
	}
	return step.Map(ctx, out)
}

func (p *Program) reducer(ctx context.Context, args []string) (err error) {
	step, f := p.newStep(ctx)
	f.addDestination()
	program := p.addExec(step, f)
	check, runs := f.Bool("check", false, ""), f.Bool("runs", false, "")
	if err := f.parse(args); err != nil {
		return err
	}
	step.Memory, step.Destination = f.memory, f.Destination
	p.summarize = !step.InTask && !*check && !*runs
	switch {
	case (*check || *runs) && f.OptionFile == "":
		return usagef("-check and -runs need -mysql")
	case (*check || *runs) && f.report != "":
		return usagef("-check and -runs run no job, so they have nothing to -report")
	case *runs:
		return p.listRuns(ctx, f.OptionFile)
	case *check:
		if step.Job, err = p.loadDeclarations(f); err != nil {
			return err
		}
		return p.check(ctx, step)
	case program.Command != "":
		if err := p.loadExecJob(program, f); err != nil {
			return err
		}
		return program.Reduce(ctx)
	}
	if step.Job, err = p.loadJob(f); err != nil {
		return err
	}
	return step.Reduce(ctx)
}

func (p *Program) listRuns(ctx context.Context, optionFile string) error {
	options, err := mysql.ReadOptions(optionFile)
	if err != nil {
		return err
	}
	return mysql.Runs(ctx, options, p.Stdout)
}
