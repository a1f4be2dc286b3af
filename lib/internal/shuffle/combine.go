package shuffle

import (
	"encoding/binary"
	"math/bits"
	"math/rand/v2"
	"slices"
)

// A combiner finds, in a writer's buffer, the earlier record that has a given
// identity: the same bytes up to its value, and so the same key and lengths.
//
// It works on a batch in passes, each of which starts the loads that the next
// would wait for.
type combiner struct {
	// table is open-addressed and at most half full. A slot holds the top half
	// of a hash, then its record's offset plus one. It is nil while combining is off.
	table []uint64
	shift uint
	hits  int
	rest  int // buffers to fill before combining is tried again

	probes  [batchSize]probe
	touched byte // keeps the loads that warm the cache from being optimized away
}

// A probe is a record that is being looked up.
type probe struct {
	hash                uint64 // the top half only
	at, key, value, end int32
}

const (
	minSlots   = 4 * batchSize
	offsetMask = 1<<32 - 1
	// overread is how far past a record's end its identity may be loaded.
	overread = 16
)

var seeds = [2]uint64{rand.Uint64(), rand.Uint64()} //nolint:gosec // only spreads keys

// firstBytes[n] masks the first n bytes of two little-endian words.
var firstBytes = func() (masks [17][2]uint64) {
	for n := range uint(len(masks)) {
		masks[n] = [2]uint64{1<<(8*n) - 1, 1<<(8*(max(n, 8)-8)) - 1}
	}
	return masks
}()

func wordsAt(b []byte, at int) (first, second uint64) {
	words := b[at : at+16]
	return binary.LittleEndian.Uint64(words), binary.LittleEndian.Uint64(words[8:])
}

func mix(a, b uint64) uint64 {
	high, low := bits.Mul64(a, b)
	return high ^ low
}

func (w *Writer) startCombining() {
	if w.rest--; w.Combine != nil && w.rest < 0 {
		w.rebuildTable(minSlots)
	}
}

// stopCombining ends a buffer. If few keys repeated, the next few skip the table.
func (w *Writer) stopCombining() {
	if w.table != nil && 8*w.hits < w.count {
		w.rest = 16
	}
	w.table, w.hits = nil, 0
}

func (w *Writer) rebuildTable(slots int) {
	w.table = lastN[uint64](w.region[:w.limit], slots)
	w.shift = uint(64 - bits.TrailingZeros(uint(slots)))
	clear(w.table)
	for at, left := 0, w.count; left > 0; left -= batchSize {
		for _, p := range w.hashRecords(w.records, at, min(left, batchSize)) {
			i := int(p.hash >> w.shift)
			for w.table[i] != 0 {
				i = (i + 1) & (slots - 1)
			}
			w.table[i], at = p.hash|uint64(p.at+1), int(p.end)
		}
	}
}

// hashRecords makes probes of count records from records[at], and touches their slots.
func (w *Writer) hashRecords(records []byte, at, count int) []probe {
	probes := w.probes[:count]
	for i := range probes {
		key, value, end := recordAt(records, at)
		hash, from := seeds[0], at
		for ; value-from > 16; from += 16 {
			a, b := wordsAt(records, from)
			hash = mix(a^seeds[1], b^hash)
		}
		a, b := wordsAt(records, from)
		masks := &firstBytes[value-from]
		hash = mix(a&masks[0]^seeds[1], b&masks[1]^hash) * 0x9e3779b97f4a7c15
		probes[i] = probe{hash &^ offsetMask, int32(at), int32(key), int32(value), int32(end)}
		at = end
	}
	var sum uint64
	for i := range probes {
		sum += w.table[probes[i].hash>>(w.shift&63)]
	}
	w.touched += byte(sum)
	return probes
}

// touchRecords loads the record in each probe's first slot, or in the next one
// if the first has another hash. It does not branch, or loads would wait.
func (w *Writer) touchRecords(probes []probe) {
	var sum byte
	table, region := w.table, w.region
	for i := range probes {
		p := &probes[i]
		first := int(p.hash >> (w.shift & 63))
		other := min((table[first]^p.hash)>>32, 1)
		at := table[(first+int(other))&(len(table)-1)] & offsetMask
		sum += region[at] + region[at+uint64(p.end-p.at)-2]
	}
	w.touched += sum
}

// combine folds each record of a batch into the earlier one with its identity,
// or else adds it to the buffer.
func (w *Writer) combine(batch []byte, count int) {
	batch = slices.Grow(batch, overread)
	probes := w.hashRecords(batch, 0, count)
	w.touchRecords(probes)
	table, records := w.table, w.records
	for n := range probes {
		p := &probes[n]
		i := int(p.hash >> (w.shift & 63))
		for ; table[i] != 0; i = (i + 1) & (len(table) - 1) {
			if table[i]^p.hash <= offsetMask && sameIdentity(records, int(uint32(table[i]))-1, batch, p) {
				break
			}
		}
		if table[i] != 0 {
			moved := int32(table[i]) - 1 - p.at
			if w.Combine(batch[p.key:p.value], records[p.value+moved:p.end+moved], batch[p.value:p.end]) {
				w.hits++
				continue
			}
		}
		table[i] = p.hash | uint64(len(records)+1)
		records = append(records, batch[p.at:p.end]...)
		w.count++
	}
	if w.records = records; 2*w.count > len(table) {
		w.rebuildTable(2 * len(table))
	}
}

func sameIdentity(records []byte, at int, batch []byte, p *probe) bool {
	from, size := int(p.at), int(p.value-p.at)
	for {
		a, b := wordsAt(records, at)
		c, d := wordsAt(batch, from)
		masks := &firstBytes[min(size, 16)]
		if (a^c)&masks[0]|(b^d)&masks[1] != 0 {
			return false
		}
		if size <= 16 {
			return true
		}
		at, from, size = at+16, from+16, size-16
	}
}
