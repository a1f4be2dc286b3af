// Package twin replaces tables by copies that are filled beside them, for mode swap.
//
// Every table that it makes is named for its owner, so that it can be dropped once the owner is gone.
// An attempt's tables are in use while its session holds the named lock of its token. A load's tables
// are shared by all its reducers, and in use until the ledger says that the load has ended.
package twin

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/switchyard/switchyard/lib/internal/base/lazy"
	"github.com/switchyard/switchyard/lib/internal/sink/mysql/server"
)

const (
	attemptPrefix = "switchyard_attempt_"
	loadPrefix    = "switchyard_load_"
	// tokenBytes is short, since a twin's name is also the start of its constraints' names.
	tokenBytes = 6
)

// disposable matches the tables that say nothing about whether a swap took place. Its groups are the prefix and the token.
var disposable = lazy.Regexp("^(" + attemptPrefix + "|" + loadPrefix + ")([0-9a-f]{12})_(?:[0-9a-f]{8}|ready|staged|filled)$")

// An Attempt is one session's try at a swap, known by its token.
type Attempt string

// NewAttempt makes up a token.
func NewAttempt() Attempt {
	var token [tokenBytes]byte
	rand.Read(token[:])
	return Attempt(hex.EncodeToString(token[:]))
}

// Hold keeps the attempt's tables from being swept for as long as the session lasts.
func (a Attempt) Hold(ctx context.Context, conn *server.Conn) error {
	_, err := conn.Exec(ctx, "DO GET_LOCK(?, 0)", a.table("lock"))
	return err
}

// Held reports whether the attempt's session is still there.
func (a Attempt) Held(ctx context.Context, conn *server.Conn) (held bool, err error) {
	_, err = conn.Row(ctx, "SELECT IS_USED_LOCK(?) IS NOT NULL", []any{a.table("lock")}, &held)
	return held, err
}

func (a Attempt) table(role string) string { return attemptPrefix + string(a) + "_" + role }

// The marker table is called ready until the rename that swaps the tables, and done from then on.
func (a Attempt) ready() string { return a.table("ready") }
func (a Attempt) done() string  { return a.table("done") }

// old is the name that a replaced table has until it is dropped.
func (a Attempt) old(i int) string { return a.table(fmt.Sprint("old", i)) }

// A Load owns the tables that the reducers of one execution share.
type Load string

// LoadOf takes a load's key in the ledger.
func LoadOf(id []byte) Load { return Load(hex.EncodeToString(id[:tokenBytes])) }

func (l Load) table(role string) string { return loadPrefix + string(l) + "_" + role }

// Staged names the table for the load's compressed chunks.
func (l Load) Staged() string { return l.table("staged") }

func fingerprint(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:4])
}

// drop removes tables, if they are there.
func drop(ctx context.Context, conn *server.Conn, tables ...string) error {
	quoted := make([]string, len(tables))
	for i, name := range tables {
		quoted[i] = server.Quote(name)
	}
	return ddl(ctx, conn, "DROP TABLE IF EXISTS "+strings.Join(quoted, ", "))
}

// ddl runs a statement that may have to wait for one which a dead attempt has left running.
func ddl(ctx context.Context, conn *server.Conn, statement string) error {
	_, err := conn.ExecBulk(ctx, statement)
	if server.Is(err, server.LockWaitTimeout) {
		return fmt.Errorf("%w: %w", server.ErrQueued, err)
	}
	return err
}

// impatiently runs work with the shortest wait for a table that another session is using.
func impatiently(ctx context.Context, conn *server.Conn, work func() error) error {
	if _, err := conn.Exec(ctx, "SET @switchyard_wait = @@lock_wait_timeout, SESSION lock_wait_timeout = 1"); err != nil {
		return err
	}
	err := work()
	_, restoring := conn.Exec(ctx, "SET SESSION lock_wait_timeout = @switchyard_wait")
	return cmp.Or(err, restoring)
}
