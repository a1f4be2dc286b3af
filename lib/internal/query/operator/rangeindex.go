package operator

import (
	"slices"

	"github.com/switchyard/switchyard/lib/internal/column"
	"github.com/switchyard/switchyard/lib/internal/engine/tuple"
)

// A rangeIndex finds the rows of a table whose two keys enclose a point.
type rangeIndex struct {
	low, high *column.Vector
	values    []int // where the table has each row's
	// byLow has the rows in the order of their low bounds, as a balanced tree in which
	// each middle entry also has the row with the highest bound of its stretch.
	byLow, highest []int32
}

func newRangeIndex(t *table) *rangeIndex {
	bounds := newBatch(t.Keys).Columns
	x := &rangeIndex{low: bounds[0], high: bounds[1]}
	for _, batch := range t.batches {
		for _, c := range batch.cells {
			fields := tuple.ReadKey(t.memory[c.offset()+linkSize:])
			for _, v := range bounds {
				var bound column.Value
				fields.Next(&bound)
				v.Append(bound)
			}
			x.byLow, x.values = append(x.byLow, int32(len(x.byLow))), append(x.values, len(t.memory)-len(fields.Rest())+1)
		}
	}
	slices.SortFunc(x.byLow, func(a, b int32) int { return x.low.Compare(int(a), x.low, int(b)) })
	if x.highest = make([]int32, len(x.byLow)); len(x.byLow) > 0 {
		x.findHighest(0, len(x.byLow))
	}
	return x
}

func (x *rangeIndex) findHighest(from, to int) int32 {
	middle := (from + to) / 2
	best := x.byLow[middle]
	for _, half := range [][2]int{{from, middle}, {middle + 1, to}} {
		if half[0] < half[1] {
			if row := x.findHighest(half[0], half[1]); x.high.Compare(int(row), x.high, int(best)) > 0 {
				best = row
			}
		}
	}
	x.highest[middle] = best
	return best
}

// around appends the values of the rows, among a stretch of byLow, whose bounds hold a row of points.
func (x *rangeIndex) around(found []int, points *column.Vector, row, from, to int) []int {
	for from < to {
		middle := (from + to) / 2
		if x.high.Compare(int(x.highest[middle]), points, row) < 0 {
			break
		}
		found = x.around(found, points, row, from, middle)
		candidate := int(x.byLow[middle])
		if x.low.Compare(candidate, points, row) > 0 {
			break
		}
		if x.high.Compare(candidate, points, row) >= 0 {
			found = append(found, x.values[candidate])
		}
		from = middle + 1
	}
	return found
}
