package shuffle

import (
	"bytes"
	"math/bits"

	"github.com/switchyard/switchyard/lib/internal/base/swar"
)

// An entry stands for a record while a buffer is sorted.
type entry struct {
	prefix    uint64
	at        uint32
	partition uint32
}

const (
	entrySize = 16

	maxDigitBits  = 12
	insertionSize = 24
	cachedEntries = 512
)

// A sorter is a stable most-significant-digit radix sort of one buffer.
type sorter struct {
	records []byte
	reach   int // how far into a record to load ahead
	out     *runWriter
	packer  packer
	largest uint32 // the most entries that had one digit, in the last distribute
	counts  [1 << maxDigitBits]uint32
}

// sort writes out the records in order of partition and key. It needs an entry
// and a spare one for each.
func (s *sorter) sort(entries, spare []entry, config *Config) {
	records, at, partitionBits := swar.Start(s.records), 0, bits.Len(uint(config.Partitions-1))
	s.reach = min(len(s.records)/len(entries), 192)
	s.packer = packer{}
	for i := range entries {
		key, value, end := recordAt(records, at)
		e := entry{at: uint32(at)}
		if config.Partitions > 1 {
			e.partition = uint32(config.Partition(s.records[key:value], s.records[value:end]))
			e.prefix = uint64(e.partition) << (64 - partitionBits)
		}
		s.packer.see(records.Plus(key), value-key)
		entries[i], at = e, end
	}
	s.packer.plan(partitionBits)
	pack(&s.packer, entries, s.records)
	s.sortAndWrite(entries, spare, s.packer.covered)
}

// sortAndWrite divides entries until they fit the cache, and then finishes each part. Here and
// below, depth is where the keys go on after their prefixes.
func (s *sorter) sortAndWrite(entries, spare []entry, depth int) {
	if len(entries) <= cachedEntries {
		s.radixSort(entries, spare, depth)
		s.write(entries)
		return
	}
	mask, depth := s.divide(entries, spare, depth)
	for len(entries) > 0 {
		// Small neighbours go together, since their prefixes already keep them apart.
		n := bucketSize(entries, mask)
		for next := 0; n+next <= cachedEntries/2 && n < len(entries); {
			n += next
			next = bucketSize(entries[n:], mask)
		}
		if mask == 0 {
			s.write(entries[:n])
		} else {
			s.sortAndWrite(entries[:n], spare, depth)
		}
		entries = entries[n:]
	}
}

// write copies the entries' records to the run. It loads each few while it copies those before.
func (s *sorter) write(entries []entry) {
	var offsets [16]uint32 // a processor drops the hints that it has no space for
	for loaded := entries[:0]; len(loaded)+len(entries) > 0; {
		next := entries[:min(len(offsets), len(entries))]
		for i, e := range next {
			offsets[i] = e.at
		}
		swar.Prefetch(s.records, offsets[:len(next)], s.reach)
		s.out.addAll(s.records, loaded)
		loaded, entries = next, entries[len(next):]
	}
}

func (s *sorter) radixSort(entries, spare []entry, depth int) {
	if len(entries) <= insertionSize {
		s.insertionSort(entries, depth)
		return
	}
	mask, depth := s.divide(entries, spare, depth)
	if mask != 0 && s.largest <= insertionSize { // so no entry has far to move
		s.insertionSort(entries, depth)
		return
	}
	for mask != 0 && len(entries) > 1 {
		n := bucketSize(entries, mask)
		if n > 1 {
			s.radixSort(entries[:n], spare, depth)
		}
		entries = entries[n:]
	}
}

// divide orders entries by the first digit in which they differ. It returns the
// digit's mask, which is 0 if all keys are equal, and the new depth.
func (s *sorter) divide(entries, spare []entry, depth int) (mask uint64, newDepth int) {
	varying := varyingBits(entries)
	for varying == 0 {
		if entries[0].prefix&0xff != truncated {
			return 0, depth
		}
		s.loadPrefixes(entries, depth)
		depth += prefixBytes
		varying = varyingBits(entries)
	}
	digit := pickDigit(varying, min(bits.Len(uint(len(entries))), maxDigitBits))
	s.distribute(entries, spare, digit)
	return digit.mask, depth
}

