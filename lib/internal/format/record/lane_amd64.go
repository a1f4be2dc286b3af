package record

import "github.com/switchyard/switchyard/lib/internal/base/swar"

func init() {
	if swar.HasAVX512 {
		vectorNumbers, vectorTimes = numbersAVX512, timesAVX512
	}
}

//go:noescape
func numbersAVX512(out []int64, rows []row, lines, starts []byte, gap int, shape numberShape) (converted int)

//go:noescape
func timesAVX512(out []int64, rows []row, lines, starts []byte, gap int) (converted int)
