package servers_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchyard/switchyard/lib/internal/testenv"
)

func TestGroupReplication(t *testing.T) {
	onServer(t, "group", map[string]scenario{
		"a table with no primary key": noPrimaryKey,
		"too large a transaction":     func(_ *testing.T, s site) { s.tooLarge("group_replication_transaction_size_limit", 300_000) },
		"swap":                        swap,
		"a late rename":               lateRename,
		"a failover":                  failover,
		"a secondary":                 secondary,
	})
}

func noPrimaryKey(_ *testing.T, s site) {
	s.exec("CREATE TABLE orders (customer TEXT, cents INT)")
	s.job(everyOrder + "name = 'orders'")
	s.orders("monday", "ann=1", "ann=1")
	const remedy = "ALTER TABLE `orders` ADD switchyard_row BIGINT UNSIGNED NOT NULL AUTO_INCREMENT INVISIBLE PRIMARY KEY"
	s.fails("reducer -job job.toml -mysql db.cnf -check", "needs a primary key", remedy)
	s.fails(load+"monday", remedy)
	s.exec(remedy)
	s.Run(load + "monday")
	s.holds("orders", "ann=1", "ann=1")
}

func elect(t *testing.T, member *testenv.Database) {
	var id string
	assert.NoError(t, member.DB.QueryRow("SELECT @@server_uuid").Scan(&id))
	_, err := member.DB.Exec("DO group_replication_set_as_primary('" + id + "', 0)")
	assert.NoError(t, err)
}

// failover takes the primary's role away from under a transaction, and gives it back a while later.
func failover(t *testing.T, s site) {
	s.job(everyOrder + "name = 'orders'")
	s.orders("monday", "ann=1")
	restored := make(chan struct{})
	s.beforeCommit(func() {
		elect(t, s.second)
		time.AfterFunc(3*time.Second, func() {
			defer close(restored)
			elect(t, s.db)
		})
	})
	_, said, err := s.Try("localrun -job job.toml -mysql proxied.cnf -input monday")
	select {
	case <-restored:
	case <-time.After(time.Minute):
	}
	require.NoError(t, err, said)
	s.holds("orders", "ann=1")
}

func secondary(_ *testing.T, s site) {
	s.job(everyOrder + "name = 'orders'")
	s.orders("monday", "ann=1")
	s.fails("localrun -job job.toml -mysql second.cnf -input monday", "stays read-only", "name the primary")
}
