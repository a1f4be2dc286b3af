package main

import (
	"fmt"
	"runtime"
)

// sortSuite runs localrun as a drop-in for Hadoop Streaming, with cat as mapper and reducer.
func sortSuite(b *bench) error {
	b.compare(b.besideSort("sort", b.records(), speedup(2), ""))
	b.compare(b.besideSort("sort in 256 MB", b.records(), speedup(2), "256M"))

	tenLines := b.besideSort("sort ten lines", b.exactDataset("records", 10), within(instant), "")
	tenLines.minRepeats = instantRepeats
	b.compare(tenLines)
	return nil
}

// besideSort holds both sides to memory, or leaves each its default if that is empty.
func (b *bench) besideSort(name string, input dataset, goal target, memory string) comparison {
	ours := []string{"-input", input.dir, "-output", "out", "-mapper", "cat", "-reducer", "cat"}
	// Comparing whole lines is sort's fastest way, and gives the same order because keys do not repeat.
	peer := []string{fmt.Sprint("--parallel=", runtime.NumCPU()), "-o", "part-00000", input.file("records.tsv")}
	if memory != "" {
		ours = append(ours, "-memory", memory)
		peer = append(peer, "--buffer-size", memory)
	}
	return comparison{
		name:     name,
		inputs:   []dataset{input},
		ours:     b.command("localrun", ours...),
		peer:     inOutput(b.command("sort", peer...)),
		peerName: "GNU sort",
		target:   goal,
	}
}
