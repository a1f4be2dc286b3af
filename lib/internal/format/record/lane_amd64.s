#include "go_asm.h"
#include "textflag.h"

// These kernels convert eight rows at a time, one in each word of a register, as the loops
// of lane.go convert one. K1 has the rows that have passed every check so far.

#define SET(value, register) \
	MOVQ         value, AX; \
	VPBROADCASTQ AX, register

#define START \
	MOVQ         out_base+0(FP), DI;     \
	MOVQ         rows_base+24(FP), SI;   \
	MOVQ         rows_len+32(FP), R8;    \
	MOVQ         lines_base+48(FP), R9;  \
	MOVQ         starts_base+72(FP), R10; \
	VPBROADCASTQ gap+96(FP), Z31;        \
	SET($0xffff, Z30);                   \
	SET($(1<<(8*row_slow)), Z29);        \
	XORL         BX, BX

// GATHER loads a word for each row of a mask. The instruction clears the mask that it is given.
#define GATHER(address, mask, register) \
	KMOVB      mask, K7;                     \
	VPXORQ     register, register, register; \
	VPGATHERQQ address, K7, register

// FIELDS takes the rows from BX on, and puts where their fields start in Z0 and their sizes in Z1.
#define FIELDS \
	MOVQ        R8, CX;            \
	SUBQ        BX, CX;            \
	MOVL        $8, AX;            \
	CMPQ        CX, AX;            \
	CMOVQGT     AX, CX;            \
	MOVL        $0xff, AX;         \
	BZHIL       CX, AX, AX;        \
	KMOVB       AX, K1;            \
	VMOVDQU64.Z (SI)(BX*8), K1, Z2; \
	VPTESTNMQ   Z29, Z2, K1, K1;   \
	VPSRLQ      $(8*row_first), Z2, Z2; \
	VPANDQ      Z30, Z2, Z2;       \
	GATHER((R10)(Z2*2), K1, Z1);   \
	VPANDQ      Z30, Z1, Z0;       \
	VPSRLQ      $16, Z1, Z1;       \
	VPANDQ      Z30, Z1, Z1;       \
	VPSUBQ      Z0, Z1, Z1;        \
	VPSUBQ      Z31, Z1, Z1

// STORE goes on to the next rows if all eight were good, and otherwise leaves BX at the first that was not.
#define STORE(values) \
	VMOVDQU64 values, K1, (DI)(BX*8); \
	ADDQ      $8, BX;                 \
	KORTESTB  K1, K1;                 \
	JCS       next;                   \
	KMOVB     K1, AX;                 \
	NOTL      AX;                     \
	TZCNTL    AX, AX;                 \
	LEAQ      -8(BX)(AX*1), BX;       \
	VZEROUPPER

// NUMBER is swar.Number.
#define NUMBER(digits) \
	VPMADDUBSW Z24, digits, digits; \
	VPMADDWD   Z23, digits, digits; \
	VPSRLQ     $32, digits, Z7;     \
	VPMULUDQ   Z22, digits, digits; \
	VPADDQ     Z7, digits, digits

// func numbersAVX512(out []int64, rows []row, lines, starts []byte, gap int, shape numberShape) (converted int)
TEXT ·numbersAVX512(SB), NOSPLIT, $0-144
	START
	SET($0x3030303030303030, Z28)
	SET($0x0909090909090909, Z27)
	SET($8, Z26)
	SET($16, Z25)
	SET($0x010a010a010a010a, Z24)
	SET($0x0001006400010064, Z23)
	SET($10000, Z22)
	VPBROADCASTQ shape_shortest+104(FP), Z21
	VPBROADCASTQ shape_point+112(FP), Z20
	VPBROADCASTQ shape_whole+120(FP), Z19
	VPBROADCASTQ shape_template+128(FP), Z18
	VPANDNQ      Z27, Z20, Z20               // the most that each of the last eight bytes may be
	SET($56, Z17)
	MOVL         $100000000, AX              // the worth of the digits before those
	MOVL         $10000000, CX
	CMPQ         shape_point+112(FP), $0
	CMOVLNE      CX, AX
	VPBROADCASTQ AX, Z16

next:
	FIELDS
	VPCMPQ $5, Z21, Z1, K1, K1 // no shorter than the shortest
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
	MOVQ     BX, converted+136(FP)
	RET

// func timesAVX512(out []int64, rows []row, lines, starts []byte, gap int) (converted int)
TEXT ·timesAVX512(SB), NOSPLIT, $0-112
	START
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

next:
	FIELDS
	VPCMPEQQ Z28, Z1, K1, K1
	GATHER((R9)(Z0*1), K1, Z3)
	GATHER(8(R9)(Z0*1), K1, Z4)
	GATHER(11(R9)(Z0*1), K1, Z5)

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
	MOVQ       BX, converted+104(FP)
	RET
