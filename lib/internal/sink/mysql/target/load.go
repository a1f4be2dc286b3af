package target

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/switchyard/switchyard/lib/internal/sink"
	"github.com/switchyard/switchyard/lib/internal/sink/mysql/server"
)

// A Source holds an output's rows in chunks of whole rows.
type Source interface {
	Chunks() int
	// Read appends the i'th chunk to dst. It is called only between the load's own statements.
	Read(dst []byte, i int) ([]byte, error)
}

// ErrNeedsInserts means that LOAD DATA did not take every row as given. It only warns where INSERT
// would fail, so the transaction must be rolled back and repeated with LocalInfile off to learn why.
var ErrNeedsInserts = errors.New("LOAD DATA did not store every row as given")

// Load stores the rows within the connection's transaction, and returns how many there were.
// It checks and spells each chunk while the server works on the one before.
func (t *Target) Load(ctx context.Context, conn *server.Conn, rows Source, progress func(rows int64)) (count int64, err error) {
	encode, send := (*encoder).encodeBatches, t.sendBatches
	if conn.LocalInfile && t.suitsLoadData() {
		encode, send = (*encoder).encodeData, t.sendData
	}
	ready, next := t.newEncoder(), t.newEncoder()
	encoded := make(chan error, 1)
	for i := range rows.Chunks() + 1 {
		if i == rows.Chunks() {
			encoded <- nil
		} else if next.chunk, err = rows.Read(next.chunk[:0], i); err != nil {
			return 0, err
		} else {
			go func(e *encoder) { encoded <- encode(e) }(next)
		}
		if i > 0 {
			err = t.fail(send(ctx, conn, ready))
			count += ready.count
			progress(count)
		}
		if failed := <-encoded; err != nil || failed != nil {
			return 0, errors.Join(err, failed)
		}
		ready, next = next, ready
	}
	return count, nil
}

func (t *Target) suitsLoadData() bool {
	return !t.updates() && t.replaceBy == nil && !slices.ContainsFunc(t.fields, func(f field) bool { return !f.raw() })
}

func (t *Target) sendData(ctx context.Context, conn *server.Conn, e *encoder) error {
	affected, err := conn.LoadData(ctx, bytes.NewReader(e.data), t.loadDataClause())
	if err == nil {
		err = conn.CheckWarnings(ctx)
	}
	if errors.Is(err, server.ErrWarned) || server.RefusedLoadData(err) || server.RefusedRow(err) || err == nil && affected < e.count {
		return ErrNeedsInserts
	}
	return err
}

func (t *Target) sendBatches(ctx context.Context, conn *server.Conn, e *encoder) error {
	for _, b := range e.batches {
		if err := t.send(ctx, conn, b); err != nil {
			return err
		}
	}
	return nil
}

// send stores a batch. If the server refuses a row, it narrows the batch down to that row.
func (t *Target) send(ctx context.Context, conn *server.Conn, b batch) error {
	if b.remove != "" {
		if _, err := conn.Exec(ctx, b.remove); err != nil {
			return err
		}
	}
	_, err := conn.Exec(ctx, b.insert)
	switch {
	case err == nil:
		return conn.CheckWarnings(ctx)
	case !server.RefusedRow(err):
		return err
	case b.count == 1:
		return t.explain(ctx, conn, b.rows, err)
	}
	// Apart, two rows that replace each other both succeed.
	return t.sendHalves(ctx, conn, b)
}

func (t *Target) sendHalves(ctx context.Context, conn *server.Conn, b batch) error {
	middle := 0
	for range b.count / 2 {
		middle += bytes.IndexByte(b.rows[middle:], '\n') + 1
	}
	e := t.newEncoder()
	for _, e.chunk = range [][]byte{b.rows[:middle], b.rows[middle:]} {
		if err := e.encodeBatches(); err != nil {
			return err
		}
		if err := t.sendBatches(ctx, conn, e); err != nil {
			return err
		}
	}
	return nil
}

// Clear removes the stored rows that mode overwrite replaces. In other modes it does nothing.
func (t *Target) Clear(ctx context.Context, conn *server.Conn, rows Source) error {
	switch {
	case t.Mode() != sink.Overwrite:
		return nil
	case t.overwriteBy == nil:
		_, err := conn.ExecBulk(ctx, t.deleteHead()+"TRUE")
		return t.fail(err)
	}
	d := deleter{target: t, conn: conn, seen: map[string]bool{}}
	row, m := t.NewRow(), t.newMatcher(t.overwriteBy)
	var chunk, match []byte
	for i := range rows.Chunks() {
		var err error
		if chunk, err = rows.Read(chunk[:0], i); err != nil {
			return err
		}
		for line := range bytes.Lines(chunk) {
			if err := row.Parse(line); err != nil {
				return err
			}
			match = m.append(match[:0], row.Fields)
			if err := d.add(ctx, match); err != nil {
				return err
			}
		}
	}
	return d.flush(ctx)
}

// A deleter gathers conditions into few DELETEs.
type deleter struct {
	target    *Target
	conn      *server.Conn
	condition []byte
	matches   int
	// seen spares the server repeats. They would do no harm, so it may forget.
	seen     map[string]bool
	seenSize int
}

func (d *deleter) add(ctx context.Context, match []byte) error {
	const memory, perEntry = 8 << 20, 48
	if d.seen[string(match)] {
		return nil
	}
	if d.seenSize += len(match) + perEntry; d.seenSize > memory {
		clear(d.seen)
		d.seenSize = 0
	}
	d.seen[string(match)] = true
	if d.matches == matchesPerDelete || len(d.condition)+len(match) > min(statementSize, d.conn.MaxPacket/2) {
		if err := d.flush(ctx); err != nil {
			return err
		}
	}
	d.condition = append(appendOr(d.condition), match...)
	d.matches++
	return nil
}

func (d *deleter) flush(ctx context.Context) error {
	if d.matches == 0 {
		return nil
	}
	_, err := d.conn.ExecBulk(ctx, d.target.deleteHead()+string(d.condition))
	d.condition, d.matches = d.condition[:0], 0
	if err != nil {
		return d.target.fail(fmt.Errorf("removing the rows to overwrite: %w", err))
	}
	return nil
}
