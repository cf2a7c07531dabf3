//go:build amd64 && !purego

#include "go_asm.h"
#include "textflag.h"
#include "numeral_amd64.h"

DATA  ZEROS/4, $0x30303030
DATA  PAST_TEN/4, $0x76767676         // added to a byte of 10 or more, it sets the top bit
DATA  POINTS/4, $0x2e2e2e2e
DATA  MINUSES/4, $0x2d2d2d2d
DATA  ·patterns+16(SB)/4, $0x010a010a // 10 and 1
DATA  ·patterns+20(SB)/4, $0x00010064 // 100 and 1
DATA  ·patterns+24(SB)/4, $0x00012710 // 10,000 and 1
GLOBL ·patterns(SB), RODATA|NOPTR, $28

// PREPARE loads what LAYOUT needs.
#define PREPARE \
	VPBROADCASTD ZEROS, X8    \
	VPBROADCASTD PAST_TEN, X9 \
	VPBROADCASTD POINTS, X10  \
	VPBROADCASTD MINUSES, X11 \
	LEAQ ·layouts(SB), R13

// LAYOUT points BX at the layout of the cell in X0, whose tag is in AX and at most 16, or jumps if it has none.
// It leaves the values of the digits in X0, and uses CX and DX.
#define LAYOUT(none) \
	VPCMPEQB  X10, X0, X1       \
	VPCMPEQB  X11, X0, X2       \
	VPSUBB    X8, X0, X0        \
	VPADDUSB  X9, X0, X3        \
	VPMOVMSKB X1, BX            \ // points
	VPMOVMSKB X2, CX            \
	VPMOVMSKB X3, DX            \ // all but digits, of which the tag is one
	BZHIL     AX, BX, BX        \
	BZHIL     AX, CX, CX        \
	BZHIL     AX, DX, DX        \
	ANDL      $2, CX            \ // a minus that comes first
	XORL      CX, DX            \
	BLSIL     BX, BX            \ // the first point
	XORL      BX, DX            \
	CMPL      DX, $1            \
	JA        none              \
	TZCNTL    BX, BX            \
	ANDL      $15, BX           \
	LEAL      (CX)(BX*4), BX    \
	MOVL      AX, CX            \
	SHLL      $6, CX            \
	ADDL      CX, BX            \
	SHLL      $4, BX            \ // 32 bytes to a layout
	ADDQ      R13, BX

// func readNumerals(rows []geo.Cells, values, levels []byte, defined, as uint8) (taken, size int)
TEXT ·readNumerals(SB), NOSPLIT, $0-96
	PREPARE
	WEIGHTS
	VPXOR   X7, X7, X7
	MOVQ    rows_base+0(FP), SI
	MOVQ    values_base+24(FP), DI
	MOVQ    levels_base+48(FP), R8
	MOVBLZX defined+72(FP), R10
	MOVBLZX as+73(FP), R11
	XORL    R9, R9
	JMP     more

row:
	CMPQ    8(SI), $0
	JEQ     done
	CMPQ    16(SI), $16 // what is left of the row must still point into its memory
	JBE     done
	MOVQ    (SI), R12
	MOVBLZX (R12), AX
	CMPL    AX, $16
	JA      done
	VMOVDQU (R12), X0
	LAYOUT(done)
	TESTB   R11, layout_types(BX)
	JZ      done

	// The row loses its cell.
	CMPL AX, $1
	ADCL $0, AX
	ADDQ AX, R12
	MOVQ R12, (SI)
	SUBQ AX, 8(SI)
	SUBQ AX, 16(SI)

	// The next columns will want the rest of the row, and the next tile the rest of the vector.
	PREFETCHT0 64(R12)
	PREFETCHT1 1024(DI)

	MANTISSA
	CMPL       R11, $const_asDouble
	JEQ        double
	MOVBQSX    layout_sign(BX), CX
	IMULQ      CX, AX
	MOVQ       AX, (DI)

stored:
	MOVBLZX layout_present(BX), AX
	LEAQ    (DI)(AX*8), DI
	IMULL   R10, AX
	MOVB    AX, (R8)(R9*1)
	ADDQ    $24, SI
	INCQ    R9

more:
	CMPQ R9, rows_len+8(FP)
	JB   row

done:
	SUBQ values_base+24(FP), DI
	MOVQ R9, taken+80(FP)
	MOVQ DI, size+88(FP)
	RET

double:
	VCVTSI2SDQ AX, X7, X0
	VDIVSD     layout_divisor(BX), X0, X0
	VMOVSD     X0, (DI)
	JMP        stored

// func tallyRowAVX2(cells geo.Cells, tallies []Tally, cell, at int) (stopCell, stopAt int)
TEXT ·tallyRowAVX2(SB), NOSPLIT, $0-80
	PREPARE
	MOVQ   cells_base+0(FP), SI
	MOVQ   cells_len+8(FP), R8
	ADDQ   SI, R8
	ADDQ   at+56(FP), SI
	MOVQ   cell+48(FP), R9
	MOVQ   tallies_len+32(FP), R10
	IMUL3Q $Tally__size, R9, DI
	ADDQ   tallies_base+24(FP), DI
	MOVL   $1, R12
	JMP    more

cell:
	MOVBLZX (SI), AX
	MOVL    Tally_forms(DI), R11
	TESTL   R11, R11
	JZ      ignored
	CMPL    AX, $16
	JA      done
	VMOVDQU (SI), X0
	LAYOUT(done)
	MOVBLZX layout_firstDigit(BX), CX
	XORL    DX, DX
	CMPB    (SI)(CX*1), $0x30
	SETEQ   DL
	MOVBLZX layout_forms(BX)(DX*1), CX
	BTL     CX, R11
	JCC     done
	INCQ    Tally_counts(DI)(CX*8)
	SHLXL   AX, R12, CX
	ORL     CX, Tally_tags(DI)

pass:
	// The tag is the size of the cell, but for a null.
	CMPL AX, $1
	ADCQ AX, SI

next:
	ADDQ $Tally__size, DI
	INCQ R9

more:
	CMPQ R9, R10
	JAE  done
	CMPQ SI, R8
	JB   cell

done:
	SUBQ cells_base+0(FP), SI
	MOVQ R9, stopCell+64(FP)
	MOVQ SI, stopAt+72(FP)
	RET

ignored:
	CMPL    AX, $128
	JB      pass
	MOVBLZX 1(SI), CX
	CMPL    CX, $128
	JAE     done // a tag of three bytes or more
	SHLL    $7, CX
	LEAL    -127(AX)(CX*1), AX
	ADDQ    AX, SI
	JMP     next
