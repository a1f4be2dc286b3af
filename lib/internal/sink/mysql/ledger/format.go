package ledger

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/switchyard/switchyard/lib/internal/sink/mysql/server"
)

// Each of the ledger's tables has its format for a comment. The format changes when their meaning does.
const (
	format1 = "switchyard ledger format 1"
	format  = "switchyard ledger format 2"
)

const (
	unknownColumn   server.Code = 1054
	duplicateColumn server.Code = 1060
	duplicateIndex  server.Code = 1061
)

// A Migration creates one of the ledger's tables, or upgrades it from format 1.
//
// An upgrade only adds to a table, and changes its comment in the same statement. So any
// number of jobs may run the migrations at once, or die among them, while others finish their loads.
type Migration struct {
	table   table
	upgrade bool
}

// DDL is the migration's statement.
func (m Migration) DDL() string {
	t := m.table
	if !m.upgrade {
		return fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s (%s\n) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COMMENT='%s'",
			t.name, strings.Join(append([]string{t.columns}, t.added...), ",\n  "), format)
	}
	var additions strings.Builder
	for _, definition := range t.added {
		additions.WriteString("ADD " + definition + ", ")
	}
	return fmt.Sprintf("ALTER TABLE %s %sCOMMENT='%s'", t.name, additions.String(), format)
}

// Pending returns the migrations that the database's ledger lacks. It fails if a table is of an unknown format.
func Pending(ctx context.Context, conn *server.Conn) ([]Migration, error) {
	comments := map[string]string{}
	var name, engine, comment string
	var wrong error
	err := conn.View(ctx, func() error {
		return conn.Each(ctx, `SELECT TABLE_NAME, COALESCE(ENGINE, ''), TABLE_COMMENT FROM information_schema.TABLES
 WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME LIKE 'switchyard%'`, nil, []any{&name, &engine, &comment}, func() {
			if comments[name] = comment; Owns(name) && (comment != format && comment != format1 || engine != "InnoDB") {
				wrong = fmt.Errorf("ledger table %s is %s with comment %q, and this version needs InnoDB with %q", name, engine, comment, format)
			}
		})
	})
	var migrations []Migration
	for _, t := range tables {
		if comments[t.name] != format {
			migrations = append(migrations, Migration{t, comments[t.name] == format1})
		}
	}
	return migrations, errors.Join(err, wrong)
}

// Prepare creates or upgrades the ledger, and checks that the account may use it.
func Prepare(ctx context.Context, conn *server.Conn) error {
	migrations, err := Pending(ctx, conn)
	if err != nil {
		return err
	}
	// An account that can run only some of the migrations runs none, and so leaves the ledger as it works.
	if err := CheckGrants(ctx, conn, migrations); err != nil || migrations == nil {
		return err
	}
	for _, m := range migrations {
		// An upgrade waits for the loads that use the table. It meets its own additions if another job was first.
		if _, err := conn.ExecBulk(ctx, m.DDL()); err != nil && !server.Is(err, duplicateColumn, duplicateIndex) {
			return m.fail(queued(err))
		}
	}
	return CheckGrants(ctx, conn, nil)
}

// CheckGrants changes nothing, and fails unless the account may run the migrations and write to the tables that are there.
func CheckGrants(ctx context.Context, conn *server.Conn, migrations []Migration) error {
	for _, m := range migrations {
		if err := m.try(ctx, conn); err != nil {
			return m.fail(err)
		}
	}
	for _, t := range tables {
		if slices.ContainsFunc(migrations, func(m Migration) bool { return m.table.name == t.name && !m.upgrade }) {
			continue
		}
		// Run, and not only tried, these also show up a server that is read-only.
		column := strings.Fields(t.columns)[0]
		for _, probe := range []string{"REPLACE INTO %[1]s SELECT * FROM %[1]s WHERE FALSE", "UPDATE %s SET %[2]s = %[2]s WHERE FALSE"} {
			if _, err := conn.Exec(ctx, fmt.Sprintf(probe, t.name, column)); server.Denied(err) {
				return fmt.Errorf("ledger table %s needs SELECT, INSERT, UPDATE and DELETE: %w", t.name, err)
			} else if err != nil {
				return fmt.Errorf("ledger table %s: %w", t.name, queued(err))
			}
		}
	}
	return nil
}

func (m Migration) try(ctx context.Context, conn *server.Conn) error {
	if !m.upgrade {
		return conn.Try(ctx, m.DDL())
	}
	// A server checks the privilege for an ALTER only when it runs one. This one fails right after that.
	_, err := conn.Exec(ctx, "ALTER TABLE "+m.table.name+" ALTER COLUMN no_such_column DROP DEFAULT")
	if server.Is(err, unknownColumn) {
		return nil
	}
	return queued(err)
}

var errCannotUpgrade = errors.New("it has format 1, and this account may not alter it: reducer -check prints the DDL for an administrator")

func (m Migration) fail(err error) error {
	if server.Denied(err) {
		if err = server.ErrCannotCreate; m.upgrade {
			err = errCannotUpgrade
		}
	}
	return fmt.Errorf("ledger table %s: %w", m.table.name, err)
}
