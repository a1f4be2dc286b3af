package main

import (
	"bufio"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"
)

var reloadModes = []string{"upsert", "replace", "overwrite"}

// reloadSuite times whole jobs into a table that already has their keys, beside peers that are given the finished rows.
func reloadSuite(b *bench) error {
	for _, server := range []string{"mysql", "mariadb"} {
		if err := b.withServices([]string{server}, func() error { return b.reloadInto(server) }); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) reloadInto(server string) (err error) {
	d, err := b.openDatabase(server)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.run("DROP DATABASE "+benchDatabase), d.Close()) }()

	input := b.dataset("calls", 1_000_000, "-phones", "200000")
	for _, t := range []*reloaded{
		{bench: b, database: d, input: input, name: server + " key only"},
		{bench: b, database: d, input: input, name: server + " two indexes", indexes: "ADD KEY (day), ADD KEY (seconds)"},
	} {
		t.fewChanges()
		t.allChange()
		t.swap()
	}
	(&reloaded{bench: b, database: d, input: input, name: server, copies: 10}).smallLoad()
	return nil
}

// A reloaded is a table that all sides load in turn, each time with a new version of its rows.
type reloaded struct {
	*bench
	*database
	name, indexes string
	input         dataset
	copies        int // of the input's rows, under other keys

	version int // 0 until the table is made
	every   int // one stored row in so many is of that version
}

// A load is one side's way to store a version of the rows. They are ready in a file, and a job's flags make them.
type load func(dir, rows string, flags []string) (usage, error)

func (t *reloaded) fewChanges() {
	const every = 100
	loadData, batches := once(t.side(every, t.loadData("REPLACE"))), once(t.side(every, t.batches(2)))
	var rewrite usage
	smallLog := target{"5% of the log", func(ours, _ usage) bool { return 20*ours.logged < rewrite.logged }}
	for _, mode := range reloadModes {
		c := t.row("1% changed, "+mode, t.side(every, t.job(mode)), speedup(3))
		c.peerName, c.peer, c.rivals = "LOAD DATA REPLACE", loadData(), []rival{{"Connector/J on 2 connections", batches()}}
		if t.binaryLog() > 0 { // MariaDB keeps none by default
			ours := c.ours
			c.ours = func(dir string) (_ usage, err error) {
				if rewrite.logged == 0 {
					if rewrite, err = t.side(every, t.deleteAndLoad)(dir); err != nil {
						return usage{}, err
					}
				}
				return ours(dir)
			}
			c.target = c.target.and(smallLog)
			c.note = func(ours usage) string {
				return fmt.Sprintf(" (%.1f%%)", 100*float64(ours.logged)/float64(rewrite.logged))
			}
		}
		t.compare(c)
	}
}

func (t *reloaded) allChange() {
	loadData, batches, rewrite := once(t.side(1, t.loadData("REPLACE"))), once(t.side(1, t.batches(1))), once(t.side(1, t.deleteAndLoad))
	for _, mode := range reloadModes {
		c := t.row("all changed, "+mode, t.side(1, t.job(mode)), speedup(0.75))
		c.peerName, c.peer, c.rivals = "LOAD DATA REPLACE", loadData(), []rival{{"Connector/J on 1 connection", batches()}}
		if mode == "overwrite" { // the other modes must keep the rows that they do not name
			c.rivals = append(c.rivals, rival{"DELETE and LOAD DATA", rewrite()})
		}
		t.compare(c)
	}
}

func (t *reloaded) swap() {
	c := t.row("all changed, swap", t.side(1, t.afterPurge(t.job("swap"))), speedup(2))
	c.peerName, c.peer = "DELETE and LOAD DATA", t.side(1, t.afterPurge(t.deleteAndLoad))
	t.compare(c)
}

// afterPurge starts a load once InnoDB has been idle for a second. It purges the undo
// records of a DELETE for seconds after the commit, which the next load would pay for.
func (t *reloaded) afterPurge(way load) load {
	const pause, idlePauses = 100 * time.Millisecond, 10
	return func(dir, rows string, flags []string) (usage, error) {
		for idle := 0; idle < idlePauses; time.Sleep(pause) {
			var status string
			if err := t.QueryRowContext(t.ctx, "SHOW ENGINE INNODB STATUS").Scan(new(string), new(string), &status); err != nil {
				return usage{}, err
			}
			if idle++; !strings.Contains(status, "state: running but idle") {
				idle = 0
			}
		}
		return way(dir, rows, flags)
	}
}

func (t *reloaded) smallLoad() {
	small := t.exactDataset("calls", 1000, "-phones", "200000")
	for _, mode := range reloadModes[:2] {
		c := t.row(fmt.Sprintf("1,000 rows into %g million, %s", 10*t.scale, mode), t.sideOf(small, 1, t.job(mode)), within(time.Second))
		c.inputs, c.peerName, c.peer = append(c.inputs, small), "LOAD DATA REPLACE", t.sideOf(small, 1, t.loadData("REPLACE"))
		t.compare(c)
	}
}

// row starts a comparison. Each side checks the table before the next one changes it.
func (t *reloaded) row(name string, ours runner, goal target) comparison {
	return comparison{name: t.name + ", " + name, inputs: []dataset{t.input}, ours: ours, target: goal, verify: func(_, _ string) error { return nil }}
}

// once lets several rows share a peer's runs. Each calls the result for a runner of its own.
func once(peer runner) func() runner {
	var runs []usage
	return func() runner {
		repeat := 0
		return func(dir string) (usage, error) {
			if repeat == len(runs) {
				used, err := peer(dir)
				if err != nil {
					return used, err
				}
				runs = append(runs, used)
			}
			repeat++
			return runs[repeat-1], nil
		}
	}
}

