package stdio

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/switchyard/switchyard/lib/internal/hadoop/jobconf"
	"github.com/switchyard/switchyard/lib/internal/task"
	"github.com/switchyard/switchyard/lib/internal/task/marker"
)

const ignoreKey = "stream.map.input.ignoreKey"

// An inputFormat is the Java class by which Hadoop reads a task's records.
type inputFormat string

func (p *Process) inputFormat() inputFormat {
	return inputFormat(p.Properties.GetOr("mapred.input.format.class", jobconf.TextInputFormat))
}

func (f inputFormat) isNamed(words ...string) bool {
	name := string(f[strings.LastIndexByte(string(f), '.')+1:])
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(name, word) })
}

// readsText reports whether the files hold the lines in a form that we can read too.
func (f inputFormat) readsText() bool {
	return f == jobconf.TextInputFormat || f == jobconf.NLineInputFormat
}

// joinsFiles reports whether a task gets several files with nothing between them.
func (f inputFormat) joinsFiles() bool { return f.isNamed("Combine", "MultiFile") }

// coversFiles reports whether the lengths of a file's splits are known to add up to its size.
func (f inputFormat) coversFiles() bool {
	return f == jobconf.TextInputFormat || f.isNamed("SequenceFile")
}

// lines returns the lines of the mapper's input, without the keys that Hadoop may put before them.
func (p *Process) lines() (io.Reader, error) {
	format := p.inputFormat()
	isText := format == jobconf.TextInputFormat
	switch protocol := p.Properties.GetOr("stream.map.input", "text"); {
	case !p.InTask:
		return p.Stdin, nil
	case !strings.EqualFold(protocol, "text"):
		return nil, fmt.Errorf("job %s reads plain lines, which stream.map.input=%s does not pass on; remove it", p.Job.Name, protocol)
	case format.isNamed("KeyValue", "Binary", "FixedLength"):
		return nil, fmt.Errorf("job %s reads plain lines, which %s does not pass on unchanged; remove -inputformat", p.Job.Name, format)
	case p.Properties.Bool(ignoreKey, isText):
		return p.Stdin, nil
	case isText:
		separator := p.Properties.GetOr("stream.map.input.field.separator", "\t")
		return &withoutOffsets{in: bufio.NewReaderSize(p.Stdin, 64<<10), separator: separator}, nil
	}
	return nil, fmt.Errorf("job %s reads plain lines, and %s puts a key before each; remove -inputformat, or add -D %s=true", p.Job.Name, format, ignoreKey)
}

// withoutOffsets takes the offset and its separator off each line.
type withoutOffsets struct {
	in        *bufio.Reader
	separator string
	midLine   bool
}

func (w *withoutOffsets) Read(p []byte) (n int, err error) {
	for n < len(p) && (n == 0 || w.in.Buffered() > 0) {
		if !w.midLine {
			if err := w.skipOffset(); err != nil {
				return n, err
			}
		}
		if _, err := w.in.Peek(1); err != nil {
			return n, err
		}
		text, _ := w.in.Peek(min(w.in.Buffered(), len(p)-n))
		end := bytes.IndexByte(text, '\n')
		if w.midLine = end < 0; !w.midLine {
			text = text[:end+1]
		}
		n += copy(p[n:], text)
		_, _ = w.in.Discard(len(text)) // it is buffered
	}
	return n, nil
}

func (w *withoutOffsets) skipOffset() error {
	for size := 1; ; size++ {
		start, err := w.in.Peek(size + len(w.separator))
		switch {
		case len(start) == 0:
			return err
		case err != nil || start[size-1] < '0' || start[size-1] > '9':
			return fmt.Errorf("the line does not start with the offset that %s=false promises", ignoreKey)
		case string(start[size:]) == w.separator:
			_, err = w.in.Discard(len(start))
			return err
		}
	}
}

const declareNoHeader = "if no file has a header, say so with header = false"

// hiddenEnds is the error for a job that must know where its files start and end, and cannot.
func (p *Process) hiddenEnds(remedy string) error {
	return fmt.Errorf("job %s needs to know where each file starts and ends, which %s hides; %s", p.Job.Name, p.inputFormat(), remedy)
}

// restrictOrigin keeps a job from relying on what the input format hides.
func (p *Process) restrictOrigin(origin *task.Origin, in task.Input, split marker.Split) {
	if format := p.inputFormat(); !p.InTask || format.readsText() || split.File != "" && !format.joinsFiles() {
		return
	}
	err := p.hiddenEnds("remove -inputformat or, " + declareNoHeader)
	origin.File, origin.Name, origin.FileHidden = "", "stdin", p.hiddenEnds("remove -inputformat")
	if !in.Headless {
		origin.Head = func() (task.Head, error) { return task.Head{}, err }
	}
}

// checkPart refuses a header or footer in part of a file that only Hadoop can
// read. The task cannot tell a true one from a record, nor pass it on to the others.
func (p *Process) checkPart(split marker.Split, in task.Input, tally task.Tally) error {
	isPart := split.Start > 0 || split.Length < split.Size
	if !isPart || p.inputFormat().readsText() || in.Headless || tally.NotData == 0 {
		return nil
	}
	const remedy = "keep files whole with -D mapreduce.input.fileinputformat.split.minsize=1000000000000 or, " + declareNoHeader
	return fmt.Errorf("%s: %w", split.File, p.hiddenEnds(remedy))
}
