// Package streamingtest runs one Hadoop Streaming command line in a folder, with
// localrun or with Hadoop's local runner, and gathers what the two must agree on.
package streamingtest

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/switchyard/switchyard/lib/internal/testenv"
)

// Framework is the group of Hadoop's own record counters.
const Framework = "Map-Reduce Framework"

// Files holds contents by slash-separated relative path.
type Files map[string]string

// Write puts the files in a new folder and returns it.
func (f Files) Write(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range f {
		path := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
		require.NoError(t, os.WriteFile(path, []byte(content), 0o666))
	}
	return dir
}

// Read returns the files below dir, which may be missing. It leaves out Hadoop's
// checksum files, and decompresses .gz and .deflate.
func Read(t testing.TB, dir string) Files {
	t.Helper()
	files := Files{}
	if _, err := os.Stat(dir); os.IsNotExist(err) {
		return files
	}
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && filepath.Ext(name) != ".crc" {
			files[name] = readFile(t, filepath.Join(dir, name))
		}
		return err
	}))
	return files
}

func readFile(t testing.TB, path string) string {
	file, err := os.Open(path)
	require.NoError(t, err)
	defer file.Close()
	var content io.Reader = file
	switch filepath.Ext(path) {
	case ".gz":
		content, err = gzip.NewReader(file)
	case ".deflate":
		content, err = zlib.NewReader(file)
	}
	require.NoError(t, err, path)
	text, err := io.ReadAll(content)
	require.NoError(t, err, path)
	return string(text)
}

// Gzip compresses text.
func Gzip(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte(text)) // a Buffer cannot fail
	_ = w.Close()
	return packed.String()
}

// A Runner is the command that a job's arguments follow.
type Runner []string

// Localrun returns the Runner under test.
func Localrun(t testing.TB) Runner { return Runner{filepath.Join(testenv.Binaries(t), "localrun")} }

// Hadoop returns the local runner of the hadoop service, or skips the test.
func Hadoop(t testing.TB) Runner {
	return Runner{
		filepath.Join(testenv.Require(t, "SWITCHYARD_HADOOP"), "bin", "hadoop"), "jar", testenv.Require(t, "HADOOP_STREAMING_JAR"),
		"-D", "mapreduce.framework.name=local", "-D", "fs.defaultFS=file:///", "-D", "hadoop.tmp.dir=" + t.TempDir(),
		"-D", "mapreduce.client.completion.pollinterval=50", "-D", "mapreduce.client.progressmonitor.pollinterval=50",
		"-D", "mapreduce.task.io.sort.mb=8",
	}
}

// Command returns the command for a job that runs in dir and writes dir/output.
func (r Runner) Command(dir string, args ...string) *exec.Cmd {
	command := exec.Command(r[0], slices.Concat(r[1:], args, []string{"-output", filepath.Join(dir, "output")})...)
	command.Dir = dir
	return command
}

// A Result is how a job ended.
type Result struct {
	Status   int
	Stderr   string
	Marked   bool  // there is a _SUCCESS
	Output   Files // without _SUCCESS
	Counters map[string]map[string]int64
}

// Run runs a job in dir.
func (r Runner) Run(t testing.TB, dir string, args ...string) Result {
	t.Helper()
	var stderr strings.Builder
	command := r.Command(dir, args...)
	command.Stderr = &stderr
	if err := command.Run(); err != nil {
		require.ErrorAs(t, err, new(*exec.ExitError))
	}
	result := Result{Status: command.ProcessState.ExitCode(), Stderr: stderr.String(), Output: Read(t, filepath.Join(dir, "output"))}
	_, result.Marked = result.Output["_SUCCESS"]
	delete(result.Output, "_SUCCESS")
	result.Counters = parseCounters(result.Stderr)
	return result
}

// parseCounters keeps each group's last printing, which is the whole job's.
func parseCounters(stderr string) map[string]map[string]int64 {
	groups := map[string]map[string]int64{}
	group := map[string]int64{}
	for line := range strings.SplitSeq(stderr, "\n") {
		if counter, ok := strings.CutPrefix(line, "\t\t"); ok {
			equals := strings.LastIndexByte(counter, '=')
			if value, err := strconv.ParseInt(counter[equals+1:], 10, 64); err == nil && equals >= 0 {
				group[counter[:equals]] = value
			}
			continue
		}
		group = map[string]int64{}
		if name, ok := strings.CutPrefix(line, "\t"); ok {
			groups[name] = group
		}
	}
	return groups
}

// SortRuns sorts each run of lines that begin with the same field, to compare
// files in which the order of a key's values is not defined.
func (f Files) SortRuns() Files {
	sorted := Files{}
	for name, content := range f {
		lines := slices.Collect(strings.Lines(content))
		for rest := lines; len(rest) > 0; {
			key, _, _ := strings.Cut(rest[0], "\t")
			n := 1
			for n < len(rest) && strings.HasPrefix(rest[n], key+"\t") {
				n++
			}
			slices.Sort(rest[:n])
			rest = rest[n:]
		}
		sorted[name] = strings.Join(lines, "")
	}
	return sorted
}
