#include "textflag.h"

// func indexSpecialAVX512(b []byte, spared byte) (index int)
TEXT ·indexSpecialAVX512(SB), NOSPLIT, $0-40
	MOVQ         b_base+0(FP), SI
	MOVQ         b_len+8(FP), CX
	VPBROADCASTB spared+24(FP), Z16
	VMOVDQU64    ·specials+0(SB), Z17
	MOVQ         $-64, AX
	MOVQ         $-1, DX              // which of the 64 bytes there are

next:
	ADDQ  $64, AX
	CMPQ  CX, $64
	JGE   whole
	BZHIQ CX, DX, DX

whole:
	// Bytes past the end are loaded as NUL, which is special.
	SUBQ       $64, CX
	KMOVQ      DX, K1
	VMOVDQU8.Z (SI)(AX*1), K1, Z18
	VMOVDQA64  Z18, Z19
	VPERMI2B   ·specials+64(SB), Z17, Z19
	VPANDNQ    Z19, Z18, Z19
	VPCMPB     $4, Z16, Z18, K2           // not the spared one
	VPMOVB2M   Z19, K3
	KANDQ      K2, K3, K3
	KMOVQ      K3, BX
	TZCNTQ     BX, BX
	JCS        next
	ADDQ       BX, AX
	MOVQ       AX, index+32(FP)
	RET
