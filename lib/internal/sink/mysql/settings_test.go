package mysql_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchyard/switchyard/lib/internal/column"
	"github.com/switchyard/switchyard/lib/internal/sink"
	"github.com/switchyard/switchyard/lib/internal/sink/mysql"
	"github.com/switchyard/switchyard/lib/internal/testenv"
	"github.com/switchyard/switchyard/lib/internal/testenv/faultproxy"
)

// These cases change global settings or restart the server, so they share a private one and take turns.
func TestOnAPrivateServer(t *testing.T) {
	t.Parallel()
	for _, name := range testenv.Servers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db, services := testenv.StartServer(t, name)
			run := func(name string, test func(*testing.T, site)) {
				t.Run(name, func(t *testing.T) {
					s := newSite(t, db)
					s.exec("DROP TABLE IF EXISTS t")
					test(t, s)
				})
			}
			run("primary keys are required", primaryKeysAreRequired)
			run("packets of 1 MiB", smallPackets)
			run("lax defaults", laxDefaults)
			run("LOAD DATA is allowed", loadDataIsAllowed)
			run("a short wait_timeout", shortWaitTimeout)
			run("read only for a while", readOnlyPeriod)
			if name == "mysql" {
				run("TLS", tlsFollowsTheOptionFile)
				run("a binary log of statements", statementLog)
			}
			run("a crash", func(t *testing.T, s site) { crashes(t, s, services) })
			run("crashes around a swap", func(t *testing.T, s site) { swapCrashes(t, s, services) })
		})
	}
}

// set changes a global setting until the test ends.
func (s site) set(name, value string) {
	s.t.Helper()
	s.exec("SET GLOBAL " + name + " = " + value)
	s.t.Cleanup(func() { s.exec("SET GLOBAL " + name + " = DEFAULT") })
}

func primaryKeysAreRequired(t *testing.T, s site) {
	s.set(map[string]string{"mysql": "sql_require_primary_key", "mariadb": "innodb_force_primary_key"}[s.Server], "ON")
	require.NoError(t, s.load(plain("t", "v"), "a", "a"))
	require.NoError(t, s.load(&sink.Output{Name: "t"}, "b"))
	s.holds("t", "a", "a", "b")
}

func smallPackets(t *testing.T, s site) {
	s.set("max_allowed_packet", "1048576")
	out := plain("t")
	for i := range 70 {
		out.Columns = append(out.Columns, sink.Column{Name: fmt.Sprint("c", i)})
	}
	row := func(id string, size int) string { return id + strings.Repeat("|"+strings.Repeat("'", size/69), 69) }
	var rows []string
	for i := range 60 {
		rows = append(rows, row(fmt.Sprint(i), 50_000))
	}
	rows = append(rows, row("just fits", 510_000))
	for _, route := range s.routes() {
		s.exec("DROP TABLE IF EXISTS t")
		load := job(out)
		route.ends(mysql.Staging, share(load, load.RunID, 0, 2), lines(rows...))
		route.ends(mysql.Published, share(load, load.RunID, 1, 2))
		errorHas(t, route.load(out, rows[0], row("giant", 2<<20)), "table t", `row ("giant"`, "max_allowed_packet of 1048576")
		s.holds("t", rows...)
	}
}

func laxDefaults(t *testing.T, s site) {
	s.exec("CREATE TABLE t (price DECIMAL(5,2), name VARCHAR(3) CHARSET latin1, day DATE)")
	s.set("sql_mode", "'ANSI_QUOTES,NO_BACKSLASH_ESCAPES,ALLOW_INVALID_DATES'")
	s.set("sql_notes", "OFF")
	s.set("autocommit", "OFF")
	s.set("completion_type", "'RELEASE'")
	s.set("sql_safe_updates", "ON")
	out := plain("t", "price", "name", "day")
	out.Mode = sink.Overwrite
	errorHas(t, s.load(out, "1.239|abc|2018-03-05"), "column price", "rounded")
	errorHas(t, s.load(out, "1.23|abcd|2018-03-05"), "column name", "too long")
	errorHas(t, s.load(out, "1.23|山|2018-03-05"), "name", "Incorrect string")
	errorHas(t, s.load(out, "1.23|abc|2018-02-30"), "day", "Incorrect date")
	require.NoError(t, s.load(out, `1.23|\\\t'|2018-03-05`))
	s.holds("t", "1.23|\\\t'|2018-03-05")
}

