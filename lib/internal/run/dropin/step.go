package dropin

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/switchyard/switchyard/lib/internal/hadoop/child"
	"github.com/switchyard/switchyard/lib/internal/hadoop/jobconf"
	"github.com/switchyard/switchyard/lib/internal/hadoop/streaming"
	"github.com/switchyard/switchyard/lib/internal/sink/result"
	"github.com/switchyard/switchyard/lib/internal/storage/input"
)

// A stepCommand is the job's mapper, combiner or reducer command.
type stepCommand struct {
	name, text string
	args       []string
}

// A call is one run of a step's command.
type call struct {
	feed    func(stdin io.Writer) error
	consume func(stdout io.Reader) error
	// unheard drops the command's counters, as Hadoop does for a reducer with no input.
	unheard bool
}

func (a *attempt) call(ctx context.Context, s *stepCommand, c call) error {
	command := child.Command{
		Args: s.args, Env: a.environment(), Dir: a.dirs.Work,
		IgnoreStatus: !a.run.props.Bool("stream.non.zero.exit.is.failure", true),
		Stderr:       a.stderrHandler(c.unheard),
	}
	err := command.Run(ctx, c.feed, func(stdout io.Reader) error { return c.consume(input.Leased{Reader: stdout, Lease: &a.lease}) })
	if errors.As(err, new(child.Failure)) {
		return fmt.Errorf("the %s `%s` %w", s.name, s.text, err)
	}
	return err
}

// environment is localrun's own, then the attempt's properties, then -cmdenv.
func (a *attempt) environment() []string {
	props := a.conf().Properties()
	// A bad limit, like Hadoop's default of -1, cuts nothing.
	limit, err := props.Int("stream.jobconf.truncate.limit", -1)
	env := os.Environ()
	for _, name := range slices.Sorted(maps.Keys(props)) {
		value := props[name]
		if err == nil && limit >= 0 {
			value = fmt.Sprintf("%.*s", limit, value)
		}
		env = append(env, name+"="+value)
	}
	for entry := range strings.SplitSeq(props.Get(jobconf.EnvironmentProperty), " ") {
		if strings.Index(entry, "=") > 0 {
			env = append(env, entry)
		}
	}
	return append(env, "PWD="+a.dirs.Work, "TMPDIR="+a.dirs.Temp)
}

// conf is the job's configuration with what differs between attempts.
func (a *attempt) conf() jobconf.Conf {
	conf := maps.Clone(a.run.job.Conf)
	conf.Set("mapreduce.task.id", "task_"+a.run.id+"_"+a.task.name())
	conf.Set("mapreduce.task.attempt.id", a.id())
	conf.Set("mapreduce.task.partition", strconv.Itoa(a.task.index))
	conf.Set("mapreduce.task.ismap", strconv.FormatBool(a.task.isMap))
	conf.Set("mapreduce.task.output.dir", a.folder.URI())
	if a.run.job.Report && !a.task.isMap {
		conf.Set(result.Property, a.reportFile())
	}
	if a.task.isMap {
		split := a.run.splits[a.task.index]
		conf.Set("mapreduce.map.input.file", split.File.URI)
		conf.Set("mapreduce.map.input.start", strconv.FormatInt(split.Start, 10))
		conf.Set("mapreduce.map.input.length", strconv.FormatInt(split.Length, 10))
	}
	return conf
}

// stderrHandler takes a command's reports and passes its other lines on to the user.
func (a *attempt) stderrHandler(unheard bool) func(line []byte) (bool, error) {
	prefix := []byte(a.run.props.GetOr("stream.stderr.reporter.prefix", streaming.ReportPrefix))
	var echo []byte
	return func(line []byte) (bool, error) {
		if report, ok := bytes.CutPrefix(line, prefix); ok {
			if unheard {
				return false, nil
			}
			return false, a.takeReport(string(report))
		}
		if !a.spare {
			echo = append(append(echo[:0], line...), '\n')
			_, _ = a.run.log.Write(echo) // a job does not fail for want of a log
		}
		return true, nil
	}
}

func (a *attempt) takeReport(report string) error {
	if strings.HasPrefix(report, "status:") {
		return nil
	}
	text, isCounter := strings.CutPrefix(report, "counter:")
	counter, ok := streaming.ParseCounter(text)
	if !isCounter || !ok {
		a.run.warn("report", "Hadoop ignores the report %.200q: it is neither counter:GROUP,NAME,AMOUNT nor status:TEXT", report)
		return nil
	}
	a.user.Add(counter.Group, counter.Name, counter.Value)
	return a.run.counterLimits.check(&a.user)
}
