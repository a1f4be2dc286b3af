package mysql

import (
	"context"
	"slices"
	"time"

	"github.com/switchyard/switchyard/lib/internal/sink"
	"github.com/switchyard/switchyard/lib/internal/sink/mysql/ledger"
	"github.com/switchyard/switchyard/lib/internal/sink/mysql/server"
	"github.com/switchyard/switchyard/lib/internal/sink/mysql/target"
	"github.com/switchyard/switchyard/lib/internal/sink/mysql/twin"
)

const (
	// Connections that fill twins at once: for the whole job, and for each of several reducers.
	publisherConnections = 4
	reducerConnections   = 2
	// chunksPerPiece makes a transaction of at most 2 MB. Marks count on it, so it is part of the ledger's format.
	chunksPerPiece = 8
)

// A swappedTable is a table's twin, and the rows of all the outputs that go there.
type swappedTable struct {
	*twin.Twin
	target *target.Target // of the first output
	pieces []twin.Piece
	count  ledger.Count
}

// countReplaced counts the rows that go with the table. A server may use one core for that, so it runs beside other work.
func (t *swappedTable) countReplaced(ctx context.Context) func(*server.Conn) error {
	return func(conn *server.Conn) (err error) {
		t.count.Deleted, err = twin.Count(ctx, conn, t.target.Table.Name)
		return err
	}
}

// fill gives each table a twin, and stores in it the rows that it lacks: those of the partitions, or with none the spool's.
func (s *swapper) fill(ctx context.Context, conn *server.Conn, deliveries []*delivery, partitions []ledger.Partition) ([]*swappedTable, error) {
	var owner twin.Load
	if partitions != nil {
		owner = twin.LoadOf(s.load.ID())
		if err := owner.CreateMarks(ctx, conn); err != nil {
			return nil, err
		}
	}
	var tables []*swappedTable
	for _, d := range deliveries {
		i := slices.IndexFunc(tables, func(t *swappedTable) bool { return conn.SameTable(t.target.Table.Name, d.target.Table.Name) })
		if i < 0 {
			t, err := s.attempt().Create(ctx, conn, d.target.Table, owner)
			if err != nil {
				return nil, err
			}
			i, tables = len(tables), append(tables, &swappedTable{Twin: t, target: d.target})
		}
		tables[i].pieces = append(tables[i].pieces, s.pieces(ctx, d, partitions)...)
		tables[i].count.AddOutput(d.Output.Name, sink.Changes{Inserted: d.Rows})
	}
	connections := publisherConnections
	if len(partitions) == 1 {
		connections = reducerConnections
	}
	var tasks []func(*server.Conn) error
	for _, t := range tables {
		pieces, err := t.Missing(ctx, conn, t.pieces)
		if err != nil {
			return nil, err
		}
		if t.CompletesAtOnce() {
			tasks = append(tasks, t.countReplaced(ctx))
		}
		report := s.progress(t)
		for _, piece := range spread(pieces, connections) {
			tasks = append(tasks, func(conn *server.Conn) error {
				rows, err := t.Fill(ctx, conn, piece)
				report(rows)
				return err
			})
		}
	}
	return tables, s.client.Parallel(ctx, conn, connections, tasks)
}

// pieces cuts up a delivery's rows.
func (s *swapper) pieces(ctx context.Context, d *delivery, partitions []ledger.Partition) (pieces []twin.Piece) {
	cut := func(partition, first, end int, read func(conn *server.Conn, first, count int) target.Source) {
		for chunk := first; chunk < end; chunk += chunksPerPiece {
			rows := func(conn *server.Conn) target.Source {
				return d.withIDs(ctx, conn, s.memory/publisherConnections, read(conn, chunk, min(chunksPerPiece, end-chunk)))
			}
			pieces = append(pieces, twin.Piece{Partition: partition, Chunk: chunk, Target: d.target, Rows: rows})
		}
	}
	if partitions == nil {
		cut(0, 0, d.Chunks, func(_ *server.Conn, first, count int) target.Source {
			return s.byName[d.Output.Name].spooled.Range(first, count)
		})
	}
	for _, p := range partitions {
		first := 0
		for _, entry := range p.Entries {
			if entry.Output.Name == d.Output.Name {
				cut(p.Number, first, first+entry.Chunks, func(conn *server.Conn, first, count int) target.Source {
					return s.load.Read(ctx, conn, &p, first, count)
				})
			}
			first += entry.Chunks
		}
	}
	return pieces
}

// spread orders pieces so that each of n connections mostly goes on where it left off, far from the others in the index.
func spread(pieces []twin.Piece, n int) (ordered []twin.Piece) {
	stride := (len(pieces) + n - 1) / n
	for first := range stride {
		for i := first; i < len(pieces); i += stride {
			ordered = append(ordered, pieces[i])
		}
	}
	return ordered
}

// progress returns a function that connections tell of the rows that they have stored.
func (s *swapper) progress(t *swappedTable) func(rows int64) {
	var stored int64
	var reported time.Time
	return func(rows int64) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if stored += rows; time.Since(reported) > time.Second {
			s.client.Report("filling the twin of %s: %d of %d rows", t.target.Table.Name, stored, t.count.Rows)
			reported = time.Now()
		}
	}
}

// complete builds the twins' indexes, and meanwhile counts the rows that they replace, unless fill has.
func (s *swapper) complete(ctx context.Context, conn *server.Conn, tables []*swappedTable) error {
	s.client.Report("building indexes")
	var tasks []func(*server.Conn) error
	for _, t := range tables {
		tasks = append(tasks, func(conn *server.Conn) error {
			if err := t.Complete(ctx, conn); err != nil {
				return t.target.ExplainIndex(t.Explain(err))
			}
			return t.CheckCount(ctx, conn, t.count.Rows)
		})
		if !t.CompletesAtOnce() {
			tasks = append(tasks, t.countReplaced(ctx))
		}
	}
	return s.client.Parallel(ctx, conn, publisherConnections, tasks)
}
