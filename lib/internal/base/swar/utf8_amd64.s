#include "textflag.h"

// FOLLOWING marks in R8 the bytes that lie so far after those of a mask, and in R10 those that are among the next 64.
#define FOLLOWING(mask, distance) \
	KMOVQ mask, AX;              \
	MOVQ  AX, BX;                \
	SHLQ  $distance, AX;         \
	SHRQ  $(64-distance), BX;    \
	ORQ   AX, R8;                \
	ORQ   BX, R10

// func linesAreUTF8AVX512(lines []byte) (valid bool)
TEXT ·linesAreUTF8AVX512(SB), NOSPLIT, $0-25
	MOVQ         lines_base+0(FP), SI
	MOVQ         lines_len+8(FP), CX
	VMOVDQU64    ·secondBytes+0(SB), Z0
	VMOVDQU64    ·secondBytes+64(SB), Z1
	MOVL         $0xc0, AX
	VPBROADCASTB AX, Z2
	MOVL         $0xe0, AX
	VPBROADCASTB AX, Z3
	MOVL         $0xf0, AX
	VPBROADCASTB AX, Z4
	XORL         R9, R9                  // faults
	XORL         R10, R10
	MOVQ         $-1, DX                 // which of the 64 bytes there are

next:
	CMPQ  CX, $64
	JGE   whole
	BZHIQ CX, DX, DX

whole:
	KMOVQ      DX, K1
	VMOVDQU8.Z (SI), K1, Z5
	VMOVDQU8.Z 1(SI), K1, Z6

	// The first bytes of characters say which bytes must continue one. No others may.
	VPCMPUB $5, Z2, Z5, K2 // from 0xC0 on
	VPCMPUB $5, Z3, Z5, K3
	VPCMPUB $5, Z4, Z5, K4
	VPCMPB  $1, Z2, Z5, K5 // from 0x80 to 0xBF
	MOVQ    R10, R8
	XORL    R10, R10
	FOLLOWING(K2, 1)
	FOLLOWING(K3, 2)
	FOLLOWING(K4, 3)
	KMOVQ   K5, AX
	XORQ    R8, AX
	ORQ     AX, R9

	VPERMB  Z0, Z5, Z7
	VPERMB  Z1, Z5, Z8
	VPCMPUB $1, Z7, Z6, K2, K3 // a second byte that is too low
	VPCMPUB $6, Z8, Z6, K2, K4 // or too high
	KORQ    K3, K4, K3
	KMOVQ   K3, AX
	ORQ     AX, R9

	ADDQ  $64, SI
	SUBQ  $64, CX
	JG    next
	ORQ   R10, R9
	SETEQ valid+24(FP)
	VZEROUPPER
	RET
