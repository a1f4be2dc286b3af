package budget

import (
	"io/fs"
	"math"
	"os"
	"path"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// The budgets without -memory, on a machine that has plenty.
const (
	LocalDefault = 1 << 30
	StepDefault  = 192 << 20 // a task shares its container with a JVM
)

// Default returns the usual budget, or less if the process's container is too small for it.
func Default(usual int64) int64 { return fit(usual, ownCgroups().memory()) }

// fit leaves half of a limit to what comes on top of the budget, and to a job's commands.
func fit(usual int64, limit float64) int64 {
	const least = 8 << 20
	return min(usual, max(int64(min(limit/2, float64(usual)))&^(1<<20-1), least))
}

// LimitThreads keeps to the CPU quotas of the cgroups above the process's own, which
// is the only one that the runtime looks at. GOMAXPROCS overrules it.
func LimitThreads() {
	const least = 2 // as in the runtime: a quota allows bursts
	cores := max(math.Ceil(ownCgroups().cores()), least)
	if os.Getenv("GOMAXPROCS") == "" && cores < float64(runtime.GOMAXPROCS(0)) {
		runtime.GOMAXPROCS(int(cores))
	}
}

// cgroups are the folders of the process's control groups and their ancestors, in versions 1 and 2.
type cgroups struct {
	root    fs.FS
	folders []string
}

var ownCgroups = sync.OnceValue(func() cgroups { return readCgroups(os.DirFS("/")) })

var mountEscapes = strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`)

func readCgroups(root fs.FS) cgroups {
	c := cgroups{root: root}
	memberships := c.read("proc/self/cgroup")
	for line := range strings.Lines(c.read("proc/self/mountinfo")) {
		// ID PARENT DEVICE ROOT MOUNTPOINT ... - TYPE SOURCE OPTIONS
		before, after, _ := strings.Cut(line, " - ")
		mount, system := strings.Fields(before), strings.Fields(after)
		if len(mount) < 5 || len(system) < 3 || !strings.HasPrefix(system[0], "cgroup") {
			continue
		}
		for membership := range strings.SplitSeq(memberships, "\n") {
			if parts := strings.SplitN(membership, ":", 3); len(parts) == 3 && serves(system[0], system[2], parts[1]) {
				c.add(mountEscapes.Replace(mount[4]), mountEscapes.Replace(mount[3]), parts[2])
			}
		}
	}
	return c
}

// serves reports whether a mount holds the hierarchy of some controllers, if those limit CPU or memory. Version 2 lists none.
func serves(system, options, controllers string) bool {
	if controllers == "" {
		return system == "cgroup2"
	}
	return system == "cgroup" && slices.ContainsFunc(strings.Split(controllers, ","), func(name string) bool {
		return (name == "cpu" || name == "memory") && slices.Contains(strings.Split(options, ","), name)
	})
}

// add lists a group and its ancestors, as far as a mount shows them. A container's starts at its own group.
func (c *cgroups) add(mountPoint, mountRoot, group string) {
	below, ok := strings.CutPrefix(group+"/", strings.TrimSuffix(mountRoot, "/")+"/")
	if !ok || strings.HasPrefix(below, "../") {
		return
	}
	for below = path.Clean(below); ; below = path.Dir(below) {
		c.folders = append(c.folders, path.Join(".", mountPoint, below))
		if below == "." || below == "/" {
			return
		}
	}
}

// read returns nothing for a file that is missing, as all are on other systems.
func (c cgroups) read(name ...string) string {
	text, _ := fs.ReadFile(c.root, path.Join(name...))
	return strings.TrimSpace(string(text))
}

// memory returns the lowest limit in bytes, or infinity.
func (c cgroups) memory() float64 {
	least := math.Inf(1)
	for _, folder := range c.folders {
		for _, name := range []string{"memory.max", "memory.high", "memory.limit_in_bytes"} {
			least = min(least, ratio(c.read(folder, name), "1"))
		}
	}
	return least
}

// cores returns the lowest CPU quota, or infinity.
func (c cgroups) cores() float64 {
	least := math.Inf(1)
	for _, folder := range c.folders {
		quota, period, _ := strings.Cut(c.read(folder, "cpu.max"), " ")
		least = min(least, ratio(quota, period), ratio(c.read(folder, "cpu.cfs_quota_us"), c.read(folder, "cpu.cfs_period_us")))
	}
	return least
}

// ratio divides a limit by its unit. No limit, written as "max" or -1, is infinity.
func ratio(limit, unit string) float64 {
	a, _ := strconv.ParseFloat(limit, 64)
	b, _ := strconv.ParseFloat(unit, 64)
	if a <= 0 || b <= 0 {
		return math.Inf(1)
	}
	return a / b
}
