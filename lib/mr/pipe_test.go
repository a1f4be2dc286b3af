package mr_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// manyKeys returns lines for sumJob that fill 24 MB several times.
func manyKeys() (lines string, keys int) {
	const count = 400_000
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, "%0100d\t1\n", i*7919%(count/2))
	}
	return text.String(), count / 2
}

func TestAMapperLosesNothingWhileItPrints(t *testing.T) {
	lines, keys := manyKeys()
	for _, memory := range []string{"1M", "24M"} {
		var pairs, rows bytes.Buffer
		require.NoError(t, sumJob().Run(t.Context(), strings.NewReader(lines), &pairs, io.Discard, "mapper", "-memory", memory))
		require.NoError(t, sumJob().Run(t.Context(), &pairs, &rows, io.Discard, "reducer"))
		require.Equal(t, keys, bytes.Count(rows.Bytes(), []byte("\n")))
		require.Equal(t, keys, bytes.Count(rows.Bytes(), []byte("\t2\n")))
	}
}

// A failsOnce fails the one write that passes its limit.
type failsOnce struct {
	bytes.Buffer
	limit int
}

var errWrite = errors.New("the disk hiccupped")

func (w *failsOnce) Write(p []byte) (int, error) {
	if w.limit > 0 && w.Len()+len(p) > w.limit {
		w.limit = 0
		return 0, errWrite
	}
	return w.Buffer.Write(p)
}

func TestAMapperThatFailsToPrintNeverEnds(t *testing.T) {
	lines, _ := manyKeys()
	for _, limit := range []int{1 << 10, 20 << 20} {
		pairs := &failsOnce{limit: limit}
		require.ErrorIs(t, sumJob().Run(t.Context(), strings.NewReader(lines), pairs, io.Discard, "mapper", "-memory", "24M"), errWrite)
		require.NotContains(t, pairs.String(), "end mapper")
	}
}