// side returns a runner that changes one row in every so many, and checks the table.
func (t *reloaded) side(every int, way load) runner { return t.sideOf(t.input, every, way) }

func (t *reloaded) sideOf(input dataset, every int, way load) runner {
	return func(dir string) (usage, error) {
		if t.version == 0 || t.every < every {
			if err := t.create(dir, every); err != nil {
				return usage{}, err
			}
		}
		rows, flags, err := t.nextVersion(dir, input, every)
		if err != nil {
			return usage{}, err
		}
		logged := t.binaryLog()
		used, err := way(dir, rows, flags)
		if used.logged = t.binaryLog() - logged; err != nil {
			return used, err
		}
		return used, t.check(rows)
	}
}

func (t *reloaded) nextVersion(dir string, input dataset, every int) (rows string, flags []string, err error) {
	t.version, t.every = t.version+1, every
	flags = []string{"-input", input.dir, "-D", fmt.Sprint("every=", every), "-D", fmt.Sprint("version=", t.version)}
	_, err = t.command("localrun", slices.Concat(flags, []string{"-job", t.file("jobs/reload.toml"), "-output", "out", "-overwrite"})...)(dir)
	return filepath.Join(dir, "out", "daily-r-00000"), flags, err
}

// create makes the table as its owner would, with the server's own collation.
func (t *reloaded) create(dir string, every int) error {
	rows, flags, err := t.nextVersion(dir, t.input, every)
	if err != nil {
		return err
	}
	err = t.run("SET sql_log_bin = 0", "DROP TABLE IF EXISTS daily",
		"CREATE TABLE daily (caller VARCHAR(12), day DATE, seconds BIGINT, calls INT, PRIMARY KEY (caller, day))")
	if err == nil {
		_, err = t.job("insert")(dir, rows, flags) // which also creates the ledger
	}
	for n := 1; n < t.copies && err == nil; n++ {
		err = t.run(fmt.Sprintf("INSERT INTO daily SELECT CONCAT('x%d', SUBSTR(caller, 2)), day, seconds, calls FROM daily WHERE caller < 'x'", n))
	}
	if t.indexes != "" && err == nil {
		err = t.run("ALTER TABLE daily " + t.indexes)
	}
	return errors.Join(err, t.run("SET sql_log_bin = 1", "ANALYZE TABLE daily"))
}

// check compares the table with the rows. Of a table with more than those, it looks at the latest version.
func (t *reloaded) check(rows string) error {
	file, err := os.Open(rows)
	if err != nil {
		return err
	}
	defer file.Close()
	var want, got [2]int64
	lines := bufio.NewScanner(file)
	for lines.Scan() {
		want[0], want[1] = want[0]+1, want[1]+int64(crc32.ChecksumIEEE(lines.Bytes()))
	}
	query := `SELECT COUNT(*), COALESCE(SUM(CRC32(CONCAT_WS('\t', caller, day, seconds, calls))), 0) FROM daily`
	if t.copies > 0 {
		query += fmt.Sprint(" WHERE seconds DIV 1000000 = ", t.version)
	}
	if err = errors.Join(lines.Err(), t.QueryRow(query).Scan(&got[0], &got[1])); err == nil && got != want {
		return fmt.Errorf("the table has %d rows with checksum %d, and should have %d with %d", got[0], got[1], want[0], want[1])
	}
	return err
}

// binaryLog returns the size of the server's binary log, or 0 if it keeps none.
func (t *reloaded) binaryLog() (bytes int64) {
	files, err := t.Query("SHOW BINARY LOGS")
	if err != nil {
		return 0
	}
	defer files.Close()
	names, _ := files.Columns()
	for files.Next() {
		var size int64
		if files.Scan([]any{new(string), &size, new(string)}[:len(names)]...) == nil {
			bytes += size
		}
	}
	if files.Err() != nil {
		return 0
	}
	return bytes
}

func (t *reloaded) job(mode string) load {
	return func(dir, _ string, flags []string) (usage, error) {
		text, err := os.ReadFile(t.file("jobs/reload.toml"))
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, "reload.toml"), fmt.Appendf(text, "mode = %q\n", mode), 0o644)
		}
		if err != nil {
			return usage{}, err
		}
		return t.command("localrun", slices.Concat(flags, []string{"-job", "reload.toml", "-mysql", t.optionFile})...)(dir)
	}
}

// loadData times LOAD DATA LOCAL, after any other statements, in one transaction.
func (t *reloaded) loadData(modifier string, before ...string) load {
	return func(dir, rows string, _ []string) (usage, error) {
		mysql.RegisterLocalFile(rows)
		statement := "LOAD DATA LOCAL INFILE " + quoteText(rows) + " " + modifier + " INTO TABLE daily"
		return t.withLocalInfile(func(string) (usage, error) {
			start := time.Now()
			err := t.run(slices.Concat([]string{"BEGIN"}, before, []string{statement, "COMMIT"})...)
			return usage{wall: time.Since(start)}, err
		})(dir)
	}
}

func (t *reloaded) deleteAndLoad(dir, rows string, flags []string) (usage, error) {
	return t.loadData("", "DELETE FROM daily")(dir, rows, flags)
}

// batches times Connector/J without Java's start-up and the reading of the rows.
func (t *reloaded) batches(connections int) load {
	return func(_, rows string, _ []string) (usage, error) {
		return t.java("java/connector.xml", t.file("java/Upsert.java"), t.optionFile, rows, strconv.Itoa(connections))
	}
}
