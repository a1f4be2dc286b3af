// Package ledger keeps, in the target database, the records that make a load happen once.
//
// A load is one execution of a job. Each of its partitions is staged by the first attempt to
// finish it, and whichever attempt then finds them all publishes. Locks are taken in one
// order: the load's row, the run's mark, then one row for each target table by name.
package ledger

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/switchyard/switchyard/lib/internal/sink/mysql/server"
)

// format is the comment on each of the ledger's tables. It changes when their meaning does.
const format = "switchyard ledger format 1"

// MaxNameLength is the most bytes in a job's name, a run id or an execution's id.
const MaxNameLength = 255

// A Table is one of the ledger's tables.
type Table struct {
	Name    string
	columns string
}

var tables = []Table{
	{"switchyard_loads", `
  load_id BINARY(16) NOT NULL PRIMARY KEY,
  job VARBINARY(255) NOT NULL,
  run_id VARBINARY(255) NOT NULL,
  execution VARBINARY(255) NOT NULL,
  state VARCHAR(16) NOT NULL,
  partitions INT NOT NULL,
  input_records BIGINT NOT NULL,
  input_bytes BIGINT NOT NULL,
  row_counts MEDIUMTEXT NOT NULL,
  touched_at DATETIME(6) NOT NULL,
  KEY (state, touched_at),
  KEY (touched_at)`},
	{"switchyard_runs", `
  job VARBINARY(255) NOT NULL,
  run_id VARBINARY(255) NOT NULL,
  input_records BIGINT NOT NULL,
  input_bytes BIGINT NOT NULL,
  published_at DATETIME(6) NOT NULL,
  PRIMARY KEY (job, run_id)`},
	{"switchyard_partitions", `
  load_id BINARY(16) NOT NULL,
  number INT NOT NULL,
  attempt BINARY(16) NOT NULL,
  manifest LONGTEXT NOT NULL,
  PRIMARY KEY (load_id, number)`},
	{"switchyard_staging", `
  load_id BINARY(16) NOT NULL,
  attempt BINARY(16) NOT NULL,
  chunk INT NOT NULL,
  data LONGBLOB NOT NULL,
  PRIMARY KEY (load_id, attempt, chunk)`},
	{"switchyard_locks", `
  table_name VARBINARY(255) NOT NULL PRIMARY KEY`},
}

// Owns reports whether a name belongs to one of the ledger's tables.
func Owns(name string) bool {
	return slices.ContainsFunc(tables, func(t Table) bool { return strings.EqualFold(t.Name, name) })
}

// DDL is the statement that creates the table.
func (t Table) DDL() string {
	return fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s (%s\n) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COMMENT='%s'", t.Name, t.columns, format)
}

// Missing returns the ledger's tables that the database lacks. It fails if one that is there is of another format.
func Missing(ctx context.Context, conn *server.Conn) ([]Table, error) {
	missing := slices.Clone(tables)
	var name, engine, comment string
	var wrong error
	err := conn.Each(ctx, `SELECT TABLE_NAME, COALESCE(ENGINE, ''), TABLE_COMMENT FROM information_schema.TABLES
 WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME LIKE 'switchyard%'`, nil, []any{&name, &engine, &comment}, func() {
		missing = slices.DeleteFunc(missing, func(t Table) bool { return t.Name == name })
		if Owns(name) && (comment != format || engine != "InnoDB") {
			wrong = fmt.Errorf("ledger table %s is %s with comment %q, and this version needs InnoDB with %q", name, engine, comment, format)
		}
	})
	return missing, errors.Join(err, wrong)
}

// Prepare creates the tables that are missing, and checks that the account may use them all.
func Prepare(ctx context.Context, conn *server.Conn) error {
	missing, err := Missing(ctx, conn)
	if err != nil {
		return err
	}
	for _, t := range missing {
		if _, err := conn.Exec(ctx, t.DDL()); err != nil {
			return t.creationError(err)
		}
	}
	return CheckGrants(ctx, conn, nil)
}

// CheckGrants changes nothing, and fails unless the account may create the missing tables and write to the others.
func CheckGrants(ctx context.Context, conn *server.Conn, missing []Table) error {
	for _, t := range tables {
		if slices.Contains(missing, t) {
			if err := conn.Try(ctx, t.DDL()); err != nil {
				return t.creationError(err)
			}
			continue
		}
		// Run, and not only tried, these also show up a server that is read-only.
		column := strings.Fields(t.columns)[0]
		for _, probe := range []string{"REPLACE INTO %[1]s SELECT * FROM %[1]s WHERE FALSE", "UPDATE %s SET %[2]s = %[2]s WHERE FALSE"} {
			if _, err := conn.Exec(ctx, fmt.Sprintf(probe, t.Name, column)); err != nil {
				return fmt.Errorf("ledger table %s needs SELECT, INSERT, UPDATE and DELETE: %w", t.Name, err)
			}
		}
	}
	return nil
}

func (t Table) creationError(err error) error {
	if server.Denied(err) {
		err = server.ErrCannotCreate
	}
	return fmt.Errorf("ledger table %s: %w", t.Name, err)
}
