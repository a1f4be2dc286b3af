package twin

import (
	"context"
	"slices"
	"strings"

	"github.com/switchyard/switchyard/lib/internal/base/lazy"
	"github.com/switchyard/switchyard/lib/internal/sink/mysql/schema"
	"github.com/switchyard/switchyard/lib/internal/sink/mysql/server"
)

const quotedName = "`((?:[^`]|``)+)`"

func unquote(name string) string { return strings.ReplaceAll(name, "``", "`") }

// These match lines of SHOW CREATE TABLE.
var (
	indexLine    = lazy.Regexp(`^(?:UNIQUE |FULLTEXT |SPATIAL |VECTOR )?KEY ` + quotedName + ` \((?:` + quotedName + `)?`)
	checkLine    = lazy.Regexp(`^CONSTRAINT ` + quotedName + ` (CHECK .*)`)
	counterValue = lazy.Regexp(`(?m)^(\)[^']*?) AUTO_INCREMENT=(\d+)`)
)

// A definition is a table as SHOW CREATE TABLE gives it.
type definition struct {
	text       string // without the counter, which changes with the rows
	counter    string // the next AUTO_INCREMENT value, or ""
	hasPrimary bool
	indexes    []index // all but the primary key
	checks     []check
}

type index struct{ name, firstColumn, clause string }

type check struct{ name, clause string }

func readDefinition(ctx context.Context, conn *server.Conn, table string) (*definition, error) {
	var text string
	err := conn.View(ctx, func() error {
		_, err := conn.Row(ctx, "SHOW CREATE TABLE "+server.Quote(table), nil, new(string), &text)
		return err
	})
	return parseDefinition(text), err
}

func parseDefinition(text string) *definition {
	d := &definition{text: counterValue().ReplaceAllString(text, "$1")}
	if m := counterValue().FindStringSubmatch(text); m != nil {
		d.counter = m[2]
	}
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(strings.TrimSpace(line), ",")
		d.hasPrimary = d.hasPrimary || strings.HasPrefix(line, "PRIMARY KEY ")
		if m := indexLine().FindStringSubmatch(line); m != nil {
			d.indexes = append(d.indexes, index{unquote(m[1]), unquote(m[2]), line})
		} else if m := checkLine().FindStringSubmatch(line); m != nil {
			d.checks = append(d.checks, check{unquote(m[1]), m[2]})
		}
	}
	return d
}

// deferred returns the indexes to build after the rows are in. They are the last ones, so that the order stays.
// An AUTO_INCREMENT column cannot be without its index, and with no primary key a unique one may hold the rows.
func (d *definition) deferred(table *schema.Table) []index {
	for i, x := range slices.Backward(d.indexes) {
		first := table.Column(x.firstColumn)
		if first != nil && first.AutoIncrement || !d.hasPrimary && strings.HasPrefix(x.clause, "UNIQUE ") {
			return d.indexes[i+1:]
		}
	}
	return d.indexes
}

// rebuilt lists the clauses that a twin gets anew, and not by CREATE TABLE LIKE. Constraints are without their names.
func (d *definition) rebuilt() (clauses []string) {
	for _, x := range d.indexes {
		clauses = append(clauses, x.clause)
	}
	for _, c := range d.checks {
		clauses = append(clauses, c.clause)
	}
	slices.Sort(clauses)
	return clauses
}
