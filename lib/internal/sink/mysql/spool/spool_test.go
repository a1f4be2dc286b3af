package spool

import (
	"bytes"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestStreamsComeBackWholeWithinTheBudget(t *testing.T) {
	const memory, chunkSize, longestRow = 4000, 300, 400
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	random := rand.New(rand.NewPCG(1, 1))
	s := New(memory, chunkSize)
	defer s.Close()
	want := make([][]byte, 40)
	for range want {
		s.NewStream()
	}
	for range 2000 {
		i := random.IntN(len(want))
		row := append(bytes.Repeat([]byte{byte('a' + random.IntN(26))}, random.IntN(longestRow)), '\n')
		require.NoError(t, s.streams[i].Add(row))
		want[i] = append(want[i], row...)
		require.LessOrEqual(t, s.held+s.open, int64(memory))
	}
	require.NoError(t, s.Flush())

	names, err := os.ReadDir(temp)
	require.NoError(t, err)
	assert.Empty(t, names, "the file must have no name")
	for i, stream := range s.streams {
		var got []byte
		for n := range stream.Chunks() {
			start := len(got)
			got, err = stream.Read(got, n)
			require.NoError(t, err)
			chunk := got[start:]
			assert.True(t, bytes.HasSuffix(chunk, []byte("\n")))
			assert.True(t, len(chunk) <= chunkSize || bytes.Count(chunk, []byte("\n")) == 1)
		}
		assert.Equal(t, want[i], got)
	}
}

func TestAFileThatCannotBeMadeIsAnError(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir()+"/missing")
	assert.ErrorContains(t, New(2, 10).NewStream().Add([]byte("row\n")), "temporary file")
}
