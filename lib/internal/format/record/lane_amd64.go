package record

import (
	"github.com/switchyard/switchyard/lib/internal/base/swar"
	"github.com/switchyard/switchyard/lib/internal/column"
)

func init() {
	if swar.HasAVX512 {
		convertVectors = convertAVX512
	}
}

func convertAVX512(l lane, lines, starts []byte) int {
	out := l.Ints[:fieldsAVX512(l.Ints[:len(l.rows)], l.rows, starts, l.gap)]
	if l.Kind == column.Time {
		return timesAVX512(out, lines)
	}
	return numbersAVX512(out, lines, l.numberShape())
}

//go:noescape
func fieldsAVX512(out []int64, rows []row, starts []byte, gap int) (found int)

//go:noescape
func numbersAVX512(out []int64, lines []byte, shape numberShape) (converted int)

//go:noescape
func timesAVX512(out []int64, lines []byte) (converted int)
