package hadooptest

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/stretchr/testify/require"
)

// quickJVM suits a JVM that lives for seconds.
const quickJVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"

// Env returns the whole environment of a client that is logged in as [User].
func (c *Cluster) Env() []string { return slices.Concat(c.AnonymousEnv(), c.login) }

// AnonymousEnv is [Cluster.Env] without the user's name or ticket.
func (c *Cluster) AnonymousEnv() []string {
	return []string{
		"PATH=" + filepath.Join(c.Home, "bin") + ":" + os.Getenv("PATH"),
		"HADOOP_CONF_DIR=" + c.ConfDir,
		"HADOOP_CLIENT_OPTS=" + quickJVM,
	}
}

// Hadoop returns the cluster's hadoop command, run as [User].
func (c *Cluster) Hadoop(args ...string) *exec.Cmd {
	command := exec.CommandContext(c.t.Context(), filepath.Join(c.Home, "bin", "hadoop"), args...)
	command.Env = c.Env()
	return command
}

// Streaming returns `hadoop jar hadoop-streaming.jar` with these arguments.
// It adds only options that make the tasks' JVMs start sooner.
func (c *Cluster) Streaming(args ...string) *exec.Cmd {
	return c.Hadoop(append([]string{
		"jar", filepath.Join(c.Home, "hadoop-streaming.jar"),
		"-D", "mapreduce.map.java.opts=" + quickJVM, "-D", "mapreduce.reduce.java.opts=" + quickJVM,
	}, args...)...)
}

// TokenFile returns a file with a new delegation token of [User] for the secure cluster's HDFS,
// as YARN names one to a container in HADOOP_TOKEN_FILE_LOCATION.
func (c *Cluster) TokenFile() string {
	c.t.Helper()
	file := filepath.Join(c.t.TempDir(), "container_tokens")
	output, err := c.Hadoop("fetchdt", "--renewer", "hadoop", file).CombinedOutput()
	require.NoError(c.t, err, "%s", output)
	return file
}
