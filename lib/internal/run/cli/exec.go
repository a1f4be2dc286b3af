package cli

import (
	"github.com/switchyard/switchyard/lib/internal/run/foreign"
	"github.com/switchyard/switchyard/lib/internal/run/stdio"
)

// addExec adds -exec, except to a Go job's program, which has steps of its own.
func (p *Program) addExec(step *stdio.Process, f *flags) *foreign.Program {
	program := &foreign.Program{Process: step, Environ: p.Environ}
	if p.Job == nil {
		f.StringVar(&program.Command, "exec", "", "")
	}
	return program
}

// loadExecJob gives a foreign program its declared outputs, if it has any.
func (p *Program) loadExecJob(program *foreign.Program, f *flags) (err error) {
	if f.stage > 0 {
		return usagef("-stage does not go with -exec: such a job has one stage")
	}
	if f.job == "" {
		program.Job = foreign.UndeclaredJob()
		return nil
	}
	if program.Job, err = p.loadDeclarations(f); err == nil && program.Job.NewMapper != nil {
		err = usagef("job %s has steps of its own; with -exec, a job file holds only [[output]] entries", program.Job.Name)
	}
	return err
}
