package target

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/switchyard/switchyard/lib/internal/base/budget"
	"github.com/switchyard/switchyard/lib/internal/sink"
	"github.com/switchyard/switchyard/lib/internal/sink/mysql/schema"
	"github.com/switchyard/switchyard/lib/internal/sink/mysql/server"
	"github.com/switchyard/switchyard/lib/internal/storage/spill"
)

const (
	// sampleSize is how many rows are looked up to learn whether a comparison would pay.
	sampleSize = 100
	// fewRows are updated at once: the server passes over those that are right, and a comparison would save no time.
	fewRows = 1000
	// manyRows are rewritten if the sample finds none of them unchanged, and that is faster.
	manyRows = 20_000
)

// Apply stores a run's rows, of which there are about so many, as the mode says. Where nobody could
// tell, it writes only their difference from the stored rows. It needs up to three times so much memory.
func (t *Target) Apply(ctx context.Context, conn *server.Conn, rows Source, count, memory int64, progress func(rows int64)) (sink.Changes, error) {
	r := &reload{Target: t, conn: conn, rows: rows, count: count, memory: memory, progress: progress}
	defer r.close()
	if mayPay := t.clearsLate || t.Mode() == sink.Replace || t.Mode() == sink.Upsert && count >= fewRows; !mayPay || count == 0 {
		return r.rewrite(ctx)
	}
	s, err := t.inspect(ctx, conn)
	if err != nil {
		return sink.Changes{}, err
	}
	if s == nil || t.obstacle(s) != "" && !t.hidesDeletions() {
		return r.rewrite(ctx)
	}
	changes, err := r.shortcut(ctx, s)
	if errors.Is(err, errIncomparable) {
		return r.rewrite(ctx)
	}
	return changes, err
}

// A reload stores an output's rows in a table that may have most of them already.
type reload struct {
	*Target
	conn     *server.Conn
	rows     Source
	count    int64
	memory   int64
	progress func(rows int64)

	// These are set for a shortcut.
	sample  []byte
	index   schema.Key
	key     []int
	reader  *storedReader
	lock    string
	buffers []*spill.Buffer
	// replaced is the least number of stored rows that a rewrite in mode replace deletes.
	replaced int64
}

func (r *reload) newLines(memory int64) *lines {
	r.buffers = append(r.buffers, spill.New(memory))
	return &lines{Buffer: r.buffers[len(r.buffers)-1]}
}

func (r *reload) close() {
	for _, b := range r.buffers {
		b.Reset()
	}
}

// rewrite goes the long way.
func (r *reload) rewrite(ctx context.Context) (sink.Changes, error) {
	var cleared int64
	if r.clearsLate {
		c := &clearer{target: r.Target, conn: r.conn}
		if err := c.clear(ctx, Feeds{{r.Target, r.rows}}, r.memory); err != nil {
			return sink.Changes{}, err
		}
		cleared = c.deleted
	}
	changes, err := r.load(ctx, r.conn, r.rows, r.progress)
	changes.Deleted = max(changes.Deleted, r.replaced) + cleared
	return changes, err
}

// hidesDeletions reports whether the server may leave out of its count the rows that REPLACE finds unchanged.
func (t *Target) hidesDeletions() bool { return t.nativeReplace() && len(t.Table.Keys) == 1 }

// shortcut returns errIncomparable, having changed nothing, if the long way is to be taken after all.
func (r *reload) shortcut(ctx context.Context, s *survey) (changes sink.Changes, err error) {
	if r.index, r.key = r.comparisonKey(); r.key == nil || s.HashKeys {
		return changes, errIncomparable
	}
	if err := r.copyRows(ctx); err != nil {
		return changes, err
	}
	safe := r.obstacle(s) == ""
	if safe && r.Mode() != sink.Upsert {
		if safe, err = r.childless(ctx, r.conn, s, r.sampled()); err != nil {
			return changes, r.fail(err)
		}
	}
	if !safe {
		return changes, cmp.Or(r.countReplaced(ctx), errIncomparable)
	}
	r.reader = r.newStoredReader(r.conn, r.resetColumns())
	updater := r.updater(s)
	switch {
	case r.Mode() == sink.Overwrite:
		return r.overwrite(ctx, s, updater)
	case updater != nil:
		return r.update(ctx, updater)
	}
	return r.replace(ctx)
}

