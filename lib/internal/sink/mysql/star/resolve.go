package star

import (
	"bytes"
	"cmp"
	"context"
	"fmt"

	"github.com/switchyard/switchyard/lib/internal/base/budget"
	"github.com/switchyard/switchyard/lib/internal/engine/shuffle"
	"github.com/switchyard/switchyard/lib/internal/sink/mysql/server"
	"github.com/switchyard/switchyard/lib/internal/sink/mysql/target"
	"github.com/switchyard/switchyard/lib/internal/storage/spill"
)

// A Resolver joins rows with dimensions by sorting both, so neither has to fit in memory.
// It works in the connection's transaction, which must hold the dimensions' locks.
type Resolver struct {
	// Created counts the rows that were inserted, by dimension.
	Created map[string]int64

	conn    *server.Conn
	heart   *server.Heart
	memory  int64 // for one sort at a time
	results *spill.Pool
}

// NewResolver returns a Resolver that works within so much memory. The caller must Close it.
func NewResolver(conn *server.Conn, memory int64) *Resolver {
	r := &Resolver{Created: map[string]int64{}, conn: conn, memory: memory, results: spill.NewPool(budget.RowsWithIDs.Of(memory))}
	r.results.ChunkSize = min(r.results.ChunkSize, conn.MaxPacket/2) // mode add keeps each chunk in the ledger
	return r
}

// Close drops the rows that Resolve has returned.
func (r *Resolver) Close() { r.results.Close() }

// newBuffer is for rows between two steps. Six may be in use at once.
func (r *Resolver) newBuffer() *spill.Buffer { return spill.New(budget.IDSteps.Of(r.memory)) }

// Resolve returns the rows of the plan's table, in the order of their key.
func (r *Resolver) Resolve(ctx context.Context, p *Plan, rows target.Source) (target.Source, error) {
	r.heart = r.conn.NewHeart(ctx)
	last := r.newBuffer()
	defer func() { last.Reset() }()
	for _, l := range p.Lookups {
		next := r.newBuffer()
		if err := r.appendIDs(ctx, &join{Lookup: l, row: l.NewRow()}, rows, next); err != nil {
			return nil, fmt.Errorf("id %s of output %s: %w", l.Declared.Column, p.source.Name, err)
		}
		last.Reset()
		last, rows = next, next.Chunks
	}
	resolved := r.results.NewBuffer()
	return resolved.Chunks, r.project(ctx, p, rows, resolved)
}

// sort and eachLine keep the session alive, since they may go on for long without a statement.
func (r *Resolver) sort(ctx context.Context, add func(*shuffle.Writer) error, visit func(key, value []byte) error) error {
	return target.SortPairs(ctx, budget.IDSorts.Of(r.memory), add, func(key, value []byte) error { return cmp.Or(visit(key, value), r.heart.Beat()) })
}

func (r *Resolver) eachLine(rows target.Source, visit func(line []byte) error) error {
	for chunk, err := range rows {
		if err != nil {
			return err
		}
		for line := range bytes.Lines(chunk) {
			if err := cmp.Or(visit(line), r.heart.Beat()); err != nil {
				return err
			}
		}
	}
	return nil
}

// appendIDs copies rows, each with its id as a further field.
func (r *Resolver) appendIDs(ctx context.Context, j *join, rows target.Source, to *spill.Buffer) error {
	wanted, found := r.newBuffer(), r.newBuffer()
	defer wanted.Reset()
	defer found.Reset()
	count, err := r.distinct(ctx, j, rows, wanted)
	if err != nil || count == 0 {
		return err
	}
	if err := r.find(ctx, j, wanted, count, found); err != nil {
		return err
	}
	if j.Declared.Create {
		if err := r.createMissing(ctx, j, wanted, found); err != nil {
			return err
		}
	}
	var withID []byte
	var missing missingRows
	err = r.merge(ctx, j, found, rows, j.project, func(key, line []byte, ids [][]byte) error {
		switch len(ids) {
		case 0:
			missing.add(key, func() string { return j.describe(j.project(line)) })
			return nil
		case 1:
			withID = append(append(append(append(withID[:0], line[:len(line)-1]...), '\t'), ids[0]...), '\n')
			return to.AddLines(withID)
		}
		return fmt.Errorf("table %s has several rows with %s, such as those whose %s is %.60q and %.60q: remove all but one, or match more columns",
			j.Table.Name, j.describe(j.project(line)), j.ID.Name, ids[0], ids[1])
	})
	return cmp.Or(err, missing.explain(j.Lookup))
}

