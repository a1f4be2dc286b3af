// Package testenv gives tests the servers that scripts/services starts, and the built commands.
// A test whose server is not up is skipped, with the reason.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// Require returns the value of an environment variable that scripts/services or scripts/test sets,
// and skips the test if it is not set.
func Require(t testing.TB, name string) string {
	t.Helper()
	value := os.Getenv(name)
	if value == "" {
		t.Skipf("%s is not set: scripts/test sets up what this test needs", name)
	}
	return value
}

// Locale returns the environment entries that make a program such as sort use a locale,
// which is en_US.UTF-8 or zh_CN.UTF-8.
func Locale(t testing.TB, name string) []string {
	t.Helper()
	folder := Require(t, "SWITCHYARD_LOCALES")
	require.DirExists(t, filepath.Join(folder, name))
	return []string{"LOCPATH=" + folder, "LC_ALL=" + name}
}

// Root returns the top folder of the checkout.
func Root(t testing.TB) string {
	t.Helper()
	require.NoError(t, errStartDir)
	dir, err := root()
	require.NoError(t, err)
	return dir
}

// The folder that the test started in is kept, since a test may leave it.
var startDir, errStartDir = os.Getwd()

var root = sync.OnceValues(func() (string, error) {
	list := exec.Command("go", "list", "-m", "-f", "{{.Dir}}")
	list.Dir = startDir
	dir, err := list.Output()
	return strings.TrimSpace(string(dir)), err
})
