package twin

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/switchyard/switchyard/lib/internal/base/lazy"
	"github.com/switchyard/switchyard/lib/internal/sink/mysql/schema"
	"github.com/switchyard/switchyard/lib/internal/sink/mysql/server"
)

const tableExists, duplicateIndex server.Code = 1050, 1061

// ErrAltered means that a twin no longer has its table's definition.
const ErrAltered = server.Again("a table was altered while its twin was being filled")

var dataDirectory = lazy.Regexp(`(?m)^(\)| *\(?(SUB)?PARTITION ).* DATA DIRECTORY ?= ?'`)

// A Twin is a table that is to take another's place.
type Twin struct {
	Name     string
	table    *schema.Table
	original *definition
	load     Load // empty if it is an attempt's own
}

// Create makes an empty twin of a table, without the indexes that can wait. If load is not empty, the twin is
// that load's, and may be there already. Its name stands for the definition, so an altered table gets a new twin.
func (a Attempt) Create(ctx context.Context, conn *server.Conn, table *schema.Table, load Load) (*Twin, error) {
	original, err := readDefinition(ctx, conn, table.Name)
	if err != nil {
		return nil, err
	}
	if dataDirectory().MatchString(original.text) {
		return nil, refuse(table.Name, "a twin would not be in its DATA DIRECTORY")
	}
	role := fingerprint(original.text)
	t := &Twin{Name: a.table(role), table: table, original: original, load: load}
	if load == "" {
		return t, t.create(ctx, conn, t.Name)
	}
	t.Name = load.table(role)
	if found, err := exists(ctx, conn, t.Name); err != nil || found {
		return t, err
	}
	// Other reducers must not see it half made.
	draft := a.table(role)
	if err := t.create(ctx, conn, draft); err != nil {
		return nil, err
	}
	if err = ddl(ctx, conn, "RENAME TABLE "+draft+" TO "+t.Name); server.Is(err, tableExists) {
		err = drop(ctx, conn, draft)
	}
	return t, err
}

func (t *Twin) create(ctx context.Context, conn *server.Conn, name string) error {
	if err := ddl(ctx, conn, "CREATE TABLE "+name+" LIKE "+server.Quote(t.table.Name)); err != nil {
		return err
	}
	if _, err := t.current(ctx, conn); err != nil {
		return err
	}
	clauses, err := t.renameChecks(ctx, conn, name)
	if err != nil {
		return err
	}
	for _, x := range t.original.deferred(t.table) {
		clauses = append(clauses, "DROP INDEX "+server.Quote(x.name))
	}
	if t.original.counter != "" {
		clauses = append(clauses, "AUTO_INCREMENT = "+t.original.counter)
	}
	return alter(ctx, conn, name, clauses)
}

// current reads the original's definition again, and fails with ErrAltered if it has changed.
func (t *Twin) current(ctx context.Context, conn *server.Conn) (*definition, error) {
	d, err := readDefinition(ctx, conn, t.table.Name)
	if err == nil && d.text != t.original.text {
		return nil, ErrAltered
	}
	return d, err
}

// CompletesAtOnce reports whether the twin, once it is filled, has no index to build and no count to check.
func (t *Twin) CompletesAtOnce() bool { return t.load == "" && len(t.original.deferred(t.table)) == 0 }

// Complete builds the indexes that the twin lacks, and its statistics. It may be repeated.
func (t *Twin) Complete(ctx context.Context, conn *server.Conn) error {
	d, err := readDefinition(ctx, conn, t.Name)
	if err != nil {
		return err
	}
	var statements [][]string
	for _, x := range t.original.indexes[min(len(d.indexes), len(t.original.indexes)):] {
		if statements == nil || strings.HasPrefix(x.clause, "FULLTEXT ") { // InnoDB builds one of these at a time
			statements = append(statements, nil)
		}
		statements[len(statements)-1] = append(statements[len(statements)-1], "ADD "+x.clause)
	}
	for _, clauses := range statements {
		if err := alter(ctx, conn, t.Name, clauses); err != nil && !server.Is(err, duplicateIndex) {
			return err
		}
		if d, err = readDefinition(ctx, conn, t.Name); err != nil {
			return err
		}
	}
	if got, want := d.rebuilt(), t.original.rebuilt(); !slices.Equal(got, want) {
		return fmt.Errorf("mode swap cannot copy its definition, since the server gives the twin %q in place of %q%s", got, want, remedy)
	}
	_, err = conn.ExecBulk(ctx, "ANALYZE TABLE "+t.Name)
	return err
}

// catchUp makes the last checks before a rename, and keeps the twin from using again the ids that the original has given out meanwhile.
func (t *Twin) catchUp(ctx context.Context, conn *server.Conn) error {
	if err := conn.View(ctx, func() error { return CheckTable(ctx, conn, t.table.Name) }); err != nil {
		return err
	}
	d, err := t.current(ctx, conn)
	if err != nil || d.counter == "" {
		return err
	}
	// The server raises this to beyond the twin's own ids.
	return alter(ctx, conn, t.Name, []string{"AUTO_INCREMENT = " + d.counter})
}

// Explain puts the names of the table and its checks in place of the twin's, in a server's message. It lets nil through.
func (t *Twin) Explain(err error) error {
	if err == nil || server.Is(err, server.NoSuchTable) {
		return err
	}
	text := err.Error()
	for _, c := range t.original.checks {
		text = regexp.MustCompile(attemptPrefix+`\w+_`+fingerprint(c.name)).ReplaceAllLiteralString(text, c.name)
	}
	return reworded{err, strings.ReplaceAll(text, t.Name, t.table.Name)}
}

type reworded struct {
	cause error
	text  string
}

func (e reworded) Error() string { return e.text }
func (e reworded) Unwrap() error { return e.cause }

// Count counts the rows of a table or a twin.
func Count(ctx context.Context, conn *server.Conn, table string) (rows int64, err error) {
	err = conn.View(ctx, func() error {
		return conn.EachBulk(ctx, "SELECT COUNT(*) FROM "+server.Quote(table), []any{&rows}, func() {})
	})
	return rows, err
}

func alter(ctx context.Context, conn *server.Conn, table string, clauses []string) error {
	if clauses == nil {
		return nil
	}
	return ddl(ctx, conn, "ALTER TABLE "+server.Quote(table)+" "+strings.Join(clauses, ", "))
}

// exists waits for a rename that is under way.
func exists(ctx context.Context, conn *server.Conn, table string) (bool, error) {
	err := conn.View(ctx, func() error {
		_, err := conn.Exec(ctx, "SELECT 1 FROM "+server.Quote(table)+" WHERE FALSE")
		return err
	})
	if server.Is(err, server.NoSuchTable) {
		return false, nil
	}
	return err == nil, err
}
