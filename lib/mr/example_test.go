package mr_test

import (
	"context"
	"fmt"
	"time"

	"github.com/switchyard/switchyard/lib/mr"
	"github.com/switchyard/switchyard/lib/mr/mrtest"
)

// show runs a job on some lines and prints its rows. A real program calls mr.Main instead.
func show(job *mr.Job, lines ...string) {
	rows, err := mrtest.Case{Inputs: map[string][]string{"": lines}}.Run(context.Background(), job)
	if err != nil {
		fmt.Println(err)
	}
	for _, out := range job.Outputs {
		for _, row := range rows[out.Name] {
			fmt.Printf("%s: %s\n", out.Name, row)
		}
	}
}

func Example_wordCount() {
	counts := mr.NewOutput("counts", "word", "n:int")
	job := &mr.Job{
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
	show(job, "to be or", "not to be")
	// Output:
	// counts: be	2
	// counts: not	1
	// counts: or	1
	// counts: to	2
}

// A secondary sort hands Reduce each user's hits in order of time, so it can
// cut them into sessions as they stream by. With -mysql the two outputs fill
// two tables in one transaction.
func Example_sessions() {
	const pause = 30 * 60
	sessions := mr.NewOutput("sessions", "user", "start:time", "seconds:int", "hits:int").Keyed(2, mr.Upsert)
	users := mr.NewOutput("users", "user", "sessions:int").Keyed(1, mr.Upsert)
	job := &mr.Job{
		Outputs: []*mr.Output{sessions, users},
		Map: func(m *mr.Mapper, line []byte) error {
			var f [3][]byte // time, user, page
			if !mr.Split(f[:], line, '\t') {
				return m.Skip("want 3 fields")
			}
			m.Key(f[1]).SortInt(m.Time(f[0]).Unix()).Emit()
			return nil
		},
		Reduce: func(g *mr.Group) error {
			var start, last, hits, count int64
			endSession := func() {
				g.Row(sessions).Bytes(g.Key(0)).Time(time.Unix(start, 0).UTC()).Int(last - start).Int(hits).Emit()
				hits, count = 0, count+1
			}
			for v := range g.Values() {
				at := v.Sort().Int(0)
				if hits > 0 && at-last > pause {
					endSession()
				}
				if hits == 0 {
					start = at
				}
				last, hits = at, hits+1
			}
			endSession()
			g.Row(users).Bytes(g.Key(0)).Int(count).Emit()
			return nil
		},
	}
	show(job,
		"2018-03-05 12:00:00\tann\t/cart",
		"2018-03-05 09:10:00\tann\t/shoes",
		"2018-03-05 09:05:00\tbo\t/",
		"2018-03-05 09:00:00\tann\t/")
	// Output:
	// sessions: ann	2018-03-05 09:00:00	600	2
	// sessions: ann	2018-03-05 12:00:00	0	1
	// sessions: bo	2018-03-05 09:05:00	0	1
	// users: ann	2
	// users: bo	1
}
