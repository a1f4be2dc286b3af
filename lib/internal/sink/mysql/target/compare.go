package target

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"iter"
	"math"
	"slices"
	"strconv"

	"github.com/switchyard/switchyard/lib/internal/base/budget"
	"github.com/switchyard/switchyard/lib/internal/engine/shuffle"
	"github.com/switchyard/switchyard/lib/internal/sink/mysql/server"
	"github.com/switchyard/switchyard/lib/internal/storage/spill"
)

// A difference is what separates an output's rows from some of its table's.
type difference struct {
	// matched counts the new rows that have the key of a stored row, and unchanged those that equal it.
	matched, unchanged int64
	// changed has the other matched rows, added the rest, and both all of these. Each is in the output's order.
	changed, added, both *lines
	// gone has the stored rows whose key no new row has, and outdated those that changed rows replace.
	gone, outdated *lines
}

// lines are some rows, in memory or in a temporary file.
type lines struct {
	*spill.Buffer
	count int64
}

func (l *lines) add(line []byte) error {
	if l == nil { // the mode has no use for them
		return nil
	}
	l.count++
	return l.AddLines(line)
}

// A scope reads the stored rows that new ones are to be compared with, each at most once.
type scope func(visit func(line []byte, stale bool) error) error

// errIncomparable ends a comparison that is not safe, or has grown too costly. All rows are then written.
var errIncomparable = errors.New("the rows cannot be compared")

// A comparer finds a difference. New and stored rows mostly come in the same order, so it pairs them
// in passing. Those that find no partner that way are sorted and paired afterwards, so the
// result depends on neither side's order. Keys pair only if they are exactly equal.
type comparer struct {
	key           []int
	given, stored *Row
	result        *difference

	pull       func() ([]byte, error, bool)
	line, rest []byte // the next new row, which is nil after the last, and those behind it
	position   uint64
	heart      *server.Heart

	unpaired, toWrite *shuffle.Writer
	storedAside       bool // some stored rows are among the unpaired
	left, right       []byte
}

// The last byte of a key among the unpaired rows, and the first of a row to write.
const (
	storedRow byte = iota
	staleRow
	addedRow
	changedRow
)

// compare fills in the result. The new rows must not come through the connection.
func (c *comparer) compare(ctx context.Context, rows Source, stored scope, memory int64) error {
	pull, stop := iter.Pull2(rows)
	defer stop()
	c.pull = pull
	pair := func(toWrite *shuffle.Writer) error {
		c.toWrite = toWrite
		return c.pairAll(ctx, stored, budget.Comparing.Of(memory))
	}
	return SortPairs(ctx, budget.Comparing.Of(memory), pair, func(_, value []byte) error {
		kind := c.result.added
		if value[0] == changedRow {
			kind = c.result.changed
		}
		return cmp.Or(kind.add(value[1:]), c.result.both.add(value[1:]), c.heart.Beat())
	})
}

func (c *comparer) pairAll(ctx context.Context, stored scope, memory int64) error {
	var key, line []byte // of the stored row that waits for a partner, if line is not empty
	var stale bool
	abandon := func() (err error) {
		if len(line) > 0 {
			err, line = c.result.gone.add(line), line[:0]
		}
		return err
	}
	err := SortPairs(ctx, memory, func(w *shuffle.Writer) error { return c.pairInPassing(w, stored) }, func(marked, value []byte) error {
		next, kind := marked[:len(marked)-1], marked[len(marked)-1]
		var err error
		switch {
		case kind != addedRow:
			err = abandon()
			key, line, stale = append(key[:0], next...), append(line, value...), kind == staleRow
		case len(line) > 0 && bytes.Equal(next, key):
			c.stored.split(line)
			c.given.split(value[8:])
			err, line = c.settle(binary.BigEndian.Uint64(value), line, stale), line[:0]
		default:
			c.given.split(value[8:])
			c.write(binary.BigEndian.Uint64(value), addedRow)
		}
		return cmp.Or(err, c.heart.Beat())
	})
	return cmp.Or(err, abandon())
}

func (c *comparer) pairInPassing(unpaired *shuffle.Writer, stored scope) error {
	c.unpaired = unpaired
	err := c.advance()
	if err == nil {
		err = stored(c.visitStored)
	}
	for err == nil && c.line != nil {
		c.given.split(c.line)
		if c.storedAside {
			c.setAsideGiven()
		} else {
			c.write(c.position, addedRow)
		}
		err = cmp.Or(c.advance(), c.heart.Beat())
	}
	return err
}

