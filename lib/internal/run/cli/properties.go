package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/switchyard/switchyard/lib/internal/base/lazy"
	"github.com/switchyard/switchyard/lib/internal/base/suggest"
	"github.com/switchyard/switchyard/lib/internal/hadoop/streaming"
	"github.com/switchyard/switchyard/lib/internal/task"
)

// notTheUsers matches the variables of a task that come from Hadoop's own
// properties or, if they have no small letters, from the node's environment.
var notTheUsers = lazy.Regexp(`^(?:[^a-z]*$|tmp(?:files|jars|archives)$|user_name$|\w+_proxy$|NM_|` +
	`file_(?:blocksize|bytes|client|replication|stream)|job_(?:end|local)_|key_value_|map_(?:input|output|sort)_|net_topology_|test_datanode_|` +
	`(?:adl|datanode|dfs|fs|ftp|ha|hadoop|hbase|hive|httpfs|io|ipc|mapred|mapreduce|nfs|rpc|s3|s3native|seq|ssl|stream|tez|tfile|yarn)_)`)

// load loads the job that -job names. It refuses a property that looks like a slip
// for one which the job asks for in vain, since the job would then take its default.
func (p *Program) load(f *flags) (*task.Job, error) {
	asked := map[string]bool{}
	var unset []string
	job, err := p.Load(f.job, func(name string) (string, bool) {
		value, set := f.properties.Lookup(name)
		if asked[streaming.EnvName(name)] = true; !set {
			unset = append(unset, name)
		}
		return value, set
	})
	if err != nil {
		return nil, err
	}
	for _, given := range f.propertyNames() {
		if asked[streaming.EnvName(given)] {
			continue
		}
		if meant := suggest.Nearest(given, unset); meant != "" {
			return nil, fmt.Errorf("job %s has no property %q, and its property %q is not set; write -D %[3]s=VALUE", job.Name, given, meant)
		}
	}
	return job, nil
}

// propertyNames returns the names of the properties that the user has set.
func (f *flags) propertyNames() (names []string) {
	for _, definition := range f.definitions {
		name, _, _ := strings.Cut(definition, "=")
		names = append(names, name)
	}
	// In a task, the job's properties come among all the other variables.
	return append(names, slices.DeleteFunc(slices.Sorted(maps.Keys(f.properties)), notTheUsers().MatchString)...)
}

// given returns the properties of the command's own -D flags.
func (f *flags) given() streaming.Properties {
	given := streaming.Properties{}
	for _, definition := range f.definitions {
		name, value, _ := strings.Cut(definition, "=")
		given.Set(name, value)
	}
	return given
}
