package mysql_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/switchyard/switchyard/lib/internal/sink"
	"github.com/switchyard/switchyard/lib/internal/sink/mysql"
	"github.com/switchyard/switchyard/lib/internal/testenv/faultproxy"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const sumsTable = "CREATE TABLE t (k VARCHAR(9) PRIMARY KEY, n INT, KEY by_n (n))"

func swapJob() mysql.Load { return job(sums("t", sink.Swap)) }

func (s site) workingTables() []string {
	return slices.DeleteFunc(s.query("SHOW TABLES"), func(name string) bool {
		return !strings.HasPrefix(name, "switchyard_attempt_") && !strings.HasPrefix(name, "switchyard_load_")
	})
}

func (s site) isTidy() {
	s.t.Helper()
	assert.Empty(s.t, s.workingTables())
	s.holds("switchyard_swaps")
}

// dying runs an attempt that loses all its connections for good at a statement, as a killed process does.
func (s site) dying(at string, after bool, load mysql.Load, rows ...[]byte) {
	s.t.Helper()
	s.dyingAt(func(p faultproxy.Point) bool { return p.After == after && strings.HasPrefix(p.Command, at) }, load, rows...)
	require.Eventually(s.t, func() bool {
		return !slices.ContainsFunc(s.workingTables(), func(name string) bool {
			return s.query("SELECT IS_USED_LOCK('" + name[:strings.LastIndex(name, "_")] + "_lock')")[0] != "NULL"
		})
	}, 10*time.Second, 10*time.Millisecond)
}

// dyingAt does not wait for the server to notice.
func (s site) dyingAt(fatal func(faultproxy.Point) bool, load mysql.Load, rows ...[]byte) {
	s.t.Helper()
	ctx, kill := context.WithCancel(s.t.Context())
	defer kill()
	proxied := s.through(func(p faultproxy.Point) bool {
		if fatal(p) {
			kill()
		}
		return ctx.Err() != nil
	})
	w, err := mysql.Open(ctx, proxied.options, load)
	require.NoError(s.t, err)
	for i := range rows {
		require.NoError(s.t, write(w, load.Outputs[i], rows[i]))
	}
	_, err = w.Commit(ctx, someInput)
	require.ErrorIs(s.t, err, context.Canceled)
}

func (s site) listRuns() string {
	s.t.Helper()
	var list strings.Builder
	require.NoError(s.t, mysql.Runs(s.t.Context(), s.options, &list))
	return list.String()
}

// pausing starts an attempt, and returns once it stands before a statement. The function that it returns lets it end.
func (s site) pausing(at string, load mysql.Load, rows ...[]byte) (resume func() (mysql.Result, error)) {
	reached, resumed, ended := make(chan struct{}), make(chan struct{}), make(chan struct{})
	var once sync.Once
	proxied := s.through(func(p faultproxy.Point) bool {
		if strings.HasPrefix(p.Command, at) {
			once.Do(func() { close(reached); <-resumed })
		}
		return false
	})
	var result mysql.Result
	var err error
	go func() {
		defer close(ended)
		result, err = proxied.attempt(load, someInput, rows...)
	}()
	select {
	case <-reached:
	case <-ended:
		require.FailNow(s.t, "it never got there", "%s: %v", at, err)
	}
	return func() (mysql.Result, error) {
		close(resumed)
		<-ended
		return result, err
	}
}

const theRename = "RENAME TABLE switchyard_attempt_"

func TestASwapKeepsTheDefinition(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		tables := []string{
			"(k VARCHAR(9) PRIMARY KEY COMMENT 'who,\\n  KEY `x` (n)', n INT, UNIQUE KEY `a``b` (n), KEY (n DESC, k(2)) COMMENT 'why') COMMENT ') AUTO_INCREMENT=3' ROW_FORMAT=COMPACT STATS_SAMPLE_PAGES=7",
			"(k VARCHAR(9) NOT NULL, n INT, twice INT AS (2 * n), UNIQUE (k), KEY (twice))",
			"(k VARCHAR(9) COLLATE utf8mb4_bin, n INT CHECK (n > 0), CHECK (n < 99), CONSTRAINT `no é` CHECK (k <> 'é')) CHARSET utf8mb4",
			"(k VARCHAR(9), n INT PRIMARY KEY, KEY (k)) PARTITION BY RANGE (n) (PARTITION low VALUES LESS THAN (2), PARTITION high VALUES LESS THAN MAXVALUE)",
			"(k VARCHAR(9) PRIMARY KEY, n INT, note TEXT, FULLTEXT (k), FULLTEXT (note))",
		}
		for _, definition := range tables {
			s.exec("DROP TABLE IF EXISTS t", "CREATE TABLE t "+definition, "INSERT INTO t (k, n) VALUES ('old', 9)")
			want, load := s.query("SHOW CREATE TABLE t"), swapJob()
			s.ends(mysql.Staging, share(load, load.RunID, 0, 2), lines("a|1"))
			s.ends(mysql.Published, share(load, load.RunID, 1, 2), lines("b|2"))
			assert.Equal(t, []string{"a|1", "b|2"}, s.query("SELECT k, n FROM t"))
			assert.Equal(t, want, s.query("SHOW CREATE TABLE t"))
			s.isTidy()
		}
	})
}

