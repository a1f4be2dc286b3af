package ledger

import (
	"context"
	"time"

	"github.com/switchyard/switchyard/lib/internal/sink/mysql/server"
)

// SilentDays is how long a load may go without staging a partition before it is given up.
const SilentDays = 7

// Sweep abandons the loads that have been silent for too long, and removes what they staged.
func Sweep(ctx context.Context, conn *server.Conn) error {
	const silent = "SELECT load_id FROM switchyard_loads WHERE state = ? AND touched_at < UTC_TIMESTAMP() - INTERVAL ? DAY"
	var ids [][]byte
	var id []byte
	if err := conn.Each(ctx, silent, []any{Staging, SilentDays}, []any{&id}, func() { ids = append(ids, id) }); err != nil {
		return err
	}
	for _, id := range ids {
		err := conn.Transact(ctx, func() error {
			// A load that is locked, or has just been touched, is alive after all.
			still, err := conn.Row(ctx, silent+" AND load_id = ? FOR UPDATE SKIP LOCKED", []any{Staging, SilentDays, id}, new([]byte))
			if err != nil || !still {
				return err
			}
			return finish(ctx, conn, id, Abandoned, nil)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// A Summary is one line of the ledger's history.
type Summary struct {
	Load
	State  State
	Counts Counts    // what it published
	Time   time.Time // of its last step, in UTC
}

// Recent returns the latest loads, newest first.
func Recent(ctx context.Context, conn *server.Conn, limit int) ([]Summary, error) {
	var all []Summary
	var s Summary
	err := conn.Each(ctx, "SELECT job, run_id, execution, partitions, state, row_counts, touched_at FROM switchyard_loads ORDER BY touched_at DESC LIMIT ?",
		[]any{limit}, []any{&s.Job, &s.RunID, &s.Execution, &s.Partitions, &s.State, jsonColumn{&s.Counts}, &s.Time},
		func() { all, s = append(all, s), Summary{} })
	return all, err
}
