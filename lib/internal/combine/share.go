package combine

// Tables that have seen the same keys would each pass them all on. So before
// they close, each takes a share of the hashes, and absorbs the others' pairs in
// that share. Slots are in order of hash, so this reads memory in sequence.

// Settle looks up the pairs that are still waiting. Call it on all tables before any Absorbs.
func (t *Table) Settle() {
	if t.slots > 0 {
		t.foldBatch()
	}
}

// Absorb folds into tables[share] what the others hold of its keys in that share.
// All shares may be absorbed at once. Close is the only call that may follow.
func Absorb(tables []*Table, share int) {
	t, shares := tables[share], len(tables)
	for _, other := range tables {
		if other == t || other.layout != t.layout {
			continue
		}
		from, to := other.slots*share/shares, other.slots*(share+1)/shares
		t.each(other.memory[from*t.size():], to-from, func(next slot) {
			header := next.Load(t.keyRoom)
			if home(header, shares) != share {
				return
			}
			if total := t.find(next); total.Load(t.keyRoom) != 0 && t.merge(total, next) {
				next.Store(t.keyRoom, header|absorbed)
			}
		})
	}
}
