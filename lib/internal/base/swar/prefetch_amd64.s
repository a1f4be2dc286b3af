#include "textflag.h"

// func prefetch(buffer unsafe.Pointer, offsets []uint32, size int)
TEXT ·prefetch(SB), NOSPLIT, $0-40
	MOVQ buffer+0(FP), DI
	MOVQ offsets_base+8(FP), SI
	MOVQ offsets_len+16(FP), CX
	MOVQ size+32(FP), DX
	JMP  test

next:
	MOVL (SI), AX
	ADDQ $4, SI
	ADDQ DI, AX
	LEAQ -1(AX)(DX*1), BX

line:
	PREFETCHT0 (AX)
	ADDQ       $64, AX
	CMPQ       AX, BX
	JB         line
	PREFETCHT0 (BX)

test:
	DECQ CX
	JGE  next
	RET