func TestASwapKeepsTheDefinitionWhereNamesAreShownWithoutQuotes(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		s.exec("CREATE TABLE t (k VARCHAR(9) PRIMARY KEY, n INT, KEY (n), CONSTRAINT positive CHECK (n > 0))")
		want := s.query("SHOW CREATE TABLE t")
		s.defaulting("sql_quote_show_create = 0").ends(mysql.Published, swapJob(), lines("a|1"))
		assert.Equal(t, want, s.query("SHOW CREATE TABLE t"))
	})
}

func TestASwapGivesOutNoIDTwice(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		s.exec("CREATE TABLE t (id INT AUTO_INCREMENT, k VARCHAR(9) PRIMARY KEY, n INT, KEY (id), KEY (n)) AUTO_INCREMENT=70")
		resume := s.pausing("ANALYZE", swapJob(), lines("a|1"))
		s.exec("INSERT INTO t VALUES (500, 'meanwhile', 0)")
		_, err := resume()
		require.NoError(t, err)
		s.exec("INSERT INTO t (k, n) VALUES ('later', 2)")
		s.holds("t", "70|a|1", "501|later|2")
	})
}

func TestASwapIsARunLikeAnOverwrite(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		second := sums("more", sink.Swap)
		second.Table = "t"
		load := job(sums("t", sink.Swap), second, sums("u", sink.Swap))
		result, err := s.attempt(load, sink.Totals{})
		require.NoError(t, err)
		assert.Equal(t, mysql.Empty, result.State)
		assert.Empty(t, s.tables())

		s.ends(mysql.Published, load, lines("a|1"), lines("b|2"), lines("c|3"))
		s.ends(mysql.Repeated, load, lines("a|1"), lines("b|2"), lines("c|3"))
		s.ends(mysql.Staging, share(load, "again", 0, 2), lines("a|1"))
		s.ends(mysql.Repeated, share(load, "again", 1, 2), nil, lines("b|2"), lines("c|3"))
		_, err = s.attempt(load, someInput, lines("d|4"))
		errorHas(t, err, "already published with other rows")
		_, err = s.attempt(job(load.Outputs...), sink.Totals{})
		require.NoError(t, err)
		s.holds("t", "a|1", "b|2")

		load.Redo = true
		changes := s.ends(mysql.Published, load, lines("d|4")).Changes
		assert.Equal(t, []int64{1, 2, 0, 1}, []int64{*changes["t"].Inserted, *changes["t"].Deleted, *changes["more"].Deleted, *changes["u"].Deleted})
		s.holds("t", "d|4")
		s.holds("u")
		s.isTidy()
	})
}

func TestASwapCorrectsARunOfAnotherMode(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		load := job(sums("t", sink.Add), sums("u", sink.Add))
		s.ends(mysql.Published, load, lines("a|1"), lines("a|1"))
		load.Redo, load.Outputs = true, swapJob().Outputs
		_, err := s.attempt(load, someInput, lines("b|2"))
		errorHas(t, err, "without table u")
		load.Outputs = append(load.Outputs, sums("u", sink.Swap))
		s.ends(mysql.Published, load, lines("b|2"), lines("b|2"))
		s.holds("u", "b|2")
	})
}

