package jobfile_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A keyedRow has a key and a number, either of which is NULL if it is 0.
type keyedRow struct{ k, n int }

// nestedLoops is the plainest join there is. A result has the left's key, and the sum of the numbers.
func nestedLoops(kind string, left, right []keyedRow) (joined []keyedRow) {
	paired := make([]bool, len(right))
	for _, l := range left {
		before := len(joined)
		for i, r := range right {
			if l.k != 0 && l.k == r.k && r.n%3 != 0 {
				joined, paired[i] = append(joined, keyedRow{l.k, l.n + r.n}), true
			}
		}
		if len(joined) == before && kind != "INNER" {
			joined = append(joined, l)
		}
	}
	for i, r := range right {
		if kind == "FULL" && !paired[i] {
			joined = append(joined, keyedRow{0, r.n})
		}
	}
	return joined
}

// The hot key's rows fill several batches, and no input fits in memory.
func TestJoinsOnOneKeyAgreeWithNestedLoops(t *testing.T) {
	random, tables, files, inputs := rand.New(rand.NewPCG(1, 2)), map[string][]keyedRow{}, map[string]string{}, ""
	for _, table := range []struct {
		name string
		hot  int
	}{{"a", 3}, {"b", 200}, {"c", 5}} {
		var text strings.Builder
		for i := range 300 + table.hot {
			row := keyedRow{random.IntN(200), 1 + random.IntN(99)}
			if i < table.hot {
				row.k = 7
			} else if i%20 == 0 {
				row.k = 0
			}
			tables[table.name] = append(tables[table.name], row)
			fmt.Fprintf(&text, "%s\t%d\t%s\n", strings.TrimLeft(fmt.Sprint(row.k), "0"), row.n, strings.Repeat("x", 1000))
		}
		files[table.name] = text.String()
		inputs += fmt.Sprintf("[[input]]\nname = %q\ncolumns = ['k:int', 'n:int', 'pad']\n", table.name)
	}
	kinds := []string{"INNER", "LEFT", "FULL"}
	for i := range len(kinds) * len(kinds) {
		first, second := kinds[i/len(kinds)], kinds[i%len(kinds)]
		query := fmt.Sprintf(`SELECT count(*), sum(ifnull(a.n, 0) + ifnull(b.n, 0) + ifnull(c.n, 0)), max(length(b.pad))
			FROM a %s JOIN b ON a.k = b.k AND (b.n %% 3 <> 0 OR a.n < 0) %s JOIN c ON a.k = c.k AND c.n %% 3 <> 0`, first, second)
		joined, sum := nestedLoops(second, nestedLoops(first, tables["a"], tables["b"]), tables["c"]), 0
		for _, row := range joined {
			sum += row.n
		}
		rows, _, err := runLocal(t, compile(t, inputs+sqlOutput("o", query)), files, "-memory", "1M", "-numReduceTasks", fmt.Sprint(1+i%2*2))
		require.NoError(t, err, query)
		assert.Equal(t, []string{fmt.Sprintf("%d\t%d\t1000", len(joined), sum)}, rows["o"], query)
	}
}

// The list is held and the points are not, though it is the list whose rows are all kept.
func TestEveryRangeIsKept(t *testing.T) {
	list := filepath.Join(t.TempDir(), "ranges")
	require.NoError(t, os.WriteFile(list, []byte(asLines.Replace("1,5,NULL|1,5,NULL|1,5,1|1,5,2|4,9,NULL|20,30,NULL|NULL,9,NULL|")), 0o600))
	inputs := fmt.Sprintf("[[input]]\nname = 'ranges'\npath = %q\ncolumns = ['lo:int', 'hi:int', 'parity:int']\n", list) +
		"[[input]]\nname = 'points'\ncolumns = ['x:int', 'pad']\n"
	const on = "x BETWEEN lo AND hi AND (parity IS NULL OR x % 2 = parity)"
	job := inputs + sqlOutput("joined", "SELECT lo, parity, count(*), count(x), max(length(pad)) FROM ranges LEFT JOIN points ON "+on+" GROUP BY 1, 2") +
		sqlOutput("empty", "SELECT hi FROM ranges WHERE NOT EXISTS (SELECT * FROM points WHERE "+on+")")
	pad := strings.Repeat("x", 1000)
	points := "3\t" + pad + "\n4\t" + pad + "\n" + strings.Repeat("10\t"+pad+"\n", 18_000)

	rows, _, err := runLocal(t, compile(t, job), map[string]string{"points": points}, "-memory", "8M", "-numReduceTasks", "2")
	require.NoError(t, err)
	queryCase{"joined", "1,NULL,4,4,1000|1,1,1,1,1000|1,2,1,0,NULL|4,NULL,1,1,1000|20,NULL,1,0,NULL|NULL,NULL,1,0,NULL"}.check(t, rows["joined"], "localrun")
	assert.ElementsMatch(t, []string{"5", "30", "9"}, rows["empty"])
}

// The list is loaded in several splits at once, and has keys that start with others. Some are likely to share a hash.
func TestALargeListJoinsAsThroughTheShuffleAndInOneOrder(t *testing.T) {
	const rows = 200_000
	var list, probes strings.Builder
	for i := range rows {
		fmt.Fprintf(&list, "%d%s\t%d\t%s\n", i%(rows*3/4)/2, "\x00"[:i%2], i, strings.Repeat("x", 90))
	}
	for i := range rows {
		fmt.Fprintf(&probes, "%d%s\t%d\t%s\n", i/2, "\x00"[:i%2], i, strings.Repeat("y", 100))
	}
	files := map[string]string{"list": list.String(), "probes": probes.String()}
	text := "[[input]]\nname = 'list'\ncolumns = ['k', 'n:int', 'pad']\n[[input]]\nname = 'probes'\ncolumns = ['k', 'n:int', 'pad']\n" +
		sqlOutput("totals", "SELECT count(*), sum(l.n % 150000 <> p.n), count(l.n) FROM probes p LEFT JOIN list l ON p.k = l.k") +
		sqlOutput("pairs", "SELECT p.n, l.n AS m FROM probes p JOIN list l ON p.k = l.k WHERE p.n % 1000 = 1")
	first, _, err := runLocal(t, compile(t, text), files)
	require.NoError(t, err)
	assert.Equal(t, []string{"250000\t0\t200000"}, first["totals"])
	second, _, err := runLocal(t, compile(t, text), files)
	require.NoError(t, err)
	assert.Equal(t, first, second)
	shuffled, _, err := runLocal(t, compile(t, text), files, "-memory", "16M")
	require.NoError(t, err)
	assert.Equal(t, first["totals"], shuffled["totals"])
	assert.ElementsMatch(t, first["pairs"], shuffled["pairs"])

	files["list"] = strings.NewReplacer("\t90000\t", "\tearly\t", "\t190000\t", "\tlate\t").Replace(files["list"])
	_, _, err = runLocal(t, compile(t, text), files)
	assert.ErrorContains(t, err, "list, line 90001: ")
}
