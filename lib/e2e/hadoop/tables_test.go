package hadoop_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchyard/switchyard/lib/internal/testenv"
	"github.com/switchyard/switchyard/lib/internal/testenv/hadooptest"
)

const regionsJob = `after = ["UPDATE shops SET region = 'moved'"]
[[input]]
name = "sales"
columns = ["shop", "price:int"]
[[input]]
name = "shops"
mysql = "shops"
columns = ["name", "region"]
[[output]]
name = "totals"
sql = "SELECT region, sum(price) AS total FROM sales JOIN shops ON shop = name GROUP BY region"
id = [{ column = "region_id", table = "regions", match = ["region"], create = true }]
`

func TestASubmittedJobReadsATableAndFillsAStar(t *testing.T) {
	r, db, s := emptyRig(t), testenv.NewDatabase(t, "mysql"), testenv.NewShell(t)
	for _, statement := range []string{"CREATE TABLE shops (name TEXT, region TEXT)", "INSERT INTO shops VALUES ('a', 'north'), ('b', 'south'), ('c', 'north')"} {
		_, err := db.DB.Exec(statement)
		require.NoError(t, err)
	}
	writeFile(t, r.local, "monday", "a,1\nb,2\n")
	writeFile(t, r.local, "tuesday", "c,4\nd,8\n")
	r.Put(r.local, r.in, blockSize)
	s.Write("j.toml", regionsJob)
	s.Link(db.OptionFile, "db.cnf")
	s.Env = append(s.Env, r.Env()...)

	s.Run(fmt.Sprintf("%s/localrun -job j.toml -submit -input %s -mysql db.cnf -numReduceTasks 2", testenv.Binaries(t), r.in))
	assert.Equal(t, hadooptest.Rows{
		"regions": {"1\tnorth\n", "2\tsouth\n"}, "totals": {"1\t5\n", "2\t2\n"}, "shops": {"a\tmoved\n", "b\tmoved\n", "c\tmoved\n"},
	}, tableRows(t, db, "regions", "totals", "shops"))
}

// The table of orders has no key that would stop a repeat, and that of totals is yet to be created.
const swapJob = `[[input]]
header = true
columns = ["cents:int", "customer"]
[[output]]
name = "orders"
select = ["customer", "cents"]
mode = "swap"
[[output]]
name = "totals"
group_by = ["customer"]
values = ["sum(cents)"]
mode = "swap"
`

func TestThreeReducersSwapTwoTables(t *testing.T) {
	r, db := emptyRig(t), testenv.NewDatabase(t, "mysql")
	_, err := db.DB.Exec("CREATE TABLE orders (customer VARCHAR(9), cents INT, KEY (cents)) SELECT 'old' AS customer, 1 AS cents")
	require.NoError(t, err)
	writeFile(t, r.local, "orders.csv", hadooptest.OrdersCSV())
	r.Put(r.local, r.in, blockSize)
	jobFile := writeFile(t, t.TempDir(), "swap.toml", swapJob)

	job := r.Submit([]string{jobFile, db.OptionFile}, r.arguments(nil, 3, "mapper -job swap.toml", "reducer -job swap.toml -mysql db.cnf")...)
	job.Succeeds()
	assertFirstTry(t, job)
	assert.Equal(t, r.want(jobFile), tableRows(t, db, "orders", "totals"))
	var indexes, leftovers int
	require.NoError(t, db.DB.QueryRow(`SELECT
 (SELECT COUNT(*) FROM information_schema.STATISTICS WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME = 'orders'),
 (SELECT COUNT(*) FROM information_schema.TABLES WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME REGEXP '^switchyard_(attempt|load)_')`).Scan(&indexes, &leftovers))
	assert.Equal(t, 1, indexes)
	assert.Zero(t, leftovers)
}
