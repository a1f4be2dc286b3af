#include "go_asm.h"
#include "textflag.h"

// PACK adds to DX the bits of the nth word of the key at BX, whose mask is at R10.
#define PACK(n) \
	MOVQ   (8*n)(BX), AX;                  \
	ANDQ   (8*n)(R10), AX;                 \
	BSWAPQ AX;                             \
	PEXTQ  (packer_masks+8*n)(R8), AX, AX; \
	MOVQ   (packer_shifts+8*n)(R8), CX;    \
	SHLXQ  CX, AX, AX;                     \
	ORQ    AX, DX

// func packBMI2(p *packer, entries []entry, records []byte, keepNone *byte)
TEXT ·packBMI2(SB), NOSPLIT, $0-64
	MOVQ p+0(FP), R8
	MOVQ entries_base+8(FP), DI
	MOVQ entries_len+16(FP), R9
	MOVQ records_base+32(FP), SI
	MOVQ keepNone+56(FP), R11
	MOVL $const_truncated, R12
	MOVL $const_packedBytes, R13
	JMP  test

next:
	// BX gets the key, and DX its length.
	MOVL    entry_at(DI), BX
	ADDQ    SI, BX
	MOVBLZX (BX), DX
	ADDQ    $const_shortHeader, BX
	CMPL    DX, $const_longForm
	JNE     found
	MOVL    (1-const_shortHeader)(BX), DX
	ADDQ    $(const_maxHeader-const_shortHeader), BX

found:
	MOVQ    DX, AX
	CMPQ    AX, R13
	CMOVQHI R13, AX
	MOVQ    R11, R10
	SUBQ    AX, R10
	CMPQ    DX, packer_covered(R8)
	CMOVQHI R12, DX
	PACK(0)
	PACK(1)
	PACK(2)
	PACK(3)
	ORQ     DX, entry_prefix(DI)
	ADDQ    $entry__size, DI

test:
	DECQ R9
	JGE  next
	RET
