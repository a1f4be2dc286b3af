package twin

import (
	"context"
	"slices"

	"github.com/switchyard/switchyard/lib/internal/sink/mysql/ledger"
	"github.com/switchyard/switchyard/lib/internal/sink/mysql/server"
)

// Sweep drops the twins, and the tables that serve them, whose owner is gone or is one of the ended attempts.
// It passes over what is busy, or not for this account to drop.
func Sweep(ctx context.Context, conn *server.Conn, ended []Attempt) error {
	var tables []string
	err := conn.View(ctx, func() (err error) {
		tables, err = abandoned(ctx, conn, ended)
		return err
	})
	if err != nil || tables == nil {
		return err
	}
	return impatiently(ctx, conn, func() error {
		for _, table := range tables {
			if err := drop(ctx, conn, table); err != nil && !server.Answered(err) {
				return err
			}
		}
		return nil
	})
}

// abandoned lists the tables before it asks for their owners, since an owner shows itself before it makes any.
func abandoned(ctx context.Context, conn *server.Conn, ended []Attempt) (tables []string, err error) {
	var name string
	var found [][]string
	err = conn.Each(ctx, "SELECT TABLE_NAME FROM information_schema.TABLES WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME LIKE 'switchyard%'",
		nil, []any{&name}, func() {
			if m := disposable().FindStringSubmatch(name); m != nil {
				found = append(found, m)
			}
		})
	if err != nil || found == nil {
		return nil, err
	}
	staging, err := ledger.StagingLoads(ctx, conn)
	if err != nil {
		return nil, err
	}
	for _, m := range found {
		table, prefix, token := m[0], m[1], m[2]
		var inUse bool
		if prefix == loadPrefix {
			inUse = slices.ContainsFunc(staging, func(id []byte) bool { return LoadOf(id) == Load(token) })
		} else if !slices.Contains(ended, Attempt(token)) {
			if inUse, err = Attempt(token).Held(ctx, conn); err != nil {
				return nil, err
			}
		}
		if !inUse {
			tables = append(tables, table)
		}
	}
	return tables, nil
}
