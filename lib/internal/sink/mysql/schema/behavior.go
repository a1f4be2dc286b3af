package schema

import (
	"context"
	"slices"
	"strings"

	"github.com/switchyard/switchyard/lib/internal/base/lazy"
	"github.com/switchyard/switchyard/lib/internal/sink/mysql/server"
)

// A Behavior is what a table does on a write, besides storing the row.
type Behavior struct {
	Triggers bool // those that the account sees
	// Versioned means that the server keeps the history of each row.
	Versioned bool
	// PlainIndexes means that it has indexes that are not unique. HashKeys are unique, but serve no lookup.
	PlainIndexes, HashKeys bool
	// Computed names the columns whose default is an expression, which may give each insert another value.
	Computed []string
}

// mariaDBLiteral matches a constant default, as MariaDB's catalog shows it.
var mariaDBLiteral = lazy.Regexp(`(?s)^(NULL|b?'([^']|'')*'|-?[0-9.]+)$`)

// ReadBehavior asks what the table does on a write.
func (t *Table) ReadBehavior(ctx context.Context, conn *server.Conn) (b Behavior, err error) {
	_, err = conn.Row(ctx, `SELECT
 EXISTS (SELECT 1 FROM information_schema.TRIGGERS WHERE EVENT_OBJECT_SCHEMA = DATABASE() AND EVENT_OBJECT_TABLE = ?),
 EXISTS (SELECT 1 FROM information_schema.TABLES`+thisTable+` AND TABLE_TYPE = 'SYSTEM VERSIONED'),
 COALESCE(MAX(NON_UNIQUE), 0) > 0, COALESCE(MAX(INDEX_TYPE = 'HASH'), 0) FROM information_schema.STATISTICS`+thisTable,
		[]any{t.Name, t.Name, t.Name}, &b.Triggers, &b.Versioned, &b.PlainIndexes, &b.HashKeys)
	if err != nil || !slices.ContainsFunc(t.Columns, func(c *Column) bool { return c.HasDefault }) {
		return b, err
	}
	var name, value, extra string
	err = conn.Each(ctx, "SELECT COLUMN_NAME, COLUMN_DEFAULT, EXTRA FROM information_schema.COLUMNS"+thisTable+" AND COLUMN_DEFAULT IS NOT NULL",
		[]any{t.Name}, []any{&name, &value, &extra}, func() {
			if conn.MariaDB && !mariaDBLiteral().MatchString(value) || strings.Contains(extra, "DEFAULT_GENERATED") || strings.HasPrefix(value, "CURRENT_TIMESTAMP") {
				b.Computed = append(b.Computed, name)
			}
		})
	return b, err
}

// HasChildren reports whether the account sees a foreign key, in any database, that refers to the table.
func (t *Table) HasChildren(ctx context.Context, conn *server.Conn) (bool, error) {
	return conn.Row(ctx, `SELECT 1 FROM information_schema.REFERENTIAL_CONSTRAINTS
 WHERE UNIQUE_CONSTRAINT_SCHEMA = DATABASE() AND LOWER(REFERENCED_TABLE_NAME) = LOWER(?) LIMIT 1`, []any{t.Name}, new(int))
}

// Ancestors returns the tables to which foreign keys lead from this one, in any number of steps.
// The list is not complete if one of them is in another database, or is hidden from the account.
func (t *Table) Ancestors(ctx context.Context, conn *server.Conn) (names []string, complete bool, err error) {
	complete = true
	for pending := []string{t.Name}; len(pending) > 0 && err == nil; pending = pending[1:] {
		var parent string
		var local, seen bool
		// A table that others refer to has a key, so one that shows none is hidden.
		err = conn.Each(ctx, `SELECT COALESCE(REFERENCED_TABLE_NAME, ''), COALESCE(REFERENCED_TABLE_SCHEMA = DATABASE(), TRUE)
 FROM information_schema.KEY_COLUMN_USAGE`+thisTable, []any{pending[0]}, []any{&parent, &local}, func() {
			if seen, complete = true, complete && local; parent != "" && local && !slices.Contains(names, parent) {
				names, pending = append(names, parent), append(pending, parent)
			}
		})
		complete = complete && (seen || pending[0] == t.Name)
	}
	return names, complete, err
}
