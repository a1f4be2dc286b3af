package mysql

import (
	"context"
	"fmt"
	"slices"

	"github.com/switchyard/switchyard/lib/internal/sink/mysql/ledger"
	"github.com/switchyard/switchyard/lib/internal/sink/mysql/server"
	"github.com/switchyard/switchyard/lib/internal/sink/mysql/twin"
)

// An interruptedSwap ends a transaction that has met a swap whose locks it now holds. Until that one
// is finished, the ledger may not tell the truth about its run, and its rename may still come.
type interruptedSwap struct{ *ledger.Swap }

func (s interruptedSwap) Error() string {
	return fmt.Sprintf("the swap of run %q of job %s was interrupted", s.Load.RunID, s.Load.Job)
}

// checkInterrupted looks for a swap of the load's run, or of one of the tables. The caller holds their locks.
func (p *publisher) checkInterrupted(ctx context.Context, tables []string) error {
	all, err := ledger.Swaps(ctx, p.conn)
	for _, swap := range all {
		sameRun := swap.Load.Job == p.load.Job && swap.Load.RunID == p.load.RunID
		sameTable := slices.ContainsFunc(swap.Tables, func(t ledger.SwappedTable) bool {
			return slices.ContainsFunc(tables, func(name string) bool { return p.conn.SameTable(name, t.Name) })
		})
		// Once it is recorded, only another swap has to wait for the table's checks to get their names back.
		if sameRun && !swap.Recorded || sameTable && (!swap.Recorded || p.swapper != nil) {
			return interruptedSwap{swap}
		}
	}
	return err
}

// finish is finishSwap with the remedy for an account that may not.
func (s interruptedSwap) finish(ctx context.Context, conn *server.Conn) error {
	err := finishSwap(ctx, conn, s.Swap)
	if server.Denied(err) {
		return fmt.Errorf("%s, and this account may not finish it: run that job again first: %w", s.Error(), err)
	}
	return err
}

// sweep clears up after dead jobs, as far as the server lets this account. Their
// swaps come first, since one that is not recorded may look like an abandoned load.
func sweep(ctx context.Context, conn *server.Conn) error {
	err := finishSwaps(ctx, conn, func(swap *ledger.Swap) (bool, error) {
		held, err := twin.Attempt(swap.Token).Held(ctx, conn)
		return !held, err
	})
	if err != nil && !server.Answered(err) {
		return err
	}
	if err := ledger.Sweep(ctx, conn); err != nil {
		return err
	}
	return twin.Sweep(ctx, conn, nil)
}

func finishSwaps(ctx context.Context, conn *server.Conn, ended func(*ledger.Swap) (bool, error)) error {
	var picked []*ledger.Swap
	err := conn.View(ctx, func() error {
		all, err := ledger.Swaps(ctx, conn)
		for _, swap := range all {
			if ended, err := ended(swap); err != nil {
				return err
			} else if ended {
				picked = append(picked, swap)
			}
		}
		return err
	})
	for i := 0; err == nil && i < len(picked); i++ {
		err = finishSwap(ctx, conn, picked[i])
	}
	return err
}

// finishSwap records a swap whose rename has taken place, and cancels any other. Many may try at once.
func finishSwap(ctx context.Context, conn *server.Conn, swap *ledger.Swap) error {
	if !swap.Recorded {
		renamed, err := twin.Attempt(swap.Token).Cancel(ctx, conn)
		if err != nil {
			return err
		}
		if !renamed {
			return swap.Remove(ctx, conn)
		}
		if err := conn.Transact(ctx, func() error { return recoverSwap(ctx, conn, swap) }); err != nil {
			return err
		}
		swap.Recorded = true
	}
	return twin.Tidy(ctx, conn, swap)
}

// recoverSwap writes what the swap's own transaction would have.
func recoverSwap(ctx context.Context, conn *server.Conn, swap *ledger.Swap) error {
	load := &swap.Load
	// A load that seemed silent for days was published all the same.
	if state, _, err := load.Lock(ctx, conn); state != ledger.Abandoned && (err != nil || state != Staging) {
		return err
	}
	if err := load.LockRun(ctx, conn); err != nil {
		return err
	}
	var deliveries []*delivery
	for _, entry := range swap.Entries {
		deliveries = append(deliveries, &delivery{Entry: entry})
	}
	r, err := readRun(ctx, conn, load, deliveries)
	if err != nil {
		return err
	}
	if err := recordSwap(ctx, r, swap); err != nil {
		return err
	}
	return load.Finish(ctx, conn, Published, swap.Counts)
}

func recordSwap(ctx context.Context, r *run, swap *ledger.Swap) error {
	if err := r.load.RecordRun(ctx, r.conn, r.now, r.earlier); err != nil {
		return err
	}
	return swap.MarkRecorded(ctx, r.conn)
}

// withUnrecorded adds to a history the loads whose tables are swapped, though the ledger does not say so yet.
func withUnrecorded(ctx context.Context, conn *server.Conn, loads []ledger.Summary) ([]ledger.Summary, error) {
	all, err := ledger.Swaps(ctx, conn)
	if server.Is(err, server.NoSuchTable) {
		return loads, nil
	}
	for _, swap := range all {
		if renamed, err := twin.Attempt(swap.Token).Renamed(ctx, conn); err != nil && !server.Denied(err) {
			return nil, err
		} else if renamed && !swap.Recorded {
			loads = slices.DeleteFunc(loads, func(l ledger.Summary) bool { return l.Job == swap.Load.Job && l.Execution == swap.Load.Execution })
			loads = slices.Insert(loads, 0, ledger.Summary{Load: swap.Load, State: Published, Counts: swap.Counts, Time: swap.Time})
		}
	}
	return loads, err
}
