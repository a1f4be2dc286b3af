// Package server holds conversations with a MySQL or MariaDB server: strict
// sessions, timeouts, and the retries that make a passing fault harmless.
package server

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"

	"github.com/switchyard/switchyard/lib/internal/sink/mysql/optionfile"
)

const (
	// statementTimeout bounds a statement that handles one batch of rows.
	statementTimeout = 2 * time.Minute
	// bulkTimeout bounds a statement whose work grows with a table.
	bulkTimeout = 6 * time.Hour
)

// sessionSetup makes every session behave alike, whatever the server's defaults. A session
// never waits for input, so the short timeouts only free the locks of a frozen process.
const sessionSetup = `SET NAMES utf8mb4, SESSION autocommit = 1, sql_safe_updates = 0, sql_notes = 1,
 sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION', unique_checks = 1, foreign_key_checks = 1,
 sql_select_limit = 18446744073709551615, sql_big_selects = 1, sql_auto_is_null = 0, timestamp = DEFAULT, sql_quote_show_create = 1,
 wait_timeout = 30, net_read_timeout = 30, innodb_lock_wait_timeout = 50, lock_wait_timeout = 50
 /*M! , max_error_count = 64, check_constraint_checks = 1, system_versioning_asof = DEFAULT */`

// A Conn is one session. It is not safe for concurrent use.
type Conn struct {
	Traits
	// RoundTrip is the shortest time that CheckWarnings has taken, or 0.
	RoundTrip time.Duration

	db   *sql.DB
	conn *sql.Conn
}

func connect(ctx context.Context, options *optionfile.Options, log mysql.Logger) (*Conn, error) {
	config := options.Config()
	config.InterpolateParams, config.ParseTime = true, true
	config.MaxAllowedPacket = 0 // ask the server
	config.Logger = log
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, config.Timeout)
	defer cancel()
	c := &Conn{db: sql.OpenDB(connector)}
	if c.conn, err = c.db.Conn(ctx); err != nil {
		return nil, errors.Join(err, c.db.Close())
	}
	if err := c.setUp(ctx, options); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (c *Conn) setUp(ctx context.Context, options *optionfile.Options) error {
	if err := c.readVersion(ctx); err != nil {
		return err
	}
	if options.InitCommand != "" {
		if _, err := c.Exec(ctx, options.InitCommand); err != nil {
			return fmt.Errorf("init-command: %w", err)
		}
	}
	if _, err := c.Exec(ctx, sessionSetup); err != nil {
		return err
	}
	err := c.readSettings(ctx)
	c.LocalInfile = c.LocalInfile && !options.NoLocalInfile
	return err
}

// close ends the session, and the server rolls back what was not committed.
// No error here can change an outcome.
func (c *Conn) close() {
	_ = c.conn.Close()
	_ = c.db.Close()
}

// Exec runs a statement and returns the number of rows that it affected.
func (c *Conn) Exec(ctx context.Context, statement string, args ...any) (int64, error) {
	return c.exec(ctx, statementTimeout, statement, args)
}

// ExecBulk is Exec for a statement that may have a whole table to go through.
func (c *Conn) ExecBulk(ctx context.Context, statement string, args ...any) (int64, error) {
	return c.exec(ctx, bulkTimeout, statement, args)
}

func (c *Conn) exec(ctx context.Context, timeout time.Duration, statement string, args []any) (int64, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	result, err := c.conn.ExecContext(ctx, statement, args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// Each runs a query and calls visit after it has scanned each row into columns.
func (c *Conn) Each(ctx context.Context, query string, args, columns []any, visit func()) error {
	return c.each(ctx, statementTimeout, query, args, columns, visit)
}

// EachBulk is Each for a query that may have a whole table to go through.
func (c *Conn) EachBulk(ctx context.Context, query string, columns []any, visit func()) error {
	return c.each(ctx, bulkTimeout, query, nil, columns, visit)
}

func (c *Conn) each(ctx context.Context, timeout time.Duration, query string, args, columns []any, visit func()) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	rows, err := c.conn.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(columns...); err != nil {
			return err
		}
		visit()
	}
	return rows.Err()
}

// Row scans the one row of a query into columns, and reports whether there was one.
func (c *Conn) Row(ctx context.Context, query string, args []any, columns ...any) (found bool, err error) {
	err = c.Each(ctx, query, args, columns, func() { found = true })
	return found, err
}

// Try has the server check a statement's names and privileges without running it.
func (c *Conn) Try(ctx context.Context, statement string) error {
	ctx, cancel := context.WithTimeout(ctx, statementTimeout)
	defer cancel()
	prepared, err := c.conn.PrepareContext(ctx, statement)
	if err != nil {
		return err
	}
	return prepared.Close()
}

// Transact runs work in a transaction and commits it if work succeeds.
// After an error from COMMIT itself, only the ledger can tell what happened.
func (c *Conn) Transact(ctx context.Context, work func() error) error {
	for _, statement := range []string{"SET TRANSACTION ISOLATION LEVEL READ COMMITTED", "START TRANSACTION"} {
		if _, err := c.Exec(ctx, statement); err != nil {
			return err
		}
	}
	start := time.Now()
	err := work()
	// To end a transaction may take about as long as its work did.
	timeout := statementTimeout + 2*time.Since(start)
	if err != nil {
		// Waiting for the rollback keeps a replay from queueing behind its own locks.
		if _, failed := c.exec(ctx, timeout, "ROLLBACK AND NO CHAIN NO RELEASE", nil); failed != nil {
			c.close()
		}
		return err
	}
	_, err = c.exec(ctx, timeout, "COMMIT AND NO CHAIN NO RELEASE", nil)
	return err
}

// LoadData runs LOAD DATA LOCAL INFILE on data. The rest of the statement follows the file's name.
func (c *Conn) LoadData(ctx context.Context, data io.Reader, rest string) (int64, error) {
	name := rand.Text()
	mysql.RegisterReaderHandler(name, func() io.Reader { return data })
	defer mysql.DeregisterReaderHandler(name)
	return c.Exec(ctx, "LOAD DATA LOCAL INFILE 'Reader::"+name+"' "+rest)
}

// ErrWarned marks a statement that succeeded, but not as written.
var ErrWarned = errors.New("the server did not store the rows as given")

// CheckWarnings fails with ErrWarned if the last statement left a warning about its data.
func (c *Conn) CheckWarnings(ctx context.Context) error {
	var level, message, first string
	var code Code
	start := time.Now()
	err := c.Each(ctx, "SHOW WARNINGS", nil, []any{&level, &code, &message}, func() {
		if first == "" && code != deprecatedSyntax && code != unsafeToLog {
			first = message
		}
	})
	if took := time.Since(start); c.RoundTrip == 0 || took < c.RoundTrip {
		c.RoundTrip = took
	}
	if err == nil && first != "" {
		return fmt.Errorf("%w: %s", ErrWarned, first)
	}
	return err
}

// Quote makes a name safe to use as an identifier.
func Quote(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }
