package wire

import (
	"bytes"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/switchyard/switchyard/lib/internal/engine/tuple"
	"github.com/switchyard/switchyard/lib/internal/hadoop/streaming"
)

type pair struct{ key, value string }

func build(add func(*tuple.Builder)) pair {
	var b tuple.Builder
	add(&b)
	return pair{string(b.Key), string(b.Value())}
}

func decodeAll(lines []byte) (pairs []pair, err error) {
	var d Decoder
	for line := range bytes.Lines(lines) {
		err := d.Decode(bytes.TrimSuffix(line, []byte("\n")), func(key, value []byte) {
			pairs = append(pairs, pair{string(key), string(value)})
		})
		if err != nil {
			return nil, err
		}
	}
	return pairs, nil
}

func encodeAll(pairs []pair) []byte {
	var lines bytes.Buffer
	e := NewEncoder(&lines, []string{"pairs\t"}, 1<<20)
	for _, p := range pairs {
		e.Add([]byte(p.key), []byte(p.value))
	}
	_ = e.Close() // a Buffer does not fail
	return lines.Bytes()
}

func TestPairsShareLinesOnceTheyAreMany(t *testing.T) {
	var pairs []pair
	for _, day := range []int64{20180305, 20180306} {
		pairs = append(pairs, build(func(b *tuple.Builder) {
			b.KeyText([]byte("13800000001"))
			b.Divide()
			b.KeyInt(day)
			b.ValueInt(20)
			b.ValueInt(1)
		}))
	}
	require.Equal(t, "pairs\t13800000001\t#20180305=#20|#1;\npairs\t13800000001\t#20180306=#20|#1;\n", string(encodeAll(pairs)))
	require.Less(t, bytes.Count(encodeAll(slices.Repeat(pairs, 50_000)), []byte{'\n'}), 3000)
}

func addRandomFields(r *rand.Rand, b *tuple.Builder, inValue bool) {
	const awkward = "\x00\x01\t\n\r\\|;=#Nex \xff7"
	for range r.IntN(4) {
		n := []int64{0, -1, 42, math.MaxInt64, math.MinInt64}[r.IntN(5)]
		text := make([]byte, r.IntN(3)*r.IntN(10))
		for i := range text {
			text[i] = awkward[r.IntN(len(awkward))]
		}
		switch kind := r.IntN(4); {
		case kind == 0 && inValue:
			b.ValueNull()
		case kind == 0:
			b.KeyNull()
		case kind == 1 && inValue:
			b.ValueInt(n)
		case kind == 1:
			b.KeyInt(n)
		case inValue:
			b.ValueText(text)
		default:
			b.KeyText(text)
		}
	}
}

func TestAnyPairSurvivesAsText(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	var pairs []pair
	for range 20_000 {
		pairs = append(pairs, build(func(b *tuple.Builder) {
			if addRandomFields(r, b, false); r.IntN(2) == 0 {
				b.Divide()
				addRandomFields(r, b, false)
			}
			addRandomFields(r, b, true)
		}))
	}
	lines := encodeAll(pairs)
	for _, forbidden := range []string{"\r", "\x00", "\n\xff", "\n#s"} {
		require.False(t, bytes.Contains(lines, []byte(forbidden)), "%q", forbidden)
	}
	got, err := decodeAll(lines)
	require.NoError(t, err)
	require.Equal(t, pairs, got)

	// Forwarded, each pair must be in a line of the partition that localrun gives it.
	var forwarded bytes.Buffer
	keys := []string{"pair0\t", "pair1\t", "pair2\t"}
	e := NewEncoder(&forwarded, keys, 1<<10)
	for line := range bytes.Lines(lines) {
		e.Forward(line[:len(line)-1])
	}
	require.NoError(t, e.Close())
	counts := map[pair]int{}
	for line := range bytes.Lines(forwarded.Bytes()) {
		some, err := decodeAll(line)
		require.NoError(t, err)
		for _, p := range some {
			require.Equal(t, keys[streaming.HashPartition(AppendKey(nil, []byte(p.key)), len(keys))], string(line[:len(keys[0])]))
			counts[p]++
		}
	}
	for _, p := range pairs {
		counts[p]--
	}
	require.Empty(t, slices.DeleteFunc(slices.Collect(maps.Values(counts)), func(n int) bool { return n == 0 }))
}

func TestOtherLinesAreRefused(t *testing.T) {
	lines := []string{"no tab", "other\tk=v;"}
	for _, pairs := range []string{"", "k;", "k=v", "k=#;", "k=#1x;", "k=a|;", "k=|a;", "k=a||b;", "k=\\", "k=\\q;", "k=\\x4;", "a=b=c;", "a\t#1\tc=v;", "k=v;;"} {
		lines = append(lines, "pairs\t"+pairs)
	}
	for _, line := range lines {
		_, err := decodeAll([]byte(line))
		require.ErrorIs(t, err, ErrMalformed, line)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add("pairs\ta|#1\t\\N|\\e=#2|b\\x7cc;#-3=;")
	f.Fuzz(func(t *testing.T, lines string) {
		if pairs, err := decodeAll([]byte(lines)); err == nil {
			again, err := decodeAll(encodeAll(pairs))
			require.NoError(t, err)
			require.Equal(t, pairs, again)
		}
	})
}

func TestEverySpecialByteIsFoundWhereverItStands(t *testing.T) {
	for size := 1; size < 20; size++ {
		for at := range size {
			for c := range 256 {
				text := bytes.Repeat([]byte("\ta\xff"), size)[:size]
				text[at] = byte(c)
				want := size
				if c <= '\r' && c != '\t' || bytes.IndexByte([]byte(`\|=;`), byte(c)) >= 0 {
					want = at
				}
				require.Equal(t, want, indexSpecial(text, '\t'), "%q", text)
			}
		}
	}
}

func TestEveryKernelFindsTheSameSpecialByte(t *testing.T) {
	for size := range 131 {
		for c := range 256 {
			for _, spared := range []byte{inGroup.spared(), inValue.spared()} {
				text, want := bytes.Repeat([]byte{"a\xfc"[size%2]}, size), size
				if at := size - 1 - c%3; at >= 0 {
					if text[at] = byte(c); isSpecial(byte(c)) && byte(c) != spared {
						want = at
					}
				}
				if got := [2]int{indexSpecial(text, spared), indexSpecialPortable(text, spared)}; got != [2]int{want, want} {
					require.Fail(t, "wrong index", "%q: %v", text, got)
				}
			}
		}
	}
}