func TestWhatASwapRefuses(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		s.exec(sumsTable, "CREATE TABLE parent (k VARCHAR(9) PRIMARY KEY, n INT)", "CREATE TABLE child (k VARCHAR(9), n INT, FOREIGN KEY (k) REFERENCES parent (k))",
			"CREATE TABLE watched (k VARCHAR(9), n INT)", "CREATE TRIGGER audit AFTER DELETE ON watched FOR EACH ROW SET @gone = 1")
		for table, reason := range map[string]string{"parent": ".child refers to it", "child": "to table parent", "watched": "trigger audit"} {
			errorHas(t, s.refusal(job(sums(table, sink.Swap))), "table "+table, reason, "overwrite")
		}
		mixed := job(sums("t", sink.Swap), sums("u", sink.Upsert))
		errorHas(t, s.refusal(mixed), "output u has mode upsert")
		errorHas(t, mysql.Check(t.Context(), s.options, mixed, new(strings.Builder)), "output u has mode upsert")

		resume := s.pausing("ANALYZE", swapJob(), lines("a|1"))
		s.exec("CREATE TRIGGER late AFTER DELETE ON t FOR EACH ROW SET @gone = 1")
		_, err := resume()
		errorHas(t, err, "trigger late")
		s.holds("t")
		s.isTidy()
	})
}

func TestRowsThatATwinRefuses(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		s.exec("CREATE TABLE t (k VARCHAR(9) COLLATE utf8mb4_general_ci PRIMARY KEY, n INT, UNIQUE KEY one (n), CONSTRAINT positive CHECK (n > 0))", "INSERT INTO t VALUES ('old', 9)")
		for want, rows := range map[string][]string{"differ, but are equal": {"a|1", "A|2"}, "equal in a unique key": {"a|1", "b|1"}, "positive": {"a|0"}} {
			err := s.load(sums("t", sink.Swap), rows...)
			errorHas(t, err, "table t", want)
			assert.NotContains(t, err.Error(), "switchyard_")
		}
		s.holds("t", "old|9")
		s.isTidy()
	})
}

func TestTheAccountOfASwap(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		s.exec(sumsTable)
		loader, name := s.account("WITH MAX_USER_CONNECTIONS 2")
		database := s.query("SELECT DATABASE()")[0]
		s.exec("GRANT SELECT, INSERT, UPDATE, DELETE, CREATE, ALTER, DROP ON " + database + ".* TO " + name)
		errorHas(t, loader.refusal(swapJob()), "TRIGGER on the whole database")
		s.exec("GRANT TRIGGER ON "+database+".* TO "+name, "GRANT SELECT (k), INDEX ON t TO "+name)
		grants := s.query("SHOW GRANTS FOR " + name)
		load := swapJob()
		load.Memory = 4 << 10
		loader.ends(mysql.Published, load, numbered(0, 5000))
		assert.Equal(t, []string{"5000"}, s.query("SELECT COUNT(*) FROM t"))
		assert.Equal(t, grants, s.query("SHOW GRANTS FOR "+name))
		s.exec("ALTER USER " + name + " WITH MAX_USER_CONNECTIONS 1")
		errorHas(t, loader.refusal(swapJob()), "two connections")
	})
}

func numbered(first, end int) (rows []byte) {
	for n := first; n < end; n++ {
		rows = fmt.Appendf(rows, "k%d\t%d\n", n, n)
	}
	return rows
}

// The table has no key that would show a repeat, and the attempts have their rows in different orders.
func TestAttemptsAtOnePartitionFillATwinOnce(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		s.exec("CREATE TABLE t (k VARCHAR(9), n INT)")
		load := swapJob()
		load.Memory = 4 << 10
		var commits atomic.Int32
		flaky := s.through(func(p faultproxy.Point) bool {
			return p.After && strings.HasPrefix(p.Command, "COMMIT") && commits.Add(1) == 5
		})
		var attempts sync.WaitGroup
		for _, middle := range []int{0, 1000, 3000} {
			attempts.Go(func() {
				_, err := flaky.attempt(share(load, "x", 0, 2), someInput, append(numbered(middle, 4000), numbered(0, middle)...))
				assert.NoError(t, err)
			})
		}
		attempts.Wait()
		twin := s.query("SELECT DISTINCT twin FROM " + s.workingTables()[slices.IndexFunc(s.workingTables(), func(name string) bool { return strings.HasSuffix(name, "filled") })])[0]
		assert.Equal(t, []string{"4000"}, s.query("SELECT COUNT(*) FROM "+twin), "a reducer fills the twin without waiting for the others")
		s.holds("t")
		s.ends(mysql.Published, share(load, "x", 1, 2), numbered(4000, 5000))
		assert.Equal(t, []string{"5000|5000"}, s.query("SELECT COUNT(*), COUNT(DISTINCT k) FROM t"))
		s.isTidy()
	})
}

