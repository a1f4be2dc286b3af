package mysql

import (
	"context"
	"errors"
	"fmt"

	"github.com/switchyard/switchyard/lib/internal/sink/mysql/ledger"
	"github.com/switchyard/switchyard/lib/internal/sink/mysql/server"
)

// stage stores the spool in the database and records the partition, unless another attempt has.
func (w *Writer) stage(ctx context.Context, conn *server.Conn) error {
	if wanted, err := w.load.Wants(ctx, conn, w.partition); err != nil || !wanted {
		return err
	}
	deliveries := w.spooled()
	entries := make([]ledger.Entry, len(deliveries))
	for i, d := range deliveries {
		entries[i] = d.Entry
	}
	partition := ledger.NewPartition(w.partition, entries)
	err := conn.Transact(ctx, func() (err error) {
		var rows []byte
		number := 0
		for _, d := range deliveries {
			w.client.Report("staging %d rows of %s", d.Rows, d.Output.Name)
			for i := range d.Chunks {
				if rows, err = d.source.Read(rows[:0], i); err != nil {
					return err
				}
				if err := w.load.Stage(ctx, conn, partition, number, rows); err != nil {
					return err
				}
				number++
			}
		}
		return w.load.Record(ctx, conn, partition)
	})
	if errors.Is(err, ledger.ErrNotWanted) {
		return nil
	}
	return err
}

// staged gathers each output's rows from all the partitions.
func staged(ctx context.Context, conn *server.Conn, load *ledger.Load, partitions []ledger.Partition) ([]*delivery, error) {
	read := func(dst []byte, c stagedChunk) ([]byte, error) {
		return load.Read(ctx, conn, dst, c.partition, c.number)
	}
	var all []*delivery
	byName, lists := map[string]*delivery{}, map[string]*chunkList{}
	for i := range partitions {
		number := 0
		for _, entry := range partitions[i].Entries {
			name := entry.Output.Name
			if byName[name] == nil {
				lists[name] = &chunkList{read: read}
				byName[name] = &delivery{Entry: ledger.Entry{Output: entry.Output}, source: lists[name]}
				all = append(all, byName[name])
			}
			if err := byName[name].merge(entry); err != nil {
				return nil, err
			}
			for range entry.Chunks {
				lists[name].chunks = append(lists[name].chunks, stagedChunk{&partitions[i], number})
				number++
			}
		}
	}
	return all, nil
}

func (d *delivery) merge(entry ledger.Entry) error {
	if len(d.Shape) == 0 {
		d.Shape = entry.Shape
	}
	if len(entry.Shape) > 0 && len(entry.Shape) != len(d.Shape) {
		return fmt.Errorf("output %s has rows of %d fields and of %d", d.Output.Name, len(d.Shape), len(entry.Shape))
	}
	d.Shape.Merge(entry.Shape)
	d.Rows += entry.Rows
	return nil
}

// A chunkList is a source of staged rows.
type chunkList struct {
	chunks []stagedChunk
	read   func(dst []byte, c stagedChunk) ([]byte, error)
}

type stagedChunk struct {
	partition *ledger.Partition
	number    int
}

func (l *chunkList) Chunks() int { return len(l.chunks) }

func (l *chunkList) Read(dst []byte, i int) ([]byte, error) { return l.read(dst, l.chunks[i]) }
