package tuple

import (
	"bytes"
	"cmp"
	"math"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzKeysSortAsTheirFields(f *testing.F) {
	numbers := []int64{math.MinInt64, -1 << 56, -257, -256, -255, -129, -128, -2, -1, 0, 1, 255, 256, 1 << 56, math.MaxInt64}
	texts := []string{"", "\x00", "\x00\x00", "\x01", "\x02", "a", "a\x00", "a\x01b", "a longer text\x00 here", "\xff"}
	for i, a := range numbers {
		for j, b := range numbers {
			f.Add(texts[i%len(texts)], a, texts[(i+j/8*j)%len(texts)], b)
		}
	}
	f.Fuzz(func(t *testing.T, textA string, a int64, textB string, b int64) {
		keyA := AppendKeyInt(AppendKeyText(nil, []byte(textA)), a)
		keyB := AppendKeyInt(AppendKeyText(nil, []byte(textB)), b)
		require.Equal(t, cmp.Or(cmp.Compare(textA, textB), cmp.Compare(a, b)), bytes.Compare(keyA, keyB))
		require.Negative(t, bytes.Compare(AppendNull(nil), AppendKeyInt(nil, a)))

		var field Field
		original := bytes.Clone(keyA)
		n := Decode(&field, keyA)
		require.Equal(t, textA, string(field.Text))
		require.Len(t, keyA, n+Decode(&field, keyA[n:]))
		require.Equal(t, a, field.Int)
		require.Equal(t, original, keyA)
	})
}

func TestAGroupEndsAtTheDivider(t *testing.T) {
	group := AppendKeyInt(nil, Divider)
	sorted := AppendKeyInt(append(bytes.Clone(group), Divider), 7)
	longer := AppendNull(bytes.Clone(group))
	require.Len(t, group, GroupSize(sorted))
	require.True(t, InGroup(group, group))
	require.True(t, InGroup(sorted, group))
	require.False(t, InGroup(longer, group))
	require.Negative(t, bytes.Compare(sorted, longer))
}