// bucketSize returns how many entries, from the first, agree under a mask.
func bucketSize(entries []entry, mask uint64) (n int) {
	for n < len(entries) && (entries[n].prefix^entries[0].prefix)&mask == 0 {
		n++
	}
	return n
}

func (s *sorter) loadPrefixes(entries []entry, depth int) {
	records := swar.Start(s.records)
	for i := range entries {
		key, value, _ := recordAt(records, int(entries[i].at))
		entries[i].prefix = prefixAt(records, key+depth, value)
	}
}

func varyingBits(entries []entry) (varying uint64) {
	for _, e := range entries {
		varying |= e.prefix ^ entries[0].prefix
	}
	return varying
}

// A digit is the leading bits that differ among some prefixes, gathered from
// up to three bytes. Text wastes most of each byte, and this skips the waste.
type digit struct {
	mask   uint64 // the bits, where they stand in a prefix
	size   int
	pieces [3]struct {
		mask  uint64
		shift uint
	}
}

func pickDigit(varying uint64, maxBits int) (d digit) {
	var lowest [len(d.pieces)]int
	n := 0
	for ; n < len(d.pieces) && varying != 0 && d.size < maxBits; n++ {
		top := bits.Len64(varying)
		lowest[n] = max((top-1)&^7, top-(maxBits-d.size))
		d.pieces[n].mask = (1<<(top-lowest[n]) - 1) << lowest[n]
		d.mask |= d.pieces[n].mask
		d.size += top - lowest[n]
		varying &^= d.mask
	}
	for i, below := n-1, 0; i >= 0; i-- {
		d.pieces[i].shift = uint(lowest[i] - below)
		below += bits.OnesCount64(d.pieces[i].mask)
	}
	return d
}

func (d *digit) of(prefix uint64) uint64 {
	p := &d.pieces
	return (prefix&p[0].mask>>(p[0].shift&63) | prefix&p[1].mask>>(p[1].shift&63) | prefix&p[2].mask>>(p[2].shift&63)) & (1<<maxDigitBits - 1)
}

// distribute is a counting sort by one digit.
func (s *sorter) distribute(entries, spare []entry, d digit) {
	counts := s.counts[:1<<d.size]
	clear(counts)
	for _, e := range entries {
		s.counts[d.of(e.prefix)]++
	}
	var start, largest uint32
	for i, n := range counts {
		counts[i], start, largest = start, start+n, max(largest, n)
	}
	s.largest = largest
	for _, e := range entries {
		next := &s.counts[d.of(e.prefix)]
		spare[*next] = e
		*next++
	}
	copy(entries, spare)
}

// insertionSort orders by prefix, then settles each set of ties further on in the key.
func (s *sorter) insertionSort(entries []entry, depth int) {
	for i := 1; i < len(entries); i++ {
		e, j := entries[i], i
		for ; j > 0 && e.prefix < entries[j-1].prefix; j-- {
			entries[j] = entries[j-1]
		}
		entries[j] = e
	}
	for len(entries) > 1 {
		n := 1
		for n < len(entries) && entries[n].prefix == entries[0].prefix {
			n++
		}
		if n > 1 && entries[0].prefix&0xff == truncated {
			s.sortTies(entries[:n], depth)
		}
		entries = entries[n:]
	}
}

func (s *sorter) sortTies(entries []entry, depth int) {
	// Prefixes win on short keys; on long ones they would recurse for every seven bytes.
	if depth <= 4*prefixBytes {
		s.loadPrefixes(entries, depth)
		s.insertionSort(entries, depth+prefixBytes)
		return
	}
	for i := 1; i < len(entries); i++ {
		e, j := entries[i], i
		for ; j > 0 && bytes.Compare(s.keyFrom(e, depth), s.keyFrom(entries[j-1], depth)) < 0; j-- {
			entries[j] = entries[j-1]
		}
		entries[j] = e
	}
}

func (s *sorter) keyFrom(e entry, depth int) []byte {
	key, value, _ := recordAt(swar.Start(s.records), int(e.at))
	return s.records[key+depth : value]
}
