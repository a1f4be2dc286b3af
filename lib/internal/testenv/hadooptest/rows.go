package hadooptest

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/switchyard/switchyard/lib/internal/testenv"
)

// Rows holds the sorted lines of each output that has any.
type Rows map[string][]string

var partitionSuffix = regexp.MustCompile(`-r-\d{5}$`)

// RowsOf gathers a job's files by output. The job must have left _SUCCESS.
func RowsOf(t testing.TB, tree map[string]string) Rows {
	t.Helper()
	require.Contains(t, tree, "_SUCCESS")
	rows := Rows{}
	for file, content := range tree {
		name := partitionSuffix.ReplaceAllString(file, "")
		if content != "" {
			rows[name] = slices.AppendSeq(rows[name], strings.Lines(content))
			slices.Sort(rows[name])
		}
	}
	return rows
}

// LocalRows returns the rows that localrun writes to a local folder with these arguments.
func LocalRows(t testing.TB, args ...string) Rows {
	t.Helper()
	out := filepath.Join(t.TempDir(), "out")
	localrun := exec.Command(filepath.Join(testenv.Binaries(t), "localrun"), slices.Concat(args, []string{"-output", out})...)
	output, err := localrun.CombinedOutput()
	require.NoError(t, err, "%s", output)
	rows := RowsOf(t, ReadLocalTree(t, out))
	require.NotEmpty(t, rows, "an empty result would prove nothing")
	return rows
}

// Shell runs a bash script, which gets the arguments as $1 and so on, with only these environment
// entries and with mapper, reducer and localrun on PATH. It returns all that the script printed.
func Shell(t testing.TB, env []string, script string, args ...string) (string, error) {
	t.Helper()
	bash := exec.CommandContext(t.Context(), "bash", append([]string{"-euo", "pipefail", "-c", `PATH=$0:$PATH; ` + script, testenv.Binaries(t)}, args...)...)
	bash.Dir, bash.Env = t.TempDir(), env
	output, err := bash.CombinedOutput()
	return string(output), err
}

// OrdersCSV returns some 300 KB of orders under a header. A mapper that starts in the middle cannot
// tell the customer from the two numbers beside it without reading that header.
func OrdersCSV() string {
	var csv strings.Builder
	csv.WriteString("id,customer,note,cents\n")
	for i := range 9000 {
		fmt.Fprintf(&csv, "%d,%d,\"paid, in full\",%d\n", i, 1000+i%97, i*7%500)
	}
	return csv.String()
}
