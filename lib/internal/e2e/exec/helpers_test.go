// Package exec_test runs mapper -exec and reducer -exec, in a pipe and under localrun.
package exec_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/switchyard/switchyard/lib/internal/testenv"
	"github.com/switchyard/switchyard/lib/internal/testenv/hadooptest"
)

// A shell runs commands in a folder of its own, with the executables on PATH.
type shell struct {
	t   *testing.T
	dir string
	env []string
}

func newShell(t *testing.T) *shell {
	t.Helper()
	return &shell{t, t.TempDir(), append(os.Environ(), "PATH="+testenv.Binaries(t)+":"+os.Getenv("PATH"))}
}

func (s *shell) write(name, content string) {
	s.t.Helper()
	require.NoError(s.t, os.WriteFile(filepath.Join(s.dir, name), []byte(content), 0o777))
}

func (s *shell) useDatabase(db *testenv.Database) {
	s.t.Helper()
	require.NoError(s.t, os.Symlink(db.OptionFile, filepath.Join(s.dir, "db.cnf")))
}

func (s *shell) try(script string) (stdout, stderr string, err error) {
	var out, log bytes.Buffer
	command := exec.CommandContext(s.t.Context(), "sh", "-c", script)
	command.Dir, command.Env, command.Stdout, command.Stderr = s.dir, s.env, &out, &log
	err = command.Run()
	return out.String(), log.String(), err
}

func (s *shell) run(script string) (stdout, stderr string) {
	s.t.Helper()
	stdout, stderr, err := s.try(script)
	require.NoError(s.t, err, stderr)
	return stdout, stderr
}

// fail runs a job that must fail with nothing in the folder out, and returns its stderr.
func (s *shell) fail(script string) string {
	s.t.Helper()
	_, stderr, err := s.try(script)
	require.Error(s.t, err, stderr)
	if _, err := os.Stat(filepath.Join(s.dir, "out")); err == nil {
		require.Empty(s.t, s.output())
	}
	return stderr
}

// output returns the files in the folder out, but for Hadoop's own empty ones, and removes it.
func (s *shell) output() map[string]string {
	s.t.Helper()
	out := filepath.Join(s.dir, "out")
	files := hadooptest.ReadLocalTree(s.t, out)
	for name, content := range files {
		if isPart, _ := filepath.Match("part-0*", name); isPart && content == "" {
			delete(files, name)
		}
	}
	require.NoError(s.t, os.RemoveAll(out))
	return files
}

// ways returns a job's command in a pipe and under localrun. It reads the file
// in and runs the scripts map and reduce.
func ways(reducerFlags string) map[string]string {
	return map[string]string{
		"pipe": `mapper -exec ./map <in | LC_ALL=C sort | reducer -exec ./reduce -output out ` + reducerFlags,
		"localrun": `localrun -files "$(ls -d map reduce db.cnf *.toml 2>/dev/null | paste -sd, -)" -input in -output out ` +
			`-mapper 'mapper -exec ./map' -reducer 'reducer -exec ./reduce ` + reducerFlags + `'`,
	}
}

func (s *shell) job(input, mapScript, reduceScript string) {
	s.t.Helper()
	s.write("in", input)
	s.write("map", "#!/bin/sh\n"+mapScript+"\n")
	s.write("reduce", "#!/bin/sh\n"+reduceScript+"\n")
}

func query(t *testing.T, db *testenv.Database, statement string) []string {
	t.Helper()
	rows, err := db.DB.Query(statement)
	require.NoError(t, err)
	defer rows.Close()
	var values []string
	for rows.Next() {
		var value string
		require.NoError(t, rows.Scan(&value))
		values = append(values, value)
	}
	require.NoError(t, rows.Err())
	return values
}
