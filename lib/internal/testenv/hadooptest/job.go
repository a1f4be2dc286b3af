package hadooptest

import (
	"bytes"
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/switchyard/switchyard/lib/internal/testenv"
)

// patience bounds each wait for the cluster, generously: no test measures time.
const patience = 3 * time.Minute

// A Job is a streaming job on YARN. Its methods but Await wait for its end.
type Job struct {
	cluster *Cluster
	log     bytes.Buffer
	done    chan struct{}
	err     error
}

// Submit starts a streaming job, which ships mapper, reducer and these files.
// The arguments may begin with -D options.
func (c *Cluster) Submit(files []string, args ...string) *Job {
	c.t.Helper()
	bin := testenv.Binaries(c.t)
	shipped := append([]string{filepath.Join(bin, "mapper"), filepath.Join(bin, "reducer")}, files...)
	j := &Job{cluster: c, done: make(chan struct{})}
	client := c.Streaming(slices.Concat([]string{"-files", strings.Join(shipped, ",")}, args)...)
	client.Stdout, client.Stderr = &j.log, &j.log
	require.NoError(c.t, client.Start())
	go func() {
		j.err = client.Wait()
		close(j.done)
	}()
	c.t.Cleanup(j.killIfAbandoned)
	return j
}

// killIfAbandoned keeps the job of a failed test from holding the cluster.
func (j *Job) killIfAbandoned() {
	<-j.done // the test's context has ended the client
	if id := jobID.FindString(j.log.String()); id != "" && j.cluster.t.Failed() {
		kill := exec.Command(filepath.Join(j.cluster.Home, "bin", "yarn"), "application", "-kill", strings.Replace(id, "job", "application", 1))
		kill.Env = j.cluster.Env()
		_ = kill.Run() // it may have ended by itself
	}
}

// Await waits, while the job runs, until a task has made the local file.
func (j *Job) Await(file string) {
	j.cluster.t.Helper()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); {
		if _, err := os.Stat(file); err == nil {
			return
		}
		select {
		case <-j.done:
			j.cluster.t.Fatalf("the job ended before a task made %s:\n%s", file, &j.log)
		case <-time.After(50 * time.Millisecond):
		}
	}
	j.cluster.t.Fatalf("no task made %s", file)
}

// Succeeds fails the test if the job fails.
func (j *Job) Succeeds() *Job {
	j.cluster.t.Helper()
	if log := j.Log(); j.err != nil {
		j.cluster.t.Fatalf("%v\n%s\nThe tasks printed:\n%s", j.err, log, j.TaskErrors())
	}
	return j
}

// Fails fails the test if the job succeeds.
func (j *Job) Fails() *Job {
	j.cluster.t.Helper()
	log := j.Log()
	require.Error(j.cluster.t, j.err, log)
	return j
}

// Log returns what the hadoop command printed.
func (j *Job) Log() string {
	<-j.done
	return j.log.String()
}

var jobID = regexp.MustCompile(`job_\d+_\d+`)

// ID returns Hadoop's name for the job.
func (j *Job) ID() string { return jobID.FindString(j.Log()) }

// Counter returns a counter of the job's summary, which leaves out those that were never counted.
func (j *Job) Counter(name string) int {
	_, rest, _ := strings.Cut(j.Log(), "\n\t\t"+name+"=")
	value, _, _ := strings.Cut(rest, "\n")
	n, _ := strconv.Atoi(value)
	return n
}

// TaskErrors returns the standard error of all the job's attempts.
func (j *Job) TaskErrors() string {
	j.cluster.t.Helper()
	application := strings.Replace(j.ID(), "job", "application", 1)
	files, err := filepath.Glob(filepath.Join(j.cluster.Home, "logs", application, "*", "stderr"))
	require.NoError(j.cluster.t, err)
	var all strings.Builder
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(j.cluster.t, err)
		// The application master is the first container, and prints only what its web server does.
		if !strings.HasSuffix(filepath.Dir(file), "_000001") {
			all.Write(text)
		}
	}
	return all.String()
}

// An Attempt is how the history server describes one try at a task.
type Attempt struct {
	State, Status, Diagnostics string
}

// Attempt looks up an attempt by the end of its id, such as r_000001_0.
func (j *Job) Attempt(suffix string) Attempt {
	t := j.cluster.t
	t.Helper()
	port, err := os.ReadFile(filepath.Join(j.cluster.Home, "history_web.port"))
	require.NoError(t, err)
	attempt := strings.TrimPrefix(j.ID(), "job") + "_" + suffix
	task := attempt[:strings.LastIndexByte(attempt, '_')]
	url := "http://127.0.0.1:" + strings.TrimSpace(string(port)) + "/ws/v1/history/mapreduce/jobs/" +
		j.ID() + "/tasks/task" + task + "/attempts/attempt" + attempt

	var reply struct{ TaskAttempt Attempt }
	require.Eventually(t, func() bool {
		response, err := http.Get(url)
		if err != nil {
			return false
		}
		defer response.Body.Close()
		return response.StatusCode == http.StatusOK && json.NewDecoder(response.Body).Decode(&reply) == nil
	}, patience, 200*time.Millisecond, url)
	return reply.TaskAttempt
}
