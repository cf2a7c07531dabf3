//go:build amd64 && !purego

#include "go_asm.h"
#include "textflag.h"
#include "numeral_amd64.h"

// SPACE passes over any one space. A branch is predicted, so the next load need not wait for this one.
#define SPACE \
	CMPB (SI), $0x20 \
	JNE  2(PC)       \
	INCQ SI

// TAKE passes over a byte, or ends the reading.
#define TAKE(byte) \
	CMPB (SI), byte \
	JNE  done       \
	INCQ SI

// func readVertices(room, text []byte, at, ordinates int, syntax VertexSyntax) (vertices, end int)
TEXT ·readVertices(SB), NOSPLIT, $24-88
	WEIGHTS
	VPBROADCASTD ZEROS, Y8
	VPBROADCASTD PAST_TEN, Y9
	VPXOR        X7, X7, X7
	LEAQ         ·layouts(SB), R13
	MOVQ         room_base+0(FP), DI
	MOVQ         room_len+8(FP), AX
	LEAQ         -8(DI)(AX*1), AX
	MOVQ         AX, lastRoom-8(SP)
	MOVQ         text_base+24(FP), SI
	MOVQ         text_len+32(FP), AX
	ADDQ         SI, AX
	MOVQ         AX, textEnd-16(SP)
	MOVQ         text_cap+40(FP), AX
	LEAQ         -40(SI)(AX*1), AX   // a number's load, and the marks up to the next check
	MOVQ         AX, lastStart-24(SP)
	ADDQ         at+48(FP), SI
	MOVQ         SI, R8              // the end of the last vertex
	XORL         R9, R9              // how many there are
	CMPQ         SI, lastStart-24(SP)
	JGT          done

vertex:
	MOVQ ordinates+56(FP), R10
	CMPB syntax+64(FP), $const_Spaced
	JEQ  number
	SPACE
	TAKE($0x5b)

number:
	SPACE
	CMPQ SI, lastStart-24(SP)
	JGT  done
	CMPQ DI, lastRoom-8(SP)
	JA   done

	// The byte before the number stands in for the tag of a cell. R11: the minus. R12: the point. DX: the end.
	VMOVDQU   -1(SI), Y0
	VPSUBB    Y8, Y0, Y0
	VPADDUSB  Y9, Y0, Y1
	VPMOVMSKB Y1, AX
	MOVL      AX, R11
	ANDL      $-4, AX
	TZCNTL    AX, R12
	BLSRL     AX, AX
	TZCNTL    AX, DX
	ANDL      $2, R11
	MOVBLZX   (SI), AX
	XORL      $0x2d, AX
	IMULL     R11, AX
	TESTL     AX, AX
	JNZ       done               // it starts with neither a digit nor a minus
	CMPL      R12, $15
	JA        done
	CMPB      -1(SI)(R12*1), $0x2e
	JEQ       measured
	MOVL      R12, DX
	XORL      R12, R12

measured:
	LEAL (R11)(R12*4), BX
	SHLL $4, BX
	ADDQ R13, BX
	CMPL DX, $16
	JA   long
	MOVL DX, AX
	SHLL $10, AX
	ADDQ AX, BX
	CMPB layout_present(BX), $0
	JEQ  done
	MANTISSA
	VCVTSI2SDQ AX, X7, X0
	VDIVSD     layout_divisor(BX), X0, X0
	VMOVSD     X0, (DI)

stored:
	LEAQ -1(SI)(DX*1), SI
	ADDQ $8, DI
	CMPB syntax+64(FP), $const_Spaced
	JEQ  spaced
	SPACE
	DECQ R10
	JZ   bracket
	TAKE($0x2c)
	JMP  number

bracket:
	TAKE($0x5d)
	JMP whole

spaced:
	DECQ R10
	JZ   last
	TAKE($0x20)
	JMP  number

last:
	CMPB (SI), $0x2c
	JEQ  whole
	CMPB (SI), $0x29
	JNE  done

whole:
	CMPQ SI, textEnd-16(SP)
	JAE  done
	MOVQ SI, R8
	INCQ R9
	TAKE($0x2c)
	JMP  vertex

done:
	SUBQ text_base+24(FP), R8
	MOVQ R9, vertices+72(FP)
	MOVQ R8, end+80(FP)
	VZEROUPPER
	RET

long:
	// The first 15 characters are a numeral, and up to six digits follow.
	MOVL R11, AX
	SHRL $1, AX
	ADDL $21, AX
	CMPL DX, AX
	JA   done    // more than 19 digits
	ADDQ $(16<<10), BX
	MANTISSA
	LEAQ ·powersOfTen(SB), R14
	IMULQ -128(R14)(DX*8), AX

	// The same steps make a number of the last eight bytes, without those that the numeral has.
	MOVL       $24, CX
	SUBL       DX, CX
	SHLL       $3, CX
	MOVQ       $0x0f0f0f0f0f0f0f0f, R15
	SHLXQ      CX, R15, R15
	ANDQ       -9(SI)(DX*1), R15
	VMOVQ      R15, X0
	VPMADDUBSW X12, X0, X0
	VPMADDWD   X13, X0, X0
	VPACKUSDW  X0, X0, X0
	VPMADDWD   X14, X0, X0
	VMOVD      X0, CX
	ADDQ       CX, AX

	// CX: the divisor. R11: the sign.
	MOVL DX, CX
	SUBL R12, CX
	CMPL CX, $19
	JA   done    // it has no whole part
	MOVQ -8(R14)(CX*8), CX
	SHLQ $62, R11
	MOVQ AX, R12
	SHRQ $53, R12
	JNZ  inexact
	VCVTSI2SDQ AX, X7, X0
	VCVTSI2SDQ CX, X7, X1
	VDIVSD     X1, X0, X0
	VMOVQ      X0, AX

signed:
	ORQ  R11, AX
	MOVQ AX, (DI)
	JMP  stored

inexact:
	// This is longQuotientBits. R12 and R14 are how far the mantissa and the divisor are moved up.
	MOVQ       DX, R15
	BSRQ       AX, R12
	BSRQ       CX, R14
	XORL       $63, R12
	XORL       $63, R14
	SHLXQ      R12, AX, AX
	SHLXQ      R14, CX, CX
	MOVQ       AX, DX
	SHRQ       $3, DX
	SHLQ       $61, AX
	DIVQ       CX
	NEGQ       DX
	SETCS      DL
	ORB        DL, AX
	VCVTSI2SDQ AX, X7, X0
	VMOVQ      X0, AX
	SUBQ       R14, R12
	ADDQ       $61, R12
	SHLQ       $52, R12
	SUBQ       R12, AX
	MOVQ       R15, DX
	JMP        signed
