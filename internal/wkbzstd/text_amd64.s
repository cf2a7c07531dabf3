//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define FINDER SI
#define PAGE DI
#define AT CX
#define END R8
#define EARLIER R9 // indexed by the position in the page
#define FOUND R10 // likewise

// BEGIN points EARLIER and FOUND to where the page would start in their arrays.
#define BEGIN \
	NEGQ AT                                        \
	LEAQ textFinder_earlier(FINDER)(AT*4), EARLIER \
	LEAQ textFinder_found(FINDER)(AT*1), FOUND     \
	NEGQ AT

// func linkAssembly(t *textFinder, page []byte, start, end int)
TEXT ·linkAssembly(SB), NOSPLIT, $0-48
	MOVQ t+0(FP), FINDER
	MOVQ page_base+8(FP), PAGE
	MOVQ start+32(FP), AT
	MOVQ end+40(FP), END
	BEGIN
	MOVQ $const_lowMix, R11
	MOVQ textFinder_shift(FINDER), R12

next:
	MOVQ  (PAGE)(AT*1), AX
	MOVQ  AX, DX
	IMULQ R11, DX
	SHRXQ R12, DX, DX
	MOVL  textFinder_heads(FINDER)(DX*4), BX
	MOVL  AT, textFinder_heads(FINDER)(DX*4)
	MOVL  BX, (EARLIER)(AT*4)
	CMPL  AX, (PAGE)(BX*1)
	SETEQ (FOUND)(AT*1)
	INCQ  AT
	CMPQ  AT, END
	JLT   next
	RET

#define MATCH R11
#define FROM AX
#define LENGTH BX
#define COUNT R14

// COMMON sets length to how many of 32 bytes are the same at two positions.
#define COMMON(at, from, length) \
	VMOVDQU   (PAGE)(at*1), Y0       \
	VPCMPEQB  (PAGE)(from*1), Y0, Y0 \
	VPMOVMSKB Y0, length             \
	NOTL      length                 \
	TZCNTL    length, length

// func pickAssembly(t *textFinder, page []byte, start, end int) int
TEXT ·pickAssembly(SB), NOSPLIT, $0-56
	MOVQ t+0(FP), FINDER
	MOVQ page_base+8(FP), PAGE
	MOVQ start+32(FP), AT
	MOVQ end+40(FP), END
	BEGIN
	LEAQ textFinder_matches(FINDER), MATCH
	XORL COUNT, COUNT

next:
	// Move on to a position that was found, or by 32. What lies past the end may be stale, and is not used.
	VMOVDQU   (FOUND)(AT*1), Y0
	VPSLLW    $7, Y0, Y0
	VPMOVMSKB Y0, DX
	TZCNTL    DX, BX
	ADDQ      BX, AT
	CMPQ      AT, END
	JGE       done
	TESTL     DX, DX
	JEQ       next

	// Take the match of the next position if it is longer.
	MOVL    (EARLIER)(AT*4), FROM
	MOVL    4(EARLIER)(AT*4), R12
	LEAQ    1(AT), R13
	COMMON(AT, FROM, LENGTH)
	COMMON(R13, R12, DX)
	CMPL    DX, LENGTH
	CMOVLHI DX, LENGTH
	CMOVLHI R12, FROM
	CMOVLHI R13, AT

	MOVL AT, match_at(MATCH)
	MOVL AT, DX
	SUBL FROM, DX
	MOVL DX, match_offset(MATCH)
	ADDQ LENGTH, AT
	CMPL LENGTH, $const_lookahead
	JEQ  long

matched:
	MOVL LENGTH, match_length(MATCH)
	ADDQ $match__size, MATCH
	INCQ COUNT
	CMPQ AT, END
	JLT  next

done:
	VZEROUPPER
	MOVQ COUNT, ret+48(FP)
	RET

long:
	LEAQ const_lookahead(AT), DX
	LEAQ (FROM)(LENGTH*1), R12
	CMPQ DX, page_len+16(FP)
	JGT  lastBytes
	COMMON(AT, R12, DX)
	ADDQ DX, AT
	ADDQ DX, LENGTH
	CMPL DX, $const_lookahead
	JEQ  long
	JMP  matched

lastBytes:
	CMPQ AT, page_len+16(FP)
	JGE  matched
	MOVB (PAGE)(AT*1), DX
	CMPB DX, (PAGE)(R12*1)
	JNE  matched
	INCQ AT
	INCQ LENGTH
	JMP  long