func loadDataIsAllowed(t *testing.T, s site) {
	s.set("local_infile", "ON")
	s.exec("CREATE TABLE t (k VARCHAR(9) CHARSET utf8mb4 PRIMARY KEY, bytes BLOB, month DATE)")
	out := plain("t", "k", "bytes", "month")
	out.Columns[2].Type = column.Month
	var uploads, inserts int
	watched := s.through(func(p faultproxy.Point) bool {
		if p.After && p.Command == "upload" {
			uploads++
		} else if p.After && strings.HasPrefix(p.Command, "INSERT INTO `t` (`k`, `bytes`, `month`) VALUES ('") {
			inserts++
		}
		return false
	})
	require.NoError(t, watched.load(out, "😁|\xff\x00\\\\|2018-03", `a|\N|\N`))
	assert.Equal(t, []int{1, 0}, []int{uploads, inserts})

	// LOAD DATA would drop the one and zero the other, with only a warning.
	errorHas(t, s.load(out, "b||2018-03", "a||2018-03"), `duplicate ("a")`)
	errorHas(t, s.load(out, "b||2018-13"), "month", "Incorrect date")
	s.holds("t", "😁|\xff\x00\\|2018-03-01", "a|NULL|NULL")
}

func shortWaitTimeout(t *testing.T, s site) {
	s.set("wait_timeout", "2")
	out := plain("t", "v")
	w, err := mysql.Open(t.Context(), s.options, job(out))
	require.NoError(t, err)
	require.NoError(t, write(w, out, lines("before")))
	time.Sleep(5 * time.Second)
	require.NoError(t, write(w, out, lines("after")))
	_, err = w.Commit(t.Context(), someInput)
	require.NoError(t, err)
	s.holds("t", "before", "after")
}

// readOnlyPeriod outlasts the replays that other faults get.
func readOnlyPeriod(t *testing.T, s site) {
	limited, user := s.account("")
	s.exec("GRANT ALL ON " + s.Name + ".* TO " + user)
	out := plain("t", "v")
	load, tries := job(out), 0
	load.Status = func(line string) {
		if strings.Contains(line, "read-only") {
			if tries++; tries == 13 {
				s.exec("SET GLOBAL read_only = OFF")
			}
		}
	}
	w, err := mysql.Open(t.Context(), limited.options, load)
	require.NoError(t, err)
	require.NoError(t, write(w, out, lines("a")))
	s.set("read_only", "ON")
	_, err = w.Commit(t.Context(), someInput)
	require.NoError(t, err)
	assert.Equal(t, 13, tries)
	s.holds("t", "a")
}

func statementLog(t *testing.T, s site) {
	s.set("binlog_format", "'STATEMENT'")
	errorHas(t, s.refusal(job()), "use ROW or MIXED")
}

// crashes kills the server under one attempt three times: with its partition staged
// but not committed, with its rows in the table but not committed, and just after it has published.
func crashes(t *testing.T, s site, services *testenv.Services) {
	s.exec("CREATE TABLE t (v TEXT)")
	load := job(plain("t", "v"))
	s.ends(mysql.Staging, share(load, load.RunID, 0, 2), lines("a"))

	moments := []string{"INSERT INTO switchyard_partitions", "UPDATE switchyard_loads SET state", "UPDATE switchyard_loads SET state", "COMMIT"}
	const onlyPassed = 2 // with this many left, the moment leads up to the next
	var restarts sync.WaitGroup
	var lock sync.Mutex
	s.through(func(p faultproxy.Point) bool {
		lock.Lock()
		defer lock.Unlock()
		if len(moments) == 0 || !p.After || !strings.HasPrefix(p.Command, moments[0]) {
			return false
		}
		crash := len(moments) != onlyPassed
		if moments = moments[1:]; crash {
			restarts.Wait()
			services.Run("crash", s.Server)
			restarts.Go(func() { services.Run("up", s.Server) })
		}
		return crash
	}).ends(mysql.Published, share(load, load.RunID, 1, 2), lines("b"))
	restarts.Wait()
	assert.Empty(t, moments)
	s.holds("t", "a", "b")
	s.nothingIsStaged()
}
