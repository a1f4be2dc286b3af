#include "go_asm.h"
#include "textflag.h"

// These kernels take eight rows at a time, one in each word of a register, and leave the last few to
// the loops of lane.go. The first puts where each field lies in out, and the others turn that into its value.
// One loop for both steps would be a longer chain than the processor can overlap with the next.

#define SET(value, register) \
	MOVQ         value, AX; \
	VPBROADCASTQ AX, register

// GATHER loads a word for each row of a mask. The instruction clears the mask that it is given.
#define GATHER(address, mask, register) \
	KMOVB      mask, K7;                     \
	VPXORQ     register, register, register; \
	VPGATHERQQ address, K7, register

// EACH_EIGHT starts a loop in which BX counts the rows of out.
#define EACH_EIGHT \
	MOVQ out_base+0(FP), DI; \
	MOVQ out_len+8(FP), R8;  \
	ANDQ $-8, R8;            \
	XORL BX, BX;             \
	JMP  test;               \
next:

// STORE ends it. K1 has the good rows, and BX stops at the first other.
#define STORE(values) \
	VMOVDQU64 values, (DI)(BX*8); \
	KORTESTB  K1, K1;             \
	JCC       stopped;            \
	ADDQ      $8, BX;             \
test:                             \
	CMPQ      BX, R8;             \
	JB        next;               \
	KXORB     K1, K1, K1;         \
stopped:                          \
	KMOVB     K1, AX;             \
	NOTL      AX;                 \
	TZCNTL    AX, AX;             \
	ADDQ      AX, BX;             \
	VZEROUPPER

// func fieldsAVX512(out []int64, rows []row, starts []byte, gap int) (found int)
TEXT ·fieldsAVX512(SB), NOSPLIT, $0-88
	MOVQ         rows_base+24(FP), SI
	MOVQ         starts_base+48(FP), R9
	VPBROADCASTQ gap+72(FP), Z31
	SET($0xffff, Z30)
	SET($(1<<(8*row_slow)), Z29)

	EACH_EIGHT
	VMOVDQU64 (SI)(BX*8), Z2
	VPTESTNMQ Z29, Z2, K1
	VPSRLQ    $(8*row_first), Z2, Z2
	VPANDQ    Z30, Z2, Z2
	GATHER((R9)(Z2*2), K1, Z1)
	VPANDQ    Z30, Z1, Z0            // the start
	VPSRLQ    $16, Z1, Z1
	VPANDQ    Z30, Z1, Z1
	VPSUBQ    Z0, Z1, Z1
	VPSUBQ    Z31, Z1, Z1            // the size, which goes above it
	VPSLLQ    $32, Z1, Z1
	VPORQ     Z1, Z0, Z0
	STORE(Z0)
	MOVQ      BX, found+80(FP)
	RET

// NUMBER is swar.Number.
#define NUMBER(digits) \
	VPMADDUBSW Z24, digits, digits; \
	VPMADDWD   Z23, digits, digits; \
	VPSRLQ     $32, digits, Z7;     \
	VPMULUDQ   Z22, digits, digits; \
	VPADDQ     Z7, digits, digits

// func numbersAVX512(out []int64, lines []byte, shape numberShape) (converted int)
TEXT ·numbersAVX512(SB), NOSPLIT, $0-88
	MOVQ lines_base+24(FP), R9
	SET($0xffff, Z30)
	SET($0x3030303030303030, Z28)
	SET($0x0909090909090909, Z27)
	SET($8, Z26)
	SET($16, Z25)
	SET($0x010a010a010a010a, Z24)
	SET($0x0001006400010064, Z23)
	SET($10000, Z22)
	VPBROADCASTQ shape_shortest+48(FP), Z21
	VPBROADCASTQ shape_point+56(FP), Z20
	VPBROADCASTQ shape_whole+64(FP), Z19
	VPBROADCASTQ shape_template+72(FP), Z18
	VPANDNQ      Z27, Z20, Z20               // the most that each of the last eight bytes may be
	SET($56, Z17)
	MOVL         $100000000, AX              // the worth of the digits before those
	MOVL         $10000000, CX
	CMPQ         shape_point+56(FP), $0
	CMOVLNE      CX, AX
	VPBROADCASTQ AX, Z16

	EACH_EIGHT
	VPANDQ (DI)(BX*8), Z30, Z0
	VPSRLQ $32, (DI)(BX*8), Z1
	VPCMPQ $5, Z21, Z1, K1     // no shorter than the shortest
	VPCMPQ $2, Z25, Z1, K1, K1 // no longer than 16
	VPCMPQ $6, Z26, Z1, K1, K2 // longer than 8

	// Z3 gets the last eight bytes, and Z4 any before them, each with zeros in front.
	GATHER((R9)(Z0*1), K1, Z3)
	VPXORQ      Z28, Z3, Z3
	VPSUBQ      Z1, Z25, Z5
	VPSLLQ      $3, Z5, Z5
	VPANDQ      Z17, Z5, Z5
	VPSLLVQ     Z5, Z3, Z3
	VMOVDQA64.Z Z3, K2, Z4
	KORTESTB    K2, K2
	JZ          short
	VPADDQ      Z0, Z1, Z0
	GATHER(-8(R9)(Z0*1), K2, Z5)
	VPXORQ      Z28, Z5, K2, Z3

