package jobfile_test

import (
	"flag"
	"fmt"
	"math/big"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/switchyard/switchyard/lib/mr/mrtest"
)

var seeds = flag.Uint64("seeds", 100, "how many random jobs to compare with the reference")

func TestRandomJobsAgreeWithTheReference(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			g := generator{rand.New(rand.NewPCG(seed, 1))}
			text, files, sources := g.inputs()
			want, ordered := map[string][]string{}, map[string]bool{}
			for _, m := range g.outputs(len(sources)) {
				if text += m.toml(); len(m.keysIn) == 0 {
					text += "from = ['" + strings.Join([]string{"in0", "in1", "in2"}[:len(sources)], "', '") + "']\n"
				}
				m.addRows(want, sources)
				ordered[m.name] = m.selected == nil
			}
			job := compile(t, text)
			for _, reducers := range []int{1, 2 + g.IntN(4)} {
				flags := append(splitSize(pick(g, 300, 2000, 1<<20)), "-memory", pick(g, "64K", "1M", "64M"), "-numReduceTasks", strconv.Itoa(reducers))
				got, _, err := runLocal(t, job, files, flags...)
				require.NoError(t, err, text)
				require.Len(t, got, len(want), text)
				for file, rows := range want {
					if name, _, _ := strings.Cut(file, "/"); reducers > 1 || !ordered[name] {
						rows = slices.Sorted(slices.Values(rows))
						slices.Sort(got[file])
					}
					require.Equal(t, rows, got[file], "%s with %v of\n%s", file, flags, text)
				}
			}
		})
	}
}

// FuzzCondition compares the records that a condition and its negation pick with the reference's.
func FuzzCondition(f *testing.F) {
	for seed := range uint64(20) {
		f.Add(seed, uint8(seed))
	}
	f.Fuzz(func(t *testing.T, seed uint64, depth uint8) {
		g := generator{rand.New(rand.NewPCG(seed, 2))}
		where, lines, want := g.condition(int(depth%6), g.recordTest), []string{}, mrtest.Rows{}
		for id := range 40 {
			r, fields := g.record(), []string{strconv.Itoa(id)}
			for _, name := range columnNames {
				fields = append(fields, formatRow([]cell{r[name]}))
			}
			lines = append(lines, strings.Join(fields, "\t"))
			if name, picked := map[truth]string{yes: "yes", no: "no"}[where.eval(r)]; picked {
				want[name] = append(want[name], fields[0])
			}
		}
		job := compile(t, fmt.Sprintf(`
			input = [{format = 'escaped', columns = ['id:int', 'a', 'b', 'n:int', 'd:decimal', 'at:time']}]
			output = [{name = 'yes', group_by = 'id', where = %q}, {name = 'no', group_by = 'id', where = %q}]`, where.sql, "not ("+where.sql+")"))
		require.Equal(t, want, mrtest.Run(t, job, lines...), where.sql)
	})
}

type generator struct{ *rand.Rand }

func pick[T any](g generator, from ...T) T { return from[g.IntN(len(from))] }

func (g generator) oneIn(n int) bool { return g.IntN(n) == 0 }

var (
	columnNames = []string{"a", "b", "n", "d", "at"}
	texts       = []string{"a", "A", "a b", "aa", "", "b", "山西", "x,y", `q"r`, "it's", "p|q;", `c:\d`, "t\tu", " lead"}
	integers    = []string{"0", "1", "2", "-1", "7", "255", "256", "-300", "9223372036854775807", "-9223372036854775808"}
	decimals    = []string{"0", "0.1", "-0.05", "2", "7.25", "-1.5", "92233720368547758.07"}
	periods     = []string{"year(at)", "month(at)", "date(at)", "hour(at)", "at", "day(at)"}

	numberAggregates = []string{"count()", "count(n)", "sum(n)", "sum(d)", "avg(n)", "avg(d)", "min(n)", "max(d)", "count_distinct(b)"}
	otherAggregates  = []string{"min(a)", "max(b)", "min(at)", "max(date(at))", "count(a)", "count_distinct(n)", "count_distinct(month(at))"}
)

func parseCell(text string, places int) cell {
	n, _ := new(big.Rat).SetString(text)
	return numberCell(n, places)
}

