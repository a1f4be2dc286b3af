package jobfile_test

import (
	"fmt"
	"maps"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/switchyard/switchyard/lib/jobfile"
	"github.com/switchyard/switchyard/lib/mr/mrtest"
)

// A sampleRow has a text, a number of hundredths, a double and a small number. Each may be "", for NULL.
type sampleRow struct{ s, d, f, n string }

const sampleInput = "[[input]]\nname = \"t\"\ncolumns = [\"k:int\", \"j:int\", \"s:text\", \"d:decimal(2)\", \"f:double\", \"n:int\"]\nheader = false\n"

func (g generator) sampleRow() sampleRow {
	orNull := func(text string) string { return pick(g, text, text, text, text, "") }
	return sampleRow{
		s: orNull(strings.Repeat(pick(g, "a", "ab", "é"), pick(g, 1, 1, 2, 4, 8, 30, 130)) + pick(g, "", "", "b")),
		d: orNull(pick(g, "", "-") + pick(g, "", "", "", "92233720368547758", "123456789012345678901") + fmt.Sprintf("%d.%02d", 1+g.IntN(3), 25*g.IntN(4))),
		f: orNull(fmt.Sprint(float64(g.IntN(9)-4) / 10 * pick(g, 1, 1, 1, 1e-9, 1e17, 1e150, 1e-150))),
		n: orNull(fmt.Sprint(g.IntN(13) - 2)),
	}
}

func exactOf(text string) *big.Rat { n, _ := new(big.Rat).SetString(text); return n }

func doubleOf(text string) *big.Rat {
	f, _ := strconv.ParseFloat(text, 64)
	return new(big.Rat).SetFloat64(f)
}

func nearest(n *big.Rat) float64 { f, _ := n.Float64(); return f }

// naive works out aggregates the slow and plain way. A nil result is NULL.
type naive []sampleRow

func (rows naive) numbers(of string, distinct bool) (all []*big.Rat) {
	for _, r := range rows {
		if text := map[string]string{"d": r.d, "f": r.f, "n": r.n}[of]; text != "" && of == "f" {
			all = append(all, doubleOf(text))
		} else if text != "" {
			all = append(all, exactOf(text))
		}
	}
	if slices.SortFunc(all, (*big.Rat).Cmp); distinct {
		all = slices.CompactFunc(all, func(a, b *big.Rat) bool { return a.Cmp(b) == 0 })
	}
	return all
}

func sumOf(all []*big.Rat, term func(*big.Rat) *big.Rat) *big.Rat {
	sum := new(big.Rat)
	for _, n := range all {
		sum.Add(sum, term(n))
	}
	return sum
}

func (rows naive) ofNumbers(function, of string, distinct bool) any {
	all := rows.numbers(of, distinct)
	if function == "count" {
		return fmt.Sprint(len(all))
	} else if len(all) == 0 || len(all) == 1 && function == "stddev_samp" {
		return nil
	}
	n, sum := int64(len(all)), sumOf(all, func(x *big.Rat) *big.Rat { return x })
	mean := new(big.Rat).Quo(sum, big.NewRat(n, 1))
	shown := func(x *big.Rat, morePlaces int) any {
		if of == "f" {
			return nearest(x)
		}
		return strings.Replace(x.FloatString(map[string]int{"d": 2}[of]+morePlaces), "-0.000000", "0.000000", 1)
	}
	switch function {
	case "sum":
		return shown(sum, 0)
	case "min":
		return shown(all[0], 0)
	case "max":
		return shown(all[n-1], 0)
	case "avg":
		if of == "f" {
			return nearest(sum) / float64(n)
		}
		return shown(mean, 4)
	case "stddev_pop", "stddev_samp":
		squares := sumOf(all, func(x *big.Rat) *big.Rat { x = new(big.Rat).Sub(x, mean); return x.Mul(x, x) })
		return math.Sqrt(nearest(squares.Quo(squares, big.NewRat(n-map[string]int64{"stddev_samp": 1}[function], 1))))
	}
	hundredths, places := map[string]int64{"median": 50, "percentile": 95}[function]*(n-1), map[string]int{"median": 1, "percentile": 2}[function]
	low, high := all[hundredths/100], all[(hundredths+99)/100]
	between := new(big.Rat).Sub(high, low)
	return shown(between.Add(low, between.Mul(between, big.NewRat(hundredths%100, 100))), places)
}

