package mr_test

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchyard/switchyard/lib/internal/testenv"
	"github.com/switchyard/switchyard/lib/mr"
)

func TestAGoJobSwapsItsTables(t *testing.T) {
	testenv.EachDatabase(t, func(t *testing.T, db *testenv.Database) {
		_, err := db.DB.Exec("CREATE TABLE totals (shop VARCHAR(9) PRIMARY KEY, total INT, KEY (total)) SELECT 'old' AS shop, 9 AS total")
		require.NoError(t, err)
		totals, sales := mr.NewOutput("totals", "shop", "total:int").Keyed(1, mr.Swap), mr.NewOutput("sales", "shop", "price:int")
		sales.Mode = mr.Swap
		job := &mr.Job{
			Outputs: []*mr.Output{totals, sales},
			Map: func(m *mr.Mapper, line []byte) error {
				shop, price, _ := bytes.Cut(line, []byte(","))
				m.Key(shop).Int(m.Int(price)).Emit()
				return nil
			},
			Reduce: func(g *mr.Group) error {
				var total int64
				for v := range g.Values() {
					total += v.Int(0)
					g.Row(sales).Bytes(g.Key(0)).Int(v.Int(0)).Emit()
				}
				g.Row(totals).Bytes(g.Key(0)).Int(total).Emit()
				return nil
			},
		}
		run := func(id, lines string) error {
			input := filepath.Join(t.TempDir(), "in")
			require.NoError(t, os.WriteFile(input, []byte(lines), 0o600))
			return job.Run(t.Context(), nil, io.Discard, io.Discard, "local", "-input", input, "-mysql", db.OptionFile, "-run-id", id)
		}
		stored := func() (rows string) {
			require.NoError(t, db.DB.QueryRow(`SELECT CONCAT((SELECT GROUP_CONCAT(shop, total ORDER BY shop) FROM totals), ' ',
				(SELECT GROUP_CONCAT(shop, price ORDER BY price) FROM sales))`).Scan(&rows))
			return rows
		}
		const monday = "b,1\na,2\nb,4\n"
		require.NoError(t, run("monday", monday))
		assert.Equal(t, "a2,b5 b1,a2,b4", stored())
		require.NoError(t, run("tuesday", "c,8\n"))
		require.NoError(t, run("monday", monday))
		assert.Equal(t, "c8 c8", stored())

		totals.OverwriteBy = []string{"shop"}
		assert.ErrorContains(t, run("wednesday", "d,1\n"), "mode swap replaces every row")
		totals.OverwriteBy, sales.Mode = nil, mr.Insert
		assert.ErrorContains(t, run("wednesday", "d,1\n"), "output sales has mode insert")
		assert.Equal(t, "c8 c8", stored())
	})
}
