//go:build amd64 && !purego

#include "go_asm.h"
#include "textflag.h"

DATA places<>+0(SB)/8, $0x0706050403020100
DATA places<>+8(SB)/8, $0x0f0e0d0c0b0a0908
GLOBL places<>(SB), RODATA|NOPTR, $16

// REPEAT fills a vector with four bytes, over and over.
#define REPEAT(pattern, lowHalf, vector) \
	MOVL         pattern, AX \
	VMOVD        AX, lowHalf \
	VPBROADCASTD lowHalf, vector

#define NULS      Y15
#define SPACES    Y14
#define ZEROS     Y13
#define NINES     Y12
#define POINTS    Y11
#define BY_10     X10
#define BY_100    X9
#define BY_10000  X8

#define CELL      DI
#define RECORD    R12
#define FIELD     R13
#define TABLES    R8
#define VALUE     SI
#define WIDTH     DX

// func writeOrdinaryAVX2(cells, record []byte, fields []field, known *tables) (size, count int)
//
// Each value is judged by masks with a bit for each byte, so that no branch depends on its length.
TEXT ·writeOrdinaryAVX2(SB), NOSPLIT, $0-96
	MOVQ  cells_base+0(FP), CELL
	MOVQ  record_base+24(FP), RECORD
	MOVQ  fields_base+48(FP), FIELD
	MOVQ  known+72(FP), TABLES
	XORL  R14, R14                    // the count
	VPXOR NULS, NULS, NULS
	REPEAT($0x20202020, X14, SPACES)
	REPEAT($0x30303030, X13, ZEROS)
	REPEAT($0x09090909, X12, NINES)
	REPEAT($0x2e2e2e2e, X11, POINTS)
	REPEAT($0x010a010a, X10, BY_10)
	REPEAT($0x00010064, X9, BY_100)
	REPEAT($0x00012710, X8, BY_10000)
	JMP   field

null:
	MOVB $0, (CELL)
	INCQ CELL

next:
	ADDQ $field__size, FIELD
	INCQ R14

field:
	CMPQ    R14, fields_len+56(FP)
	JGE     done
	CMPQ    field_nullBit(FIELD), $const_none
	JNE     done
	MOVQ    field_offset(FIELD), VALUE
	ADDQ    RECORD, VALUE
	MOVQ    field_width(FIELD), WIDTH
	MOVBLZX field_kind(FIELD), R11
	CMPL    R11, $const_textField
	JEQ     text
	CMPQ    WIDTH, $const_blockSize
	JGT     done
	LEAL    -const_wholeField(R11), AX
	CMPL    AX, $(const_dateField-const_wholeField)
	JHI     done

	// BX marks the bytes of the field that are not spaces, and R9 its digits. CX is where the value starts.
	VMOVDQU   (VALUE), Y0
	VPCMPEQB  SPACES, Y0, Y1
	VPMOVMSKB Y1, BX
	NOTL      BX
	BZHIL     WIDTH, BX, BX
	JEQ       null
	VPSUBB    ZEROS, Y0, Y2
	VPSUBUSB  NINES, Y2, Y1
	VPCMPEQB  NULS, Y1, Y1
	VPMOVMSKB Y1, R9
	BZHIL     WIDTH, R9, R9
	CMPL      R11, $const_dateField
	JEQ       date

	// R10 is 1 after a minus, and CX moves past that. BX then marks all that follows and is not a digit.
	TZCNTL BX, CX
	XORL   R10, R10
	CMPB   (VALUE)(CX*1), $0x2d
	SETEQ  R10
	ADDL   R10, CX
	MOVQ   $-1, BX
	SHLXQ  CX, BX, BX
	BZHIQ  WIDTH, BX, BX
	ANDNL  BX, R9, BX
	BTQ    CX, R9                   // a digit must come first
	JCC    done
	CMPL   R11, $const_decimalField
	JEQ    decimal

	// A whole number stays text. It has few digits and nothing else, and starts with 0 only if that is all.
	TESTL   BX, BX
	JNE     done
	SUBL    CX, WIDTH
	CMPL    WIDTH, $const_exactDigits
	JGT     done
	ADDQ    CX, VALUE
	XORL    AX, AX
	CMPB    (VALUE), $0x30
	SETEQ   AX
	LEAL    -1(WIDTH), BX
	IMULL   BX, AX
	TESTL   AX, AX
	JNE     done
	SUBQ    R10, VALUE
	LEAQ    1(WIDTH)(R10*1), AX
	VMOVDQU (VALUE), X0
	MOVB    AX, (CELL)
	VMOVDQU X0, 1(CELL)
	ADDQ    AX, CELL
	JMP     next

