package jobfile_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strings"
)

// This file is a naive model of job files. It shares no code with the engine.

// A cell is a value as an output writes it. The zero cell is NULL.
type cell struct {
	set    bool
	text   string
	number *big.Rat // nil for text and times, which compare as they are written
	places int
}

func textCell(text string) cell { return cell{set: true, text: text} }

func numberCell(n *big.Rat, places int) cell {
	rounded, _ := new(big.Rat).SetString(n.FloatString(places)) // halves go away from zero
	return cell{true, rounded.FloatString(places), rounded, places}
}

func countCell(n int) cell { return numberCell(big.NewRat(int64(n), 1), 0) }

func compareCells(a, b cell) int {
	switch {
	case !a.set || !b.set:
		return strings.Compare(fmt.Sprint(a.set), fmt.Sprint(b.set))
	case a.number != nil:
		return a.number.Cmp(b.number)
	}
	return strings.Compare(a.text, b.text)
}

func formatRow(cells []cell) string {
	fields := make([]string, len(cells))
	for i, c := range cells {
		if fields[i] = strings.NewReplacer(`\`, `\\`, "\t", `\t`).Replace(c.text); !c.set {
			fields[i] = `\N`
		}
	}
	return strings.Join(fields, "\t")
}

// A row is a record or a group: cells by the expression that names them.
type row map[string]cell

// withPeriods adds the periods of a time column.
func (r row) withPeriods(column string) {
	for period, span := range map[string][2]int{"year": {0, 4}, "month": {0, 7}, "date": {0, 10}, "day": {8, 10}, "hour": {0, 13}} {
		if at := r[column]; at.set {
			r[period+"("+column+")"] = textCell(at.text[span[0]:span[1]])
		}
	}
}

// A truth is ordered so that and is min, or is max and not is the negative.
type truth int

const (
	no truth = iota - 1
	unknown
	yes
)

func truthOf(b bool) truth {
	if b {
		return yes
	}
	return no
}

// A condition is SQL with its meaning. The zero condition always holds.
type condition struct {
	sql  string
	eval func(row) truth
}

func (c condition) holds(r row) bool { return c.eval == nil || c.eval(r) == yes }

func compareBySign(sign string, a, b cell) truth {
	if !a.set || !b.set {
		return unknown
	}
	order := compareCells(a, b)
	return truthOf(map[string]bool{"<": order < 0, "<=": order <= 0, "=": order == 0, "<>": order != 0, ">=": order >= 0, ">": order > 0}[sign])
}

func like(c cell, pattern string) truth {
	if !c.set {
		return unknown
	}
	re := strings.NewReplacer("%", ".*", "_", ".").Replace(regexp.QuoteMeta(pattern))
	return truthOf(regexp.MustCompile("^" + re + "$").MatchString(c.text))
}

func aggregateOf(call string, records []row) cell {
	function, argument, _ := strings.Cut(strings.TrimSuffix(call, ")"), "(")
	if argument == "" {
		return countCell(len(records))
	}
	var values []cell
	total := new(big.Rat)
	for _, r := range records {
		if c := r[argument]; c.set {
			if values = append(values, c); c.number != nil {
				total.Add(total, c.number)
			}
		}
	}
	slices.SortFunc(values, compareCells)
	switch {
	case function == "count":
		return countCell(len(values))
	case function == "count_distinct":
		return countCell(len(slices.CompactFunc(values, func(a, b cell) bool { return a.text == b.text })))
	case len(values) == 0:
		return cell{}
	case function == "min":
		return values[0]
	case function == "max":
		return values[len(values)-1]
	case function == "sum":
		return numberCell(total, values[0].places)
	}
	return numberCell(total.Quo(total, big.NewRat(int64(len(values)), 1)), values[0].places+4)
}

// A model is one output.
type model struct {
	name, part        string // part, if set, is a term that names a folder
	groupBy, values   []string
	selected          []string
	keysIn, keysNotIn []int
	where, having     condition
}

// A source is one input's records, and the lines that they were written as.
type source struct {
	records []row
	lines   []string
}

const eachParty = "each(a, b)"

func cellsOf(r row, terms []string) (cells []cell) {
	for _, term := range terms {
		cells = append(cells, r[term])
	}
	return cells
}

func (m *model) fileFor(r row) string {
	switch {
	case m.part == "":
		return m.name
	case !r[m.part].set:
		return m.name + "/p=__HIVE_DEFAULT_PARTITION__/rows"
	}
	return m.name + "/p=" + r[m.part].text + "/rows"
}

// addRows adds the output's rows, in key order, to all.
func (m *model) addRows(all map[string][]string, sources []source) {
	if m.keysIn != nil {
		m.addMatches(all, sources)
		return
	}
	var records []row
	for _, s := range sources {
		for _, r := range s.records {
			if m.where.holds(r) {
				records = append(records, m.copiesOf(r)...)
			}
		}
	}
	if m.selected != nil {
		for _, r := range records {
			all[m.fileFor(r)] = append(all[m.fileFor(r)], formatRow(cellsOf(r, m.selected)))
		}
		return
	}
	m.addGroups(all, records)
}

func (m *model) copiesOf(r row) []row {
	if !slices.Contains(m.groupBy, eachParty) && !slices.Contains(m.selected, eachParty) {
		return []row{r}
	}
	first, second := maps.Clone(r), maps.Clone(r)
	first[eachParty], second[eachParty] = r["a"], r["b"]
	return []row{first, second}
}

func (m *model) addGroups(all map[string][]string, records []row) {
	keys := append(slices.Clone(m.groupBy), m.part)
	order := func(a, b row) int { return slices.CompareFunc(cellsOf(a, keys), cellsOf(b, keys), compareCells) }
	slices.SortFunc(records, order)
	for len(records) > 0 {
		n := 1
		for n < len(records) && order(records[0], records[n]) == 0 {
			n++
		}
		group := maps.Clone(records[0])
		for _, call := range slices.Concat(m.values, numberAggregates) {
			group[call] = aggregateOf(call, records[:n])
		}
		if file := m.fileFor(group); m.having.holds(group) {
			all[file] = append(all[file], formatRow(cellsOf(group, slices.Concat(m.groupBy, m.values))))
		}
		records = records[n:]
	}
}

// addMatches matches on column a.
func (m *model) addMatches(all map[string][]string, sources []source) {
	type match struct {
		key cell
		row string
	}
	var matches []match
	for i, s := range sources {
		for j, r := range s.records {
			has := func(input int) bool {
				return input == i || slices.ContainsFunc(sources[input].records, func(other row) bool {
					return compareBySign("=", r["a"], other["a"]) == yes && m.where.holds(other)
				})
			}
			if m.where.holds(r) && !slices.ContainsFunc(m.keysIn, func(n int) bool { return !has(n) }) && !slices.ContainsFunc(m.keysNotIn, has) {
				matches = append(matches, match{r["a"], fmt.Sprintf("%d\t%s", i+1, s.lines[j])})
			}
		}
	}
	slices.SortFunc(matches, func(a, b match) int { return cmp.Or(compareCells(a.key, b.key), strings.Compare(a.row, b.row)) })
	for _, found := range matches {
		all[m.name] = append(all[m.name], found.row)
	}
}
