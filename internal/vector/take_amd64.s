//go:build amd64 && !purego

#include "textflag.h"

// START loads the arguments with which both take functions begin, and zeroes the counts of rows (R9) and values (R11).
#define START \
	MOVQ    rows_base+0(FP), SI         \
	MOVQ    room_base+24(FP), DI        \
	MOVQ    definitions_base+48(FP), R8 \
	MOVBLZX defined+72(FP), R10         \
	XORL    R9, R9                      \
	XORL    R11, R11

// TAG points BX at the row's next cell, and loads its first byte into AX and the row's capacity into R13.
// It leaves the loop unless that is over so many bytes, since what is left of the row must still point into its memory.
#define TAG(bytes) \
	CMPQ    8(SI), $0   \
	JEQ     done        \
	MOVQ    16(SI), R13 \
	CMPQ    R13, $bytes \
	JBE     done        \
	MOVQ    (SI), BX    \
	MOVBLZX (BX), AX

// NEXT takes a cell of CX bytes off the row, stores DX as its definition, and goes on while there are rows.
// A load that straddles two lines waits long for the second, so it asks for the next columns, and the next tile's room.
#define NEXT \
	ADDQ       CX, BX             \
	SUBQ       CX, R13            \
	MOVQ       BX, (SI)           \
	SUBQ       CX, 8(SI)          \
	MOVQ       R13, 16(SI)        \
	PREFETCHT0 64(BX)             \
	PREFETCHT1 1024(DI)           \
	MOVB       DX, (R8)(R9*1)     \
	ADDQ       $24, SI            \
	INCQ       R9                 \
more:                                 \
	CMPQ       R9, rows_len+8(FP) \
	JB         row

// func takeArraysAVX2(rows []geo.Cells, room, definitions []byte, defined uint8) (taken, count, size int)
TEXT ·takeArraysAVX2(SB), NOSPLIT, $0-104
	START
	MOVQ room_len+32(FP), R12
	LEAQ -36(DI)(R12*1), R12 // the last place for a length and a short value
	JMP  more

row:
	TAG(33)
	CMPQ    DI, R12
	JA      done
	CMPL    AX, $33
	JA      long

	// One copy of a fixed size, and no branch on a null, cost less than the bytes that they waste.
	VMOVDQU 1(BX), Y0
	CMPL    AX, $1
	SBBL    DX, DX
	INCL    DX     // 1, or 0 for a null
	SUBL    DX, AX
	MOVL    AX, (DI)
	VMOVDQU Y0, 4(DI)
	LEAQ    (DI)(DX*4), DI
	LEAL    1(AX), CX

copied:
	// AX is the size of the value, and CX that of the cell.
	ADDQ  AX, DI
	ADDQ  DX, R11
	IMULL R10, DX
	NEXT

done:
	SUBQ room_base+24(FP), DI
	MOVQ R9, taken+80(FP)
	MOVQ R11, count+88(FP)
	MOVQ DI, size+96(FP)
	VZEROUPPER
	RET

long:
	// The tag has one byte or two, and DX says whether there is a second.
	MOVL    AX, DX
	SHRL    $7, DX
	MOVBLZX 1(BX), CX
	IMULL   DX, CX
	CMPL    CX, $128
	JAE     done
	ANDL    $127, AX
	SHLL    $7, CX
	LEAL    -1(AX)(CX*1), AX
	LEAL    1(AX)(DX*1), CX

	// It is copied 128 bytes at a time, so that the loop seldom turns.
	LEAQ 128(CX), R14
	CMPQ R14, R13
	JA   done
	ADDQ DI, R14
	CMPQ R14, R12
	JA   done
	MOVL AX, (DI)
	ADDQ $4, DI
	LEAQ 1(BX)(DX*1), R14
	XORL DX, DX

copy:
	VMOVDQU (R14)(DX*1), Y0
	VMOVDQU 32(R14)(DX*1), Y1
	VMOVDQU 64(R14)(DX*1), Y2
	VMOVDQU 96(R14)(DX*1), Y3
	VMOVDQU Y0, (DI)(DX*1)
	VMOVDQU Y1, 32(DI)(DX*1)
	VMOVDQU Y2, 64(DI)(DX*1)
	VMOVDQU Y3, 96(DI)(DX*1)
	SUBQ    $-128, DX
	CMPQ    DX, AX
	JB      copy
	MOVL    $1, DX
	JMP     copied

// func takeWordsAssembly(rows []geo.Cells, room, definitions []byte, defined uint8, width int) (taken, count int)
TEXT ·takeWordsAssembly(SB), NOSPLIT, $0-104
	START
	MOVQ width+80(FP), R12
	JMP  more

row:
	TAG(9)
	CMPL    AX, $1
	SBBQ    DX, DX
	NOTQ    DX         // all ones, or 0 for a null
	MOVQ    R12, CX
	ANDQ    DX, CX     // the size of the value
	ADDQ    DX, AX
	CMPQ    AX, CX
	JNE     done

	MOVQ 1(BX), AX
	MOVQ AX, (DI)
	ADDQ CX, DI
	INCQ CX
	SUBQ DX, R11
	ANDL R10, DX
	NEXT

done:
	MOVQ R9, taken+88(FP)
	MOVQ R11, count+96(FP)
	RET

// func Prefetch(rows []geo.Row)
TEXT ·Prefetch(SB), NOSPLIT, $0-24
	MOVQ rows_base+0(FP), SI
	MOVQ rows_len+8(FP), R8
	MOVL $4096, R9 // beyond which the processor's own prefetching has caught on
	JMP  more

row:
	MOVQ    (SI), AX
	MOVQ    8(SI), CX
	CMPQ    CX, R9
	CMOVQGT R9, CX
	LEAQ    -1(AX)(CX*1), CX
	ADDQ    $24, SI

	// Four lines at a time, none of them past the last, so that the loop seldom turns.
lines:
	PREFETCHT1 (AX)
	ADDQ       $64, AX
	CMPQ       AX, CX
	CMOVQHI    CX, AX
	PREFETCHT1 (AX)
	ADDQ       $64, AX
	CMPQ       AX, CX
	CMOVQHI    CX, AX
	PREFETCHT1 (AX)
	ADDQ       $64, AX
	CMPQ       AX, CX
	CMOVQHI    CX, AX
	PREFETCHT1 (AX)
	ADDQ       $64, AX
	CMPQ       AX, CX
	JB         lines
	PREFETCHT1 (CX)

more:
	DECQ R8
	JGE  row
	RET
