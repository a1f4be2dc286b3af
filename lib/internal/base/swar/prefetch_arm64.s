#include "textflag.h"

// func prefetch(buffer unsafe.Pointer, offsets []uint32, size int)
TEXT ·prefetch(SB), NOSPLIT, $0-40
	MOVD buffer+0(FP), R0
	MOVD offsets_base+8(FP), R1
	MOVD offsets_len+16(FP), R2
	MOVD size+32(FP), R3
	SUB  $1, R3
	B    test

next:
	MOVWU.P 4(R1), R4
	ADD     R0, R4
	ADD     R3, R4, R5

line:
	PRFM (R4), PLDL1KEEP
	ADD  $64, R4
	CMP  R5, R4
	BLO  line
	PRFM (R5), PLDL1KEEP

test:
	SUBS $1, R2
	BGE  next
	RET
