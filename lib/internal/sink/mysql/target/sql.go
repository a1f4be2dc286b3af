package target

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/switchyard/switchyard/lib/internal/sink"
	"github.com/switchyard/switchyard/lib/internal/sink/mysql/schema"
	"github.com/switchyard/switchyard/lib/internal/sink/mysql/server"
)

// guardNumber is the largest BIGINT UNSIGNED: adding 1 to it is an error.
const guardNumber = "18446744073709551615"

// metVariable counts the new rows that meet a stored one. The server's own count cannot tell an insert from half an update.
const metVariable = "@switchyard_met"

func (t *Target) quoted() string { return server.Quote(cmp.Or(t.twin, t.Table.Name)) }

// nativeReplace reports whether rows go in by the server's own REPLACE.
func (t *Target) nativeReplace() bool { return t.Mode() == sink.Replace && t.replaceBy == nil }

func (t *Target) updates() bool { return t.Mode() == sink.Upsert || t.Mode() == sink.Add }

// into starts a statement that stores rows.
func (t *Target) into() string {
	verb := "INSERT"
	if t.nativeReplace() {
		verb = "REPLACE"
	}
	return fmt.Sprintf("%s INTO %s (%s) ", verb, t.quoted(), schema.QuoteAll(t.Columns()))
}

func (t *Target) insertTail() string { return t.updateClause(t.traits.HasRowAlias()) }

// updateClause updates a stored row only if it is exactly the new row's own. If a collation or another
// unique key brought the two together, the guard overflows, which fails the statement at no extra cost.
func (t *Target) updateClause(aliased bool) string {
	if !t.updates() {
		return ""
	}
	var same, assignments []string
	var updated []int
	for i := range t.fields {
		if f := &t.fields[i]; slices.Contains(t.identity, i) {
			same = append(same, f.sameBytes(t.stored(f), f.incoming(aliased)))
		} else {
			updated = append(updated, i)
		}
	}
	if updated == nil {
		updated = t.identity[:1]
	}
	for n, i := range updated {
		f := &t.fields[i]
		value := t.merged(f, f.incoming(aliased))
		if n == 0 {
			value = fmt.Sprintf("IF(%s + (NOT (%s)) AND (%s := %[3]s + 1), %s, NULL)", guardNumber, strings.Join(same, " AND "), metVariable, value)
		}
		assignments = append(assignments, t.stored(f)+" = "+value)
	}
	for _, c := range t.resets {
		assignments = append(assignments, t.quoted()+"."+server.Quote(c.Name)+" = DEFAULT")
	}
	alias := " AS switchyard_new"
	if !aliased {
		alias = ""
	}
	return alias + " ON DUPLICATE KEY UPDATE " + strings.Join(assignments, ", ")
}

func (t *Target) stored(f *field) string { return t.quoted() + "." + server.Quote(f.column.Name) }

func (f *field) incoming(aliased bool) string {
	if !aliased {
		return "VALUES(" + server.Quote(f.column.Name) + ")"
	}
	return "switchyard_new." + server.Quote(f.column.Name)
}

// merged is a column's new value. In mode add, NULL gives way to a value, as in an aggregate.
func (t *Target) merged(f *field, incoming string) string {
	stored := t.stored(f)
	if t.Mode() != sink.Add || f.source.Merge == sink.NoMerge {
		return incoming
	}
	if f.source.Merge == sink.Sum {
		return fmt.Sprintf("COALESCE(%[1]s + %[2]s, %[1]s, %[2]s)", stored, incoming)
	}
	beats := " < "
	if f.source.Merge == sink.Max {
		beats = " > "
	}
	return fmt.Sprintf("IF(%[1]s IS NULL OR %[3]s, %[2]s, %[1]s)", stored, incoming, f.exactly(incoming)+beats+f.exactly(stored))
}

// exactly makes an expression of the column's type compare as the job compares: text by its UTF-8 bytes.
func (f *field) exactly(expression string) string {
	if f.column.Collation == "" {
		return expression
	}
	return "CAST(CONVERT(" + expression + " USING utf8mb4) AS BINARY)"
}