// sorted returns the rows with a text, in its order.
func (rows naive) sorted() naive {
	rows = slices.DeleteFunc(slices.Clone(rows), func(r sampleRow) bool { return r.s == "" })
	slices.SortFunc(rows, func(a, b sampleRow) int { return strings.Compare(a.s, b.s) })
	return rows
}

func (rows naive) withN() naive {
	return slices.DeleteFunc(rows, func(r sampleRow) bool { return r.n == "" })
}

// byN sorts rows that are in order of their texts, with NULL as the least.
func (rows naive) byN(sign int) naive {
	rank := func(r sampleRow) *big.Rat { return exactOf(r.n + map[string]string{"": "-9"}[r.n]) }
	slices.SortStableFunc(rows, func(a, b sampleRow) int { return sign * rank(a).Cmp(rank(b)) })
	return rows
}

func (rows naive) texts(withN, distinct bool) (all []string) {
	for _, r := range rows {
		if withN {
			r.s += r.n
		}
		if !distinct || !slices.Contains(all, r.s) {
			all = append(all, r.s)
		}
	}
	return all
}

func joined(texts []string, separator string) any {
	if len(texts) == 0 {
		return nil
	}
	return strings.Join(texts, separator)
}

func (rows naive) first() any { return joined(rows[:min(len(rows), 1)].texts(false, false), "") }
func (rows naive) last() any  { return rows[max(len(rows)-1, 0):].first() }

func (rows naive) reversed() naive { slices.Reverse(rows); return rows }

func naiveAggregates() map[string]func(naive) any {
	all := map[string]func(naive) any{
		"count(*)":             func(r naive) any { return fmt.Sprint(len(r)) },
		"count(distinct s, n)": func(r naive) any { return fmt.Sprint(len(r.sorted().withN().texts(true, true))) },
		"min(s)":               func(r naive) any { return r.sorted().first() },
		"max(s)":               func(r naive) any { return r.sorted().last() },
		"min_by(s, n)":         func(r naive) any { return r.sorted().withN().byN(1).first() },
		"max_by(s, n)":         func(r naive) any { return r.sorted().withN().byN(1).last() },
		"group_concat(s)":      func(r naive) any { return joined(r.sorted().texts(false, false), ",") },

		"group_concat(distinct s order by s desc)":   func(r naive) any { return joined(r.sorted().reversed().texts(false, true), ",") },
		"group_concat(distinct s order by n)":        func(r naive) any { return joined(r.sorted().byN(1).texts(false, true), ",") },
		"group_concat(s order by n desc)":            func(r naive) any { return joined(r.sorted().byN(-1).texts(false, false), ",") },
		"group_concat(s, n order by 2 separator '')": func(r naive) any { return joined(r.sorted().withN().byN(1).texts(true, false), "") },
	}
	for _, function := range strings.Fields("count sum avg min max stddev_pop stddev_samp median percentile") {
		for _, of := range []string{"d", "f", "n"} {
			if of == "d" && strings.HasPrefix(function, "stddev") || of == "f" && (function == "median" || function == "percentile") {
				continue // these round more than once
			}
			for _, distinct := range []string{"", "distinct "} {
				call := function + "(" + distinct + of + map[string]string{"percentile": ", 0.95"}[function] + ")"
				all[call] = func(r naive) any { return r.ofNumbers(function, of, distinct != "") }
			}
		}
	}
	return all
}

