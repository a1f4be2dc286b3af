package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

// A comparison is one row of the table: the same work done by Switchyard and by a peer.
type comparison struct {
	name       string
	inputs     []dataset // generated and read into the page cache first
	ours, peer runner
	peerName   string
	target     target
	// verify is called after each pair of runs, with their folders. The default is sameFiles.
	verify func(ours, peer string) error
	// minRepeats steadies a row that takes only milliseconds.
	minRepeats int
}

// A runner does one side's work once, in an empty folder, and says what that cost.
// File outputs go in the folder's subfolder "out".
type runner func(dir string) (usage, error)

// wants reports whether a row is to be run, for suites whose set-up is costly.
func (b *bench) wants(name string) bool {
	return b.ctx.Err() == nil && b.filter.MatchString(name)
}

// compare measures and prints a row. A failure is printed too, and the other rows still run.
func (b *bench) compare(c comparison) {
	if !b.wants(c.name) {
		return
	}
	b.rows++
	ours, peer, err := b.measure(c)
	if err != nil {
		b.fail(c.name, err)
		return
	}
	printRow(c, ours, peer)
}

// measure alternates between the two sides, so that a change in the machine's load hits both.
func (b *bench) measure(c comparison) (ours, peer usage, err error) {
	for _, input := range c.inputs {
		if err := b.prepare(input); err != nil {
			return ours, peer, err
		}
	}
	var oursRuns, peerRuns []usage
	for range max(b.repeats, c.minRepeats) {
		if ours, peer, err = b.runPair(c); err != nil {
			return ours, peer, err
		}
		oursRuns, peerRuns = append(oursRuns, ours), append(peerRuns, peer)
	}
	return summarize(oursRuns), summarize(peerRuns), nil
}

func (b *bench) runPair(c comparison) (ours, peer usage, err error) {
	oursDir, peerDir := filepath.Join(b.scratch, "ours"), filepath.Join(b.scratch, "peer")
	if ours, err = runIn(oursDir, c.ours); err != nil {
		return ours, peer, err
	}
	if peer, err = runIn(peerDir, c.peer); err != nil {
		return ours, peer, fmt.Errorf("%s: %w", c.peerName, err)
	}
	verify := c.verify
	if verify == nil {
		verify = sameFiles
	}
	return ours, peer, verify(oursDir, peerDir)
}

// runIn empties dir and runs one side in it.
func runIn(dir string, run runner) (usage, error) {
	if err := os.RemoveAll(dir); err != nil {
		return usage{}, err
	}
	if err := os.Mkdir(dir, 0o755); err != nil {
		return usage{}, err
	}
	// Otherwise this run would pay for writing back what the last one left in the page cache.
	syscall.Sync()
	return run(dir)
}

// summarize returns the run of median wall time, with the highest memory of any run.
func summarize(runs []usage) usage {
	slices.SortFunc(runs, func(a, b usage) int { return cmp.Compare(a.wall, b.wall) })
	median := runs[len(runs)/2]
	for _, run := range runs {
		median.memory = max(median.memory, run.memory)
	}
	return median
}

// A target is what a row must reach.
type target struct {
	text string
	met  func(ours, peer usage) bool
}

// speedup is reached when the peer takes at least factor times as long.
func speedup(factor float64) target {
	return target{fmt.Sprintf("%g×", factor), func(ours, peer usage) bool { return ratio(ours, peer) >= factor }}
}

func within(limit time.Duration) target {
	return target{fmt.Sprintf("%d ms", limit.Milliseconds()), func(ours, _ usage) bool { return ours.wall <= limit }}
}

func residentWithin(limit int64) target {
	return target{fmt.Sprintf("%d MB", limit>>20), func(ours, _ usage) bool { return ours.memory <= limit }}
}

func (t target) and(other target) target {
	return target{t.text + ", " + other.text, func(ours, peer usage) bool {
		return t.met(ours, peer) && other.met(ours, peer)
	}}
}

func ratio(ours, peer usage) float64 { return peer.wall.Seconds() / ours.wall.Seconds() }
