package testenv

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// A Shell runs scripts in a folder of its own, with the three commands on PATH.
type Shell struct {
	T   *testing.T
	Dir string
	Env []string
}

// NewShell returns a Shell in an empty folder.
func NewShell(t *testing.T) *Shell {
	t.Helper()
	return &Shell{t, t.TempDir(), append(os.Environ(), "PATH="+Binaries(t)+":"+os.Getenv("PATH"))}
}

// Write makes a file, which may be a script, and its folders.
func (s *Shell) Write(name, content string) {
	s.T.Helper()
	path := filepath.Join(s.Dir, name)
	require.NoError(s.T, os.MkdirAll(filepath.Dir(path), 0o777))
	require.NoError(s.T, os.WriteFile(path, []byte(content), 0o777))
}

// Link gives a file or folder a name in the Shell's.
func (s *Shell) Link(target, name string) {
	s.T.Helper()
	require.NoError(s.T, os.Symlink(target, filepath.Join(s.Dir, name)))
}

// Command returns a script, ready to start.
func (s *Shell) Command(script string) *exec.Cmd {
	command := exec.CommandContext(s.T.Context(), "sh", "-c", script)
	command.Dir, command.Env = s.Dir, s.Env
	return command
}

// Try runs a script.
func (s *Shell) Try(script string) (stdout, stderr string, err error) {
	var out, log bytes.Buffer
	command := s.Command(script)
	command.Stdout, command.Stderr = &out, &log
	err = command.Run()
	return out.String(), log.String(), err
}

// Run runs a script that must succeed.
func (s *Shell) Run(script string) (stdout, stderr string) {
	s.T.Helper()
	stdout, stderr, err := s.Try(script)
	require.NoError(s.T, err, "%s\n%s", script, stderr)
	return stdout, stderr
}
