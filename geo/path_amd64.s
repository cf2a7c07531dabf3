//go:build amd64 && !purego

#include "textflag.h"

// TAKE widens a pair of bounds by the X and Y at an address.
// MINPD and MAXPD give their first operand if either is NaN, so a NaN leaves the bounds as they are.
#define TAKE(address, low, high) \
	MOVUPD address, X4 \
	MOVAPD X4, X5      \
	MINPD  low, X4     \
	MAXPD  high, X5    \
	MOVAPD X4, low     \
	MOVAPD X5, high

// func boxSSE2(coords []byte, stride int) (box Box, touchesZero bool)
TEXT ·boxSSE2(SB), NOSPLIT, $0-65
	MOVQ coords_base+0(FP), SI
	MOVQ coords_len+8(FP), CX
	MOVQ stride+24(FP), DX

	// Two pairs of bounds take turns, so that neither waits for the other. They start at +Inf and -Inf.
	PCMPEQL X1, X1
	PSLLQ   $52, X1
	MOVAPD  X1, X0
	PSLLQ   $1, X0
	PSRLQ   $1, X0
	MOVAPD  X0, X2
	MOVAPD  X1, X3

	// CX counts the bytes after the X and Y of the vertex at SI.
	SUBQ $16, CX
	JLT  merge

pair:
	// A last vertex without a partner is taken twice, which costs less than a branch.
	LEAQ    (SI)(DX*1), DI
	SUBQ    DX, CX
	CMOVQLT SI, DI
	TAKE((SI), X0, X1)
	TAKE((DI), X2, X3)
	LEAQ    (SI)(DX*2), SI
	SUBQ    DX, CX
	JGE     pair

merge:
	MINPD  X2, X0
	MAXPD  X3, X1
	MOVLPD X0, box_XMin+32(FP)
	MOVHPD X0, box_YMin+40(FP)
	MOVLPD X1, box_XMax+48(FP)
	MOVHPD X1, box_YMax+56(FP)

	XORPD    X4, X4
	CMPPD    X4, X0, $0
	CMPPD    X4, X1, $0
	ORPD     X1, X0
	MOVMSKPD X0, AX
	TESTL    AX, AX
	SETNE    touchesZero+64(FP)
	RET

// func twiceArea(coords []byte, stride int) float64
TEXT ·twiceArea(SB), NOSPLIT, $0-40
	MOVQ   coords_base+0(FP), SI
	MOVQ   coords_len+8(FP), CX
	MOVQ   stride+24(FP), DX
	LEAQ   -16(SI)(CX*1), CX // the last place at which a vertex can be
	MOVUPD (SI), X0          // the origin
	XORPD  X1, X1            // the previous vertex, from the origin
	XORPD  X2, X2            // the sum
	ADDQ   DX, SI

vertex:
	MOVUPD (SI), X3
	SUBPD  X0, X3
	PSHUFD $0x4e, X3, X4 // Y and X
	MULPD  X1, X4
	MOVAPD X3, X1
	PSHUFD $0x4e, X4, X5
	SUBSD  X5, X4        // the cross product
	ADDSD  X4, X2
	ADDQ   DX, SI
	CMPQ   SI, CX
	JLS    vertex

	MOVSD X2, ret+32(FP)
	RET
