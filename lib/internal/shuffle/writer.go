package shuffle

// A Writer adds records to a shuffle from one goroutine. Its first error
// sticks: later records are dropped, and Err and Close report it.
//
// Its buffer fills from both ends. Records grow from the front; the back holds
// the combining table and, when it is time to sort, the entries.
type Writer struct {
	// Combine, if it is set before the first record, folds the value of a
	// record into that of an earlier one with the same key and as long a
	// value, in place. If it
	// returns false it must have changed nothing, and both records are kept.
	Combine func(key, total, next []byte) bool

	shuffle *Shuffle
	id      int
	runs    int
	err     error

	// Records gather in a batch, so that their cache misses can overlap.
	batch   []byte
	batched int

	region  region
	limit   int    // how much of the region may be used now
	records []byte // the region's front
	count   int
	sorter  sorter
	combiner
}

const (
	batchSize  = 128
	batchBytes = 8 << 10
	// Sorting needs two entries for each record; the table never needs more.
	backPerRecord = 2 * entrySize
	// Past this a table's cache misses cost more than its hits save.
	maxCombiningBuffer = 128 << 20
)

// NewWriter returns a writer, which the caller must Close or Discard.
func (s *Shuffle) NewWriter() *Writer {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.writers++
	return &Writer{shuffle: s, id: s.writers}
}

// Add copies a record into the shuffle.
func (w *Writer) Add(key, value []byte) {
	record := append(w.Begin(), key...)
	w.Commit(append(record, value...), len(record))
}

// Begin returns a buffer to which the caller appends a key and then a value,
// and which it may then Commit. That saves Add's copy.
func (w *Writer) Begin() []byte { return append(w.batch, 0, 0) }

// Commit adds the record that was appended since Begin, whose value starts at
// buffer[value].
func (w *Writer) Commit(buffer []byte, value int) {
	w.batch = finishRecord(buffer, len(w.batch), value)
	if w.batched++; w.batched == batchSize || len(w.batch) > batchBytes {
		w.addBatch()
	}
}

// addBatch moves the batch into the buffer.
func (w *Writer) addBatch() {
	batch, count := w.batch, w.batched
	if count == 0 {
		return
	}
	w.batch, w.batched = batch[:0], 0
	if cap(batch) > 1<<20 {
		w.batch = nil
	}
	switch {
	case !w.fits(len(batch)) && !w.makeRoom(len(batch)):
		// Records too long for the buffer make a run of their own.
		w.writeRun(batch, make([]entry, 2*count))
	case w.table != nil:
		w.combine(batch, count)
	default:
		w.records = append(w.records, batch...)
		w.count += count
	}
}

// Err returns the writer's first error.
func (w *Writer) Err() error { return w.err }

// Close hands the last records to the shuffle.
func (w *Writer) Close() error {
	w.addBatch()
	w.flush()
	w.freeBuffer()
	return w.err
}

// Discard takes back every record that the writer added, even after Close.
func (w *Writer) Discard() {
	w.freeBuffer()
	w.shuffle.drop(func(r *run) bool { return r.writer == w.id })
}

func (w *Writer) fits(size int) bool {
	return len(w.records)+size+(w.count+batchSize)*backPerRecord <= w.limit
}

// makeRoom reports whether a record of the given size fits the buffer afterwards.
func (w *Writer) makeRoom(size int) bool {
	switch {
	case w.err != nil:
		return false
	case w.region == nil:
		if w.region, w.err = newRegion(w.largestBuffer()); w.err != nil {
			return false
		}
		w.limit, w.records = w.shuffle.bufferSize, w.region[:0]
	case w.grow() && w.fits(size):
		return true
	default:
		w.flush()
	}
	w.startCombining()
	return w.fits(size)
}

func (w *Writer) largestBuffer() int {
	s := w.shuffle
	if w.Combine == nil {
		return s.bufferSize
	}
	share := min(s.Memory/4*3/int64(s.Writers), maxCombiningBuffer)
	return max(int(share)&^63, s.bufferSize)
}

// grow doubles the buffer if that is likely to let it hold every distinct key.
func (w *Writer) grow() bool {
	if w.table == nil {
		return false
	}
	// Drawing n keys evenly from d gives about n²/2d hits.
	largest := w.largestBuffer()
	limit := min(2*w.limit, largest)
	if limit == w.limit || 4*w.hits*(largest/w.limit) < w.count || !w.shuffle.reserve(limit-w.limit) {
		return false
	}
	w.limit = limit
	w.rebuildTable(len(w.table))
	return true
}

// flush sorts the buffer into a run.
func (w *Writer) flush() {
	w.stopCombining()
	if w.count > 0 {
		w.writeRun(w.records, lastN[entry](w.region[:w.limit], 2*w.count))
	}
	w.records, w.count = w.records[:0], 0
}

// writeRun needs space for two entries a record.
func (w *Writer) writeRun(records []byte, space []entry) {
	if w.err != nil {
		return
	}
	entries, spare := space[:len(space)/2], space[len(space)/2:]
	w.sorter.sort(records, entries, spare, &w.shuffle.Config)
	w.runs++
	out, err := w.shuffle.newRun(w.id, w.runs, int64(len(records)))
	if err != nil {
		w.err = err
		return
	}
	for len(entries) > 0 {
		batch := entries[:min(len(entries), batchSize)]
		entries = entries[len(batch):]
		for _, e := range batch {
			w.touched += records[e.at]
		}
		for _, e := range batch {
			out.add(int(e.partition), records, int(e.at))
		}
	}
	w.err = out.finish()
}

func (w *Writer) freeBuffer() {
	if w.region != nil {
		w.shuffle.release(w.limit - w.shuffle.bufferSize)
		w.region.free()
	}
	w.region, w.records, w.table = nil, nil, nil
	w.limit, w.count, w.batch, w.batched = 0, 0, nil, 0
}
