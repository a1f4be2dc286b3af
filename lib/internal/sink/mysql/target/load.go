package target

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"
	"unicode/utf8"

	"github.com/switchyard/switchyard/lib/internal/sink"
	"github.com/switchyard/switchyard/lib/internal/sink/mysql/server"
)

// A Source yields an output's rows in borrowed chunks of whole rows, as often as it is asked to.
// It runs only between the load's own statements, and so may use the same connection.
type Source = iter.Seq2[[]byte, error]

// eachRow calls visit with every row, parsed and as its line. Both are borrowed.
func (t *Target) eachRow(rows Source, visit func(row *Row, line []byte) error) error {
	row := t.NewRow()
	for chunk, err := range rows {
		if err != nil {
			return err
		}
		for line := range bytes.Lines(chunk) {
			if err := row.Parse(line); err != nil {
				return err
			}
			if err := visit(row, line); err != nil {
				return err
			}
		}
	}
	return nil
}

// ErrNeedsInserts means that LOAD DATA did not take every row as given. It only warns where INSERT
// would fail, so the transaction must be rolled back and repeated with LocalInfile off to learn why.
var ErrNeedsInserts = errors.New("LOAD DATA did not store every row as given")

// Load stores the rows within the connection's transaction, and returns how many there were.
func (t *Target) Load(ctx context.Context, conn *server.Conn, rows Source, progress func(rows int64)) (int64, error) {
	changes, err := t.load(ctx, conn, rows, progress)
	return changes.Rows(), err
}

func (t *Target) load(ctx context.Context, conn *server.Conn, rows Source, progress func(rows int64)) (changes sink.Changes, err error) {
	before, err := t.countInside(ctx, conn)
	if err == nil {
		changes, err = t.write(ctx, conn, rows, progress)
	}
	if err != nil {
		return changes, err
	}
	return changes, t.checkInside(ctx, conn, rows, before+changes.Rows())
}

// A sender sends a Target's rows, and adds up the server's answers.
type sender struct {
	*Target
	conn     *server.Conn
	progress func(rows int64)
	// affected is the server's count: 1 for a row that it inserted or deleted, and 2 for one that it updated.
	rows, affected int64
}

// write sends every row to the server, and tells what became of them.
func (t *Target) write(ctx context.Context, conn *server.Conn, rows Source, progress func(rows int64)) (sink.Changes, error) {
	if err := t.checkJSON(ctx, conn, rows); err != nil {
		return sink.Changes{}, err
	}
	s := &sender{Target: t, conn: conn, progress: progress}
	if err := t.inPasses(ctx, conn, rows, func(rows Source) error { return s.store(ctx, rows) }); err != nil || s.rows == 0 {
		return sink.Changes{}, err
	}
	switch {
	case t.Mode() == sink.Replace:
		return sink.Changes{Inserted: s.rows, Deleted: s.affected - s.rows}, nil
	case !t.updates():
		return sink.Changes{Inserted: s.rows}, nil
	}
	var met int64
	if _, err := conn.Row(ctx, "SELECT "+metVariable, nil, &met); err != nil {
		return sink.Changes{}, err
	}
	updated := min((s.affected-(s.rows-met))/2, met)
	return sink.Changes{Inserted: s.rows - met, Updated: updated, Unchanged: met - updated}, nil
}

// store checks and formats each chunk while the server works on the one before.
func (s *sender) store(ctx context.Context, rows Source) error {
	encode, send := (*encoder).encodeBatches, s.sendBatches
	if s.conn.LocalInfile && s.suitsLoadData() {
		encode, send = (*encoder).encodeData, s.sendData
	} else if s.suitsColumns() {
		encode = (*encoder).encodeColumns
	}
	ready, next := s.newEncoder(), s.newEncoder()
	sendReady := func() error {
		if ready.count == 0 {
			return nil
		}
		if s.rows == 0 && s.updates() {
			if _, err := s.conn.Exec(ctx, "SET "+metVariable+" = 0"); err != nil {
				return err
			}
		}
		s.progress(s.rows)
		s.rows += ready.count
		return s.fail(send(ctx, ready))
	}
	encoded := make(chan error, 1)
	for chunk, err := range rows {
		if err != nil {
			return err
		}
		next.chunk, next.statementSize = append(next.chunk[:0], chunk...), statementSize(s.conn)
		go func(e *encoder) { encoded <- encode(e) }(next)
		if err := cmp.Or(sendReady(), <-encoded); err != nil {
			return err
		}
		ready, next = next, ready
	}
	return sendReady()
}

func (t *Target) suitsLoadData() bool {
	return !t.updates() && t.replaceBy == nil && t.dataCharset() != ""
}

// dataCharset is the character set in which LOAD DATA can take all of a row, or "". Some text has
// to be converted, which the server can do only if no other field may hold bytes that are not UTF-8.
func (t *Target) dataCharset() string {
	switch {
	case !slices.ContainsFunc(t.fields, func(f field) bool { return !f.raw() }):
		return "binary"
	case !slices.ContainsFunc(t.fields, func(f field) bool { return f.kind == bytesKind || f.kind == parsedKind || f.column.Type == "bit" }):
		return "utf8mb4"
	}
	return ""
}

// charsetFor spares the server converting a chunk of ASCII, if that would change nothing.
func (t *Target) charsetFor(data []byte) string {
	charset, converted := t.dataCharset(), func(f field) bool { return !f.rawIfASCII() }
	if charset != "binary" && !slices.ContainsFunc(t.fields, converted) && !slices.ContainsFunc(data, func(c byte) bool { return c >= utf8.RuneSelf }) {
		return "binary"
	}
	return charset
}

func (s *sender) sendData(ctx context.Context, e *encoder) error {
	affected, err := s.conn.LoadData(ctx, bytes.NewReader(e.data), s.loadDataClause(s.charsetFor(e.data)))
	if s.affected += affected; err == nil {
		err = s.conn.CheckWarnings(ctx)
	}
	if errors.Is(err, server.ErrWarned) || server.RefusedLoadData(err) || server.RefusedRow(err) || err == nil && affected < e.count {
		return ErrNeedsInserts
	}
	return err
}

func (s *sender) sendBatches(ctx context.Context, e *encoder) error {
	for _, b := range e.batches {
		if err := s.send(ctx, b); err != nil {
			return err
		}
	}
	return nil
}

// send stores a batch. If the server refuses a row, it narrows the batch down to that row.
func (s *sender) send(ctx context.Context, b batch) error {
	if b.remove != "" {
		removed, err := s.conn.Exec(ctx, b.remove)
		if s.affected += removed; err != nil {
			return err
		}
	}
	affected, err := s.conn.Exec(ctx, b.insert)
	switch s.affected += affected; {
	case err == nil:
		return s.conn.CheckWarnings(ctx)
	case !server.RefusedRow(err):
		return err
	case b.count == 1:
		return s.explain(ctx, s.conn, b.rows, err)
	}
	// Apart, two rows that replace each other both succeed.
	return s.sendHalves(ctx, b)
}

func (s *sender) sendHalves(ctx context.Context, b batch) error {
	middle := 0
	for range b.count / 2 {
		middle += bytes.IndexByte(b.rows[middle:], '\n') + 1
	}
	e := s.newEncoder()
	e.statementSize = longestStatement
	for _, e.chunk = range [][]byte{b.rows[:middle], b.rows[middle:]} {
		if err := e.encodeBatches(); err != nil {
			return err
		}
		if err := s.sendBatches(ctx, e); err != nil {
			return err
		}
	}
	return nil
}