// distinct keeps one row of the dimension for each key among rows, and counts them.
func (r *Resolver) distinct(ctx context.Context, j *join, rows target.Source, to *spill.Buffer) (count int64, err error) {
	var recent recentKeys
	var last []byte
	err = r.sort(ctx, func(pairs *shuffle.Writer) error {
		return r.eachLine(rows, func(line []byte) error {
			values := j.project(line)
			if recent.repeats(values) {
				return nil
			}
			key, err := j.keyOf(values)
			if err == nil {
				pairs.Add(key, values)
			}
			return err
		})
	}, func(key, values []byte) error {
		if bytes.Equal(key, last) {
			return nil
		}
		last, count = append(last[:0], key...), count+1
		return to.AddLines(values)
	})
	return count, err
}

// find adds a record of a key, LF and an id for each stored row that may be wanted.
func (r *Resolver) find(ctx context.Context, j *join, wanted *spill.Buffer, count int64, found *spill.Buffer) error {
	var failed error
	err := j.Find(ctx, r.conn, wanted.Chunks, count, func(key, id []byte) {
		if failed == nil {
			failed = found.Add(key, newline, id)
		}
	})
	return cmp.Or(err, failed)
}

var newline = []byte("\n")

// createMissing inserts the wanted rows that were not found, and then finds them. To read
// them back costs little, and is right whatever gives them their ids.
func (r *Resolver) createMissing(ctx context.Context, j *join, wanted, found *spill.Buffer) error {
	missing, count := r.newBuffer(), int64(0)
	defer missing.Reset()
	whole := func(values []byte) []byte { return values }
	err := r.merge(ctx, j, found, wanted.Chunks, whole, func(_, values []byte, ids [][]byte) error {
		if len(ids) > 0 {
			return nil
		}
		count++
		return missing.AddLines(values)
	})
	if err != nil || count == 0 {
		return err
	}
	sorted := r.newBuffer()
	defer sorted.Reset()
	if err := r.sortLines(ctx, missing.Chunks, len(j.match), whole, sorted); err != nil {
		return err
	}
	if _, err := j.Load(ctx, r.conn, sorted.Chunks, func(int64) {}); err != nil {
		return err
	}
	r.Created[j.Table.Name] += count
	return r.find(ctx, j, sorted, count, found)
}

// merge calls visit with each line, and up to two different ids of the stored rows that equal its values. All are borrowed.
func (r *Resolver) merge(ctx context.Context, j *join, found *spill.Buffer, rows target.Source,
	valuesOf func(line []byte) []byte, visit func(key, line []byte, ids [][]byte) error,
) error {
	var last []byte
	var ids [2][]byte
	var count int
	// The sort is stable, so a key's ids come before its lines, which alone end with LF.
	return r.sort(ctx, func(pairs *shuffle.Writer) error {
		for record, err := range found.Records {
			if err := cmp.Or(err, r.heart.Beat()); err != nil {
				return err
			}
			key, id, _ := bytes.Cut(record, newline)
			pairs.Add(key, id)
		}
		return r.eachLine(rows, func(line []byte) error {
			key, err := j.keyOf(valuesOf(line))
			if err == nil {
				pairs.Add(key, line)
			}
			return err
		})
	}, func(key, value []byte) error {
		if !bytes.Equal(key, last) {
			last, count = append(last[:0], key...), 0
		}
		if bytes.HasSuffix(value, newline) {
			return visit(key, value, ids[:count])
		}
		if count == 0 || count == 1 && !bytes.Equal(value, ids[0]) {
			ids[count] = append(ids[count][:0], value...)
			count++
		}
		return nil
	})
}

// project picks the table's fields from rows that have all their ids.
func (r *Resolver) project(ctx context.Context, p *Plan, rows target.Source, to *spill.Buffer) error {
	var picker picker
	return r.sortLines(ctx, rows, p.Output.KeyColumns, func(line []byte) []byte { return picker.pick(line, p.picked) }, to)
}

// sortLines puts rewritten lines in the order of their first fields, with shorter numbers first.
// The server fills an index fastest in its own order, and new ids then rise with their values.
func (r *Resolver) sortLines(ctx context.Context, rows target.Source, fields int, rewrite func([]byte) []byte, to *spill.Buffer) error {
	var key []byte
	return r.sort(ctx, func(pairs *shuffle.Writer) error {
		return r.eachLine(rows, func(line []byte) error {
			line = rewrite(line)
			key = appendOrder(key[:0], line, fields)
			pairs.Add(key, line)
			return nil
		})
	}, func(_, line []byte) error { return to.AddLines(line) })
}
