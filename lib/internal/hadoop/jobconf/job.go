package jobconf

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/user"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/switchyard/switchyard/lib/internal/base/budget"
	"github.com/switchyard/switchyard/lib/internal/base/lazy"
	"github.com/switchyard/switchyard/lib/internal/hadoop/streaming"
)

// ErrHelp is returned for a command line that asks for help.
var ErrHelp = errors.New("help requested")

// Job is what a command line asks for.
type Job struct {
	Inputs []string
	Output string
	// The steps as written; empty for one that was left out.
	Mapper, Combiner, Reducer string
	// Files and Archives are shipped to every task: a path or URI, then perhaps #alias.
	Files, Archives []string
	// Programs are the files from -file, which commands may name by their original path.
	Programs   []string
	LazyOutput bool
	Verbose    bool
	Conf       Conf
	// Overruled are the options that were given twice, of which Hadoop takes only the first.
	Overruled []string

	// Preview means that there is no Output, and the reducer can show its rows instead.
	Preview bool

	Overwrite, Report bool
	Memory            int64
	Chaos             bool
	ChaosSeed         int64
}

// Parse reads the arguments that follow `hadoop jar hadoop-streaming.jar`, and
// localrun's own options.
func Parse(args []string) (*Job, error) {
	opts, err := scanOptions(args)
	switch {
	case err != nil:
		return nil, err
	case opts.has("help") || opts.has("info"):
		return nil, ErrHelp
	case !opts.has("input"):
		return nil, errors.New("-input is required")
	case !opts.has("output") && !opts.has("mapper") && !opts.has("reducer"):
		return nil, errors.New("-output is required, or else -job; -init prints a job file to start from")
	case opts.first("output") == "" && !opts.asksForPreview():
		return nil, errors.New("-output is required")
	}
	job := &Job{
		Inputs: opts["input"], Output: opts.first("output"),
		Mapper: opts.first("mapper"), Combiner: opts.first("combiner"), Reducer: opts.first("reducer"),
		Programs: opts["file"], LazyOutput: opts.has("lazyOutput"), Verbose: opts.has("verbose"),
		Conf: Conf{}, Overruled: opts.overruled(), Preview: !opts.has("output"),
	}
	for _, read := range []func(given) error{job.readOwnOptions, job.readProperties, job.readSteps} {
		if err := read(opts); err != nil {
			return nil, err
		}
	}
	job.Files = commaLists(opts["file"], opts["cacheFile"], []string{opts.first("files"), job.Conf["mapreduce.job.cache.files"]})
	job.Archives = commaLists(opts["cacheArchive"], []string{opts.first("archives"), job.Conf["mapreduce.job.cache.archives"]})
	job.readEnvironment(opts)
	job.Conf.setDefaults()
	return job, job.Conf.check()
}

// asksForPreview reports whether the reducer is Switchyard's, and nothing on the command line names a destination.
func (g given) asksForPreview() bool {
	return g.hasOwnReducer() && !g.has("output") && !g.has("overwrite") &&
		!slices.ContainsFunc(SplitCommand(g.first("reducer")), destinationFlag().MatchString)
}

// hasOwnReducer reports whether the reducer is `reducer -exec`, `reducer -job` or a Go job's `PROGRAM reducer`.
func (g given) hasOwnReducer() bool {
	words := SplitCommand(g.first("reducer"))
	if len(words) < 2 || g.first("numReduceTasks") == "0" {
		return false
	}
	isGoJob := words[1] == "reducer" && !interpreter().MatchString(path.Base(words[0]))
	return isGoJob || path.Base(words[0]) == "reducer" && slices.ContainsFunc(words, stepFlag().MatchString)
}

var (
	destinationFlag = lazy.Regexp(`^--?(mysql|output)(=|$)`)
	stepFlag        = lazy.Regexp(`^--?(exec|job)(=|$)`)
	interpreter     = lazy.Regexp(`^((ba|da|z)?sh|python[\d.]*|perl|ruby|node|php)$|\.\w+$`)
)

func (j *Job) readOwnOptions(opts given) (err error) {
	if j.Memory, err = streaming.ParseSize(cmp.Or(opts.first("memory"), fmt.Sprint(budget.Default(budget.LocalDefault)))); err != nil {
		return fmt.Errorf("-memory: %w", err)
	}
	if j.Overwrite, j.Report = opts.has("overwrite"), opts.has("report"); j.Report && opts.first("report") == "" {
		return errors.New("-report is empty")
	}
	if j.Chaos = opts.has("chaos"); j.Chaos {
		if j.ChaosSeed, err = strconv.ParseInt(opts.first("chaos"), 10, 64); err != nil {
			return fmt.Errorf("-chaos: the seed %q is not a whole number", opts.first("chaos"))
		}
	}
	return nil
}