decimal:
	// All that is not a digit is one point.
	BLSRL     BX, AX
	JNE       done
	VPCMPEQB  POINTS, Y0, Y1
	VPMOVMSKB Y1, AX
	TESTL     AX, BX
	JEQ       done

	// Without the zeros that pad the fraction, AX is the place of the last byte, and BX the digits after the point.
	VPCMPEQB  ZEROS, Y0, Y1
	VPMOVMSKB Y1, AX
	NOTL      AX
	BZHIL     WIDTH, AX, AX
	LZCNTL    AX, AX
	XORL      $31, AX
	TZCNTL    BX, R9
	MOVL      AX, BX
	SUBL      R9, BX
	SUBL      CX, AX
	SUBL      $const_exactDigits, AX
	JGT       done

	// Move the digits to the end of a vector, and close the gap that the point leaves. A negative index gives 0.
	VMOVD        AX, X1
	VPBROADCASTB X1, X1
	VPADDB       places<>(SB), X1, X1
	SUBL         CX, R9
	INCL         R9
	VMOVD        R9, X2
	VPBROADCASTB X2, X2
	VPCMPGTB     X1, X2, X2
	VPADDB       X2, X1, X1
	VMOVDQU      (VALUE)(CX*1), X0
	VPSUBB       X13, X0, X0
	VPSHUFB      X1, X0, X0

	// Join them in twos, fours, eights and as a whole. Both sides of the division are exact, so it rounds rightly.
	VPMADDUBSW BY_10, X0, X0
	VPMADDWD   BY_100, X0, X0
	VPACKUSDW  X0, X0, X0
	VPMADDWD   BY_10000, X0, X0
	VMOVQ      X0, AX
	MOVL       AX, CX
	SHRQ       $32, AX
	IMULQ      $100000000, CX
	ADDQ       CX, AX
	VCVTSI2SDQ AX, X15, X0
	VDIVSD     tables_powersOfTen(TABLES)(BX*8), X0, X0
	VMOVQ      X0, AX
	SHLQ       $63, R10
	ORQ        R10, AX
	MOVB       $9, (CELL)
	MOVQ       AX, 1(CELL)
	ADDQ       $9, CELL
	JMP        next

date:
	// Eight digits are joined in twos: the century, the year, the month and the day.
	CMPL       WIDTH, $8
	JNE        done
	CMPL       R9, $0xff
	JNE        done
	VPMADDUBSW BY_10, X2, X2
	VMOVQ      X2, AX
	VPMADDWD   BY_100, X2, X2
	VMOVD      X2, BX
	SHRQ       $32, AX
	MOVWLZX    AX, CX
	SHRL       $16, AX
	DECL       CX
	CMPL       CX, $12
	JCC        done
	IMULL      $12, BX
	LEAL       -(12*const_firstYear)(BX)(CX*1), BX
	CMPL       BX, $const_monthCount
	JCC        done
	DECL       AX
	JLT        done
	ADDL       tables_monthStarts(TABLES)(BX*4), AX
	CMPL       AX, (tables_monthStarts+4)(TABLES)(BX*4)
	JGE        done
	MOVB       $5, (CELL)
	MOVL       AX, 1(CELL)
	ADDQ       $5, CELL
	JMP        next

text:
	XORL AX, AX    // the length so far
	MOVQ WIDTH, BX // the place of the first byte that is NUL or not ASCII
	XORL CX, CX    // the place of the block
	MOVL $const_blockSize, R11

block:
	VMOVDQU (VALUE)(CX*1), Y0
	VMOVDQU Y0, 1(CELL)(CX*1)
	CMPQ    WIDTH, R11
	CMOVQLT WIDTH, R11        // how much of the block is in the field

	// The text goes on to the last byte that is neither a space nor NUL.
	VPANDN    Y0, SPACES, Y1
	VPCMPEQB  NULS, Y1, Y1
	VPMOVMSKB Y1, R10
	NOTL      R10
	BZHIL     R11, R10, R10
	LEAQ      const_blockSize(CX), R9
	LZCNTL    R10, R10
	CMOVQCC   R9, AX
	ANDL      $31, R10
	SUBQ      R10, AX

	// As signed numbers, the plain bytes are the positive ones.
	VPCMPGTB  NULS, Y0, Y1
	VPMOVMSKB Y1, R10
	NOTL      R10
	TZCNTL    R10, R10
	LEAQ      (CX)(R10*1), R10
	CMOVQCS   BX, R10
	CMPQ      R10, BX
	CMOVQLT   R10, BX

	MOVQ R9, CX
	SUBQ $const_blockSize, WIDTH
	JGT  block

	CMPQ    BX, AX
	JLT     done
	CMPQ    AX, $127   // from which on a tag takes two bytes
	JGE     done
	LEAQ    1(AX), BX
	TESTL   AX, AX
	CMOVQNE BX, AX
	MOVB    AX, (CELL)
	ADDQ    BX, CELL
	JMP     next

done:
	VZEROUPPER
	SUBQ cells_base+0(FP), CELL
	MOVQ CELL, size+80(FP)
	MOVQ R14, count+88(FP)
	RET
