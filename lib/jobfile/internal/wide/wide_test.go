package wide

import (
	"math"
	"math/big"
	"testing"

	"github.com/stretchr/testify/require"
)

// FuzzArithmetic checks sums, means, comparisons and spelling against math/big.
func FuzzArithmetic(f *testing.F) {
	edges := []int64{0, 1, -1, 5, -5, math.MaxInt64, math.MinInt64}
	for i, a := range edges {
		for _, b := range edges {
			f.Add(a, b, uint32(i*i), uint8(i*3))
			f.Add(a, b, uint32(19999), uint8(0))
		}
	}
	f.Fuzz(func(t *testing.T, a, b int64, others uint32, places uint8) {
		scale, count := int(places%23), int64(others)+1
		unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
		sum, want := Of(a).Add(Of(b)), new(big.Rat).SetFrac(new(big.Int).Add(big.NewInt(a), big.NewInt(b)), unit)
		require.Equal(t, "x"+want.FloatString(scale), string(sum.Append([]byte("x"), scale)))
		require.Equal(t, want.Cmp(big.NewRat(b, 1)), Compare(sum, scale, Of(b), 0))

		rounded, _ := new(big.Rat).SetString(want.Quo(want, big.NewRat(count, 1)).FloatString(scale + 4))
		require.Equal(t, rounded.FloatString(scale+4), string(Mean(sum, count, 4).Append(nil, scale+4)))
	})
}
