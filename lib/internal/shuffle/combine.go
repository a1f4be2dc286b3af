package shuffle

import (
	"hash/maphash"
	"math/bits"
)

// A combiner finds the earlier record with a given key in a writer's buffer.
type combiner struct {
	// table is open-addressed and at most half full. A slot holds the top half
	// of a key's hash, then its record's offset plus one. It is nil while
	// combining is off.
	table []uint64
	shift uint
	hits  int
	rest  int // buffers to fill before combining is tried again

	// Once the table outgrows the cache, records wait at the end of the buffer
	// and are looked up a batch at a time, so that their cache misses overlap.
	pending     [batchSize]uint64 // in the form of slots
	pendingSize int
	touched     byte // keeps the loads that warm the cache from being optimized away
}

const (
	minSlots    = 256
	batchSize   = 128
	cachedTable = 256 << 10 // slots
	offsetMask  = 1<<32 - 1
)

var seed = maphash.MakeSeed()

func slotFor(key []byte, at int) uint64 {
	return maphash.Bytes(seed, key)&^offsetMask | uint64(at+1)
}

func offsetOf(slot uint64) int { return int(slot&offsetMask) - 1 }

func (w *Writer) startCombining() {
	if w.rest--; w.Combine != nil && w.rest < 0 {
		w.rebuildTable(minSlots)
	}
}

// stopCombining ends a buffer. If few keys repeated, the next few skip the table.
func (w *Writer) stopCombining() {
	if w.table == nil {
		return
	}
	w.combinePending()
	if 8*w.hits < w.count {
		w.rest = 16
	}
	w.table, w.hits = nil, 0
}

func (w *Writer) rebuildTable(slots int) {
	w.table = lastN[uint64](w.region[:w.limit], slots)
	w.shift = uint(64 - bits.TrailingZeros(uint(slots)))
	clear(w.table)
	for at := 0; at < len(w.records); {
		batch := w.pending[:0]
		for at < len(w.records) && len(batch) < batchSize {
			key, value, end := recordAt(w.records, at)
			batch = append(batch, slotFor(w.records[key:value], at))
			at = end
		}
		w.touchSlots(batch)
		for _, slot := range batch {
			i := int(slot >> w.shift)
			for w.table[i] != 0 {
				i = (i + 1) & (slots - 1)
			}
			w.table[i] = slot
		}
	}
}

func (w *Writer) addCombining(key, value []byte) {
	slot := slotFor(key, len(w.records))
	if len(w.table) <= cachedTable {
		if w.combineOrPlace(slot, key, value) {
			return
		}
	} else {
		w.pending[w.pendingSize] = slot
		w.pendingSize++
	}
	w.records = appendRecord(w.records, key, value)
	w.count++
	if w.pendingSize == batchSize {
		w.combinePending()
	}
	if w.pendingSize == 0 && 2*w.count > len(w.table) {
		w.rebuildTable(2 * len(w.table))
	}
}

// combineOrPlace folds a record into the earlier one with its key and returns
// true, or else puts its slot in the table.
func (w *Writer) combineOrPlace(slot uint64, key, value []byte) bool {
	table, records := w.table, w.records
	i := int(slot >> (w.shift & 63))
	for ; table[i] != 0; i = (i + 1) & (len(table) - 1) {
		if table[i]^slot > offsetMask {
			continue
		}
		k, v, end := recordAt(records, offsetOf(table[i]))
		if string(records[k:v]) != string(key) {
			continue
		}
		if w.Combine(key, records[v:end:end], value) {
			w.hits++
			return true
		}
		break
	}
	table[i] = slot
	return false
}

func (w *Writer) combinePending() {
	batch := w.pending[:w.pendingSize]
	if len(batch) == 0 {
		return
	}
	w.pendingSize = 0
	w.touchSlots(batch)
	w.touchRecords(batch)
	records, kept := w.records, offsetOf(batch[0])
	for _, slot := range batch {
		at := offsetOf(slot)
		key, value, end := recordAt(records, at)
		if w.combineOrPlace(slot-uint64(at-kept), records[key:value], records[value:end]) {
			w.count--
		} else {
			kept += copy(records[kept:], records[at:end])
		}
	}
	w.records = records[:kept]
}

func (w *Writer) touchSlots(batch []uint64) {
	var sum uint64
	for _, slot := range batch {
		sum += w.table[slot>>(w.shift&63)]
	}
	w.touched += byte(sum)
}

// touchRecords loads the record in each key's first slot, or in the next one
// if the first holds another key. It does not branch, or loads would wait.
func (w *Writer) touchRecords(batch []uint64) {
	var sum byte
	table, region := w.table, w.region
	for _, slot := range batch {
		i := int(slot >> (w.shift & 63))
		found := table[i]
		next := table[(i+1)&(len(table)-1)]
		if found^slot > offsetMask {
			found = next
		}
		at := found & offsetMask
		sum += region[at] + region[at+32]
	}
	w.touched += sum
}
