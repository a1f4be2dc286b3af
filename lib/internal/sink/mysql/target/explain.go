package target

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/switchyard/switchyard/lib/internal/sink/mysql/schema"
	"github.com/switchyard/switchyard/lib/internal/sink/mysql/server"
)

// explain turns the server's refusal of one row into a message that names the row,
// and for a clash of keys, the stored row and what made the two equal.
func (t *Target) explain(ctx context.Context, conn *server.Conn, line []byte, refusal error) error {
	row := t.NewRow()
	row.split(line)
	if server.Is(refusal, server.DuplicateKey) || t.updates() && server.Is(refusal, server.ArithmeticRange) {
		for _, key := range t.Table.Keys {
			// Without the SELECT privilege there is only the server's own message.
			clash, err := t.findClash(ctx, conn, key, row.Fields)
			if err != nil && !server.Denied(err) {
				return err
			}
			if clash != "" {
				return fmt.Errorf("row %s: %s", row, clash)
			}
		}
	}
	if server.Is(refusal, server.DuplicateKey) {
		return fmt.Errorf("row %s: %w%s", row, refusal, t.looseKeys())
	}
	if server.Is(refusal, server.ArithmeticRange) && strings.Contains(refusal.Error(), guardNumber+" +") {
		return fmt.Errorf("row %s clashes in a unique key with a different row%s", row, t.looseKeys())
	}
	return fmt.Errorf("row %s: %w", row, refusal)
}

// findClash describes the stored row that a key mistakes for the new one. It returns "" if there is none.
func (t *Target) findClash(ctx context.Context, conn *server.Conn, key schema.Key, row [][]byte) (string, error) {
	fields := t.keyFields(key)
	if fields == nil || slices.ContainsFunc(fields, func(i int) bool { return isNull(row[i]) }) {
		return "", nil
	}
	shown := slices.Compact(slices.Sorted(slices.Values(slices.Concat(fields, t.identity))))
	var loosely []byte
	var names []string
	given, stored, scanned := make([][]byte, len(shown)), make([][]byte, len(shown)), make([]any, len(shown))
	for n, i := range shown {
		name := server.Quote(t.fields[i].column.Name)
		names, given[n], scanned[n] = append(names, "COALESCE(CAST("+name+" AS BINARY), '\\\\N')"), row[i], &stored[n]
		if t.fields[i].column.Collation != "" {
			names[n] = "COALESCE(" + t.fields[i].exactly(name) + ", '\\\\N')"
		}
		if slices.Contains(fields, i) {
			loosely = t.fields[i].appendLiteral(append(loosely, " AND "+name+" = "...), row[i])
		}
	}
	var sameKey, sameRow bool
	found, err := conn.Row(ctx, fmt.Sprintf("SELECT %s, %s, %s FROM %s WHERE TRUE%s LIMIT 1", strings.Join(names, ", "),
		t.newMatcher(fields).append(nil, row), t.newMatcher(shown).append(nil, row), t.quoted(), loosely),
		nil, append(scanned, &sameKey, &sameRow)...)
	where := fmt.Sprintf("key %s (%s)", key.Name, schema.Names(key.Columns))
	switch {
	case err != nil || !found || sameRow && t.identity != nil:
		return "", err
	case !sameKey:
		return fmt.Sprintf("%s and %s differ, but are equal in %s under collation %s: give its columns a binary collation, such as %s",
			showAll(given), showAll(stored), where, collations(key), schema.ExactCollation(t.traits)), nil
	case !sameRow:
		return fmt.Sprintf("%s and %s are different rows, but equal in %s", showAll(given), showAll(stored), where), nil
	}
	return fmt.Sprintf("duplicate %s in %s: mode %s never changes a row that is there", showAll(given), where, t.Mode()), nil
}

// looseKeys names the keys that can find different values equal.
func (t *Target) looseKeys() string {
	var notes string
	for _, key := range t.Table.Keys {
		if key.Partial {
			notes += fmt.Sprintf("; key %s compares only a prefix or an expression", key.Name)
		}
		if names := collations(key); names != "" {
			notes += fmt.Sprintf("; key %s compares under collation %s", key.Name, names)
		}
	}
	return notes
}

func collations(key schema.Key) string {
	var names []string
	for _, c := range key.Columns {
		if !c.Exact() && !slices.Contains(names, c.Collation) {
			names = append(names, c.Collation)
		}
	}
	return strings.Join(names, " and ")
}
