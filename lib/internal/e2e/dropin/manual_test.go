package dropin_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchyard/switchyard/lib/internal/testenv"
)

func TestTheManualsCommands(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(testenv.Root(t), "docs", "localrun.md"))
	require.NoError(t, err)
	blocks := regexp.MustCompile("(?s)```(?:sh|text)\n((?:localrun -|calls: ).*?)```").FindAllStringSubmatch(string(page), -1)
	require.Len(t, blocks, 3)
	firstRuns, summary, chaos := blocks[0][1], blocks[1][1], blocks[2][1]

	dir := t.TempDir()
	require.NoError(t, os.Symlink(filepath.Join(testenv.Root(t), "testdata"), filepath.Join(dir, "testdata")))
	shell := func(script string) (string, error) {
		command := exec.Command("sh", "-ec", script)
		command.Dir, command.Env = dir, append(os.Environ(), "PATH="+testenv.Binaries(t)+":"+os.Getenv("PATH"))
		printed, err := command.CombinedOutput()
		return string(printed), err
	}
	printed, err := shell(firstRuns)
	require.NoError(t, err, printed)
	assert.Contains(t, printed, summary)

	printed, err = shell(chaos)
	require.EqualError(t, err, "exit status 1")
	assert.Contains(t, printed, "diff -r calm/part-00000 rough/part-00000")
}
