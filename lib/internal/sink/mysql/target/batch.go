package target

import (
	"bytes"
	"slices"

	"github.com/switchyard/switchyard/lib/internal/sink/mysql/server"
)

const (
	shortestStatement = 40 << 10
	longestStatement  = 256 << 10
	// matchesPerDelete keeps a DELETE within what the server plans as index ranges.
	matchesPerDelete = 200
)

// statementSize is the best length for an INSERT. The server is fastest with one whose parse
// tree fits in its processor's cache, but a distant server must not spend its time waiting.
func statementSize(conn *server.Conn) int {
	const bytesPerMicrosecond = 64
	return min(max(int(conn.RoundTrip.Microseconds())*bytesPerMicrosecond, shortestStatement), longestStatement)
}

// A batch is some rows and the SQL that stores them.
type batch struct {
	rows  []byte
	count int64
	// remove, if not empty, deletes the stored rows that these replace.
	remove string
	insert string
}

// An encoder checks a chunk of rows and formats it for the server. It reuses its buffers.
type encoder struct {
	*Row
	chunk   []byte
	count   int64
	batches []batch // for INSERT
	data    []byte  // for LOAD DATA

	fields         [][]byte // of all its rows
	statementSize  int
	matchers       []matcher
	remove, insert []byte
}

func (t *Target) newEncoder() *encoder {
	e := &encoder{Row: t.NewRow()}
	for _, key := range t.replaceBy {
		e.matchers = append(e.matchers, t.newMatcher(key.exact))
	}
	return e
}

func (e *encoder) encodeData() error {
	e.data, e.count = e.data[:0], 0
	changes := slices.ContainsFunc(e.target.fields, func(f field) bool { return f.suffix != "" || f.source.MayHoldInstants() })
	if e.target.trusted && !changes && e.IsShort(e.chunk) {
		e.data, e.count = append(e.data, e.chunk...), int64(bytes.Count(e.chunk, []byte{'\n'}))
		return nil
	}
	for line := range bytes.Lines(e.chunk) {
		if err := e.Parse(line); err != nil {
			return err
		}
		e.data = e.target.appendLine(e.data, e.Fields)
		e.count++
	}
	return nil
}

func (e *encoder) encodeBatches() error {
	e.batches, e.count = e.batches[:0], 0
	for rows := e.chunk; len(rows) > 0; {
		b, err := e.nextBatch(rows)
		if err != nil {
			return err
		}
		e.batches, rows = append(e.batches, b), rows[len(b.rows):]
		e.count += b.count
	}
	return nil
}

// nextBatch takes as many of the rows as suit one statement, and at least one.
func (e *encoder) nextBatch(rows []byte) (batch, error) {
	t := e.target
	e.insert, e.remove = append(e.insert[:0], t.head...), e.remove[:0]
	b, limit := batch{rows: rows[:0]}, min(e.statementSize, e.maxLength)
	for line := range bytes.Lines(rows) {
		if err := e.Parse(line); err != nil {
			return b, err
		}
		inserted, removed := len(e.insert), len(e.remove)
		e.addRow(b.count == 0)
		if b.count > 0 && (max(len(e.insert), len(e.remove)) > limit || e.matchers != nil && b.count == matchesPerDelete) {
			e.insert, e.remove = e.insert[:inserted], e.remove[:removed]
			break
		}
		b.rows = rows[:len(b.rows)+len(line)]
		b.count++
	}
	e.insert = append(e.insert, t.tail...)
	if b.insert = string(e.insert); len(e.remove) > 0 {
		b.remove = t.deleteHead() + string(e.remove)
	}
	return b, nil
}

func (e *encoder) addRow(first bool) {
	if !first {
		e.insert = append(e.insert, ',')
	}
	e.insert = e.target.appendValues(e.insert, e.Fields)
	for i, m := range e.matchers {
		if !e.hasNull(e.target.replaceBy[i].unique) {
			e.remove = m.append(appendOr(e.remove), e.Fields)
		}
	}
}

func appendOr(condition []byte) []byte {
	if len(condition) == 0 {
		return condition
	}
	return append(condition, " OR "...)
}
