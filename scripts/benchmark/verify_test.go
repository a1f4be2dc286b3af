package main

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type files = map[string]string

func output(t *testing.T, content files) string {
	tree := fstest.MapFS{}
	for name, text := range content {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(filepath.Join(dir, "out"), tree))
	return dir
}

func TestVerify(t *testing.T) {
	const a, b, c = "1\tEV1\ta\n", "2\tEV1\tb\n", "1\tEV2\tc\n"
	peer := output(t, files{"x.tsv": a + b + c})
	for name, test := range map[string]struct {
		verify func(ours, peer string) error
		ours   files
		want   string
	}{
		"equal":            {sameFiles, files{"x-r-00000": a + b + c, "_SUCCESS": "x"}, ""},
		"lost line":        {sameRows, files{"x-r-00000": a + b}, "x has 2 lines, and the peer's has 3"},
		"wrong line":       {sameRows, files{"x-r-00000": a + a + c}, "x has other lines than the peer's"},
		"extra output":     {sameRows, files{"x-r-00000": a + b + c, "y-r-00000": a}, "y has 1 lines, and the peer's has 0"},
		"wrong order":      {sameFiles, files{"x-r-00000": b + a + c}, "x has the peer's lines in another order"},
		"partitions":       {sameRows, files{"x-r-00000": c, "x-r-00001": a + b}, ""},
		"order in one id":  {sameEvidence, files{"x-r-00000": b + a + c}, ""},
		"order across ids": {sameEvidence, files{"x-r-00000": c + a + b}, "x has the peer's lines in another order"},
	} {
		if err := test.verify(output(t, test.ours), peer); test.want == "" {
			assert.NoError(t, err, name)
		} else {
			assert.EqualError(t, err, test.want, name)
		}
	}
}

func TestTwoEmptyOutputsProveNothing(t *testing.T) {
	empty := output(t, files{"x.tsv": ""})
	assert.ErrorContains(t, sameFiles(empty, empty), "no rows")
}