func (g generator) record() row {
	at := time.Date(pick(g, 2019, 2020), pick(g, time.February, time.December), pick(g, 1, 28, 29), pick(g, 0, 23), 5, 9, pick(g, 0, 0, 250_000_000), time.UTC)
	r := row{
		"a": textCell(pick(g, texts...)), "b": textCell(pick(g, texts[:4]...)),
		"n": parseCell(pick(g, integers...), 0), "d": parseCell(pick(g, decimals...), 2),
		"at": textCell(at.Format("2006-01-02 15:04:05.999")),
	}
	if g.oneIn(4) {
		delete(r, pick(g, "a", "n", "d", "at"))
	}
	r.withPeriods("at")
	return r
}

func (g generator) inputs() (text string, files map[string]string, sources []source) {
	files = map[string]string{}
	for i := range pick(g, 1, 1, 2, 3) {
		header := g.oneIn(3)
		text += fmt.Sprintf("[[input]]\nname = 'in%d'\nfiles = 'in%[1]d-*'\nkey = 'a'\n", i)
		if text += "columns = ['a', 'b', 'n:int', 'd:decimal', 'at:time']\n"; header {
			text += "header = true\n"
		}
		var s source
		for part := range 1 + g.IntN(2) {
			files[fmt.Sprintf("in%d-%d", i, part)] = g.file(&s, header)
		}
		sources = append(sources, s)
	}
	return text, files, sources
}

// hive is the delimiter of files that have no quotes, padding or blank rows.
const hive = "\x01"

// file writes new records of s in some dialect.
func (g generator) file(s *source, titled bool) string {
	delimiter, padding, order := pick(g, "\t", "\t", ",", ";", "|", hive), pick(g, "", "", "", " "), slices.Clone(columnNames)
	if delimiter == hive {
		padding = ""
	}
	var lines []string
	if titled && g.oneIn(2) {
		lines = append(lines, "Report, final; v2", "")
	}
	if titled || g.oneIn(3) {
		g.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
		lines = append(lines, strings.ToUpper(strings.Join(order, delimiter)))
	}
	for range pick(g, 0, 1, 20, 150) {
		r := g.record()
		var fields []string
		for _, column := range order {
			fields = append(fields, padding+g.field(column, r[column], delimiter))
		}
		line := strings.Join(fields, delimiter)
		s.records, s.lines, lines = append(s.records, r), append(s.lines, line), append(lines, line)
		if g.oneIn(30) && delimiter != hive {
			lines = append(lines, pick(g, "", "  ", strings.Repeat(delimiter, 4)))
		}
	}
	end := pick(g, "\n", "\r\n")
	return pick(g, "", "\ufeff") + strings.Join(lines, end) + pick(g, "", end)
}

