package foreign

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/switchyard/switchyard/lib/internal/base/lazy"
	"github.com/switchyard/switchyard/lib/internal/sink"
	"github.com/switchyard/switchyard/lib/internal/sink/files"
	"github.com/switchyard/switchyard/lib/internal/storage/input"
)

// A router sends each line that a reduce program prints to the output it names.
type router struct {
	writer   sink.Writer
	toTables bool
	patterns []pattern
	routes   map[string]route

	line    int64
	row     [1]sink.Rows
	unended []byte
}

type route struct {
	name    string
	out     *sink.Output
	encoder sink.Encoder
}

// A pattern matches the names of a declared output that has {parts}.
type pattern struct {
	*regexp.Regexp
	route
}

var quotedPart = lazy.Regexp(`\\\{.*?\\\}`)

func newRouter(declared []*sink.Output, toTables bool, writer sink.Writer) *router {
	r := &router{writer: writer, toTables: toTables, routes: map[string]route{}}
	for _, out := range declared {
		to := route{out.Name, out, writer.NewEncoder(out)}
		if !strings.Contains(out.Name, "{") {
			r.routes[out.Name] = to
		} else if names, err := regexp.Compile("^" + quotedPart().ReplaceAllString(regexp.QuoteMeta(out.Name), "[^/]*") + "$"); err == nil {
			r.patterns = append(r.patterns, pattern{names, to})
		}
	}
	return r
}

// read routes the program's lines, but for a last one that has no end. That one
// waits for finish: if the program was killed, its half a line is not the cause.
func (r *router) read(stdout io.Reader) error {
	lines := bufio.NewScanner(stdout)
	lines.Buffer(make([]byte, 64<<10), input.DefaultMaxLine+1)
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if end := bytes.IndexByte(data, '\n') + 1; end > 0 {
			return end, data[:end], nil
		}
		if atEOF {
			r.unended = data
		}
		return 0, nil, nil
	})
	for lines.Scan() {
		if err := r.take(lines.Bytes()); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("the program's output, line %d: %w", r.line+1, &input.LineTooLongError{Limit: input.DefaultMaxLine})
	}
	return lines.Err()
}

// finish is for when the program has succeeded.
func (r *router) finish() error {
	if len(r.unended) == 0 {
		return nil
	}
	return r.take(append(r.unended, '\n'))
}

func (r *router) take(line []byte) error {
	r.line++
	if text, ok := bytes.CutSuffix(line, []byte("\r\n")); ok {
		line = append(text, '\n')
	}
	if err := r.send(line); err != nil {
		return fmt.Errorf("the program's output, line %d, %.80q: %w", r.line, line[:len(line)-1], err)
	}
	return nil
}

func (r *router) send(line []byte) (err error) {
	name, row, ok := bytes.Cut(line, []byte{'\t'})
	if !ok {
		return errors.New("it has no tab; print the output's name, a tab, and the fields")
	}
	to, ok := r.routes[string(name)]
	if !ok {
		if to, err = r.addRoute(string(name)); err != nil {
			return err
		}
	}
	if err := checkRow(row[:len(row)-1], len(to.out.Columns)); err != nil {
		return err
	}
	// The encoder gets a copy, since it may write past the row's end.
	if row, err = to.encoder.EncodeText(append(r.row[0].Bytes[:0], row...)); err != nil {
		return err
	}
	r.row[0] = sink.Rows{Output: to.out, Name: to.name, Bytes: row, Count: 1}
	return r.writer.Write(r.row[:])
}

func (r *router) addRoute(name string) (route, error) {
	if err := files.CheckName(name); err != nil {
		return route{}, err
	}
	if len(r.routes) >= files.MaxNames {
		return route{}, fmt.Errorf("the name is past the limit of %d names for one reducer", files.MaxNames)
	}
	to := route{name: name}
	for _, p := range r.patterns {
		if to.out == nil && p.MatchString(name) {
			to.out, to.encoder = p.out, p.encoder
		}
	}
	if to.out == nil {
		if r.toTables && strings.Contains(name, "/") {
			return route{}, errors.New(`the output is named like a file: declare it in a job file, with to = "file" or a table`)
		}
		to.out = &sink.Output{Name: name}
		to.encoder = r.writer.NewEncoder(to.out)
	}
	r.routes[name] = to
	return to, nil
}

// checkRow refuses a row that could be read in two ways, or that does not have
// the declared number of fields. Zero columns allow any number.
func checkRow(row []byte, columns int) error {
	if fields := bytes.Count(row, []byte{'\t'}) + 1; columns > 0 && fields != columns {
		return fmt.Errorf("it has %d fields after the name, and the output has %d columns", fields, columns)
	}
	if bytes.IndexByte(row, '\r') >= 0 {
		return errors.New(`it holds a carriage return; print that as \r`)
	}
	if bytes.IndexByte(row, '\\') < 0 {
		return nil
	}
	number := 0
	for field := range bytes.SplitSeq(row, []byte{'\t'}) {
		if number++; string(field) != sink.Null && !wellEscaped(field) {
			return fmt.Errorf(`field %d holds a backslash that begins none of \t, \n, \r, \\ and a lone \N; print it as \\`, number)
		}
	}
	return nil
}

func wellEscaped(field []byte) bool {
	for {
		_, rest, found := bytes.Cut(field, []byte{'\\'})
		if !found {
			return true
		}
		if len(rest) == 0 || strings.IndexByte(`tnr\`, rest[0]) < 0 {
			return false
		}
		field = rest[1:]
	}
}
