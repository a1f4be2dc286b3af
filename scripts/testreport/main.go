// Command testreport reads `go test -json` and prints a line for each package, the output of what
// failed, and each skipped test with its reason. With CI=true a skipped test is a failure.
package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

func main() {
	if err := report(os.Stdin, os.Stdout, os.Getenv("CI") == "true"); err != nil {
		fmt.Fprintln(os.Stderr, "testreport:", err)
		os.Exit(1)
	}
}

// An event is one line of `go test -json`. Test is empty for an event of a whole package.
type event struct {
	Action, Package, Test, Output string
	Elapsed                       float64
}

type tally struct {
	out            io.Writer
	output         map[string][]event // of each package that is still running
	passed, failed int
	failedPackages int
	skipped        []string
}

func report(in io.Reader, out io.Writer, forbidSkips bool) error {
	t := tally{out: out, output: map[string][]event{}}
	for events := json.NewDecoder(in); ; {
		var e event
		if err := events.Decode(&e); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		t.add(e)
	}
	for _, skip := range t.skipped {
		fmt.Fprintln(out, skip)
	}
	fmt.Fprintf(out, "%d passed, %d failed, %d skipped\n", t.passed, t.failed, len(t.skipped))
	switch {
	case t.failedPackages > 0:
		return fmt.Errorf("failed packages: %d", t.failedPackages)
	case forbidSkips && len(t.skipped) > 0:
		return errors.New("no test may be skipped in CI")
	}
	return nil
}

func (t *tally) add(e event) {
	switch {
	case e.Action == "build-output":
		fmt.Fprint(t.out, e.Output)
	case e.Action == "output":
		t.output[e.Package] = append(t.output[e.Package], e)
	case e.Test == "":
		t.endPackage(e)
	case e.Action == "pass":
		t.passed++
		t.take(e)
	case e.Action == "fail":
		t.failed++
		fmt.Fprint(t.out, strings.Join(t.take(e), ""))
	case e.Action == "skip":
		t.skipped = append(t.skipped, fmt.Sprintf("SKIP %s %s: %s", e.Package, e.Test, skipReason(t.take(e))))
	}
}

func (t *tally) endPackage(e event) {
	switch e.Action {
	case "pass":
		fmt.Fprintf(t.out, "ok   %s %.1fs\n", e.Package, e.Elapsed)
	case "fail":
		t.failedPackages++
		// What is left is the package's own output, and that of tests cut short by a panic or timeout.
		for _, line := range t.output[e.Package] {
			fmt.Fprint(t.out, line.Output)
		}
	}
}

// take removes and returns the output of the test that has ended.
func (t *tally) take(end event) []string {
	var lines []string
	others := t.output[end.Package][:0]
	for _, e := range t.output[end.Package] {
		if e.Test != end.Test {
			others = append(others, e)
		} else if !strings.HasPrefix(e.Output, "=== ") {
			lines = append(lines, e.Output)
		}
	}
	t.output[end.Package] = others
	return lines
}

// skipReason returns the last thing that a test logged.
func skipReason(lines []string) string {
	var reason string
	for _, line := range lines {
		if line = strings.TrimSpace(line); !strings.HasPrefix(line, "--- SKIP") {
			reason = line
		}
	}
	return cmp.Or(reason, "no reason given")
}
