package mysql_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/switchyard/switchyard/lib/internal/sink"
	"github.com/switchyard/switchyard/lib/internal/sink/mysql"
	"github.com/switchyard/switchyard/lib/internal/testenv"
	"github.com/switchyard/switchyard/lib/internal/testenv/faultproxy"
)

// swapCrashes kills the server, and the publisher with it, just before the rename and then just after it.
func swapCrashes(t *testing.T, s site, services *testenv.Services) {
	s.exec("CREATE TABLE t (k VARCHAR(9), n INT, KEY (n), CONSTRAINT positive CHECK (n > 0))", "CREATE TABLE other (k VARCHAR(9) PRIMARY KEY, n INT)",
		"INSERT INTO t VALUES ('old', 9)", "INSERT INTO other VALUES ('old', 9)")
	definition, load := s.query("SHOW CREATE TABLE t"), job(sums("t", sink.Swap), sums("other", sink.Swap))
	s.ends(mysql.Staging, share(load, load.RunID, 0, 2), lines("a|1"), lines("b|2"))
	last, rows := share(load, load.RunID, 1, 2), [][]byte{lines("c|3"), lines("d|4")}
	crash := func(after bool) {
		s.dyingAt(func(p faultproxy.Point) bool {
			reached := p.After == after && strings.Contains(p.Command, "_ready TO")
			if reached {
				services.Run("crash", s.Server)
			}
			return reached
		}, last, rows...)
		services.Run("up", s.Server)
	}

	crash(false)
	s.holds("t", "old|9")
	s.holds("other", "old|9")
	assert.NotRegexp(t, load.RunID+" +published", s.listRuns())

	crash(true)
	s.holds("t", "a|1", "c|3")
	s.holds("other", "b|2", "d|4")
	assert.Regexp(t, load.RunID+" +published", s.listRuns())

	s.exec("INSERT INTO t VALUES ('later', 5)") // a second swap would take it away
	s.ends(mysql.Published, last, rows...)
	s.ends(mysql.Repeated, load, lines("a|1", "c|3"), lines("b|2", "d|4"))
	s.holds("t", "a|1", "c|3", "later|5")
	assert.Equal(t, definition, s.query("SHOW CREATE TABLE t"))
	s.isTidy()
}
