package stdio

import (
	"fmt"
	"math"

	"github.com/switchyard/switchyard/lib/internal/hadoop/streaming"
	"github.com/switchyard/switchyard/lib/internal/task/marker"
)

// CheckSafety refuses Hadoop settings that drop records or pass over failures.
func (p *Process) CheckSafety() error {
	if !p.InTask {
		return nil
	}
	if !p.Properties.Bool("stream.non.zero.exit.is.failure", true) {
		return p.failByCounters(unsafeSetting("stream.non.zero.exit.is.failure", "false", "take a failed task for a good one"))
	}
	for _, setting := range [...]struct{ name, effect string }{
		{"mapreduce.map.failures.maxpercent", "leave out the records of failed tasks"},
		{"mapreduce.reduce.failures.maxpercent", "leave out the rows of failed tasks"},
		{"mapreduce.map.skip.maxrecords", "skip records"},
		{"mapreduce.reduce.skip.maxgroups", "skip groups"},
	} {
		if n, err := p.Properties.Int(setting.name, 0); err != nil || n > 0 {
			return unsafeSetting(setting.name, p.Properties.Get(setting.name), setting.effect)
		}
	}
	const maxLine = "mapreduce.input.linerecordreader.line.maxlength"
	if n, err := p.Properties.Int(maxLine, math.MaxInt32); err != nil || n < math.MaxInt32 {
		return unsafeSetting(maxLine, p.Properties.Get(maxLine), "drop long lines")
	}
	return nil
}

func unsafeSetting(name, value, effect string) error {
	return fmt.Errorf("%s=%s lets Hadoop %s, which would make the result wrong; remove it", name, value, effect)
}

// failByCounters fails a task whose exit status Hadoop ignores, by passing its limit on counters.
func (p *Process) failByCounters(cause error) error {
	fmt.Fprintln(p.Stderr, cause) // now, because the task may be killed before it can exit
	limit, _ := p.Properties.Int("mapreduce.job.counters.max", streaming.MaxCounters)
	reporter := streaming.NewReporter(p.Stderr)
	for i := range max(limit, streaming.MaxCounters) + 1 {
		reporter.Counter("Switchyard refuses stream.non.zero.exit.is.failure=false", fmt.Sprint(i), 1)
	}
	return cause
}

// checkProtocol refuses settings under which Hadoop would not treat a job's own
// lines as key, tab, value, or would not deliver its markers.
func (p *Process) checkProtocol() error {
	if !p.InTask {
		return nil
	}
	if err := p.CheckSafety(); err != nil {
		return err
	}
	for _, setting := range [...]struct{ name, value string }{
		{"stream.num.map.output.key.fields", "1"},
		{"stream.map.output.field.separator", "\t"},
		{"stream.reduce.input.field.separator", "\t"},
	} {
		if value := p.Properties.GetOr(setting.name, setting.value); value != setting.value {
			return fmt.Errorf("%s=%s would change the keys of job %s, which needs no such option; remove it", setting.name, value, p.Job.Name)
		}
	}
	return marker.Possible(p.Properties)
}
