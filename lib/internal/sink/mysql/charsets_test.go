package mysql_test

import (
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchyard/switchyard/lib/internal/testenv/faultproxy"
)

// Tables in latin1 are common, since it was long the servers' default.
func TestLoadDataConvertsTextToItsColumnsCharacterSet(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		s.exec("CREATE TABLE t (a VARCHAR(9) CHARSET latin1, b TEXT CHARSET gbk, c CHAR(3) CHARSET utf16, d ENUM('é', 'x') CHARSET latin1, e TEXT CHARSET utf8mb4)",
			"CREATE TABLE mixed (a VARCHAR(9) CHARSET latin1, b BLOB)")
		var loads atomic.Int32
		watched := s.through(func(p faultproxy.Point) bool {
			if p.After && strings.HasPrefix(p.Command, "LOAD DATA") {
				loads.Add(1)
			}
			return false
		})
		out := plain("t", "a", "b", "c", "d", "e")
		require.NoError(t, watched.load(out, `é€\\|誠\t|😁|é|😁\\`, `\N|\N|\N|\N|\N`))
		s.holds("t", "é€\\|誠\t|😁|é|😁\\", "NULL|NULL|NULL|NULL|NULL")
		if s.query("SELECT @@local_infile")[0] == "1" { // by default only in MariaDB
			assert.EqualValues(t, 1, loads.Load())
		}
		s.exec("CREATE TABLE narrow (a VARCHAR(9) CHARSET latin1, b TEXT CHARSET gbk, d ENUM('é', 'x') CHARSET latin1)")
		for _, row := range []string{`a\\~|b\\|x`, "é|山|é"} { // ASCII goes unconverted
			require.NoError(t, s.load(plain("narrow", "a", "b", "d"), row))
		}
		s.holds("narrow", `a\~|b\|x`, "é|山|é")
		require.NoError(t, s.load(out, "a|b|c|x|e"))
		assert.Equal(t, []string{"0063"}, s.query("SELECT HEX(c) FROM t WHERE a = 'a'"))
		errorHas(t, s.load(out, "山|b|c|x|e"), "table t", "山")
		require.NoError(t, s.load(plain("mixed", "a", "b"), "é|\xe9"))
		s.holds("mixed", "é|\xe9")
	})
}
