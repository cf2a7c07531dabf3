//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "frame_amd64.h"

#define FRAME SI
#define PAGE DI
#define MATCH R8
#define COVERED R9
#define LITERALS R10 // their count
#define COUNT R11 // of sequences
#define FIRST R12
#define SECOND R13
#define THIRD R14
#define RUN AX
#define OFFSET BX
#define VALUE CX // of the offset, in the format

// func matchUsualAssembly(f *frameWriter, matches []match) int
TEXT ·matchUsualAssembly(SB), NOSPLIT, $24-40
	MOVQ   f+0(FP), FRAME
	MOVQ   matches_base+8(FP), MATCH
	MOVQ   matches_len+16(FP), AX
	IMULQ  $match__size, AX
	ADDQ   MATCH, AX
	MOVQ   AX, end-8(SP)
	MOVQ   frameWriter_page(FRAME), PAGE
	MOVQ   (frameWriter_page+8)(FRAME), AX
	SUBQ   $const_wideCopy, AX
	MOVQ   AX, lastCopy-16(SP)
	MOVQ   $1, one-24(SP)
	MOVQ   frameWriter_covered(FRAME), COVERED
	MOVQ   frame_literalCount(FRAME), LITERALS
	MOVQ   frame_count(FRAME), COUNT
	MOVQ   frameWriter_recent(FRAME), FIRST
	MOVQ   (frameWriter_recent+8)(FRAME), SECOND
	MOVQ   (frameWriter_recent+16)(FRAME), THIRD
	JMP    more

next:
	// Leave if a length needs extra bits, the match continues the last, or the page is about to end.
	MOVL match_at(MATCH), RUN
	SUBL COVERED, RUN
	CMPL RUN, $const_exactRuns
	JCC  done
	CMPL match_length(MATCH), $(const_exactLengths+const_minMatch)
	JCC  done
	MOVL match_offset(MATCH), OFFSET
	MOVL OFFSET, DX
	XORL FIRST, DX
	ORL  RUN, DX
	JEQ  done
	CMPQ COVERED, lastCopy-16(SP)
	JGT  done

	MOVOU (PAGE)(COVERED*1), X0
	MOVOU X0, frame_literalBytes(FRAME)(LITERALS*1)
	ADDQ  RUN, LITERALS
	ADDQ  RUN, COVERED

	// The recent offsets. DX is 3 after literals, and else 2. R15 is the next third.
	LEAL    3(OFFSET), VALUE
	MOVL    $3, DX
	CMPL    RUN, $1
	SBBL    $0, DX
	CMPL    OFFSET, THIRD
	CMOVLEQ DX, VALUE
	DECL    DX
	MOVL    SECOND, R15
	CMPL    OFFSET, SECOND
	CMOVLEQ DX, VALUE
	CMOVLEQ THIRD, R15
	CMPL    OFFSET, FIRST
	CMOVLEQ one-24(SP), VALUE
	CMOVLNE R15, THIRD
	CMOVLNE FIRST, SECOND
	MOVL    OFFSET, FIRST

	// The codes: RUN, that of the offset in DX, and that of the length in BX.
	LZCNTL VALUE, DX
	XORL   $31, DX
	MOVL   match_length(MATCH), BX
	ADDQ   BX, COVERED
	SUBL   $const_minMatch, BX
	INCL   frame_runCounts(FRAME)(RUN*4)
	INCL   frame_offsetCounts(FRAME)(DX*4)
	INCL   frame_lengthCounts(FRAME)(BX*4)
	IMUL3L $(1<<24+1<<8), DX, DX // the offset's code is its number of extra bits
	SHLL   $16, BX
	ORL    DX, RUN
	ORL    BX, RUN
	MOVL   RUN, frame_list(FRAME)(COUNT*4)
	MOVQ   VALUE, frame_extras(FRAME)(COUNT*8)
	INCQ   COUNT
	ADDQ   $match__size, MATCH

more:
	CMPQ MATCH, end-8(SP)
	JCS  next

done:
	MOVQ COVERED, frameWriter_covered(FRAME)
	MOVQ LITERALS, frame_literalCount(FRAME)
	MOVQ FIRST, frameWriter_recent(FRAME)
	MOVQ SECOND, (frameWriter_recent+8)(FRAME)
	MOVQ THIRD, (frameWriter_recent+16)(FRAME)
	MOVQ COUNT, AX
	SUBQ frame_count(FRAME), AX
	MOVQ AX, ret+32(FP)
	MOVQ COUNT, frame_count(FRAME)
	RET
