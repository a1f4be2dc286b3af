package submit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/switchyard/switchyard/lib/internal/base/lazy"
	"github.com/switchyard/switchyard/lib/internal/sink/result"
)

// A stage is one Hadoop job, and what its client's log has said of it so far.
type stage struct {
	*Run
	job   Job
	label string

	id, url         string
	accepted, ended bool
	cause           string // as Hadoop gives it
	// diagnostics has Hadoop's words on each attempt that failed. They follow the line that names it.
	diagnostics map[string]string
	failing     string
	shown       map[string]bool
	inCounters  bool
	group       string
}

func (s *stage) execute(ctx context.Context) error {
	s.meter.Phase(s.label+": submitting", 0)
	own := []string{"hadoop", "jar", s.client.jar, "-D", "mapreduce.job.name=" + s.label, "-D", result.FolderProperty + "=" + s.attempts.uri()}
	err := s.client.run(ctx, append(own, slices.Concat(s.job...)...), s.read)
	s.showFailure()
	if err == nil && !s.ended {
		err = errors.New("exited before its job had ended")
	}
	var running error
	if err != nil && s.id != "" && !s.ended && (s.accepted || s.cause == "") {
		running = s.kill(context.WithoutCancel(ctx))
	}
	unread := s.attempts.refresh()
	switch {
	case err == nil:
		return unread
	case ctx.Err() != nil:
		return errors.Join(context.Cause(ctx), running)
	}
	return errors.Join(s.explain(err), running)
}

// Lines of the client's log, as Hadoop 2 and 3 write them.
var (
	submitting  = lazy.Regexp(`(?:Submitting tokens for job|Running job): (job_\w+)`)
	tracking    = lazy.Regexp(`The url to track the job: (\S+)`)
	advancing   = lazy.Regexp(`  (map \d+% reduce \d+%)$`)
	attemptLost = lazy.Regexp(`Task Id : (attempt_\w+), Status : (?:TIP)?FAILED`)
	ending      = lazy.Regexp(`Job job_\w+ (?:completed successfully|(failed with state .*))`)
	refusal     = lazy.Regexp(`Error [Ll]aunching job ?[:,] (.*)|^Exception in thread "main" (?:[\w.$]+: )?(.*)`)
	logged      = lazy.Regexp(`^[\d/-]+ [\d:,]+ [A-Z]+ `)
	taskLost    = lazy.Regexp(`Task failed task_(\w+)`)
)

func (s *stage) read(line string) {
	if s.readCounter(line) {
		return
	}
	if logged().MatchString(line) {
		s.showFailure()
	} else if s.failing != "" && !isNoise(line) && strings.Count(s.diagnostics[s.failing], "\n") < maxDiagnosticLines {
		s.diagnostics[s.failing] += line + "\n"
	}
	var found []string
	is := func(kind *regexp.Regexp) bool { found = kind.FindStringSubmatch(line); return found != nil }
	switch {
	case is(submitting()):
		if s.id = found[1]; strings.Contains(line, "Running job") {
			s.accepted = true
			s.announce()
		}
	case is(tracking()):
		s.url = found[1]
	case is(advancing()):
		if s.meter.Phase(s.label+": "+found[1], 0); !s.meter.Draws() {
			fmt.Fprintf(s.meter, "  %s\n", found[1])
		}
	case is(attemptLost()):
		s.failing = found[1]
		s.showOwnMessage()
	case is(ending()):
		s.ended, s.cause = true, found[1]
	case is(refusal()):
		s.cause = cmp.Or(s.cause, found[1], found[2])
	case s.ended && strings.Contains(line, " Counters: "):
		s.inCounters = true
	}
}

const maxDiagnosticLines = 3

func (s *stage) isLocal() bool { return strings.HasPrefix(s.id, "job_local") }

func (s *stage) announce() {
	if s.isLocal() {
		s.url = "in Hadoop's local mode"
	}
	fmt.Fprintf(s.meter, "%s: started %s %s\n", s.label, s.id, s.url)
}

// readCounter takes the lines of the job's counters: a group after one tab, and its counters after two.
func (s *stage) readCounter(line string) bool {
	if s.inCounters = s.inCounters && strings.HasPrefix(line, "\t"); !s.inCounters {
		return false
	}
	counter, isCounter := strings.CutPrefix(line, "\t\t")
	if at := strings.LastIndexByte(counter, '='); !isCounter {
		s.group = strings.TrimSpace(line)
	} else if n, err := strconv.ParseInt(counter[at+1:], 10, 64); err == nil && at >= 0 {
		s.counters.Add(s.group, counter[:at], n)
	}
	return true
}

// showOwnMessage says at once why an attempt failed, if the attempt itself has said.
func (s *stage) showOwnMessage() {
	_ = s.attempts.refresh() // Hadoop's own words will do
	if message := s.attempts.known[s.failing].Error; message != "" {
		s.show(message)
	}
}

// showFailure gives Hadoop's words on an attempt that left none, once they are complete.
func (s *stage) showFailure() {
	if s.failing != "" {
		s.show(strings.TrimSpace(s.diagnostics[s.failing]))
	}
}

// show passes over a retry that fails in the same way.
func (s *stage) show(message string) {
	if !s.shown[message] {
		fmt.Fprintf(s.meter, "  %s failed: %s\n", s.failing, message)
	}
	s.shown[message], s.failing = true, ""
}

// explain prefers the message of the task that failed the job, and then Hadoop's words on it.
func (s *stage) explain(exit error) error {
	prefix := "attempt_" + strings.TrimPrefix(s.id, "job_")
	if task := taskLost().FindStringSubmatch(s.cause); task != nil {
		prefix = "attempt_" + task[1]
	} else if !s.isLocal() { // which names no task
		prefix = ""
	}
	if prefix != "" {
		for _, messages := range []map[string]string{s.attempts.errors(), s.diagnostics} {
			if attempt := lastWithPrefix(messages, prefix); attempt != "" {
				return fmt.Errorf("%s failed: %s", attempt, strings.TrimSpace(messages[attempt]))
			}
		}
	}
	switch {
	case s.ended && s.cause != "" && !s.isLocal():
		return fmt.Errorf("%s %s", s.id, s.cause)
	case strings.Contains(s.cause, "Input path does not exist"):
		return fmt.Errorf("%s; with -submit, a plain path is on the cluster", s.cause)
	case !s.ended && s.cause != "":
		return fmt.Errorf("hadoop jar: %s", s.cause)
	}
	return fmt.Errorf("hadoop jar %w", exit)
}

func lastWithPrefix(messages map[string]string, prefix string) (last string) {
	for attempt := range messages {
		if strings.HasPrefix(attempt, prefix) {
			last = max(last, attempt)
		}
	}
	return last
}

// kill ends a job whose client is gone. In local mode the job went with it.
func (s *stage) kill(ctx context.Context) error {
	if s.isLocal() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	s.meter.Phase("killing "+s.id, 0)
	words := []string{"hadoop", "job"}
	for _, option := range s.job { // which may say where the cluster is
		if slices.Contains([]string{"-D", "-conf", "-fs", "-jt"}, option[0]) {
			words = append(words, option...)
		}
	}
	err := s.client.run(ctx, append(words, "-kill", s.id), nil)
	if err == nil {
		fmt.Fprintf(s.meter, "%s: killed %s\n", s.label, s.id)
		return nil
	}
	return fmt.Errorf("%s may still be running, if Hadoop had accepted it: hadoop job -kill %[1]s %w", s.id, err)
}
