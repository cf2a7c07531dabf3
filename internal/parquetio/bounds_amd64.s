//go:build amd64 && !purego

#include "textflag.h"

// Y0 and Y1 hold the least keys, and Y2 and Y3 the greatest. Y8 and Y9 hold the flips, and Y10 is zero.
// A key is a value with those bits flipped. No kind of number has both flips, so flipping again gives the value back.
#define FLIP(GREATER, y) \
	GREATER y, Y10, Y6 \
	VPAND   Y9, Y6, Y6 \
	VPXOR   Y8, y, y   \
	VPXOR   Y6, y, y

#define KEEP32(key, low, high) \
	VPMINSD key, low, low \
	VPMAXSD key, high, high

#define KEEP64(key, low, high) \
	VPCMPGTQ  key, low, Y6      \
	VPCMPGTQ  high, key, Y7     \
	VPBLENDVB Y6, key, low, low \
	VPBLENDVB Y7, key, high, high

// EXTREMES starts from the last 64 bytes, which may overlap those before, and takes in the rest.
#define EXTREMES(GREATER, KEEP) \
	VPXOR   Y10, Y10, Y10     \
	LEAQ    -64(SI)(CX*1), CX \
	VMOVDQU (CX), Y0          \
	VMOVDQU 32(CX), Y1        \
	FLIP(GREATER, Y0)         \
	FLIP(GREATER, Y1)         \
	VMOVDQA Y0, Y2            \
	VMOVDQA Y1, Y3            \
step:                         \
	VMOVDQU (SI), Y4          \
	VMOVDQU 32(SI), Y5        \
	FLIP(GREATER, Y4)         \
	FLIP(GREATER, Y5)         \
	KEEP(Y4, Y0, Y2)          \
	KEEP(Y5, Y1, Y3)          \
	ADDQ    $64, SI           \
	CMPQ    SI, CX            \
	JB      step              \
	FLIP(GREATER, Y0)         \
	FLIP(GREATER, Y1)         \
	FLIP(GREATER, Y2)         \
	FLIP(GREATER, Y3)         \
	VMOVDQU Y0, (DI)          \
	VMOVDQU Y1, 32(DI)        \
	VMOVDQU Y2, 64(DI)        \
	VMOVDQU Y3, 96(DI)        \
	VZEROUPPER

// func extremes32(lanes *[128]byte, values []byte, flips *[2]uint64)
TEXT ·extremes32(SB), NOSPLIT, $0-40
	MOVQ         lanes+0(FP), DI
	MOVQ         values_base+8(FP), SI
	MOVQ         values_len+16(FP), CX
	MOVQ         flips+32(FP), AX
	VPBROADCASTD 4(AX), Y8
	VPBROADCASTD 12(AX), Y9
	EXTREMES(VPCMPGTD, KEEP32)
	RET

// func extremes64(lanes *[128]byte, values []byte, flips *[2]uint64)
TEXT ·extremes64(SB), NOSPLIT, $0-40
	MOVQ         lanes+0(FP), DI
	MOVQ         values_base+8(FP), SI
	MOVQ         values_len+16(FP), CX
	MOVQ         flips+32(FP), AX
	VPBROADCASTQ (AX), Y8
	VPBROADCASTQ 8(AX), Y9
	EXTREMES(VPCMPGTQ, KEEP64)
	RET