short:
	VPXORQ    Z18, Z3, Z3
	VPSUBUSB  Z20, Z3, Z5
	VPSUBUSB  Z27, Z4, Z6
	VPORQ     Z5, Z6, Z5
	VPTESTNMQ Z5, Z5, K1, K1

	// The whole digits move up, over the point.
	VPANDQ   Z19, Z3, Z5
	VPANDNQ  Z3, Z19, Z3
	VPSLLQ   $8, Z5, Z5
	VPORQ    Z5, Z3, Z3
	NUMBER(Z3)
	NUMBER(Z4)
	VPMULUDQ Z16, Z4, Z4
	VPADDQ   Z4, Z3, Z3
	STORE(Z3)
	MOVQ     BX, converted+80(FP)
	RET

// TWO_TEXTS loads four words for each of two rows.
#define TWO_TEXTS(row, y, z) \
	MOVL         (8*row)(DI)(BX*8), AX;   \
	MOVL         (8*row+8)(DI)(BX*8), CX; \
	VMOVDQU64    (R9)(AX*1), y;           \
	VINSERTI64X4 $1, (R9)(CX*1), z, z

// FOUR_TEXTS puts the first and then the second words of four rows in one register, and their third in another.
#define FOUR_TEXTS(row, front, back) \
	TWO_TEXTS(row, Y7, Z7);     \
	TWO_TEXTS((row+2), Y8, Z8); \
	VMOVDQA64 Z7, front;        \
	VPERMT2Q  Z8, Z10, front;   \
	VMOVDQA64 Z7, back;         \
	VPERMT2Q  Z8, Z9, back

DATA firstWords<>+0(SB)/8, $0x0d0905010c080400
GLOBL firstWords<>(SB), RODATA|NOPTR, $8

// func timesAVX512(out []int64, lines []byte) (converted int)
TEXT ·timesAVX512(SB), NOSPLIT, $0-56
	MOVQ lines_base+24(FP), R9
	SET($0xffff, Z30)
	SET($const_plainStampSize, Z28)

	// For each of 2018-03-, 05 and 14:07:09: its template, the most that each byte may then be, and the bytes' weights.
	SET($0x2d30302d30303030, Z27)
	SET($0x0009010009090909, Z26)
	SET($0x00010a00010a010a, Z25)
	SET($0x3030, Z24)
	SET($0xffffffffffff0909, Z23)
	SET($0x010a, Z22)
	SET($0x30303a30303a3030, Z21)
	SET($0x0905000905000909, Z20)
	SET($0x010a00010a00010a, Z19)

	// The weights of the two-byte numbers that those make.
	SET($0x0001000100010064, Z18)
	SET($0x0001004000402000, Z17)

	SET($0xff0000, Z16)
	SET($(0x20<<16), Z15)         // a space
	SET($(0x54<<16), Z14)         // a T
	SET($1, Z13)
	SET($(24<<13), Z12)
	VMOVDQU64 ·monthDays(SB), Z11
	VPMOVZXBQ firstWords<>(SB), Z10
	VPADDQ    Z13, Z10, Z9
	VPADDQ    Z13, Z9, Z9

	EACH_EIGHT
	VPSRLQ   $32, (DI)(BX*8), Z1
	VPCMPEQQ Z28, Z1, K1

	// Loading each text whole and then transposing is faster than three gathers.
	FOUR_TEXTS(0, Z1, Z2)
	FOUR_TEXTS(4, Z5, Z6)
	VSHUFI64X2 $0x44, Z5, Z1, Z3 // 2018-03-
	VSHUFI64X2 $0xee, Z5, Z1, Z4 // 05 14:07
	VSHUFI64X2 $0x44, Z6, Z2, Z6 // :09
	VPSHRDQ    $24, Z6, Z4, Z5   // 14:07:09

	VPANDQ   Z16, Z4, Z6
	VPCMPEQQ Z15, Z6, K1, K2
	VPCMPEQQ Z14, Z6, K1, K1
	KORB     K2, K1, K1

	VPXORQ    Z27, Z3, Z3
	VPXORQ    Z24, Z4, Z4
	VPXORQ    Z21, Z5, Z5
	VPSUBUSB  Z26, Z3, Z6
	VPSUBUSB  Z23, Z4, Z7
	VPSUBUSB  Z20, Z5, Z8
	VPTERNLOGQ $0xfe, Z8, Z7, Z6 // any of the three
	VPTESTNMQ Z6, Z6, K1, K1

	VPMADDUBSW Z25, Z3, Z3
	VPMADDWD   Z18, Z3, Z3
	VPSRLQ     $32, Z3, Z6 // the month
	VPANDQ     Z30, Z3, Z3 // the year
	VPMADDUBSW Z22, Z4, Z4 // the day
	VPMADDUBSW Z19, Z5, Z5
	VPMADDWD   Z17, Z5, Z5
	VPSLLQ     $32, Z5, Z7
	VPADDQ     Z7, Z5, Z5
	VPSRLQ     $32, Z5, Z5 // the clock, as a Stamp has it above the microseconds

	VPTESTMQ Z3, Z3, K1, K1
	VPCMPUQ  $1, Z12, Z5, K1, K1 // before 24:00
	VPERMB   Z11, Z6, Z7
	VPSUBQ   Z13, Z4, Z8
	VPCMPUQ  $1, Z7, Z8, K1, K1  // a day that the month has

	VPSLLQ     $47, Z3, Z3
	VPSLLQ     $43, Z6, Z6
	VPSLLQ     $38, Z4, Z4
	VPSLLQ     $20, Z5, Z5
	VPTERNLOGQ $0xfe, Z6, Z4, Z3
	VPORQ      Z5, Z3, Z3
	STORE(Z3)
	MOVQ       BX, converted+48(FP)
	RET
