package target

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/switchyard/switchyard/lib/internal/base/budget"
	"github.com/switchyard/switchyard/lib/internal/sink/mysql/server"
)

const (
	// storedPerNew is about how many stored rows can be read and compared in the time that one takes to write.
	storedPerNew = 8
	// cheapScan is a number of stored rows that is never too many to read.
	cheapScan = 10_000
)

// scopeOf reads the stored rows that some clauses select. It gives up after so many that a rewrite would be faster.
func (r *reload) scopeOf(ctx context.Context, eachClause func(read func(clauses string) error) error) scope {
	return func(visit func(line []byte, stale bool) error) error {
		left := storedPerNew*r.count + cheapScan
		return eachClause(func(clauses string) error {
			return r.reader.read(ctx, fmt.Sprintf("%s LIMIT %d%s", clauses, left, r.lock), func(line []byte, stale bool) error {
				if left--; left == 0 {
					return errIncomparable
				}
				return visit(line, stale)
			})
		})
	}
}

// byKey selects through the index by which rows are compared.
func (r *reload) byKey(condition string) string {
	return r.quoted() + " FORCE INDEX (" + server.Quote(r.index.Name) + ") WHERE " + condition
}

// overwritten is the scope of the rows that mode overwrite replaces.
func (r *reload) overwritten(ctx context.Context) scope {
	return r.scopeOf(ctx, func(read func(string) error) error {
		c := &clearer{target: r.Target, conn: r.conn, instead: func(condition string) error { return read(r.quoted() + " WHERE " + condition) }}
		return c.clear(ctx, Feeds{{r.Target, r.conn.NewHeart(ctx).During(r.rows)}}, budget.Clearing.Of(r.memory))
	})
}

// lookups is the scope of the stored rows that have the keys of some new ones.
func (r *reload) lookups(ctx context.Context, rows Source) scope {
	return r.scopeOf(ctx, func(read func(string) error) error {
		return r.eachMatchBatch(r.conn, rows, r.key, func(condition string) error { return read(r.byKey(condition)) })
	})
}

// eachMatchBatch calls do with conditions that together match the rows in some fields.
func (t *Target) eachMatchBatch(conn *server.Conn, rows Source, fields []int, do func(condition string) error) error {
	m := t.newMatcher(fields)
	var batch matchBatch
	var match []byte
	err := t.eachRow(rows, func(row *Row, _ []byte) (err error) {
		if match = m.append(match[:0], row.Fields); !batch.fits(conn, match) {
			err, batch = do(batch.condition()), matchBatch{}
		}
		batch.add(match)
		return err
	})
	if err != nil || batch.matches == nil {
		return err
	}
	return do(batch.condition())
}

// keyRange is the scope of one stretch of the key that holds the new rows and not many others. It is nil if there is none.
// A stored row that it misses only counts as changed.
func (r *reload) keyRange(ctx context.Context) (scope, error) {
	condition := "TRUE"
	estimate := func() (int64, error) { // with FORCE INDEX, MySQL would not look into the index
		return r.conn.Estimate(ctx, "SELECT 1 FROM "+r.quoted()+" USE INDEX ("+server.Quote(r.index.Name)+") WHERE "+condition)
	}
	stored, err := estimate()
	if err == nil && stored > r.count+r.count/4 {
		if condition, err = r.bounds(ctx); err == nil {
			stored, err = estimate()
		}
	}
	if err != nil || stored > storedPerNew/2*r.count {
		return nil, err
	}
	return r.scopeOf(ctx, func(read func(string) error) error { return read(r.byKey(condition)) }), nil
}

// bounds returns a condition on the key's first column that the new rows meet, or TRUE if its order is not known.
func (r *reload) bounds(ctx context.Context) (string, error) {
	i := r.fieldOf(r.index.Columns[0])
	f := &r.fields[i]
	order, plain := bytes.Compare, true
	if f.numeric() {
		order = compareNumbers
	}
	var least, greatest []byte
	err := r.eachRow(r.conn.NewHeart(ctx).During(r.rows), func(row *Row, _ []byte) error {
		field := row.Fields[i]
		if least == nil || order(field, least) < 0 {
			least = append(least[:0:0], field...)
		}
		if greatest == nil || order(field, greatest) > 0 {
			greatest = append(greatest[:0], field...)
		}
		plain = plain && f.sortsAsWritten(field)
		return nil
	})
	if !plain {
		return "TRUE", err
	}
	return fmt.Sprintf("%s BETWEEN %s AND %s", f.name(), f.appendLiteral(nil, least), f.appendLiteral(nil, greatest)), err
}

func compareNumbers(a, b []byte) int {
	x, _ := parseNumber(a)
	y, _ := parseNumber(b)
	order := cmp.Or(cmp.Compare(len(x.whole), len(y.whole)), bytes.Compare(x.whole, y.whole), bytes.Compare(x.fraction, y.fraction))
	if x.negative != y.negative {
		order = 1
	}
	if x.negative {
		return -order
	}
	return order
}

// sortsAsWritten reports whether a field has much the same place in its column's order as in ours.
// Under a collation, that takes text without capitals, accents and escapes.
func (f *field) sortsAsWritten(field []byte) bool {
	if !f.textual() {
		return f.kind != parsedKind
	}
	exact := f.sortsByBytes()
	return f.kind != enumKind && !slices.ContainsFunc(field, func(c byte) bool { return c == '\\' || !exact && (c > 'z' || 'A' <= c && c <= 'Z') })
}
