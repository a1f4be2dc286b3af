package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// sameFiles checks that the folders' "out" hold the same outputs, line for line.
func sameFiles(ours, peer string) error {
	return sameOutputs(ours, peer, func(line []byte) []byte { return line })
}

// sameRows is sameFiles with each output's lines in any order, in any number of partitions.
func sameRows(ours, peer string) error {
	return sameOutputs(ours, peer, func([]byte) []byte { return nil })
}

// sameEvidence is sameFiles with the lines of one id in any order.
func sameEvidence(ours, peer string) error {
	return sameOutputs(ours, peer, func(line []byte) []byte {
		_, fromID, _ := bytes.Cut(line, []byte("\tEV"))
		id, _, _ := bytes.Cut(fromID, []byte("\t"))
		return id
	})
}

// sameOutputs checks that each output has the same lines, and their keys in the same order.
func sameOutputs(ours, peer string, key func(line []byte) []byte) error {
	got, err := digestOutputs(filepath.Join(ours, "out"), key)
	if err != nil {
		return fmt.Errorf("our output: %w", err)
	}
	want, err := digestOutputs(filepath.Join(peer, "out"), key)
	if err != nil {
		return fmt.Errorf("the peer's output: %w", err)
	}
	if len(want) == 0 {
		return errors.New("the peer wrote no rows, so there is nothing to check against")
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(want)), maps.Keys(got))
	slices.Sort(names)
	for _, name := range names {
		switch got, want := got[name], want[name]; {
		case got.count != want.count:
			return fmt.Errorf("%s has %d lines, and the peer's has %d", name, got.count, want.count)
		case got.lines != want.lines:
			return fmt.Errorf("%s has other lines than the peer's", name)
		case got.order != want.order:
			return fmt.Errorf("%s has the peer's lines in another order", name)
		}
	}
	return nil
}

// A digest stands for an output of any size.
type digest struct {
	count int
	lines uint64 // the same for any order of the lines
	order uint64 // depends on the order of their keys
}

var (
	hashSeed = maphash.MakeSeed()
	// fileSuffix is what follows an output's name: a partition, an extension or both.
	fileSuffix = regexp.MustCompile(`((-[mr])?-\d{5})?(\.tsv)?$`)
)

// digestOutputs returns a digest for each output that has lines. Files that Hadoop hides are not outputs.
func digestOutputs(dir string, key func(line []byte) []byte) (map[string]digest, error) {
	digests := map[string]digest{}
	buffer := make([]byte, 256<<10)
	err := eachFile(dir, func(file string, content io.Reader) error {
		if strings.ContainsAny(path.Base(file)[:1], "_.") {
			return nil
		}
		name := fileSuffix.ReplaceAllString(file, "")
		d := digests[name]
		lines := bufio.NewScanner(content)
		lines.Buffer(buffer, len(buffer))
		for lines.Scan() {
			d.count++
			d.lines += maphash.Bytes(hashSeed, lines.Bytes())
			d.order = maphash.Comparable(hashSeed, [2]uint64{d.order, maphash.Bytes(hashSeed, key(lines.Bytes()))})
		}
		if d.count > 0 {
			digests[name] = d
		}
		return lines.Err()
	})
	return digests, err
}