// readProperties applies each source of properties, weakest first.
func (j *Job) readProperties(opts given) error {
	for _, path := range slices.Concat(opts["conf"], opts["additionalconfspec"]) {
		if err := j.Conf.load(path); err != nil {
			return fmt.Errorf("-conf: %w", err)
		}
	}
	if fs := cmp.Or(opts.first("dfs"), opts.first("fs")); fs != "" {
		j.Conf.Set("fs.defaultFS", fileSystemURI(fs))
	}
	for _, setting := range opts[propertyArg] {
		if name, value, ok := strings.Cut(setting, "="); ok { // Hadoop passes over any other
			j.Conf.Set(name, value)
		}
	}
	for _, setting := range opts["jobconf"] {
		name, value, ok := strings.Cut(setting, "=")
		if !ok {
			return fmt.Errorf("-jobconf %s: want name=value", setting)
		}
		j.Conf.Set(name, value)
	}
	for option, properties := range optionProperties {
		for _, name := range properties {
			if opts.has(option) {
				j.Conf.Set(name, opts.first(option))
			}
		}
	}
	j.Conf.Set("mapred.input.format.class", inputFormatClass(opts.first("inputformat")))
	j.Conf.Set("mapred.output.format.class", cmp.Or(opts.first("outputformat"), TextOutputFormat))
	return nil
}

// optionProperties are the options that only stand for properties.
var optionProperties = map[string][]string{
	"numReduceTasks": {"mapreduce.job.reduces"},
	"partitioner":    {streaming.PartitionerProperty},
	"io":             {"stream.map.input", "stream.map.output", "stream.reduce.input", "stream.reduce.output"},
}

// The formats that need no Java.
const (
	TextInputFormat     = "org.apache.hadoop.mapred.TextInputFormat"
	KeyValueInputFormat = "org.apache.hadoop.mapred.KeyValueTextInputFormat"
	NLineInputFormat    = "org.apache.hadoop.mapred.lib.NLineInputFormat"
	TextOutputFormat    = "org.apache.hadoop.mapred.TextOutputFormat"
)

func inputFormatClass(name string) string {
	switch name {
	case "", "TextInputFormat":
		return TextInputFormat
	case "KeyValueTextInputFormat":
		return KeyValueInputFormat
	}
	return name
}

func fileSystemURI(name string) string {
	switch {
	case name == "local":
		return "file:///"
	case !strings.Contains(name, "/"):
		return "hdfs://" + name
	}
	return name
}

func (j *Job) readSteps(opts given) error {
	if j.Reducer == "NONE" {
		j.Reducer = ""
		j.Conf.Set("mapreduce.job.reduces", "0")
	}
	for option, step := range map[string]string{"mapper": "map", "combiner": "combine", "reducer": "reduce"} {
		if opts.has(option) && len(SplitCommand(opts.first(option))) == 0 {
			return fmt.Errorf("-%s is empty", option)
		}
		j.Conf.Set("stream."+step+".streamprocessor", url.QueryEscape(opts.first(option)))
	}
	return nil
}

// readEnvironment passes -cmdenv through one space-separated property, as
// Hadoop does, which is what cuts values at spaces.
func (j *Job) readEnvironment(opts given) {
	joined := strings.Join(append([]string{"HADOOP_ROOT_LOGGER="}, opts["cmdenv"]...), " ")
	j.Conf.Set(EnvironmentProperty, joined)
}

// EnvironmentProperty holds the variables from -cmdenv, separated by spaces.
const EnvironmentProperty = "stream.addenvironment"

func commaLists(lists ...[]string) []string {
	return strings.FieldsFunc(strings.Join(slices.Concat(lists...), ","), func(r rune) bool { return r == ',' })
}

// setDefaults adds those of Hadoop's defaults that tasks are likely to read.
func (c Conf) setDefaults() {
	for name, value := range map[string]string{
		"fs.defaultFS":                 "file:///",
		"mapreduce.framework.name":     "local",
		"mapreduce.job.name":           "localrun",
		"mapreduce.job.queuename":      "default",
		"mapreduce.job.reduces":        "1",
		"mapreduce.job.user.name":      userName(),
		"mapreduce.map.maxattempts":    "4",
		"mapreduce.reduce.maxattempts": "4",
		"mapreduce.map.speculative":    "true",
		"mapreduce.reduce.speculative": "true",
		"mapreduce.task.io.sort.mb":    "100",
		"mapreduce.task.timeout":       "600000",

		"mapreduce.fileoutputcommitter.algorithm.version": "2",
		"mapreduce.output.fileoutputformat.compress":      "false",
	} {
		c.SetDefault(name, value)
	}
}

func userName() string {
	if name := os.Getenv("HADOOP_USER_NAME"); name != "" {
		return name
	}
	if account, err := user.Current(); err == nil {
		return account.Username
	}
	return ""
}
