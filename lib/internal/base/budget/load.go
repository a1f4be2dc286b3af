package budget

// The shares of the memory that a load is given, once the shuffle has ended.
const (
	NewRows     Share = 32 // a reload's copy of them
	Comparing   Share = 32 // each of its two sorts
	Differences Share = 8  // each kind of row that it is to write; a list of two kinds takes twice this
	Clearing    Share = 32 // the sort of what an overwrite removes

	IDSorts     Share = 32 // the sorts that give rows their dimensions' ids
	IDSteps     Share = 4  // each buffer between two of those
	RowsWithIDs Share = 8
)
