package shuffle

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/switchyard/switchyard/lib/internal/base/swar"
)

type pair struct {
	partition  int
	key, value string
}

var keyShapes = map[string]func(r *rand.Rand) string{
	"digits":   func(r *rand.Rand) string { return fmt.Sprint(13_000_000_000 + r.IntN(3000)*7919) },
	"one key":  func(*rand.Rand) string { return "same" },
	"prefixes": func(r *rand.Rand) string { return strings.Repeat("\x00", r.IntN(40)) },
	"sparse":   func(r *rand.Rand) string { return fmt.Sprintf("%0*b", 30+r.IntN(2)*230, r.IntN(1<<r.IntN(30))) },
	"long":     func(r *rand.Rand) string { return strings.Repeat("ab", 70) + fmt.Sprint(r.IntN(2000)) },
	"bytes": func(r *rand.Rand) string {
		key := make([]byte, r.IntN(20))
		for i := range key {
			key[i] = "\x00\x01az\x80\xff"[r.IntN(6)]
		}
		return string(key)
	},
}

func byChecksum(n int) func(key, _ []byte) int {
	return func(key, _ []byte) int { return int(crc32.ChecksumIEEE(key)) % n }
}

func readAll(t *testing.T, s *Shuffle, workers int) (all []pair, spans int) {
	t.Helper()
	for partition := range s.Partitions {
		require.NoError(t, s.Read(t.Context(), partition, workers, func(_ int, span *Span) error {
			var own []pair
			for span.Next() {
				own = append(own, pair{partition, string(span.Key()), string(span.Value())})
			}
			err := span.AwaitTurn()
			all, spans = append(all, own...), spans+1
			return err
		}))
	}
	return all, spans
}

func TestMatchesAStableSort(t *testing.T) {
	for name, newKey := range keyShapes {
		for _, memory := range []int64{1, 1 << 20, 64 << 20} {
			for _, partitions := range []int{1, 3} {
				t.Run(fmt.Sprint(name, " ", memory, " ", partitions), func(t *testing.T) {
					r := rand.New(rand.NewPCG(uint64(memory), uint64(partitions)))
					s := New(Config{Memory: memory, Writers: 2, Partitions: partitions, Partition: byChecksum(partitions)})
					defer func() { require.NoError(t, s.Close()) }()
					var want []pair
					for range 3 {
						w := s.NewWriter()
						for range 8000 {
							p := pair{key: newKey(r), value: fmt.Sprint(len(want))}
							if r.IntN(2000) == 0 {
								p.value += strings.Repeat("x", r.IntN(40_000))
							}
							p.partition = s.Partition([]byte(p.key), nil)
							w.Add([]byte(p.key), []byte(p.value))
							want = append(want, p)
						}
						require.NoError(t, w.Close())
					}
					slices.SortStableFunc(want, func(a, b pair) int {
						return cmp.Or(cmp.Compare(a.partition, b.partition), cmp.Compare(a.key, b.key))
					})
					got, _ := readAll(t, s, 3)
					require.True(t, slices.Equal(want, got))
					if memory != 1<<20 {
						require.Equal(t, memory == 1, s.Spilled() > 0)
					}
				})
			}
		}
	}
}

func filled(t *testing.T, config Config) *Shuffle {
	t.Helper()
	s := New(config)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	w := s.NewWriter()
	for i := range 200_000 {
		w.Add(fmt.Appendf(nil, "%02d/%d", i%50, i), []byte("some value"))
	}
	require.NoError(t, w.Close())
	return s
}

func TestAGroupStaysInOneSpan(t *testing.T) {
	s := filled(t, Config{Memory: 4 << 20, Group: func(key []byte) int { return bytes.IndexByte(key, '/') }})
	spanOf := map[string]int{}
	spans, size := 0, int64(0)
	require.NoError(t, s.Read(t.Context(), 0, 4, func(_ int, span *Span) error {
		if err := span.AwaitTurn(); err != nil {
			return err
		}
		spans, size = spans+1, size+span.Size()
		for span.Next() {
			group := string(span.Key()[:2])
			if spanOf[group] = cmp.Or(spanOf[group], spans); spanOf[group] != spans {
				return errors.New("group " + group + " was cut")
			}
		}
		return nil
	}))
	require.Greater(t, spans, 5)
	require.Len(t, spanOf, 50)
	require.Equal(t, s.Size(), size)
}

func TestReadingOnceFreesNothingThatIsStillNeeded(t *testing.T) {
	s := New(Config{Memory: 256 << 20, Partitions: 2, Partition: byChecksum(2), ReadOnce: true})
	w := s.NewWriter()
	const count = 30_000
	value := bytes.Repeat([]byte("v"), 1000)
	for i := range count {
		w.Add(fmt.Appendf(nil, "%d", i*7919%count), value)
	}
	require.NoError(t, w.Close())
	pairs, spans := readAll(t, s, 4)
	require.Greater(t, spans, 10)
	require.Len(t, pairs, count)
	require.False(t, slices.ContainsFunc(pairs, func(p pair) bool { return p.value != string(value) }))
	require.NoError(t, s.Close())
}

func TestAnErrorEndsEverySpan(t *testing.T) {
	s := filled(t, Config{Memory: 4 << 20})
	failure := errors.New("disk full")
	require.ErrorIs(t, s.Read(t.Context(), 0, 4, func(_ int, span *Span) error {
		if span.Next() && span.Key()[0] == '2' {
			return failure
		}
		return span.AwaitTurn()
	}), failure)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	require.ErrorIs(t, s.Read(ctx, 0, 4, func(int, *Span) error { return nil }), context.Canceled)
}

func TestDiscardTakesRecordsBack(t *testing.T) {
	s := New(Config{Memory: 1})
	kept, failed := s.NewWriter(), s.NewWriter()
	kept.Add([]byte("k"), []byte("v"))
	for range 10_000 {
		failed.Add([]byte("lost"), nil)
	}
	failed.Discard()
	require.NoError(t, kept.Close())
	got, _ := readAll(t, s, 1)
	require.Equal(t, []pair{{0, "k", "v"}}, got)
	require.NoError(t, s.Close())
}

func TestSpillsHaveNoNameAndTheirFailureIsReported(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	require.Positive(t, filled(t, Config{Memory: 1 << 20}).Spilled())
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Empty(t, left)

	t.Setenv("TMPDIR", dir+"/missing")
	w := New(Config{Memory: 1}).NewWriter()
	for range 10_000 {
		w.Add([]byte("key"), nil)
	}
	require.ErrorContains(t, w.Close(), "TMPDIR")
}

func TestEveryKernelPacksTheSamePrefixes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for round := range 2000 {
		var p packer
		var entries []entry
		records := make([]byte, 0, 8<<10)
		for range 20 {
			key := make([]byte, []int{round % 40, r.IntN(40), 300}[r.IntN(1+round%3)])
			for i := range key {
				key[i] = byte(r.IntN(1<<(round%9)) * r.IntN(2))
			}
			entries, records = append(entries, entry{at: uint32(len(records))}), appendRecord(records, key, nil)
			p.see(swar.Start(records[len(records)-len(key):]), len(key))
		}
		p.plan(round % 5)
		portable := slices.Clone(entries)
		pack(&p, entries, records)
		packPortable(&p, portable, records)
		require.Equal(t, portable, entries)
	}
}