func TestATableThatIsAlteredMeanwhileGetsANewTwin(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		s.exec(sumsTable)
		load := swapJob()
		s.ends(mysql.Staging, share(load, "x", 0, 2), lines("a|1"))
		s.exec("ALTER TABLE t ADD first INT DEFAULT 7")
		resume := s.pausing("ANALYZE", share(load, "x", 1, 2), lines("b|2"))
		s.exec("ALTER TABLE t ADD second INT DEFAULT 8")
		_, err := resume()
		require.NoError(t, err)
		s.holds("t", "a|1|7|8", "b|2|7|8")
		s.isTidy()
	})
}

func TestOnlyAbandonedTwinsAreSwept(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		s.exec(sumsTable, "CREATE TABLE u LIKE t", "CREATE TABLE switchyard_load_notes (n INT)")
		other := func() { require.NoError(t, s.load(sums("u", sink.Upsert), "a|1")) }
		s.ends(mysql.Staging, share(swapJob(), "silent", 0, 2), lines("a|1"))
		staging := s.workingTables()
		s.dying("ANALYZE", false, swapJob(), lines("b|2"))
		assert.Len(t, s.workingTables(), len(staging)+1)
		other()
		assert.Equal(t, staging, s.workingTables())

		resume := s.pausing(theRename, swapJob(), lines("c|3"))
		live := s.workingTables()
		other()
		assert.Equal(t, live, s.workingTables())
		_, err := resume()
		require.NoError(t, err)
		s.holds("t", "c|3")

		s.exec("UPDATE switchyard_loads SET touched_at = touched_at - INTERVAL 8 DAY")
		other()
		assert.Equal(t, []string{"switchyard_load_notes"}, s.workingTables())
	})
}

func TestTheRenameIsTheRunsMark(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		s.exec("CREATE TABLE t (k VARCHAR(9) PRIMARY KEY, n INT, CONSTRAINT positive CHECK (n > 0))")
		definition, load := s.query("SHOW CREATE TABLE t"), swapJob()
		s.dying(theRename, false, load, lines("a|1"))
		s.holds("t")
		assert.NotContains(t, s.listRuns(), load.RunID)
		s.dying(theRename, true, load, lines("b|2"))
		s.holds("t", "b|2")
		assert.Regexp(t, load.RunID+" +published +t=1", s.listRuns())

		require.NoError(t, s.load(sums("t", sink.Upsert), "c|3"))
		s.ends(mysql.Repeated, load, lines("b|2"))
		s.holds("t", "b|2", "c|3")
		assert.Equal(t, definition, s.query("SHOW CREATE TABLE t"))
		s.isTidy()
	})
}

// A rename that is held up on its way must not undo what was published after its locks were lost.
func TestALateRenameIsFencedOff(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		s.exec(sumsTable)
		load := swapJob()
		resume := s.pausing(theRename, load, lines("a|1"))
		s.exec("KILL " + s.query("SELECT IS_USED_LOCK(CONCAT('switchyard_attempt_', token, '_lock')) FROM switchyard_swaps")[0])
		s.ends(mysql.Published, load, lines("a|1"))
		require.NoError(t, s.load(sums("t", sink.Upsert), "b|2"))
		result, err := resume()
		require.NoError(t, err)
		assert.Equal(t, mysql.Repeated, result.State)
		s.holds("t", "a|1", "b|2")
		s.isTidy()
	})
}

func TestASwapWaitsForAReaderWithoutHoldingUpOthers(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		s.exec(sumsTable, "INSERT INTO t VALUES ('old', 9)")
		reader, err := s.DB.Begin()
		require.NoError(t, err)
		_, err = reader.Exec("SELECT * FROM t")
		require.NoError(t, err)
		load := swapJob()
		load.Status = func(line string) {
			if strings.HasPrefix(line, "waiting for the transactions") {
				s.holds("t", "old|9")
				_ = reader.Rollback()
			}
		}
		s.ends(mysql.Published, load, lines("a|1"))
		assert.Error(t, reader.Rollback(), "it was ended while the swap waited")
		s.holds("t", "a|1")
	})
}