func TestAggregatesAgreeWithANaiveReference(t *testing.T) {
	reference := naiveAggregates()
	var names []string
	for name := range reference {
		names = append(names, name)
	}
	slices.Sort(names)
	for seed := range uint64(150) {
		g := generator{rand.New(rand.NewPCG(seed, 17))}
		var calls []string
		for range pick(g, 1, 1, 2, 3, 6, 40) {
			calls = append(calls, pick(g, names...))
		}
		var text strings.Builder
		groups := map[string]naive{"\\N\t\\N": nil}
		for range pick(g, 0, 3, 40, 700) {
			k, j, r := g.IntN(5), g.IntN(3), g.sampleRow()
			fmt.Fprintf(&text, "%d,%d,%s,%s,%s,%s\n", k, j, r.s+map[string]string{"": `\N`}[r.s], r.d, r.f, r.n)
			for _, key := range []string{fmt.Sprint(k, "\t", j), fmt.Sprint(k, "\t\\N"), "\\N\t\\N"} {
				groups[key] = append(groups[key], r)
			}
		}
		items := ""
		for i, call := range calls {
			items += fmt.Sprintf(", %s AS c%d", call, i)
		}
		text.WriteString("9,9,x,1,1,1\n")
		output := fmt.Sprintf("sql = %q", "SELECT k, j"+items+" FROM t WHERE k < 9 GROUP BY k, j WITH ROLLUP")
		switch form := g.IntN(3); {
		case form == 0 || len(groups) == 1:
			output, groups = fmt.Sprintf("sql = %q", "SELECT NULL AS k, NULL AS j"+items+" FROM t WHERE k < 9"), map[string]naive{"\\N\t\\N": groups["\\N\t\\N"]}
		case form == 1:
			output = "where = 'k < 9'\ngroup_by = ['k', 'j']\nvalues = ["
			for i, call := range calls {
				output += fmt.Sprintf("\"%s AS c%d\", ", call, i)
			}
			output += "]"
			for key := range groups {
				if strings.HasSuffix(key, "N") {
					delete(groups, key)
				}
			}
		}
		flags := append(splitSize(pick(g, 3000, 1<<20)), "-numReduceTasks", pick(g, "1", "3"), "-memory", "16M")
		rows, _, err := runLocal(t, compile(t, sampleInput+"[[output]]\nname = 'o'\n"+output), map[string]string{"in": text.String()}, flags...)
		require.NoError(t, err, output)
		require.Len(t, rows["o"], len(groups), output)
		for _, line := range rows["o"] {
			fields := strings.Split(line, "\t")
			for i, call := range calls {
				want := reference[call](groups[fields[0]+"\t"+fields[1]])
				var got any = fields[2+i]
				if _, isDouble := want.(float64); got == `\N` {
					got = nil
				} else if isDouble {
					got = nearest(doubleOf(fields[2+i]))
				}
				require.Equal(t, want, got, "seed %d: %s of %s in %s", seed, call, fields[:2], output)
			}
		}
	}
}