// sameBytes is the condition that two values of the column are exactly equal. They need no conversion for that.
func (f *field) sameBytes(a, b string) string {
	if f.column.Exact() {
		return a + " <=> " + b
	}
	return "CAST(" + a + " AS BINARY) <=> CAST(" + b + " AS BINARY)"
}

// appendLiteral formats a checked field as SQL, whose escapes include those of a row.
func (f *field) appendLiteral(sql, field []byte) []byte {
	switch {
	case isNull(field):
		return append(sql, "NULL"...)
	case f.numeric():
		return append(sql, field...)
	case f.kind == dateKind && len(field) == len("2018-03-05") && field[0] != '0':
		// The server reads a date faster as a number. It would take a shorter one for a two-digit year.
		return append(append(append(sql, field[:4]...), field[5:7]...), field[8:]...)
	case f.kind == bytesKind:
		sql = append(sql, "_binary"...)
	}
	return append(append(appendQuoted(append(sql, '\''), field), f.suffix...), '\'')
}

// appendQuoted formats a field for a place between quotes.
func appendQuoted(sql, field []byte) []byte {
	for {
		quote := bytes.IndexByte(field, '\'')
		if quote < 0 {
			return append(sql, field...)
		}
		sql, field = append(append(sql, field[:quote]...), "''"...), field[quote+1:]
	}
}

// appendValues formats a row for an INSERT.
func (t *Target) appendValues(sql []byte, row [][]byte) []byte {
	sql = append(sql, '(')
	for i := range t.fields {
		sql = append(t.fields[i].appendLiteral(sql, row[i]), ',')
	}
	sql[len(sql)-1] = ')'
	return sql
}

// appendLine formats a row for LOAD DATA.
func (t *Target) appendLine(data []byte, row [][]byte) []byte {
	for i := range t.fields {
		if data = append(data, row[i]...); !isNull(row[i]) {
			data = append(data, t.fields[i].suffix...)
		}
		data = append(data, '\t')
	}
	data[len(data)-1] = '\n'
	return data
}

// loadDataClause follows the file's name in LOAD DATA. Its default format is that of a row.
func (t *Target) loadDataClause(charset string) string {
	clause := fmt.Sprintf("INTO TABLE %s CHARACTER SET %s (%s)", t.quoted(), charset, schema.QuoteAll(t.Columns()))
	if t.nativeReplace() {
		return "REPLACE " + clause
	}
	return clause
}

func (t *Target) deleteHead() string { return "DELETE FROM " + t.quoted() + " WHERE " }

// A matcher writes the condition that a stored row has exactly a new row's values in some fields.
// Each value is compared as the column's type, which an index can serve, and then byte for byte.
type matcher []comparison

type comparison struct {
	field *field
	index int
	left  string
}

func (t *Target) newMatcher(fields []int) matcher {
	var m matcher
	for _, i := range fields {
		f := &t.fields[i]
		name := server.Quote(f.column.Name)
		m = append(m, comparison{f, i, name + "<=>"})
		if !f.column.Exact() {
			m = append(m, comparison{f, i, f.exactly(name) + "<=>"})
		}
	}
	return m
}

func (m matcher) append(sql []byte, row [][]byte) []byte {
	for n, c := range m {
		if n > 0 {
			sql = append(sql, " AND "...)
		}
		sql = c.field.appendLiteral(append(sql, c.left...), row[c.index])
	}
	return sql
}

// sampleStatements need the same privileges as the load's own.
func (t *Target) sampleStatements() []string {
	nulls := slices.Repeat([][]byte{[]byte(`\N`)}, len(t.fields))
	statements := []string{t.head + string(t.appendValues(nil, nulls)) + t.tail}
	for _, key := range t.replaceBy {
		statements = append(statements, t.deleteHead()+string(t.newMatcher(key.exact).append(nil, nulls)))
	}
	if t.Mode() == sink.Overwrite {
		condition := cmp.Or(string(t.newMatcher(t.overwriteBy).append(nil, nulls)), "FALSE")
		statements = append(statements, t.deleteHead()+condition)
	}
	if t.overwriteWhere != nil {
		statements = append(statements, t.deleteHead()+t.overwriteWhere.sql)
	}
	return statements
}
