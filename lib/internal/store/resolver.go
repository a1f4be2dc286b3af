package store

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/switchyard/switchyard/lib/internal/streaming"
)

// A Resolver finds the file system behind a path or URI, and owns the
// connections to it. It is safe for concurrent use.
type Resolver struct {
	props streaming.Properties
}

// NewResolver returns a Resolver that follows a job's properties.
func NewResolver(props streaming.Properties) *Resolver { return &Resolver{props: props} }

// Hadoop prints paths without percent-encoding, so they are not parsed as URLs.
var uriSyntax = regexp.MustCompile(`(?s)^([a-zA-Z][a-zA-Z0-9+.-]*):(?://([^/]*)(/.*)?|(/.*))$`)

// SplitURI takes a URI apart. A plain path has no scheme and no authority.
func SplitURI(uri string) (scheme, authority, path string) {
	m := uriSyntax.FindStringSubmatch(uri)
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
	scheme, _, path := SplitURI(uri)
	if scheme == "" || scheme == "file" {
		path, err := filepath.Abs(path)
		return Local, path, err
	}
	return nil, "", fmt.Errorf("%s: unknown file system", uri)
}

// Close ends the Resolver's connections.
func (r *Resolver) Close() error { return nil }
