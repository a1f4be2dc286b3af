package swar

import "golang.org/x/sys/cpu"

// HasAVX512 means that the processor has every extension that this project's widest kernels use.
var HasAVX512 = cpu.X86.HasAVX512BW && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL && cpu.X86.HasAVX512VBMI && cpu.X86.HasAVX512VBMI2 && cpu.X86.HasBMI2

func init() {
	if cpu.X86.HasAVX2 {
		maskEither = maskEitherAVX2
	}
	if HasAVX512 {
		listBits = listBitsAVX512
	}
}

//go:noescape
func maskEitherAVX2(mask, text []byte, a, b byte) (ascii bool)

//go:noescape
func listBitsAVX512(list, mask []byte) (count int)
