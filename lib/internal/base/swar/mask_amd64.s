#include "textflag.h"

// func maskEitherAVX2(mask, text []byte, a, b byte) (ascii bool)
TEXT ·maskEitherAVX2(SB), NOSPLIT, $0-57
	MOVQ         mask_base+0(FP), DI
	MOVQ         mask_len+8(FP), CX
	MOVQ         text_base+24(FP), SI
	VPBROADCASTB a+48(FP), Y0
	VPBROADCASTB b+49(FP), Y1
	VPXOR        Y2, Y2, Y2           // all of text, ORed together
	XORQ         AX, AX
	JMP          test

next:
	VMOVDQU   (SI)(AX*8), Y3
	VPOR      Y3, Y2, Y2
	VPCMPEQB  Y3, Y0, Y4
	VPCMPEQB  Y3, Y1, Y5
	VPOR      Y4, Y5, Y4
	VPMOVMSKB Y4, DX
	MOVL      DX, (DI)(AX*1)
	ADDQ      $4, AX

test:
	CMPQ      AX, CX
	JB        next
	VPMOVMSKB Y2, DX
	TESTL     DX, DX
	SETEQ     ascii+56(FP)
	VZEROUPPER
	RET

// The numbers 1 to 64.
DATA positions<>+0(SB)/8, $0x0807060504030201
DATA positions<>+8(SB)/8, $0x100f0e0d0c0b0a09
DATA positions<>+16(SB)/8, $0x1817161514131211
DATA positions<>+24(SB)/8, $0x201f1e1d1c1b1a19
DATA positions<>+32(SB)/8, $0x2827262524232221
DATA positions<>+40(SB)/8, $0x302f2e2d2c2b2a29
DATA positions<>+48(SB)/8, $0x3837363534333231
DATA positions<>+56(SB)/8, $0x403f3e3d3c3b3a39
GLOBL positions<>(SB), RODATA|NOPTR, $64

// func listBitsAVX512(list, mask []byte) (count int)
TEXT ·listBitsAVX512(SB), NOSPLIT, $0-56
	MOVQ         list_base+0(FP), DI
	MOVQ         mask_base+24(FP), SI
	MOVQ         mask_len+32(FP), CX
	VMOVDQU8     positions<>(SB), Z0
	MOVL         $64, AX
	VPBROADCASTW AX, Z1
	VPXORQ       Z2, Z2, Z2           // where this word of the mask starts
	XORQ         AX, AX
	XORQ         BX, BX               // the count
	JMP          test

next:
	MOVQ        (SI)(AX*1), DX
	KMOVQ       DX, K1
	POPCNTQ     DX, DX
	VMOVDQA64   Z0, Z3
	VPCOMPRESSB Z0, K1, Z3
	VPMOVZXBW   Y3, Z4
	VPADDW      Z2, Z4, Z4
	VMOVDQU16   Y4, (DI)(BX*2)
	CMPQ        DX, $16
	JBE         listed

	// Few words have more bits, and a store of half the size crosses fewer cache lines.
	VMOVDQU16     Z4, (DI)(BX*2)
	VEXTRACTI64X4 $1, Z3, Y3
	VPMOVZXBW     Y3, Z4
	VPADDW        Z2, Z4, Z4
	VMOVDQU16     Z4, 64(DI)(BX*2)

listed:
	ADDQ   DX, BX
	VPADDW Z1, Z2, Z2
	ADDQ   $8, AX

test:
	CMPQ AX, CX
	JB   next
	MOVQ BX, count+48(FP)
	VZEROUPPER
	RET
