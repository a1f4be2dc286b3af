package spool

import (
	"bytes"
	"fmt"
	"iter"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestStreamsComeBackWholeWithinTheBudget(t *testing.T) {
	const memory, chunkSize, longestRow = 4000, 300, 400
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	random := rand.New(rand.NewPCG(1, 1))
	s := New(memory)
	s.ChunkSize = chunkSize
	defer s.Close()
	want := make([][]byte, 40)
	for range want {
		s.NewStream()
	}
	for range 2000 {
		i := random.IntN(len(want))
		var rows []byte
		for range random.IntN(5) {
			rows = append(append(rows, bytes.Repeat([]byte{byte('a' + random.IntN(26))}, random.IntN(longestRow))...), '\n')
		}
		require.NoError(t, s.streams[i].Add(rows))
		want[i] = append(want[i], rows...)
		require.LessOrEqual(t, s.held+s.open, int64(memory))
	}
	require.NoError(t, s.Flush())

	names, err := os.ReadDir(temp)
	require.NoError(t, err)
	assert.Empty(t, names, "the file must have no name")
	for i, stream := range s.streams {
		var got []byte
		for chunk, err := range stream.All {
			require.NoError(t, err)
			got = append(got, chunk...)
			assert.True(t, bytes.HasSuffix(chunk, []byte("\n")))
			assert.True(t, len(chunk) <= chunkSize || bytes.Count(chunk, []byte("\n")) == 1)
		}
		assert.Equal(t, want[i], got)
	}
}

func TestAFileThatCannotBeMadeIsAnError(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir()+"/missing")
	assert.ErrorContains(t, New(2).NewStream().Add([]byte("row\n")), "temporary file")
}

func TestInterleaveKeepsEveryRowOfAnyNumberOfSources(t *testing.T) {
	for _, count := range []int{0, 1, 5, 2*fanIn + 1} {
		s := New(1 << 20)
		s.ChunkSize = 20
		var sources []iter.Seq2[[]byte, error]
		for range count {
			sources = append(sources, s.NewStream().All)
		}
		random := rand.New(rand.NewPCG(1, 1))
		var want, got []string
		for i := range 4 * count {
			want = append(want, fmt.Sprintf("%04d\n", i))
			require.NoError(t, s.streams[random.IntN(count)].Add([]byte(want[i])))
		}
		require.NoError(t, s.Flush())
		for chunk, err := range Interleave(sources) {
			require.NoError(t, err)
			got = slices.AppendSeq(got, strings.Lines(string(chunk)))
		}
		if count > fanIn {
			slices.Sort(got)
		}
		assert.Equal(t, want, got)
	}
}
