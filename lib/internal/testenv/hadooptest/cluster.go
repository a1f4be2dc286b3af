// Package hadooptest drives the Hadoop clusters of scripts/services. It looks at HDFS through
// Hadoop's own tools, so that no test checks the Go client against itself.
package hadooptest

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/switchyard/switchyard/lib/internal/testenv"
)

// User is an account without privileges. On the secure cluster it has a principal.
const User = "alice"

// DataNodes is how many DataNodes a cluster has. Files get two copies by default.
const DataNodes = 3

// A Cluster is a running HDFS and YARN, seen from one test.
type Cluster struct {
	Home    string // laid out as a HADOOP_HOME
	ConfDir string
	URI     string // of the HA nameservice, with no slash at the end

	t     testing.TB
	login []string // environment entries that make a client act as User
}

// Connect returns the cluster of the hadoop service, or skips the test.
func Connect(t testing.TB) *Cluster {
	t.Helper()
	home := testenv.Require(t, "SWITCHYARD_HADOOP")
	return newCluster(t, home, "hdfs://yard", "HADOOP_USER_NAME="+User)
}

// ConnectSecure returns the Kerberized cluster of the hadoop-secure service, or skips the test.
func ConnectSecure(t testing.TB) *Cluster {
	t.Helper()
	home := testenv.Require(t, "SWITCHYARD_HADOOP_SECURE")
	return newCluster(t, home, "hdfs://vault",
		"KRB5_CONFIG="+filepath.Join(home, "krb5.conf"), "KRB5CCNAME=FILE:"+filepath.Join(home, "alice.ticket"))
}

func newCluster(t testing.TB, home, uri string, login ...string) *Cluster {
	return &Cluster{Home: home, ConfDir: filepath.Join(home, "etc", "hadoop"), URI: uri, t: t, login: login}
}

// Admin runs fs, fsck, dfsadmin, haadmin or ec as the superuser, and returns its standard output.
// The tool runs inside the cluster's JVM, so it takes milliseconds. Local paths must be absolute.
func (c *Cluster) Admin(words ...string) string {
	c.t.Helper()
	output, err := c.TryAdmin(words...)
	require.NoError(c.t, err)
	return output
}

// TryAdmin is [Cluster.Admin] for a command that may fail.
func (c *Cluster) TryAdmin(words ...string) (string, error) {
	control, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: filepath.Join(c.Home, "control")})
	if err != nil {
		return "", err
	}
	defer control.Close()
	if _, err := io.WriteString(control, strings.Join(words, "\x00")); err != nil {
		return "", err
	}
	if err := control.CloseWrite(); err != nil {
		return "", err
	}
	reply, err := io.ReadAll(control)
	if err != nil {
		return "", err
	}
	status, rest, _ := bytes.Cut(reply, []byte{0})
	stderr, stdout, _ := bytes.Cut(rest, []byte{0})
	if string(status) != "0" {
		return string(stdout), fmt.Errorf("%q: exit status %s: %s%s", words, status, stderr, stdout)
	}
	return string(stdout), nil
}

// TempDir returns the URI of a new folder that belongs to [User] and is removed after the test.
func (c *Cluster) TempDir() string {
	c.t.Helper()
	dir := c.URI + "/tmp/test-" + strings.ToLower(rand.Text()[:12])
	c.Admin("fs", "-mkdir", dir)
	c.Admin("fs", "-chown", User, dir)
	c.t.Cleanup(func() { c.Admin("fs", "-rm", "-r", "-f", "-skipTrash", dir) })
	return dir
}

// Put copies a local file or folder to uri in blocks of the given size, a multiple of 512.
func (c *Cluster) Put(local, uri string, blockSize int) {
	c.t.Helper()
	c.Admin("fs", "-D", fmt.Sprint("dfs.blocksize=", blockSize), "-put", local, uri)
}

// Exists reports whether there is a file or folder at uri.
func (c *Cluster) Exists(uri string) bool {
	c.t.Helper()
	_, err := c.TryAdmin("fs", "-stat", uri)
	if err != nil {
		require.ErrorContains(c.t, err, "No such file or directory")
	}
	return err == nil
}

// ReadTree returns the content of every file below uri, by relative path.
func (c *Cluster) ReadTree(uri string) map[string]string {
	c.t.Helper()
	local := filepath.Join(c.t.TempDir(), "tree")
	c.Admin("fs", "-get", uri, local)
	return ReadLocalTree(c.t, local)
}

// ReadLocalTree is [Cluster.ReadTree] for a local folder.
func ReadLocalTree(t testing.TB, dir string) map[string]string {
	t.Helper()
	files, tree := map[string]string{}, os.DirFS(dir)
	require.NoError(t, fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(tree, name)
		files[name] = string(content)
		return err
	}))
	return files
}

// ErasureCode makes new files below dir erasure-coded. Writing them takes all three DataNodes.
func (c *Cluster) ErasureCode(dir string) {
	c.t.Helper()
	c.Admin("ec", "-setPolicy", "-path", dir, "-policy", "XOR-2-1-1024k")
}

// Failover makes the standby NameNode active. Clients try nn1 first, which is active again after the test.
func (c *Cluster) Failover() {
	c.t.Helper()
	if !c.firstIsActive() {
		c.Admin("haadmin", "-failover", "nn2", "nn1")
		return
	}
	c.Admin("haadmin", "-failover", "nn1", "nn2")
	c.t.Cleanup(func() {
		if !c.firstIsActive() {
			c.Failover()
		}
	})
}

func (c *Cluster) firstIsActive() bool {
	return strings.TrimSpace(c.Admin("haadmin", "-getServiceState", "nn1")) == "active"
}

// StopDataNode stops a DataNode, counted from 0, until the test ends.
// As after a real loss, the NameNode goes on offering it to clients.
func (c *Cluster) StopDataNode(index int) {
	c.t.Helper()
	c.Admin("stop-datanode", fmt.Sprint(index))
	c.t.Cleanup(func() { c.StartDataNode(index) })
}

// StartDataNode starts a stopped DataNode, with its blocks and on its port.
func (c *Cluster) StartDataNode(index int) {
	c.t.Helper()
	c.Admin("start-datanode", fmt.Sprint(index))
}
