package mr_test

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/switchyard/switchyard/lib/mr"
)

// fieldsJob emits the two texts and two numbers of each line as a pair's key, sort and
// value fields, and lists the pairs of each key that the first input has.
func fieldsJob(inBlocks bool) *mr.Job {
	out := mr.NewOutput("pairs", "key", "number:int", "sort", "input:int", "total:int")
	job := &mr.Job{
		Inputs:  []mr.Input{{Files: "a", Required: true}, {Files: "b"}},
		Outputs: []*mr.Output{out},
		Combine: mr.Sum,
		Map: func(m *mr.Mapper, line []byte) error {
			f := bytes.Split(line, []byte{'\t'})
			m.Key(f[0]).Int(m.Int(f[3])).KeyInt(m.Int(f[1])).SortInt(int64(m.Input())).Sort(f[2]).Int(1).Emit()
			return nil
		},
		Reduce: func(g *mr.Group) error {
			sums, order := map[string]int64{}, []string(nil)
			for v := range g.Values() {
				id := fmt.Sprint(v.Sort().Int(0), " ") + string(v.Sort().Bytes(1))
				if _, seen := sums[id]; !seen {
					order = append(order, id)
				}
				sums[id] += v.Int(0) + v.Int(1)
			}
			for i := 0; i < len(order) && order[0][0] == '0'; i++ {
				g.Row(out).Bytes(g.Key(0)).Int(g.Keys().Int(1)).Text(order[i][2:]).Text(order[i][:1]).Int(sums[order[i]]).Emit()
			}
			return nil
		},
	}
	if inBlocks {
		job.MapBlock = func(m *mr.Mapper, lines []byte) error {
			var keys, sorts [][]byte
			var numbers, values, inputs, ones []int64
			for line := range bytes.Lines(lines) {
				f := bytes.SplitN(line[:len(line)-1], []byte{'\t'}, 4)
				keys, sorts = append(keys, line[:len(f[0])]), append(sorts, f[2])
				numbers, values = append(numbers, m.Int(f[1])), append(values, m.Int(f[3]))
				inputs, ones = append(inputs, int64(m.Input())), append(ones, 1)
			}
			m.Pairs(len(keys)).Key(keys).Int(values).KeyInt(numbers).SortInt(inputs).Sort(sorts).Int(ones).Emit()
			m.Mapped(len(keys), 0)
			return nil
		}
	}
	return job
}

func TestPairsAgreeWithPair(t *testing.T) {
	for seed := range uint64(12) {
		r, dir := rand.New(rand.NewPCG(seed, 0)), t.TempDir()
		text := func() string {
			return strings.Repeat([]string{"a", "b", "é", "\x00", "xy\x00"}[r.IntN(1+int(seed%5))], r.IntN(1+r.IntN(2<<(seed%8))))
		}
		for _, name := range []string{"a", "b"} {
			var file strings.Builder
			for range 3000 {
				fmt.Fprintf(&file, "%s\t%d\t%s\t%d\n", text(), (r.Int64N(5)-2)<<(6*r.IntN(1+int(seed%11))), text(), r.IntN(100)-50)
			}
			require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(file.String()), 0o600))
		}
		run := func(job *mr.Job) string {
			out := filepath.Join(t.TempDir(), "out")
			require.NoError(t, job.Run(t.Context(), nil, io.Discard, io.Discard,
				"local", "-input", dir, "-output", out, "-D", "mapreduce.input.fileinputformat.split.maxsize=9000"))
			rows, err := os.ReadFile(filepath.Join(out, "pairs-r-00000"))
			require.NoError(t, err)
			return string(rows)
		}
		require.Equal(t, run(fieldsJob(false)), run(fieldsJob(true)), "seed %d", seed)
	}
}

func TestMisusedPairsFailTheJob(t *testing.T) {
	one := []int64{1}
	for want, misuse := range map[string]func(m *mr.Mapper){
		"2 pairs were given 1 fields":       func(m *mr.Mapper) { m.Pairs(2).KeyInt(one).Emit() },
		"never emitted":                     func(m *mr.Mapper) { m.Pairs(1).KeyInt(one) },
		"key fields before its sort fields": func(m *mr.Mapper) { m.Pairs(1).SortInt(one).KeyInt(one).Emit() },
		"one Emit":                          func(m *mr.Mapper) { p := m.Pairs(1).KeyInt(one); p.Emit(); p.Emit() },
		"255 fields at most": func(m *mr.Mapper) {
			p := m.Pairs(1).KeyInt(one)
			for range 256 {
				p.Int(one)
			}
			p.Emit()
		},
	} {
		job := sumJob()
		job.MapBlock = func(m *mr.Mapper, _ []byte) error { misuse(m); return nil }
		_, _, err := runLocal(t, job, "a\t1\n")
		require.ErrorContains(t, err, want)
	}
}
