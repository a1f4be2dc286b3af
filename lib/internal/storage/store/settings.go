package store

import (
	"cmp"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/switchyard/switchyard/lib/internal/base/lazy"
	"github.com/switchyard/switchyard/lib/internal/hadoop/streaming"
)

// settings are a job's properties laid over the machine's Hadoop configuration.
type settings struct {
	job, all streaming.Properties
	siteFS   string // the machine's default file system, which the job may hide
}

// maxNesting bounds includes within includes, and variables within variables.
const maxNesting = 20

func loadSettings(job streaming.Properties) (settings, error) {
	s := settings{job: job, all: streaming.Properties{}}
	// On YARN a task's properties already hold the whole configuration. Under localrun they do not.
	if !s.inTask() || job.Get("mapreduce.framework.name") != "yarn" {
		dir := configurationDir()
		for _, name := range []string{"core-site.xml", "hdfs-site.xml"} {
			if _, err := readSiteFile(s.all, filepath.Join(dir, name), 0); err != nil {
				return s, err
			}
		}
	}
	s.siteFS = s.defaultFS()
	for name, value := range job {
		s.all[name] = cmp.Or(value, s.all[name]) // Hadoop drops an empty value
	}
	return s, nil
}

func configurationDir() string {
	if dir := os.Getenv("HADOOP_CONF_DIR"); dir != "" {
		return dir
	}
	if home := os.Getenv("HADOOP_HOME"); home != "" {
		return filepath.Join(home, "etc", "hadoop")
	}
	return "/etc/hadoop/conf"
}

var variable = lazy.Regexp(`\$\{[^${}]+\}`)

// get returns a setting, trimmed, with ${name} and ${env.NAME} expanded.
func (s settings) get(name string) string {
	value := s.all.Get(name)
	for i := 0; i < maxNesting && strings.Contains(value, "${"); i++ {
		value = variable().ReplaceAllStringFunc(value, func(reference string) string {
			name := reference[2 : len(reference)-1]
			if env, ok := strings.CutPrefix(name, "env."); ok {
				env, fallback, _ := strings.Cut(env, ":-")
				return cmp.Or(os.Getenv(env), fallback)
			}
			return cmp.Or(s.all.Get(name), reference)
		})
	}
	return strings.TrimSpace(value)
}

func (s settings) inTask() bool { return s.job.Get("mapreduce.task.attempt.id") != "" }

func (s settings) defaultFS() string { return cmp.Or(s.get("fs.defaultFS"), s.get("fs.default.name")) }

func (s settings) kerberos() bool {
	return strings.EqualFold(s.get("hadoop.security.authentication"), "kerberos")
}

// User returns the name under which a job with these properties acts on a cluster.
func User(job streaming.Properties) string { return settings{job: job}.user() }

// user returns who is to own the files. A task's process often runs as yarn or
// nobody, so there the job's owner comes first.
func (s settings) user() string {
	if name := cmp.Or(s.job.Get("mapreduce.job.user.name"), os.Getenv("HADOOP_USER_NAME")); name != "" {
		return name
	}
	if account, err := user.Current(); err == nil {
		return account.Username
	}
	return os.Getenv("USER")
}

// addressSettings names the settings that hold a nameservice's NameNodes.
func (s settings) addressSettings(service string) []string {
	prefix := "dfs.namenode.rpc-address." + service
	var names []string
	for id := range strings.SplitSeq(s.get("dfs.ha.namenodes."+service), ",") {
		if id = strings.TrimSpace(id); id != "" {
			names = append(names, prefix+"."+id)
		}
	}
	if names == nil {
		return []string{prefix}
	}
	return names
}

// namenodes returns the addresses behind a URI's authority: a nameservice or a host.
func (s settings) namenodes(authority string) []string {
	var addresses []string
	for _, name := range s.addressSettings(authority) {
		if address := s.get(name); address != "" {
			addresses = append(addresses, address)
		}
	}
	if addresses == nil {
		addresses = []string{authority}
	}
	for i, address := range addresses {
		if _, _, err := net.SplitHostPort(address); err != nil {
			addresses[i] = address + ":8020"
		}
	}
	return addresses
}

// number returns a setting such as 3 or 128m, or fallback if it is not set.
func (s settings) number(name string, fallback int64) (int64, error) {
	value := s.get(name)
	if value == "" {
		return fallback, nil
	}
	n, err := streaming.ParseSize(value)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", name, err)
	}
	return n, nil
}

const umaskSetting = "fs.permissions.umask-mode"

var umaskClause = lazy.Regexp(`^([ugoa]*)([-+=])([rwx]*)$`)

// umask reads either of Hadoop's formats: 027, or u=rwx,g=rx,o= for what is allowed.
func (s settings) umask() (fs.FileMode, error) {
	value := cmp.Or(s.get(umaskSetting), "022")
	if mask, err := strconv.ParseUint(value, 8, 9); err == nil {
		return fs.FileMode(mask), nil
	}
	bits := map[rune]fs.FileMode{'u': 0o700, 'g': 0o070, 'o': 0o007, 'a': 0o777, 'r': 0o444, 'w': 0o222, 'x': 0o111}
	union := func(letters string) (mode fs.FileMode) {
		for _, letter := range letters {
			mode |= bits[letter]
		}
		return mode
	}
	var allowed fs.FileMode
	for clause := range strings.SplitSeq(value, ",") {
		m := umaskClause().FindStringSubmatch(strings.TrimSpace(clause))
		if m == nil {
			return 0, fmt.Errorf("%s: %q is neither octal nor like u=rwx,g=rx,o=", umaskSetting, value)
		}
		if mode := union(cmp.Or(m[1], "a")) & union(m[3]); m[2] == "-" {
			allowed &^= mode
		} else {
			allowed |= mode
		}
	}
	return 0o777 &^ allowed, nil
}
