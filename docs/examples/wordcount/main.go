// Wordcount counts the words of its input.
package main

import "github.com/switchyard/switchyard/lib/mr"

var counts = mr.NewOutput("counts", "word", "n:int").Keyed(1, mr.Upsert)

var wordCount = mr.Job{
	Outputs: []*mr.Output{counts},
	Map: func(m *mr.Mapper, line []byte) error {
		for word := range mr.Words(line) {
			m.Key(word).Int(1).Emit()
		}
		return nil
	},
	Combine: mr.Sum,
	Reduce: func(g *mr.Group) error {
		var n int64
		for v := range g.Values() {
			n += v.Int(0)
		}
		g.Row(counts).Bytes(g.Key(0)).Int(n).Emit()
		return nil
	},
}

func main() { mr.Main(&wordCount) }
