// The patterns of four bytes with which registers are filled.
#define ZEROS    ·patterns+0(SB)
#define PAST_TEN ·patterns+4(SB)
#define POINTS   ·patterns+8(SB)
#define MINUSES  ·patterns+12(SB)

// WEIGHTS loads what MANTISSA needs.
#define WEIGHTS \
	VPBROADCASTD ·patterns+16(SB), X12 \
	VPBROADCASTD ·patterns+20(SB), X13 \
	VPBROADCASTD ·patterns+24(SB), X14

// MANTISSA puts in AX the number whose digits are in X0, and whose layout is at BX. It uses CX.
// Digits make pairs, those make fours, and those two numbers of eight.
#define MANTISSA \
	VPSHUFB    layout_shuffle(BX), X0, X0 \
	VPMADDUBSW X12, X0, X0                \
	VPMADDWD   X13, X0, X0                \
	VPACKUSDW  X0, X0, X0                 \
	VPMADDWD   X14, X0, X0                \
	VMOVQ      X0, CX                     \
	MOVL       CX, AX                     \
	SHRQ       $32, CX                    \
	IMUL3Q     $100000000, AX, AX         \
	ADDQ       CX, AX
