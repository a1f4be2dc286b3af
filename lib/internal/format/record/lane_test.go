package record

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/switchyard/switchyard/lib/internal/column"
)

// Each file has good rows up to some point, so that a kernel meets a fault in each of its places.
func TestVectorKernelsAgreeWithTheLoopsAndTheGeneralParser(t *testing.T) {
	kernel := convertVectors
	defer func() { convertVectors = kernel }()
	r := rand.New(rand.NewPCG(3, 4))
	for round := range 9000 {
		typ, mark := column.Type{Kind: column.Decimal, Scale: 1 + r.IntN(7)}, ".,"[r.IntN(2)]
		value := func() string {
			return fmt.Sprintf("%d%c%0*d", r.Int64N(1<<r.IntN(40)), mark, typ.Scale, r.Int64N(column.Pow10[typ.Scale]))
		}
		switch round % 3 {
		case 0:
			typ, value = column.Type{Kind: column.Int}, func() string { return fmt.Sprint(r.Int64N(1 << r.IntN(55))) }
		case 1:
			typ, value = column.Type{Kind: column.Time}, func() string {
				edge := r.IntN(12) / 11
				return fmt.Sprintf("%04d-%02d-%02d%c%02d:%02d:%02d", r.IntN(10000)*(1-edge*r.IntN(2)), 1-edge+r.IntN(12+2*edge),
					1+r.IntN(28)+edge*(r.IntN(2)*r.IntN(9)-1), " T"[r.IntN(2)], r.IntN(24+2*edge), r.IntN(60+2*edge), r.IntN(60+2*edge))
			}
		}
		lines := []string{"x\t" + value()}
		for range r.IntN(40) {
			text := []byte(value())
			if r.IntN(20) == 0 {
				text[r.IntN(len(text))] = "0123456789/:-+.,T \t\x00\xb0"[r.IntN(21)]
			}
			lines = append(lines, "x\t"+string(text))
		}
		format := &Format{Width: 2, Delimiter: "\t", DecimalMark: mark, Tolerant: true, Columns: []Column{{Field: 1, Type: typ}}}
		if r.IntN(5) == 0 {
			format.Nulls = []string{lines[len(lines)-1][2:]}
		}
		file := strings.Join(lines, "\n")
		want := describeLines(format, file, 0, false)
		require.Len(t, want, len(lines))
		convertVectors = kernel
		require.Equal(t, want, describeLines(format, file, 0, true), "%q", file)
		convertVectors = nil
		require.Equal(t, want, describeLines(format, file, 0, true), "%q", file)
	}
}

func TestADelimiterCannotCutACharacterUnnoticed(t *testing.T) {
	format := &Format{Width: 2, Delimiter: "\xa7", Tolerant: true, Columns: []Column{{}}}
	const file = "a§b\nc§d\ne§f"
	got := describeLines(format, file, 0, true)
	require.Equal(t, describeLines(format, file, 0, false), got)
	require.Contains(t, got[2], "not UTF-8")
}
