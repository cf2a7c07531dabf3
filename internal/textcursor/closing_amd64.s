//go:build amd64 && !purego

#include "go_asm.h"
#include "textflag.h"

// EQUAL sets a bit for each byte of the block in Y0 and Y1 that equals those of a vector. It uses R14.
#define EQUAL(wanted, into) \
	VPCMPEQB  wanted, Y0, Y2 \
	VPCMPEQB  wanted, Y1, Y3 \
	VPMOVMSKB Y2, into       \
	VPMOVMSKB Y3, R14        \
	SHLQ      $32, R14       \
	ORQ       R14, into

#define SPREAD(x, y) \
	VMOVD        AX, x \
	VPBROADCASTB x, y

// func followBlocks(n *nesting, text []byte, opener, closer byte) (closed bool)
TEXT ·followBlocks(SB), NOSPLIT, $0-41
	MOVQ     n+0(FP), DI
	MOVQ     text_base+8(FP), SI
	MOVQ     text_len+16(FP), R11
	SUBQ     $64, R11
	MOVBLZX  opener+32(FP), AX
	SPREAD(X8, Y8)
	MOVBLZX  closer+33(FP), AX
	SPREAD(X9, Y9)
	MOVL     $0x22, AX
	SPREAD(X10, Y10)
	MOVL     $0x5c, AX
	SPREAD(X11, Y11)
	VPCMPEQB X12, X12, X12
	MOVQ     nesting_at(DI), R8
	XORL     R9, R9   // the depth
	XORL     R10, R10 // all ones within a string
	XORL     R12, R12 // 1 if the last block ended with a backslash that escapes

block:
	CMPQ    R8, R11
	JGT     open
	VMOVDQU (SI)(R8*1), Y0
	VMOVDQU 32(SI)(R8*1), Y1

	// R13: the bytes that a backslash escapes.
	MOVQ  R12, R13
	XORL  R12, R12
	EQUAL(Y11, AX)
	ANDNQ AX, R13, AX
	JZ    strings

backslash:
	BLSIQ AX, CX
	XORQ  CX, AX
	ADDQ  CX, CX
	ADCQ  $0, R12
	ORQ   CX, R13
	ANDNQ AX, CX, AX
	JNZ   backslash

strings:
	// The bytes within strings are the running parity of the quotes.
	EQUAL(Y10, AX)
	ANDNQ      AX, R13, AX
	VMOVQ      AX, X4
	VPCLMULQDQ $0, X12, X4, X4
	VMOVQ      X4, AX
	XORQ       R10, AX
	ORQ        AX, R13
	MOVQ       AX, R10
	SARQ       $63, R10

	// BX: openers. DX: the brackets that count.
	EQUAL(Y8, BX)
	EQUAL(Y9, DX)
	ORQ   BX, DX
	ANDNQ DX, R13, DX
	JZ    next

bracket:
	TZCNTQ DX, CX
	SHRXQ  CX, BX, AX
	ANDL   $1, AX
	LEAQ   -1(R9)(AX*2), R9
	TESTQ  R9, R9
	JZ     closed
	BLSRQ  DX, DX
	JNZ    bracket

next:
	ADDQ $64, R8
	JMP  block

closed:
	LEAQ 1(R8)(CX*1), R8
	MOVQ R8, nesting_at(DI)
	MOVB $1, closed+40(FP)
	VZEROUPPER
	RET

open:
	ADDQ R12, R8
	ANDL $1, R10
	MOVQ R8, nesting_at(DI)
	MOVQ R9, nesting_depth(DI)
	MOVQ R10, nesting_quotes(DI)
	MOVB $0, closed+40(FP)
	VZEROUPPER
	RET
