//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define SEQUENCES SI
#define INDEX CX
#define OUT DI
#define BITS R8
#define COUNT R9
#define RUN R10
#define OFFSET R11
#define LENGTH R12
#define STREAM R13

// RESUME takes a stream into the registers. OUT must point to the start of the output.
#define RESUME \
	ADDQ stream_at(STREAM), OUT                           \
	MOVQ (stream_bitWriter+bitWriter_bits)(STREAM), BITS  \
	MOVL (stream_bitWriter+bitWriter_count)(STREAM), COUNT

// SUSPEND puts it back. OUT must count from the start of the output.
#define SUSPEND \
	MOVQ OUT, stream_at(STREAM)                           \
	MOVQ BITS, (stream_bitWriter+bitWriter_bits)(STREAM)  \
	MOVL COUNT, (stream_bitWriter+bitWriter_count)(STREAM)

// STEP is fseTable.step, for the code in a byte of the sequence.
#define STEP(table, code, state) \
	MOVBLZX (sequences_list+code)(SEQUENCES)(INDEX*4), AX          \
	MOVL    (table+fseTable_moves+move_bitsBias)(SEQUENCES)(AX*8), BX \
	ADDL    state, BX                                              \
	SHRL    $16, BX                                                \
	BZHIL   BX, state, DX                                          \
	SHLXQ   COUNT, DX, DX                                          \
	ORQ     DX, BITS                                               \
	ADDL    BX, COUNT                                              \
	SHRXL   BX, state, state                                       \
	ADDL    (table+fseTable_moves+move_first)(SEQUENCES)(AX*8), state \
	MOVWLZX (table+fseTable_states)(SEQUENCES)(state*2), state

// FLUSH is bitWriter.flush.
#define FLUSH \
	MOVQ  BITS, (OUT)    \
	MOVL  COUNT, BX      \
	ANDL  $7, COUNT      \
	SUBL  COUNT, BX      \
	SHRXQ BX, BITS, BITS \
	SHRL  $3, BX         \
	ADDQ  BX, OUT

// func encodeSequencesAssembly(s *sequences, to *stream, out []byte, n int)
TEXT ·encodeSequencesAssembly(SB), NOSPLIT, $0-48
	MOVQ s+0(FP), SEQUENCES
	MOVQ to+8(FP), STREAM
	MOVQ out_base+16(FP), OUT
	MOVQ n+40(FP), INDEX
	RESUME
	MOVL stream_run(STREAM), RUN
	MOVL stream_offset(STREAM), OFFSET
	MOVL stream_length(STREAM), LENGTH
	DECQ INDEX
	JS   done

next:
	STEP(sequences_offsets, 1, OFFSET)
	STEP(sequences_lengths, 2, LENGTH)
	STEP(sequences_runs, 0, RUN)
	MOVBLZX (sequences_list+3)(SEQUENCES)(INDEX*4), AX
	CMPL    AX, $const_roomForExtraBits
	JHI     makeRoom

extraBits:
	BZHIQ AX, sequences_extras(SEQUENCES)(INDEX*8), DX
	SHLXQ COUNT, DX, DX
	ORQ   DX, BITS
	ADDL  AX, COUNT
	FLUSH
	DECQ  INDEX
	JNS   next

done:
	SUBQ out_base+16(FP), OUT
	SUSPEND
	MOVL RUN, stream_run(STREAM)
	MOVL OFFSET, stream_offset(STREAM)
	MOVL LENGTH, stream_length(STREAM)
	RET

makeRoom:
	FLUSH
	JMP extraBits

// LITERAL adds the code of the literal so many before INDEX. The count gathers codes above its low byte.
#define LITERAL(back) \
	MOVBLZX -back(R10)(INDEX*1), AX        \
	MOVL    huffmanTable_codes(SI)(AX*4), BX \
	MOVL    BX, DX                         \
	SHRL    $8, DX                         \
	SHLXQ   COUNT, DX, DX                  \
	ORQ     DX, BITS                       \
	ADDL    BX, COUNT

// func encodeLiteralsAssembly(t *huffmanTable, to *stream, out, literals []byte)
TEXT ·encodeLiteralsAssembly(SB), NOSPLIT, $0-64
	MOVQ  t+0(FP), SI
	MOVQ  to+8(FP), STREAM
	MOVQ  out_base+16(FP), OUT
	MOVQ  literals_base+40(FP), R10
	MOVQ  literals_len+48(FP), INDEX
	RESUME
	TESTQ INDEX, INDEX
	JEQ   done

next:
	LITERAL(1)
	LITERAL(2)
	LITERAL(3)
	LITERAL(4)
	LITERAL(5)
	ANDL $0xFF, COUNT
	FLUSH
	SUBQ $const_literalsPerFlush, INDEX
	JGT  next

done:
	SUBQ out_base+16(FP), OUT
	SUSPEND
	RET