func (g generator) field(column string, c cell, delimiter string) string {
	text := c.text
	switch {
	case !c.set && column == "a":
		return `\N`
	case !c.set:
		return pick(g, `\N`, "")
	case c.number != nil && c.number.Sign() >= 0 && g.oneIn(5):
		text = "00" + text
	case column == "at":
		text = pick(g, text, text, strings.Replace(text, " ", "T", 1), strings.NewReplacer("-0", "/", "-", "/").Replace(text))
	}
	if delimiter != hive && (strings.ContainsAny(text, `"`+delimiter) || strings.HasPrefix(text, " ") || g.oneIn(20)) {
		return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return text
}

func (g generator) outputs(inputs int) []*model {
	var models []*model
	// Outputs that have much in common are the ones that share a stream.
	keys, where := g.terms(3), pick(g, condition{}, condition{}, g.condition(2, g.recordTest))
	for i := range 1 + g.IntN(5) {
		m := &model{name: fmt.Sprint("out", i), where: where}
		if g.oneIn(5) {
			m.where = g.condition(2, g.recordTest)
		}
		switch kind := g.IntN(8); {
		case kind == 0:
			m.selected = append(g.terms(3), "n")
		case kind <= 2 && inputs > 1:
			all := g.Perm(inputs)
			in := 1 + g.IntN(inputs)
			m.keysIn, m.keysNotIn = all[:in], all[in:in+g.IntN(inputs-in+1)]
		default:
			g.grouping(m, keys)
		}
		if m.keysIn == nil && g.oneIn(6) {
			m.part = pick(g, "date(at)", "year(at)", "n")
		}
		models = append(models, m)
	}
	return models
}

func (g generator) terms(most int) (terms []string) {
	for range g.IntN(most + 1) {
		terms = append(terms, pick(g, "a", "b", "n", "d", eachParty, pick(g, periods...), pick(g, periods...)))
	}
	return terms
}

func (g generator) grouping(m *model, keys []string) {
	if m.groupBy = slices.Clone(keys[:max(0, len(keys)-pick(g, 0, 0, 1, 2))]); !g.oneIn(3) {
		m.groupBy = append(m.groupBy, pick(g, periods...))
	}
	for range max(g.IntN(4), 1-len(m.groupBy)) {
		m.values = append(m.values, pick(g, slices.Concat(numberAggregates, numberAggregates, otherAggregates)...))
	}
	if g.oneIn(4) {
		m.having = g.condition(1, func() condition { return g.numberTest(pick(g, numberAggregates...)) })
	}
}

func (g generator) condition(depth int, test func() condition) condition {
	if depth == 0 || g.oneIn(3) {
		return test()
	}
	a, b := g.condition(depth-1, test), g.condition(depth-1, test)
	return pick(g,
		condition{"(" + a.sql + " and " + b.sql + ")", func(r row) truth { return min(a.eval(r), b.eval(r)) }},
		condition{"(" + a.sql + " OR " + b.sql + ")", func(r row) truth { return max(a.eval(r), b.eval(r)) }},
		condition{"not " + a.sql, func(r row) truth { return -a.eval(r) }},
	)
}

func (g generator) sign() string { return pick(g, "<", "<=", "=", "<>", ">=", ">") }

func (g generator) numberTest(term string) condition {
	sign, literal := g.sign(), pick(g, "0", "1", "2.00", "0.105", "-1.5", "7", "9223372036854775808.5")
	c := parseCell(literal, 3)
	return pick(g,
		condition{term + sign + literal, func(r row) truth { return compareBySign(sign, r[term], c) }},
		condition{literal + " " + sign + " " + term, func(r row) truth { return compareBySign(sign, c, r[term]) }},
	)
}

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func (g generator) recordTest() condition {
	sign, other := g.sign(), g.record()
	term, pattern := pick(g, append([]string{"a"}, periods...)...), pick(g, "a%", "%a", "_", "%_b", "山_", "%,%", "%")
	literal, list := "null", texts[:1+g.IntN(8)]
	if other[term].set {
		literal = quote(other[term].text)
	}
	var quoted []string
	for _, text := range list {
		quoted = append(quoted, quote(text))
	}
	return pick(g,
		g.numberTest(pick(g, "n", "d")),
		condition{term + " " + sign + " " + literal, func(r row) truth { return compareBySign(sign, r[term], other[term]) }},
		condition{"n " + sign + " `d`", func(r row) truth { return compareBySign(sign, r["n"], r["d"]) }},
		condition{"a " + sign + " b", func(r row) truth { return compareBySign(sign, r["a"], r["b"]) }},
		condition{term + " is not null", func(r row) truth { return truthOf(r[term].set) }},
		condition{"a not like " + quote(pattern), func(r row) truth { return -like(r["a"], pattern) }},
		condition{"a in (" + strings.Join(quoted, ", ") + ")", func(r row) truth {
			if !r["a"].set {
				return unknown
			}
			return truthOf(slices.Contains(list, r["a"].text))
		}},
	)
}

func (m *model) toml() string {
	text := fmt.Sprintf("[[output]]\nname = %q\n", m.fileFor(row{m.part: textCell("{" + m.part + "}")}))
	list := func(key string, items []string) {
		if len(items) > 0 {
			text += fmt.Sprintf("%s = ['%s']\n", key, strings.Join(items, "', '"))
		}
	}
	inputs := func(numbers []int) (names []string) {
		for _, n := range numbers {
			names = append(names, fmt.Sprint("in", n))
		}
		return names
	}
	list("group_by", m.groupBy)
	list("values", m.values)
	list("select", m.selected)
	list("keys_in", inputs(m.keysIn))
	list("keys_not_in", inputs(m.keysNotIn))
	for key, c := range map[string]condition{"where": m.where, "having": m.having} {
		if c.sql != "" {
			text += fmt.Sprintf("%s = %q\n", key, c.sql)
		}
	}
	return text
}
