package jobfile

import (
	"errors"
	"fmt"
	"strings"

	"github.com/switchyard/switchyard/lib/internal/format/hbase"
	"github.com/switchyard/switchyard/lib/internal/format/hbase/stored"
	"github.com/switchyard/switchyard/lib/jobfile/internal/spec"
)

var hbaseKeys = []string{"hbase", "zookeeper", "start_row", "stop_row", "row_key", "cells"}

// hbaseSyntax keeps a property's text from being read as anything but bytes.
var hbaseSyntax = strings.NewReplacer(`\`, `\x5C`, "{", `\x7B`, "}", `\x7D`, "#", `\x23`)

// readHBase reads the keys of an input that is a table.
func (in *input) readHBase() {
	t, h := in.table, &stored.Rows{Format: &in.format}
	t.Refuse("does not go with hbase", "files", "delimiter", "quote", "header", "pattern", "unmatched")
	in.hbase, in.Source, in.Files = h, &h.Table, ""
	in.logical.Format = h
	// A cell is exactly what was stored: it has no padding, and needs no word for NULL.
	in.format.KeepSpaces = !t.Bool("trim", false)
	if !t.Has("null") {
		in.format.Nulls = nil
	}

	var err error
	h.Table.Name, err = hbase.ParseName(t.Text("hbase"))
	t.Fail("hbase", err)
	if !t.Has("zookeeper") {
		t.Fail("hbase", errors.New(`hbase needs the cluster's ZooKeeper servers, as in zookeeper = "zk1,zk2,zk3:2181"`))
	}
	h.Table.Quorum, err = hbase.ParseQuorum(t.Text("zookeeper"))
	t.Fail("zookeeper", err)
	h.Table.Rows = hbase.Range{Start: readRowKey(t, "start_row"), Stop: readRowKey(t, "stop_row")}
	if h.Table.Rows.Empty() {
		t.Fail("stop_row", errors.New("stop_row must come after start_row; it is the first key that is not read"))
	}
	if t.Has("row_key") {
		if err := h.SetKeyLayout(t.Value("row_key").Escaped(hbaseSyntax.Replace)); err != nil {
			t.Fail("row_key", fmt.Errorf("row_key: %w", err))
		}
	}
	t.Entries("cells", func(name string, cell spec.Value) error { return h.AddCell(name, cell.Escaped(hbaseSyntax.Replace)) })
	if len(h.Names()) == 0 {
		t.Fail("hbase", errors.New("hbase needs cells or row_key, which name the columns"))
	}
}

func readRowKey(t *spec.Table, key string) string {
	row, err := hbase.ParseBytes(t.Value(key).Escaped(hbaseSyntax.Replace))
	t.Fail(key, err)
	return row
}
