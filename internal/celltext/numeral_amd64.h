// SPREAD fills a register with a pattern of four bytes. It uses AX.
#define SPREAD(pattern, x) \
	MOVL         pattern, AX \
	VMOVD        AX, x       \
	VPBROADCASTD x, x

// WEIGHTS loads what MANTISSA needs.
#define WEIGHTS \
	SPREAD($0x010a010a, X12) \ // 10 and 1
	SPREAD($0x00010064, X13) \ // 100 and 1
	SPREAD($0x00012710, X14)   // 10,000 and 1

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
