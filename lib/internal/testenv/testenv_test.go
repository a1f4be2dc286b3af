package testenv

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A locale that did not load would leave sort in byte order, and tests of other orders would prove nothing.
func TestLocalesChangeTheOrderOfSort(t *testing.T) {
	for _, name := range []string{"en_US.UTF-8", "zh_CN.UTF-8"} {
		sort := exec.Command("sort")
		sort.Env = Locale(t, name)
		sort.Stdin = strings.NewReader("B\na\n")
		sorted, err := sort.Output()
		require.NoError(t, err)
		assert.Equal(t, "a\nB\n", string(sorted), name)
	}
}

func TestEachServerIsTheOneItIsNamedFor(t *testing.T) {
	EachDatabase(t, func(t *testing.T, db *Database) {
		var version, address, database string
		require.NoError(t, db.DB.QueryRow("SELECT VERSION(), @@bind_address, DATABASE()").Scan(&version, &address, &database))
		assert.Equal(t, db.Server == "mariadb", strings.Contains(version, "MariaDB"), version)
		assert.Equal(t, "127.0.0.1", address)
		assert.Equal(t, db.Name, database)
	})
}

func TestServerKeepsItsDataThroughACrash(t *testing.T) {
	db, services := StartServer(t, "mariadb")
	_, err := db.DB.Exec("CREATE TABLE kept AS SELECT 7 AS n")
	require.NoError(t, err)

	services.Run("crash", db.Server)
	require.Error(t, db.DB.Ping())
	services.Run("up", db.Server)

	var n int
	require.NoError(t, db.DB.QueryRow("SELECT n FROM kept").Scan(&n))
	assert.Equal(t, 7, n)
}
