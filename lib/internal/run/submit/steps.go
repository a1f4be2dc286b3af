// Package submit runs a job on Hadoop, or prints the script that would.
package submit

import (
	"crypto/rand"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/switchyard/switchyard/lib/internal/base/lazy"
	"github.com/switchyard/switchyard/lib/internal/storage/store"
)

const streamingJar = `"${HADOOP_STREAMING_JAR:-$(echo "$HADOOP_HOME"/share/hadoop/tools/lib/hadoop-streaming-*.jar)}"`

// Steps are all the commands that run one job on Hadoop. Each needs the one before it to have succeeded.
type Steps struct {
	// Before are commands of this machine, such as hadoop fs, each as its words.
	Before [][]string
	Stages []Job
	Output string
	// Scratch, if it is set, is a folder to remove in the end, also after a failure.
	Scratch string
}

// A Job is the options of one hadoop jar command, each with its values.
type Job [][]string

// Places are the folders that Steps may use.
type Places struct {
	// Output and Scratch are on the cluster.
	Output, Scratch string
	// Temp is on this machine, and lasts until the job ends. A script has none.
	Temp string
	// Cluster finds the cluster's files. A script has none, since it may be run on another day.
	Cluster *store.Resolver
}

// ScriptsTemp stands, in a word of a script, for a private folder of this machine that the script makes and removes.
const ScriptsTemp = "\x00"

// ScratchBeside names a folder that no other submission has, so that none can read another's pairs.
func ScratchBeside(output string) string {
	return Beside(output, "stages-"+strings.ToLower(rand.Text()[:8]))
}

// Beside names a folder next to the output's. Hadoop and Hive pass over names that start with _.
func Beside(output, suffix string) string {
	parent, name := path.Split(strings.TrimRight(output, "/"))
	return parent + "_" + name + "." + suffix
}

// Script returns the steps as one command of a POSIX shell.
func (s *Steps) Script() string {
	var commands []string
	for _, words := range s.Before {
		commands = append(commands, shellCommand(words...))
	}
	for _, job := range s.Stages {
		lines := []string{"hadoop jar " + streamingJar}
		for _, words := range job {
			lines = append(lines, shellCommand(words...))
		}
		commands = append(commands, strings.Join(lines, " \\\n    "))
	}
	script := strings.Join(commands, " &&\n")
	var cleanUp []string
	if s.Scratch != "" {
		cleanUp = append(cleanUp, "hadoop fs -rm -r -f -skipTrash "+shellCommand(s.Scratch)+" >&2")
	}
	if strings.Contains(script, ScriptsTemp) {
		script = "switchyard_temp=$(mktemp -d) &&\n" + strings.ReplaceAll(script, ScriptsTemp, `"$switchyard_temp"`)
		cleanUp = append(cleanUp, `rm -rf "$switchyard_temp"`)
	}
	if cleanUp == nil {
		return script
	}
	// Hadoop would find that the output exists only when it starts the last stage.
	return fmt.Sprintf(`(
if hadoop fs -test -e %s; then echo %s >&2; exit 5; fi
clean_up() { %s; }
trap clean_up EXIT
trap 'exit 130' HUP INT TERM
%s
)`, shellCommand(s.Output), shellCommand("output directory "+s.Output+" already exists"), strings.Join(cleanUp, "; "), script)
}

var plainWord = lazy.Regexp(`^[\w./:,=+@%-]+$`)

func shellCommand(words ...string) string {
	words = slices.Clone(words)
	for i, word := range words {
		parts := strings.Split(word, ScriptsTemp)
		for j, part := range parts {
			if !plainWord().MatchString(part) && (part != "" || len(parts) == 1) {
				parts[j] = "'" + strings.ReplaceAll(part, "'", `'\''`) + "'"
			}
		}
		words[i] = strings.Join(parts, ScriptsTemp)
	}
	return strings.Join(words, " ")
}
