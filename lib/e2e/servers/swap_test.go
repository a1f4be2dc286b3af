package servers_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/switchyard/switchyard/lib/internal/testenv/faultproxy"
)

const swapped = byCustomer + "name = 'swapped'\nmode = 'swap'"

func swap(_ *testing.T, s site) {
	s.exec("CREATE TABLE swapped (customer VARBINARY(9) PRIMARY KEY, cents INT, KEY (cents), CONSTRAINT positive CHECK (cents > 0))")
	s.job(swapped, everyOrder+"name = 'orders'\nmode = 'swap'")
	s.orders("monday", "ann=1", "bob=2", "bob=2")
	s.orders("tuesday", "cy=3")
	s.streamed(1, "monday", "-run-id monday")
	s.holds("swapped", "ann=1", "bob=4")
	s.holds("orders", "ann=1", "bob=2", "bob=2")
	s.Run(load + "tuesday")
	s.Run(load + "monday -run-id monday")
	s.holds("swapped", "cy=3")
	s.holds("orders", "cy=3")
}

// lateRename takes a swap's locks away just before its rename. The job that gets them
// writes the table's name in another case, and must still call that rename off.
func lateRename(t *testing.T, s site) {
	s.exec("CREATE TABLE swapped (customer VARBINARY(9) PRIMARY KEY, cents INT)")
	s.job(everyOrder + "name = 'orders'")
	s.Run(`{ echo 'after = ["DELETE FROM Swapped"]'; cat job.toml; } >other.toml`)
	s.job(swapped)
	s.orders("monday", "ann=1")
	number := func(query string) (n int) {
		assert.NoError(t, s.db.DB.QueryRow(query).Scan(&n))
		return n
	}
	overtake := sync.OnceFunc(func() {
		var other sync.WaitGroup
		other.Go(func() {
			_, said, err := s.Try("localrun -job other.toml -mysql db.cnf -input monday")
			assert.NoError(t, err, said)
		})
		assert.Eventually(t, func() bool {
			return number("SELECT COUNT(*) FROM information_schema.PROCESSLIST WHERE INFO LIKE 'INSERT INTO switchyard_locks%'") > 0
		}, 30*time.Second, 20*time.Millisecond)
		_, err := s.db.DB.Exec(fmt.Sprint("KILL ", number("SELECT IS_USED_LOCK(CONCAT('switchyard_attempt_', token, '_lock')) FROM switchyard_swaps")))
		assert.NoError(t, err)
		other.Wait()
		assert.Zero(t, number("SELECT COUNT(*) FROM switchyard_swaps"), "the rename could still come")
	})
	proxy := faultproxy.Start(t, s.db.Addr, func(p faultproxy.Point) bool {
		if strings.Contains(p.Command, "_ready TO") {
			overtake()
		}
		return false
	})
	s.options("proxied.cnf", proxy.Options())
	s.Run("localrun -job job.toml -mysql proxied.cnf -input monday")
	s.holds("swapped", "ann=1")
	s.holds("orders", "ann=1")
}

func noSwap(reason string) scenario {
	return func(_ *testing.T, s site) {
		s.job(swapped)
		s.orders("monday", "ann=1")
		s.fails("reducer -job job.toml -mysql db.cnf -check", reason)
		s.fails(load+"monday", reason, `mode = "overwrite"`)
	}
}
