package testenv

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// Binaries returns a folder that holds static builds of mapper, reducer and localrun.
// Tests share it and must not write there. scripts/test builds it once, as SWITCHYARD_BIN.
func Binaries(t testing.TB) string {
	t.Helper()
	if dir := os.Getenv("SWITCHYARD_BIN"); dir != "" {
		return dir
	}
	dir, err := binaries()
	require.NoError(t, err)
	return dir
}

// binaries builds into one cache folder per checkout. Go leaves a current binary as it is, so the
// first test package pays for the build and the others only wait for the lock.
var binaries = sync.OnceValues(func() (string, error) {
	checkout, err := root()
	if err != nil {
		return "", err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "switchyard", "bin", fmt.Sprintf("%.4x", sha256.Sum256([]byte(checkout))))
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	lock, err := os.Open(dir)
	if err != nil {
		return "", err
	}
	defer lock.Close()
	if err := unix.Flock(int(lock.Fd()), unix.LOCK_EX); err != nil {
		return "", err
	}

	build := exec.Command("go", "build", "-o", dir, "./cmd/...")
	build.Dir = checkout
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the commands: %w\n%s", err, output)
	}
	return dir, nil
})