// copyRows takes the rows off the connection, which is to be busy with the stored ones, and samples them.
// From here on they are checked, and their instants are in the session's zone.
func (r *reload) copyRows(ctx context.Context) error {
	copied, passes := r.newLines(budget.NewRows.Of(r.memory)), 0
	row, step := r.NewRow(), r.count/sampleSize+1
	err := r.inPasses(ctx, r.conn, r.conn.NewHeart(ctx).During(r.rows), func(rows Source) error {
		if passes++; passes > 1 {
			return nil
		}
		for chunk, err := range rows {
			if err != nil {
				return err
			}
			for line := range bytes.Lines(chunk) {
				if !r.trusted {
					if err := row.Parse(line); err != nil {
						return err
					}
				}
				if copied.count++; copied.count%step == 0 && len(r.sample) < longestStatement {
					r.sample = append(r.sample, line...)
				}
			}
			if err := copied.AddLines(chunk); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil || passes > 1 { // some instants have no wall time in that zone
		return cmp.Or(err, errIncomparable)
	}
	r.Target, r.rows, r.count = r.clone(), copied.Chunks, copied.count
	r.trusted = true
	for i := range r.fields {
		r.fields[i].source.Observed = sink.Observation{}
	}
	return nil
}

func (r *reload) sampleRows(yield func([]byte, error) bool) { yield(r.sample, nil) }

// sampled selects stored rows that have keys of the sample.
func (r *reload) sampled() string {
	first := "FALSE"
	_ = r.eachMatchBatch(r.conn, r.sampleRows, r.key, func(condition string) error {
		first = condition
		return errSearchOver
	})
	return r.byKey(first)
}

// updater returns a Target that gives stored rows their new values in place, or nil if that is not possible.
// With a second unique key, an update could meet a value that another row has yet to give up.
func (r *reload) updater(s *survey) *Target {
	if r.Mode() == sink.Upsert {
		return r.Target
	}
	if len(r.Table.Keys) > 1 || !s.grants.OnTable("UPDATE", r.Table.Name) {
		return nil
	}
	u := r.clone()
	u.Output.Mode, u.identity, u.replaceBy, u.overwriteWhere = sink.Upsert, r.key, nil, nil
	u.head, u.resets = u.into()+"VALUES ", r.resetColumns()
	u.tail = u.insertTail()
	return u
}

// compare fills in the parts of a difference that it has. The new rows are the reload's own, or its sample.
func (r *reload) compare(ctx context.Context, d *difference, rows Source, stored scope) (*difference, error) {
	c := comparer{key: r.key, given: r.NewRow(), stored: r.asStored().NewRow(), result: d, heart: r.conn.NewHeart(ctx)}
	return d, incomparable(c.compare(ctx, rows, stored, r.memory))
}

// incomparable leaves it to the long way to explain what the server has against a value.
func incomparable(err error) error {
	if server.RefusedStatement(err) {
		return errIncomparable
	}
	return err
}

// compareSample returns the shares of the sample that have a stored row's key, and that equal that row.
func (r *reload) compareSample(ctx context.Context) (matched, unchanged float64, err error) {
	d, err := r.compare(ctx, &difference{}, r.sampleRows, r.lookups(ctx, r.sampleRows))
	size := float64(max(bytes.Count(r.sample, []byte("\n")), 1))
	return float64(d.matched) / size, float64(d.unchanged) / size, err
}

// compareByKey compares with the stored rows that have the new rows' keys, and perhaps with some others.
func (r *reload) compareByKey(ctx context.Context, d func() *difference) (*difference, error) {
	stored, err := r.keyRange(ctx)
	if err = incomparable(err); err != nil {
		return nil, err
	}
	if stored != nil && r.count >= fewRows {
		if result, err := r.compare(ctx, d(), r.rows, stored); !errors.Is(err, errIncomparable) {
			return result, err
		}
	}
	return r.compare(ctx, d(), r.rows, r.lookups(ctx, r.rows))
}

func (r *reload) countReplaced(ctx context.Context) error {
	if !r.hidesDeletions() {
		return nil
	}
	r.reader = r.newStoredReader(r.conn, nil)
	d, err := r.compareByKey(ctx, func() *difference { return &difference{} })
	if err == nil {
		r.replaced = d.matched
	}
	return err
}

// update serves upsert, and replace where that comes to the same. The server can be given any rows,
// since it passes over those that are right. Leaving them out only saves time.
func (r *reload) update(ctx context.Context, updater *Target) (sink.Changes, error) {
	rows, unchanged := r.rows, int64(0)
	if d, err := r.compareIfFaster(ctx); err == nil {
		rows, unchanged = d.both.Chunks, d.unchanged
	} else if !errors.Is(err, errIncomparable) {
		return sink.Changes{}, r.fail(err)
	}
	changes, err := updater.write(ctx, r.conn, rows, r.progressFrom(unchanged))
	changes.Unchanged += unchanged
	return changes, err
}

func (r *reload) compareIfFaster(ctx context.Context) (*difference, error) {
	if r.count < fewRows {
		return nil, errIncomparable
	}
	if _, unchanged, err := r.compareSample(ctx); err != nil || unchanged < 1.0/storedPerNew {
		return nil, cmp.Or(err, errIncomparable)
	}
	stored, err := r.keyRange(ctx)
	if err != nil || stored == nil {
		return nil, cmp.Or(incomparable(err), errIncomparable)
	}
	// A row that someone else holds is waited for only if it is to be written.
	if r.lock = " FOR UPDATE"; r.traits.HasSkipLocked() {
		r.lock += " SKIP LOCKED"
	}
	return r.compare(ctx, &difference{both: r.newLines(2 * budget.Differences.Of(r.memory))}, r.rows, stored)
}

func (r *reload) progressFrom(done int64) func(int64) {
	return func(rows int64) { r.progress(done + rows) }
}

// replace deletes and inserts the rows that are not there already.
func (r *reload) replace(ctx context.Context) (sink.Changes, error) {
	r.lock = " FOR UPDATE"
	d, err := r.compareByKey(ctx, func() *difference { return &difference{both: r.newLines(2 * budget.Differences.Of(r.memory))} })
	if err != nil {
		return sink.Changes{}, r.fail(err)
	}
	changes, err := r.write(ctx, r.conn, d.both.Chunks, r.progressFrom(d.unchanged))
	// A changed row that REPLACE deleted on behalf of an earlier one is still a changed row.
	updated := d.matched - d.unchanged
	return sink.Changes{Inserted: changes.Inserted - updated, Updated: updated, Unchanged: d.unchanged, Deleted: max(changes.Deleted-updated, 0)}, err
}

func (r *reload) overwrite(ctx context.Context, s *survey, updater *Target) (changes sink.Changes, err error) {
	// The server's normal form of a document is not ours, so the sample says nothing of such rows.
	if r.count >= manyRows && !slices.ContainsFunc(r.fields, func(f field) bool { return f.column.Type == "json" }) {
		matched, unchanged, err := r.compareSample(ctx)
		if err != nil || unchanged == 0 && (matched < 0.5 || updater == nil || !s.PlainIndexes) {
			return changes, cmp.Or(r.fail(err), errIncomparable)
		}
	}
	r.lock = " FOR UPDATE"
	d := &difference{gone: r.newLines(budget.Differences.Of(r.memory))}
	if updater != nil {
		d.changed, d.added = r.newLines(budget.Differences.Of(r.memory)), r.newLines(budget.Differences.Of(r.memory))
	} else {
		d.outdated, d.both = d.gone, r.newLines(2*budget.Differences.Of(r.memory))
	}
	if _, err := r.compare(ctx, d, r.rows, r.overwritten(ctx)); err != nil {
		return changes, err
	}
	if d.gone.count > cheapScan+2*d.unchanged { // one DELETE of all is faster
		return changes, errIncomparable
	}
	if deleted, err := r.deleteByKey(ctx, d.gone); err != nil || !deleted {
		return changes, cmp.Or(r.fail(err), errIncomparable)
	}
	return r.writeOver(ctx, d, updater)
}

// deleteByKey deletes stored rows, or none if their keys, as the server has shown them, do not find just these.
func (r *reload) deleteByKey(ctx context.Context, gone *lines) (bool, error) {
	if gone.count == 0 {
		return true, nil
	}
	stored, left := r.asStored(), gone.count
	return r.conn.Attempt(ctx, func() (bool, error) {
		err := stored.eachMatchBatch(r.conn, gone.Chunks, r.key, func(condition string) error {
			deleted, err := r.conn.Exec(ctx, r.deleteHead()+condition)
			left -= deleted
			return err
		})
		return left == 0, err
	})
}

// writeOver stores the rows that differ, once the stored rows that are in their way have gone.
func (r *reload) writeOver(ctx context.Context, d *difference, updater *Target) (changes sink.Changes, err error) {
	changed := d.matched - d.unchanged
	changes = sink.Changes{Inserted: r.count - d.matched, Updated: changed, Unchanged: d.unchanged, Deleted: d.gone.count - changed}
	inserts := d.both
	if updater != nil {
		inserts, changes.Deleted = d.added, d.gone.count
		updated, err := updater.write(ctx, r.conn, d.changed.Chunks, r.progressFrom(d.unchanged))
		if err != nil {
			return changes, err
		}
		changes.Updated, changes.Unchanged = changed-updated.Unchanged, d.unchanged+updated.Unchanged
	}
	if _, err := r.write(ctx, r.conn, inserts.Chunks, r.progressFrom(r.count-inserts.count)); err != nil || d.unchanged == r.count {
		return changes, err
	}
	return changes, r.checkInside(ctx, r.conn, r.rows, r.count)
}
