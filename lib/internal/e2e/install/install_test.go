// Package install_test gets Switchyard in each way that a user can, outside the checkout, and runs a job.
package install_test

import (
	"debug/elf"
	"debug/macho"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchyard/switchyard/lib/internal/testenv"
)

const module = "github.com/switchyard/switchyard"

var commands = []string{"mapper", "reducer", "localrun"}

func TestArchives(t *testing.T) {
	repository, commit := snapshot(t)
	repository.run("scripts/package")

	dist := shell{t: t, dir: filepath.Join(repository.dir, "dist")}
	assert.Equal(t, 4, strings.Count(dist.run("sha256sum --check SHA256SUMS"), ": OK"))
	unpack := func(platform string) string {
		dir := t.TempDir()
		dist.run(`tar -xzf "$1" --strip-components=1 -C "$2"`, "switchyard-"+commit+"-"+platform+".tar.gz", dir)
		return dir
	}
	for platform, check := range map[string]func(*testing.T, string){
		"linux-amd64":  staticELF(elf.EM_X86_64),
		"linux-arm64":  staticELF(elf.EM_AARCH64),
		"darwin-amd64": machO(macho.CpuAmd64),
		"darwin-arm64": machO(macho.CpuArm64),
	} {
		dir := unpack(platform)
		assert.FileExists(t, filepath.Join(dir, "LICENSE"))
		assert.FileExists(t, filepath.Join(dir, "licenses/github.com/go-sql-driver/mysql/LICENSE"))
		for _, command := range commands {
			check(t, filepath.Join(dir, command))
		}
	}
	checkCommands(t, unpack(runtime.GOOS+"-"+runtime.GOARCH), commit)
}

func TestGoInstall(t *testing.T) {
	repository, commit := snapshot(t)
	user := goUser(t, repository.dir)
	user.run(`GOBIN=$PWD go install "$1"`, module+"/cmd/...@latest")
	checkCommands(t, user.dir, commit)
}

func TestFreshModuleImportsTheLibrary(t *testing.T) {
	repository, _ := snapshot(t)
	user := goUser(t, repository.dir)
	user.run(`cp "$1/docs/examples/wordcount/main.go" .
		go mod init example.com/count
		go get "$2/lib/mr@latest"
		go build
		echo to be or not to be >words.txt
		./count local -input words.txt -output out`, repository.dir, module)
	assert.Equal(t, "be\t2\nnot\t1\nor\t1\nto\t2", user.run("cat out/counts-r-00000"))
}

// checkCommands runs the calls job from a folder of commands, in a pipe and under localrun.
func checkCommands(t *testing.T, bin, commit string) {
	user := shell{t: t, dir: t.TempDir(), env: []string{"PATH=" + bin + ":/usr/bin:/bin"}}
	for _, command := range commands {
		assert.Contains(t, user.run(`"$1" -version`, filepath.Join(bin, command)), commit)
	}
	user.run(`printf '%s\t%s\t%s\t%s\n' 138 139 '2017-08-14 13:38:31' 60 138 137 '2017-09-01 08:00:00' 5 >calls.tsv
		localrun -job calls -input calls.tsv -output local
		cat calls.tsv | mapper -job calls | sort | reducer -job calls -output pipe`)
	for _, output := range []string{"local", "pipe"} {
		assert.Equal(t,
			"138\t2017\t65\t2\n"+
				"138\t2017-08\t60\t1\n138\t2017-09\t5\t1\n"+
				"138\t2017-08-14\t60\t1\n138\t2017-09-01\t5\t1",
			user.run(`cat "$1"/call_data_{y,m,d}-r-00000 "$1/_SUCCESS"`, output), output)
	}
}

func staticELF(machine elf.Machine) func(*testing.T, string) {
	return func(t *testing.T, path string) {
		file, err := elf.Open(path)
		require.NoError(t, err)
		defer file.Close()
		assert.Equal(t, machine, file.Machine, path)
		assert.Nil(t, file.Section(".interp"), "%s needs a dynamic loader", path)
	}
}

func machO(cpu macho.Cpu) func(*testing.T, string) {
	return func(t *testing.T, path string) {
		file, err := macho.Open(path)
		require.NoError(t, err)
		defer file.Close()
		assert.Equal(t, cpu, file.Cpu, path)
	}
}

// snapshot commits the checkout's files, as they are now, to a new repository.
func snapshot(t *testing.T) (repository shell, commit string) {
	testenv.Require(t, "SWITCHYARD_TEST_INSTALL")
	repository = shell{t: t, dir: t.TempDir(), env: []string{"GIT_CONFIG_GLOBAL=" + os.DevNull}}
	return repository, repository.run(`git -C "$1" ls-files -z --cached --others --exclude-standard |
			tar -C "$1" -c --null --ignore-failed-read -T - | tar -x
		git init -q -b main
		git add -A
		git -c user.name=test -c user.email=test@example.com commit -qm snapshot
		git rev-parse --short=12 HEAD`, testenv.Root(t))
}

// goUser is in an empty folder with an empty module cache. Its git finds Switchyard in the local
// repository, and other modules come from the cache of the Go that runs this test.
func goUser(t *testing.T, repository string) shell {
	user := shell{t: t, dir: t.TempDir()}
	user.env = []string{
		"GIT_ALLOW_PROTOCOL=file",
		"GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://" + repository + ".insteadOf",
		"GIT_CONFIG_VALUE_0=https://" + module,
		"GOPRIVATE=" + filepath.Dir(module),
		"GOPROXY=file://" + user.run("go env GOMODCACHE") + "/cache/download",
		"GOSUMDB=off",
		"GOMODCACHE=" + t.TempDir(),
		// Built as scripts/package builds, the libraries need not be compiled again.
		"CGO_ENABLED=0",
		"GOFLAGS=-trimpath -modcacherw",
	}
	return user
}

// A shell runs scripts in one folder, with additions to the environment.
type shell struct {
	t   *testing.T
	dir string
	env []string
}

// run requires that the script succeeds, and returns its trimmed stdout.
func (s shell) run(script string, args ...string) string {
	s.t.Helper()
	var stderr strings.Builder
	cmd := exec.Command("bash", append([]string{"-euo", "pipefail", "-c", script, "bash"}, args...)...)
	cmd.Dir, cmd.Stderr = s.dir, &stderr
	cmd.Env = append(cmd.Environ(), s.env...)
	stdout, err := cmd.Output()
	require.NoError(s.t, err, "%s\n%s%s", script, stdout, &stderr)
	return strings.TrimSpace(string(stdout))
}
