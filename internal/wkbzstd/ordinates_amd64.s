//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "frame_amd64.h"

#define FRAME SI
#define PAGE DI
#define BEFORE R8 // the page, less the latest offset
#define AT CX
#define SEEN R9
#define SHIFT R10
#define LITERALS R11 // their count
#define COUNT R12 // of sequences
#define MIX R13
#define VALUE AX
#define LENGTH BX // the code for the length of the top
#define HASH R14
#define EARLIER R15

// func topsAssembly(f *ordinateFinder, at, end int) int
TEXT ·topsAssembly(SB), NOSPLIT, $0-32
	MOVQ f+0(FP), AX
	MOVQ ordinateFinder_frameWriter(AX), FRAME
	MOVQ ordinateFinder_seen(AX), SEEN
	MOVQ ordinateFinder_shift(AX), SHIFT
	MOVQ frameWriter_page(FRAME), PAGE
	MOVQ PAGE, BEFORE
	SUBQ frameWriter_recent(FRAME), BEFORE
	MOVQ frame_literalCount(FRAME), LITERALS
	MOVQ frame_count(FRAME), COUNT
	MOVQ $const_lowMix, MIX
	MOVQ at+8(FP), AT
	CMPQ AT, end+16(FP)
	JGE  done

next:
	// Leave unless three to seven top bytes are those of the neighbour.
	MOVQ   (PAGE)(AT*1), VALUE
	MOVQ   (BEFORE)(AT*1), LENGTH
	XORQ   VALUE, LENGTH
	LZCNTQ LENGTH, LENGTH
	SHRL   $3, LENGTH
	SUBL   $const_minMatch, LENGTH
	CMPL   LENGTH, $(8-const_minMatch)
	JCC    done

	MOVQ  VALUE, HASH
	IMULQ MIX, HASH
	SHRXQ SHIFT, HASH, HASH
	MOVL  (SEEN)(HASH*4), EARLIER
	MOVQ  (PAGE)(EARLIER*1), DX
	XORQ  VALUE, DX
	SHLQ  $(64-8*const_lowBytes), DX
	JEQ   recurs

literals:
	MOVQ VALUE, frame_literalBytes(FRAME)(LITERALS*1)
	MOVL $(8-const_minMatch), DX
	SUBL LENGTH, DX
	ADDQ DX, LITERALS

top:
	// DX is the number of literals.
	MOVL AT, (SEEN)(HASH*4)
	INCL frame_runCounts(FRAME)(DX*4)
	INCL frame_lengthCounts(FRAME)(LENGTH*4)
	SHLL $16, LENGTH
	ORL  LENGTH, DX
	MOVL DX, frame_list(FRAME)(COUNT*4)
	INCQ COUNT
	ADDQ $8, AT
	CMPQ AT, end+16(FP)
	JLT  next

done:
	MOVQ LITERALS, frame_literalCount(FRAME)
	MOVQ COUNT, frame_count(FRAME)
	MOVQ AT, frameWriter_covered(FRAME)
	MOVQ AT, ret+24(FP)

	// Each number had one sequence with the offset code 0.
	SUBQ at+8(FP), AT
	SHRQ $3, AT
	ADDL CX, frame_offsetCounts(FRAME)
	RET

recurs:
	MOVQ  AT, DX
	SUBQ  EARLIER, DX
	CMPQ  DX, $const_window
	JGE   literals
	CMPL  LENGTH, $(const_lowBytes-const_minMatch)
	JCC   literals
	CMPQ  VALUE, (PAGE)(EARLIER*1)
	JEQ   done
	TESTL LENGTH, LENGTH
	JNE   literals

	// A sequence for the low bytes, with no literals and the offset in DX.
	MOVQ   (frameWriter_recent+8)(FRAME), AX
	MOVQ   AX, (frameWriter_recent+16)(FRAME)
	MOVQ   DX, (frameWriter_recent+8)(FRAME)
	ADDL   $3, DX
	LZCNTL DX, AX
	XORL   $31, AX
	MOVQ   DX, frame_extras(FRAME)(COUNT*8)
	INCL   frame_runCounts(FRAME)
	INCL   frame_offsetCounts(FRAME)(AX*4)
	INCL   (frame_lengthCounts+4*(const_lowBytes-const_minMatch))(FRAME)
	IMUL3L $(1<<24+1<<8), AX, AX // the offset's code is its number of extra bits
	ORL    $((const_lowBytes-const_minMatch)<<16), AX
	MOVL   AX, frame_list(FRAME)(COUNT*4)
	INCQ   COUNT
	XORL   DX, DX
	JMP    top
