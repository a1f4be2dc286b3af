package ledger

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/switchyard/switchyard/lib/internal/sink"
	"github.com/switchyard/switchyard/lib/internal/sink/mysql/server"
)

// A State is how far a load has come. Only Staging ever changes.
type State string

// The states.
const (
	Staging   State = "staging"   // partitions are still to come
	Published State = "published" // its rows are in the tables
	Repeated  State = "repeated"  // another load had published its run id
	Empty     State = "empty"     // it had no input
	Abandoned State = "abandoned" // it was silent for too long, and its staged rows are gone
)

// Counts are rows by table.
type Counts map[string]int64

// A Load identifies one execution of a job.
type Load struct {
	Job, RunID, Execution string
	Partitions            int
	// Totals are known only once the input is whole.
	Totals sink.Totals
}

func (l *Load) id() []byte {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q%q%q", l.Job, l.RunID, l.Execution))
	return sum[:16]
}

// queued marks a wait for one of the ledger's locks, which another load may rightly hold for long.
func queued(err error) error {
	if server.Is(err, server.LockWaitTimeout, server.Deadlock) {
		return server.ErrQueued
	}
	return err
}

// Lock holds the load's row until the transaction ends, and returns its state and what it published.
// It fails if the load was abandoned, or if another attempt saw another input.
func (l *Load) Lock(ctx context.Context, conn *server.Conn) (State, Counts, error) {
	_, err := conn.Exec(ctx, `INSERT INTO switchyard_loads
 (load_id, job, run_id, execution, state, partitions, input_records, input_bytes, row_counts, touched_at)
 VALUES (?, ?, ?, ?, ?, ?, ?, ?, '{}', UTC_TIMESTAMP(6))
 ON DUPLICATE KEY UPDATE touched_at = IF(state = ?, UTC_TIMESTAMP(6), touched_at)`,
		l.id(), []byte(l.Job), []byte(l.RunID), []byte(l.Execution), Staging, l.Partitions, l.Totals.Records, l.Totals.Bytes, Staging)
	if err != nil {
		return "", nil, queued(err)
	}
	var state State
	var first Load
	var counts Counts
	_, err = conn.Row(ctx, "SELECT state, partitions, input_records, input_bytes, row_counts FROM switchyard_loads WHERE load_id = ?",
		[]any{l.id()}, &state, &first.Partitions, &first.Totals.Records, &first.Totals.Bytes, jsonColumn{&counts})
	switch {
	case err != nil:
	case state == Abandoned:
		err = fmt.Errorf("%s was silent for over %d days, so its staged rows were removed: run the job again", l.Execution, SilentDays)
	case first.Partitions != l.Partitions:
		err = fmt.Errorf("%s has %d reducers here and %d in the ledger", l.Execution, l.Partitions, first.Partitions)
	case first.Totals != l.Totals:
		err = fmt.Errorf("the reducers of %s saw different inputs: %s", l.Execution, compare(first.Totals, l.Totals))
	}
	return state, counts, err
}

func compare(then, now sink.Totals) string {
	return fmt.Sprintf("%d records of %d bytes then, and %d records of %d bytes now", then.Records, then.Bytes, now.Records, now.Bytes)
}

// RunPublished reports whether any load has published the run id. It fails if that one had other input.
func (l *Load) RunPublished(ctx context.Context, conn *server.Conn) (bool, error) {
	var then sink.Totals
	found, err := conn.Row(ctx, "SELECT input_records, input_bytes FROM switchyard_runs WHERE job = ? AND run_id = ?",
		[]any{[]byte(l.Job), []byte(l.RunID)}, &then.Records, &then.Bytes)
	if found && then != l.Totals {
		return true, fmt.Errorf("run id %q of job %s was already published from other input (%s): give this run its own -run-id",
			l.RunID, l.Job, compare(then, l.Totals))
	}
	return found, err
}

// ClaimRun marks the run id as published by this transaction. It waits for
// a load that is publishing the same id, and returns false if one has.
func (l *Load) ClaimRun(ctx context.Context, conn *server.Conn) (bool, error) {
	_, err := conn.Exec(ctx, "INSERT INTO switchyard_runs (job, run_id, input_records, input_bytes, published_at) VALUES (?, ?, ?, ?, UTC_TIMESTAMP(6))",
		[]byte(l.Job), []byte(l.RunID), l.Totals.Records, l.Totals.Bytes)
	if server.Is(err, server.DuplicateKey) {
		_, err = l.RunPublished(ctx, conn)
		return false, err
	}
	return err == nil, queued(err)
}

// LockTables makes loads that share a table take turns, until the transaction ends.
func LockTables(ctx context.Context, conn *server.Conn, names []string) error {
	if len(names) == 0 {
		return nil
	}
	folded := make([]string, len(names))
	for i, name := range names {
		folded[i] = strings.ToLower(name) // some servers ignore the case of a table's name
	}
	slices.Sort(folded)
	args := make([]any, len(folded))
	for i, name := range folded {
		args[i] = name
	}
	_, err := conn.Exec(ctx, "INSERT INTO switchyard_locks (table_name) VALUES (?)"+strings.Repeat(", (?)", len(args)-1)+
		" ON DUPLICATE KEY UPDATE table_name = table_name", args...)
	return queued(err)
}

// Finish gives a locked load its last state and removes what it staged.
func (l *Load) Finish(ctx context.Context, conn *server.Conn, state State, counts Counts) error {
	return finish(ctx, conn, l.id(), state, counts)
}

func finish(ctx context.Context, conn *server.Conn, id []byte, state State, counts Counts) error {
	encoded, err := json.Marshal(counts)
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, "UPDATE switchyard_loads SET state = ?, row_counts = ?, touched_at = UTC_TIMESTAMP(6) WHERE load_id = ?",
		state, string(encoded), id)
	if err != nil {
		return err
	}
	return unstage(ctx, conn, id)
}

// A jsonColumn scans JSON into the value that it points to.
type jsonColumn struct{ into any }

func (c jsonColumn) Scan(column any) error {
	text, _ := column.([]byte)
	if err := json.Unmarshal(text, c.into); err != nil {
		return fmt.Errorf("the ledger is damaged: %w", err)
	}
	return nil
}