func (c *comparer) advance() error {
	for len(c.rest) == 0 {
		chunk, err, more := c.pull()
		if err != nil || !more {
			c.line = nil
			return err
		}
		c.rest = chunk
	}
	end := bytes.IndexByte(c.rest, '\n') + 1
	c.line, c.rest = c.rest[:end], c.rest[end:]
	c.position++
	return nil
}

func (c *comparer) visitStored(line []byte, stale bool) error {
	if !stale && bytes.Equal(line, c.line) {
		c.result.matched++
		c.result.unchanged++
		return c.advance()
	}
	if stale && slices.ContainsFunc(c.key, func(i int) bool { return c.given.target.fields[i].isTimestamp() }) {
		return errIncomparable // its text may be that of another row's key
	}
	// The server does not wait long for us to take its next row.
	const mostSetAside = 1000
	c.stored.split(line)
	for n := 0; c.line != nil && n < mostSetAside; n++ {
		c.given.split(c.line)
		order := c.compareKeys()
		if order == 0 {
			return cmp.Or(c.settle(c.position, line, stale), c.advance())
		} else if order > 0 {
			break
		}
		c.setAsideGiven()
		if err := c.advance(); err != nil {
			return err
		}
	}
	kind := storedRow
	if stale {
		kind = staleRow
	}
	c.storedAside = true
	c.unpaired.Add(c.markedKey(c.stored, kind), line)
	return c.unpaired.Err()
}

func (c *comparer) setAsideGiven() {
	c.right = append(binary.BigEndian.AppendUint64(c.right[:0], c.position), c.line...)
	c.unpaired.Add(c.markedKey(c.given, addedRow), c.right)
}

func (c *comparer) markedKey(row *Row, kind byte) []byte {
	c.left = append(row.appendKey(c.left[:0], c.key), kind)
	return c.left
}

// settle judges a new row and the stored one that has its key. Both have been split.
func (c *comparer) settle(position uint64, stored []byte, stale bool) error {
	c.result.matched++
	for i := 0; i < len(c.given.Fields) && !stale; i++ {
		stale = !c.sameValue(i)
	}
	if !stale {
		c.result.unchanged++
		return nil
	}
	c.write(position, changedRow)
	return c.result.outdated.add(stored)
}

// write passes on the new row that was split last.
func (c *comparer) write(position uint64, kind byte) {
	c.left, c.right = binary.BigEndian.AppendUint64(c.left[:0], position), append(c.right[:0], kind)
	for _, field := range c.given.Fields {
		c.right = append(append(c.right, field...), '\t')
	}
	c.right[len(c.right)-1] = '\n'
	c.toWrite.Add(c.left, c.right)
}

// compareKeys is 0 only for equal keys. Otherwise it guesses which of the two rows comes first on both sides.
func (c *comparer) compareKeys() int {
	for _, i := range c.key {
		if c.sameValue(i) {
			continue
		}
		given, stored := c.given.Fields[i], c.stored.Fields[i]
		if c.given.target.fields[i].numeric() && len(given) != len(stored) {
			return cmp.Compare(len(given), len(stored))
		}
		return bytes.Compare(given, stored)
	}
	return 0
}

// sameValue reports whether storing a new field would leave the stored one as it is. In doubt it says no.
func (c *comparer) sameValue(i int) bool {
	f, given, stored := &c.given.target.fields[i], c.given.Fields[i], c.stored.Fields[i]
	if same := bytes.Equal(given, stored); same || f.textual() || isNull(given) || isNull(stored) {
		return same
	}
	if f.kind == floatKind {
		x, _ := strconv.ParseFloat(string(given), 64)
		y, _ := strconv.ParseFloat(string(stored), 64)
		if f.column.Type == "float" {
			x = float64(float32(x))
		}
		return math.Float64bits(x) == math.Float64bits(y)
	}
	c.left, c.right = f.appendCanonical(c.left[:0], given), c.stored.target.fields[i].appendCanonical(c.right[:0], stored)
	return bytes.Equal(c.left, c.right)
}

// appendKey gives one form to all the rows that are equal in some fields.
func (r *Row) appendKey(dst []byte, fields []int) []byte {
	for _, i := range fields {
		dst = append(r.target.fields[i].appendCanonical(dst, r.Fields[i]), '\t')
	}
	return dst
}
