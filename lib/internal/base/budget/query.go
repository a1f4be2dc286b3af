package budget

// The shares that a query with joins or several steps takes out of Shuffle.
const (
	Tables     Share = 24 // the inputs that joins hold in memory
	Broadcasts Share = 12 // the sides of joins without an equality, which reducers hold
	LocalSorts Share = 8  // pairs that a reducer sorts for its own next step
)

// OwnShare is for the pairs that a reducer maps itself. It has made no Rows by then.
const OwnShare = Rows

// SharedTables takes the place of Tables where a job is several processes. It is the
// same for any budget, because they must agree on which inputs are held.
const SharedTables = 32 << 20
