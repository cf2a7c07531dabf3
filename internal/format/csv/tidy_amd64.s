//go:build amd64 && !purego

#include "textflag.h"

// BITS gathers the top bits of Y2 and Y3 in a register. It uses R15.
#define BITS(into) \
	VPMOVMSKB Y2, into \
	VPMOVMSKB Y3, R15  \
	SHLQ      $32, R15 \
	ORQ       R15, into

// EQUAL sets a bit for each byte of the block in Y0 and Y1 that equals those of a vector.
#define EQUAL(wanted, into) \
	VPCMPEQB wanted, Y0, Y2 \
	VPCMPEQB wanted, Y1, Y3 \
	BITS(into)

// AFTER sets the bits that follow those of a mask, and carries the last over to the next block.
#define AFTER(mask, carry, into) \
	LEAQ (carry)(mask*2), into \
	MOVQ mask, carry           \
	SHRQ $63, carry

// PLACE takes the lowest bit out of AX, and writes its place in the text.
#define PLACE(offset) \
	TZCNTQ AX, CX \
	BLSRQ  AX, AX \
	ADDL   R8, CX \
	MOVL   CX, offset(DX)

#define BROADCAST(value, x, y) \
	MOVL         value, AX \
	VMOVD        AX, x     \
	VPBROADCASTB x, y

// func findEnds(text []byte, at int, ends []int32, delimiter, newline byte, quotes bool) (cells int)
TEXT ·findEnds(SB), NOSPLIT, $32-72
	MOVQ text_base+0(FP), SI
	MOVQ text_len+8(FP), AX
	SUBQ $64, AX
	MOVQ AX, textEnd-8(SP)
	MOVQ at+24(FP), R8
	MOVQ ends_base+32(FP), DI
	MOVQ ends_len+40(FP), AX
	LEAQ -256(DI)(AX*4), AX
	MOVQ AX, endsEnd-16(SP)

	MOVBQZX quotes+58(FP), AX
	NEGQ    AX
	MOVQ    AX, quoteMask-24(SP)
	MOVQ    $0, filled-32(SP)

	MOVBLZX delimiter+56(FP), BX
	BROADCAST(BX, X8, Y8)
	MOVBLZX newline+57(FP), BX
	BROADCAST(BX, X9, Y9)
	BROADCAST($0x0d, X10, Y10)
	BROADCAST($0x22, X11, Y11)
	BROADCAST($0x20, X12, Y12)
	VPCMPEQB X13, X13, X13

	XORL R9, R9   // all ones if the last block ended within quotes
	MOVL $1, R10  // it ended with a separator
	XORL R11, R11 // with a closing quote
	XORL R12, R12 // with a blank

block:
	CMPQ    R8, textEnd-8(SP)
	JGE     untidy
	VMOVDQU (SI)(R8*1), Y0
	VMOVDQU 32(SI)(R8*1), Y1

	// CX: quotes. DX: from each opening quote up to its closing one, which is their running parity.
	EQUAL(Y11, CX)
	ANDQ       quoteMask-24(SP), CX
	VMOVQ      CX, X4
	VPCLMULQDQ $0, X13, X4, X4
	VMOVQ      X4, DX
	XORQ       R9, DX
	MOVQ       DX, R9
	SARQ       $63, R9

	// BX: line ends. R13: all up to the first. R14: faults, such as a line end within quotes.
	VPCMPEQB Y9, Y0, Y2
	VPCMPEQB Y9, Y1, Y3
	VPCMPEQB Y10, Y0, Y4
	VPCMPEQB Y10, Y1, Y5
	VPOR     Y4, Y2, Y2
	VPOR     Y5, Y3, Y3
	BITS(BX)
	BLSMSKQ  BX, R13
	MOVQ     BX, R14
	ANDQ     DX, R14

	// AX: separators.
	EQUAL(Y8, AX)
	ANDNQ AX, DX, AX
	ORQ   BX, AX

	// Some byte must be neither a separator nor a quote.
	MOVQ  AX, R15
	ORQ   CX, R15
	ANDNQ R13, R15, R15
	ORQ   R15, filled-32(SP)

	// A separator must follow a closing quote, and come before an opening one.
	ANDNQ CX, DX, DX
	XORQ  DX, CX
	AFTER(DX, R11, R15)
	ANDNQ R15, AX, R15
	ORQ   R15, R14
	AFTER(AX, R10, DX)
	ANDNQ CX, DX, CX
	ORQ   CX, R14

	// No blank or control character may touch a separator.
	VPMINUB  Y12, Y0, Y2
	VPMINUB  Y12, Y1, Y3
	VPCMPEQB Y2, Y0, Y2
	VPCMPEQB Y3, Y1, Y3
	BITS(CX)
	ANDNQ    CX, AX, CX
	ANDQ     CX, DX
	ORQ      DX, R14
	AFTER(CX, R12, DX)
	ANDQ     AX, DX
	ORQ      DX, R14
	TESTQ    R13, R14
	JNZ      untidy

	// Places are written sixteen at a time, since a branch on each would be mispredicted.
	ANDQ    R13, AX
	JZ      next
	POPCNTQ AX, CX
	MOVQ    DI, DX
	LEAQ    (DI)(CX*4), DI

