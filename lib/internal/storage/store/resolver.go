package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/switchyard/switchyard/lib/internal/base/lazy"
	"github.com/switchyard/switchyard/lib/internal/base/tempdir"
	"github.com/switchyard/switchyard/lib/internal/hadoop/streaming"
)

// A Resolver finds the file system behind a path or URI, and owns the
// connections to it. It is safe for concurrent use.
type Resolver struct {
	props    streaming.Properties
	settings func() (settings, error) // loaded late, since local paths need none
	ctx      context.Context          // spares every FS method a parameter
	cancel   context.CancelFunc

	mu     sync.Mutex
	remote map[string]FS // by scheme://authority
	temps  []*tempdir.Dir
}

// NewResolver returns a Resolver that follows a job's properties, and below
// them the machine's Hadoop configuration.
func NewResolver(props streaming.Properties) *Resolver {
	r := &Resolver{props: props, remote: map[string]FS{}}
	r.settings = sync.OnceValues(func() (settings, error) { return loadSettings(props) })
	r.ctx, r.cancel = context.WithCancel(context.Background())
	return r
}

// CancelWith makes the end of ctx stop all remote transfers, retries and waits on a pipe.
// RemoveAll still works after that, so that a cancelled job can clean up.
func (r *Resolver) CancelWith(ctx context.Context) { context.AfterFunc(ctx, r.cancel) }

// Hadoop prints paths without percent-encoding, so they are not parsed as URLs.
var uriSyntax = lazy.Regexp(`(?s)^([a-zA-Z][a-zA-Z0-9+.-]*):(?://([^/]*)(/.*)?|(/.*))$`)

// SplitURI takes a URI apart. A plain path has no scheme and no authority.
func SplitURI(uri string) (scheme, authority, path string) {
	m := uriSyntax().FindStringSubmatch(uri)
	if m == nil {
		return "", "", uri
	}
	return strings.ToLower(m[1]), m[2], "/" + strings.TrimLeft(m[3]+m[4], "/")
}

// Resolve returns uri's file system and its absolute path there. A plain path
// is local, unless the job's own properties set fs.defaultFS.
func (r *Resolver) Resolve(uri string) (FS, string, error) {
	if uri == "" {
		return nil, "", errors.New("the path is empty")
	}
	scheme, authority, name := SplitURI(uri)
	if scheme == "" {
		scheme, authority, _ = SplitURI(r.props.Get("fs.defaultFS"))
	}
	if scheme == "" || scheme == "file" {
		if authority != "" && authority != "localhost" {
			return nil, "", fmt.Errorf("%s: write a local path as file:///folder/name, with three slashes", uri)
		}
		name, err := filepath.Abs(name)
		return interruptibleFS{Local, r.ctx}, name, err
	}
	conf, err := r.settings()
	if err != nil {
		return nil, "", err
	}
	// A job that keeps plain paths local still means the machine's cluster by hdfs:///.
	for _, defaultFS := range []string{conf.defaultFS(), conf.siteFS} {
		if defaultScheme, defaultAuthority, _ := SplitURI(defaultFS); scheme == defaultScheme {
			authority = cmp.Or(authority, defaultAuthority)
		}
	}
	if !path.IsAbs(name) {
		name = path.Join("/user", conf.user(), name)
	}
	system, err := r.remoteFS(conf, scheme, authority)
	return system, path.Clean(name), err
}

func (r *Resolver) remoteFS(conf settings, scheme, authority string) (FS, error) {
	root := scheme + "://" + authority
	r.mu.Lock()
	defer r.mu.Unlock()
	if system, ok := r.remote[root]; ok {
		return system, nil
	}
	if scheme == "hdfs" && authority == "" {
		return nil, errors.New("hdfs:/// names no NameNode: write hdfs://HOST:PORT/, or point HADOOP_CONF_DIR at the cluster's configuration")
	}
	shell := &shellFS{ctx: r.ctx, newScratch: r.newScratch, conf: conf, root: root, authority: authority}
	// The Go client cannot log in with a delegation token, which is all a task has.
	if scheme != "hdfs" || conf.kerberos() {
		r.remote[root] = shell
		return shell, nil
	}
	system, err := newHDFS(shell)
	if err != nil {
		return nil, err
	}
	r.remote[root] = system
	return system, nil
}

// newScratch makes a folder inside a temporary one, so that Put can move it about in there.
func (r *Resolver) newScratch() (string, error) {
	temp, err := tempdir.New()
	if err != nil {
		return "", err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.temps = append(r.temps, temp)
	return os.MkdirTemp(temp.Path, "output-")
}

// Close ends the Resolver's connections, and removes its temporary folders.
func (r *Resolver) Close() (err error) {
	r.cancel()
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, system := range r.remote {
		if h, ok := system.(*hdfsFS); ok {
			h.clients.closeIdle()
		}
	}
	for _, temp := range r.temps {
		err = errors.Join(err, temp.Remove())
	}
	r.temps = nil
	return err
}