func TestAggregatesAtTheirLimits(t *testing.T) {
	nines := strings.Repeat("9", 38)
	for _, c := range []struct{ declared, values, call, want, refusal string }{
		{"decimal(0)", strings.Repeat(nines+" ", 5) + strings.Repeat("-"+nines+" ", 4), "sum(x)", nines, ""},
		{"decimal(0)", nines + " 1", "sum(x)", "", "sum(x): a sum has more than 38 digits"},
		{"decimal(0)", strings.Repeat(nines+" ", 4), "sum(x)", "", "more than 38 digits"},
		{"decimal(30)", strings.Repeat("-99999999.5 ", 9), "avg(x)", "-99999999.5" + strings.Repeat("0", 29), ""},
		{"decimal(0)", nines[:34], "avg(x)", nines[:34] + ".0000", ""},
		{"decimal(0)", nines, "avg(x)", "", "more than 38 digits"},
		{"int", "0 0 1", "avg(x) * 100", "33.3333", ""},
		{"int", "9223372036854775807 9223372036854775806", "median(x)", "9223372036854775806.5", ""},
		{"int", "3 1 2", "concat(percentile(x, 0), percentile(x, 1))", "13", ""},
		{"int", "1", "percentile(x, 95)", "", "a constant from 0 to 1"},
		{"int", "1", "percentile(x, x)", "", "a constant from 0 to 1"},
		{"int", "1", "count(x, x)", "", "several after DISTINCT"},
		{"int", "1 5 7", "sum(x > 1)", "2", ""},
		{"int", "1 5 1", "count(DISTINCT x)", "2", ""},
		{"double", "1e308 1e308 -1e308 5e-324", "sum(x)", "1e308", ""},
		{"double", "1e308 1e308", "sum(x)", "", "outside the range of a double"},
		{"double", "1e308 1e308", "avg(x)", "1e308", ""},
		{"double", "1e308 -1e308", "stddev_pop(x)", "1e308", ""},
		{"double", "5e-324 -5e-324", "stddev_pop(x)", "5e-324", ""},
		{"double", "1.5e308 -1.5e308", "median(x)", "0", ""},
		{"double", "1 2 4", "percentile(x, 0.75)", "3", ""},
		{"double", strings.Repeat("4e9 ", 100_000), "concat(sum(x), ' ', stddev_samp(x))", "400000000000000 0", ""},
		{"decimal(1)", "0.1 0.1 0.1", "stddev_samp(x)", "0", ""},
		{"text", strings.Repeat("a ", 17), "group_concat(lpad(x, 1000000, 'b'))", "", "longer than 16 MiB"},
	} {
		text := fmt.Sprintf("[[input]]\nname = 't'\ncolumns = ['x:%s']\n[[output]]\nname = 'o'\nsql = \"SELECT %s AS y FROM t\"", c.declared, c.call)
		job, err := jobfile.Parse("job.toml", []byte(text), lookup(nil))
		var rows mrtest.Rows
		if err == nil {
			rows, _, err = runLocal(t, job, map[string]string{"in": strings.Join(strings.Fields(c.values), "\n")})
		}
		if c.refusal != "" {
			assert.ErrorContains(t, err, c.refusal, c.call)
		} else if assert.NoError(t, err, c.call) {
			assert.Equal(t, []string{c.want}, rows["o"], c.call)
		}
	}
}

// A max() keeps a roll-up off its fast path, so the two jobs check each other.
func TestSumsByPeriodAgreeWithTheGeneralRollUp(t *testing.T) {
	random, start := rand.New(rand.NewPCG(5, 6)), time.Date(1990, 1, 1, 0, 0, 0, 0, time.UTC)
	var text strings.Builder
	spans := map[string]int{"one": 1, "few": 40, "many": 900, "too many": 9000, strings.Repeat("long", 100): 40, `\N`: 40, "null n": 400, "null at": 400, "huge": 400}
	for _, key := range slices.Sorted(maps.Keys(spans)) {
		days := spans[key]
		for range 2 * days {
			at, n := start.AddDate(0, 0, random.IntN(days)).Format(time.DateTime), fmt.Sprint(random.IntN(200)-100)
			switch rare := random.IntN(100) == 0; {
			case rare && key == "null n":
				n = ""
			case rare && key == "null at":
				at = ""
			case key == "huge" && at > "1990-06":
				n = []string{"9223372036854775807", "-9223372036854775808", "1125899906842623"}[random.IntN(3)]
			}
			fmt.Fprintf(&text, "%s\t%s\t%s\n", key, at, n)
		}
	}
	run := func(also string) mrtest.Rows {
		job := "[[input]]\ncolumns = ['k', 'at:time', 'n:int']\n"
		for i, period := range []string{"", "'year(at)'", "'month(at)'", "'date(at)'"} {
			job += fmt.Sprintf("[[output]]\nname = 'o%d'\ngroup_by = ['k', %s]\nvalues = ['sum(n)', 'count()']\n%s\n", i, period, also)
		}
		rows, _, err := runLocal(t, compile(t, job), map[string]string{"input": text.String()})
		require.NoError(t, err)
		return rows
	}
	fast := run("")
	assert.Len(t, fast["o0"], 9)
	assert.Equal(t, run("having = 'max(n) IS NULL OR max(n) IS NOT NULL'"), fast)
}