places:
	PLACE(0)
	PLACE(4)
	PLACE(8)
	PLACE(12)
	PLACE(16)
	PLACE(20)
	PLACE(24)
	PLACE(28)
	PLACE(32)
	PLACE(36)
	PLACE(40)
	PLACE(44)
	PLACE(48)
	PLACE(52)
	PLACE(56)
	PLACE(60)
	ADDQ $64, DX
	CMPQ DX, DI
	JB   places
	CMPQ DI, endsEnd-16(SP)
	JA   untidy

next:
	ADDQ  $64, R8
	TESTQ BX, BX
	JZ    block
	CMPQ  filled-32(SP), $0
	JEQ   untidy
	SUBQ  ends_base+32(FP), DI
	SHRQ  $2, DI
	MOVQ  DI, cells+64(FP)
	VZEROUPPER
	RET

untidy:
	MOVQ $0, cells+64(FP)
	VZEROUPPER
	RET

// func encodeCells(dst, text []byte, ends []int32, quote int) (size int)
TEXT ·encodeCells(SB), NOSPLIT, $0-88
	MOVQ    dst_base+0(FP), DI
	MOVQ    text_base+24(FP), SI
	MOVQ    ends_base+48(FP), BX
	MOVQ    ends_len+56(FP), R8
	LEAQ    -4(BX)(R8*4), R8
	MOVQ    quote+72(FP), R9
	MOVLQSX (BX), R10
	XORL    DX, DX

cell:
	// AX: the start of the value. CX: its size.
	LEAQ    1(R10), AX
	MOVL    4(BX), R10
	ADDQ    $4, BX
	MOVBLZX (SI)(AX*1), CX
	CMPL    CX, R9
	SETEQ   DL
	ADDQ    DX, AX
	MOVL    R10, CX
	SUBL    DX, CX
	SUBL    AX, CX
	CMPL    CX, $32
	JA      long

	// The tag is the size and one, or 0 for an empty cell.
	VMOVDQU (SI)(AX*1), Y0
	MOVL    CX, AX
	CMPL    CX, $1
	SBBL    $-1, AX
	MOVB    AX, (DI)
	VMOVDQU Y0, 1(DI)
	LEAQ    1(DI)(CX*1), DI

next:
	CMPQ BX, R8
	JB   cell
	SUBQ dst_base+0(FP), DI
	MOVQ DI, size+80(FP)
	VZEROUPPER
	RET

long:
	LEAL 1(CX), R11

varint:
	CMPL R11, $128
	JB   lastByte
	MOVL R11, R12
	ORL  $128, R12
	MOVB R12, (DI)
	INCQ DI
	SHRL $7, R11
	JMP  varint

lastByte:
	MOVB R11, (DI)
	INCQ DI
	ADDQ SI, AX
	XORL R11, R11

copy:
	VMOVDQU (AX)(R11*1), Y0
	VMOVDQU 32(AX)(R11*1), Y1
	VMOVDQU Y0, (DI)(R11*1)
	VMOVDQU Y1, 32(DI)(R11*1)
	ADDQ    $64, R11
	CMPQ    R11, CX
	JB      copy
	ADDQ    CX, DI
	JMP     next
