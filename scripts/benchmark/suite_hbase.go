package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const hbaseRow = "calls from HBase in 256 MB"

// hbaseSuite runs the whole calls job on a table, beside a scan that only counts the same rows.
func hbaseSuite(b *bench) error {
	if !b.wants(hbaseRow) {
		return nil
	}
	calls := b.scaled(500_000) // and as many mirrors
	input := b.exactDataset("calls", calls, "-phones", "1000")
	if err := b.prepare(input); err != nil {
		return err
	}
	return b.withServices([]string{"hbase"}, func() error {
		log := callLog{b, os.Getenv("SWITCHYARD_ZOOKEEPER"), fmt.Sprint("bench_", os.Getpid())}
		if _, _, err := log.java("load", input.file("calls.tsv")); err != nil {
			return err
		}
		b.compare(comparison{
			name: hbaseRow,
			ours: b.command("localrun", "-job", filepath.Join(b.root, "docs/examples/jobs/hbase_calls.toml"),
				"-D", "zookeeper="+log.zookeeper, "-D", "table="+log.table, "-memory", "256M", "-output", "out"),
			peer:       log.scan(2 * calls),
			peerName:   "one scan by HBase's Java client",
			target:     speedup(1).and(residentWithin(256 << 20)),
			minRepeats: 5, // the first runs warm up the server
			verify: func(ours, peer string) error {
				_, err := b.command("localrun", "-job", "calls", "-input", input.dir, "-output", "out")(peer)
				return errors.Join(err, sameFiles(ours, peer))
			},
		})
		_, _, err := log.java("drop")
		return err
	})
}

// A callLog is a table, and the Java program that fills and scans it.
type callLog struct {
	*bench
	zookeeper, table string
}

func (c callLog) java(args ...string) (usage, string, error) {
	classes := "@" + filepath.Join(os.Getenv("SWITCHYARD_HBASE"), "java-arguments")
	return c.execute(c.scratch, "java", append([]string{classes, c.file("hbase/CallLog.java"), c.zookeeper, c.table}, args...)...)
}

// scan returns a runner whose time is that of the scan alone.
func (c callLog) scan(want int) runner {
	return func(string) (used usage, err error) {
		_, output, err := c.java("scan")
		if err != nil {
			return used, err
		}
		_, report, _ := strings.Cut(output, "scanned ")
		var rows int
		if _, err := fmt.Sscanf(report, "%d rows in %d ns", &rows, &used.wall); err != nil || rows != want {
			return used, fmt.Errorf("the table should have %d rows:\n%s", want, output)
		}
		return used, nil
	}
}
