//go:build amd64 && !purego

#include "go_asm.h"
#include "textflag.h"

// Each macro is the function of that name in angle.go or series.go, operation for operation.
// Their arguments are among Y0 to Y9. They may change Y10 to Y15, AX to DX, R13 and the 32 bytes of the frame.

#define LESS      $0x11
#define AT_MOST   $0x12
#define IS_NUMBER $0x07

#define NUMBERS R8
#define SERIES  R9

// BEGIN starts at the first point. SI is the first of the four at hand, and DI the last of all.
#define BEGIN \
	LEAQ ·constants(SB), NUMBERS \
	MOVQ points_base+0(FP), SI \
	MOVQ points_len+8(FP), DI \
	SHLQ $4, DI \
	LEAQ -16(SI)(DI*1), DI

// LOAD takes the next four points, or leaves. Where fewer are left, the last fills the other lanes.
#define LOAD(x, y) \
	CMPQ SI, DI \
	JGT  leave \
	AT_MOST_LAST(16, R10) \
	AT_MOST_LAST(32, R11) \
	AT_MOST_LAST(48, R12) \
	PAIRS((SI), (R10), (R11), (R12), x, y)

#define AT_MOST_LAST(offset, address) \
	LEAQ    offset(SI), address \
	CMPQ    address, DI \
	CMOVQGT DI, address

// PAIRS takes two numbers from each of four addresses.
#define PAIRS(a, b, c, d, first, second) \
	VMOVUPD     a, X14 \
	VMOVUPD     b, X15 \
	VINSERTF128 $1, c, Y14, Y14 \
	VINSERTF128 $1, d, Y15, Y15 \
	VUNPCKLPD   Y15, Y14, first \
	VUNPCKHPD   Y15, Y14, second

#define STORE(x, y) \
	VUNPCKLPD    y, x, Y14 \
	VUNPCKHPD    y, x, Y15 \
	VMOVUPD      X14, (SI) \
	VMOVUPD      X15, (R10) \
	VEXTRACTF128 $1, Y14, (R11) \
	VEXTRACTF128 $1, Y15, (R12) \
	LEAQ         16(R12), SI

// COUNT_DONE leaves in SI how many points have been stored.
#define COUNT_DONE \
	VZEROUPPER \
	SUBQ points_base+0(FP), SI \
	SHRQ $4, SI

#define ABS(x, size) \
	VMOVUPD numbers_sign(NUMBERS), size \
	VANDNPD x, size, size

#define LEAVE_UNLESS_ALL(mask) \
	VMOVMSKPD mask, AX \
	CMPL      AX, $15 \
	JNE       leave

// REQUIRE leaves unless the size of x is within a bound.
#define REQUIRE(x, relation, bound) \
	ABS(x, Y15) \
	VCMPPD relation, bound(NUMBERS), Y15, Y15 \
	LEAVE_UNLESS_ALL(Y15)

// NEAREST rounds x times a scale. The low byte of each lane in the frame is then an index for the tables.
#define NEAREST(x, scale, step, nearest) \
	VMULPD  scale(NUMBERS), x, nearest \
	VADDPD  numbers_rounder(NUMBERS), nearest, nearest \
	VMOVUPD nearest, (SP) \
	VSUBPD  numbers_rounder(NUMBERS), nearest, nearest \
	VMULPD  step(NUMBERS), nearest, nearest

#define INDEXES \
	MOVBLZX 0(SP), AX \
	MOVBLZX 8(SP), BX \
	MOVBLZX 16(SP), CX \
	MOVBLZX 24(SP), DX

// LOOK_UP takes the nearest entries of a table of numbers.
#define LOOK_UP(table, entry) \
	INDEXES \
	LEAQ        table(SB), R13 \
	VMOVSD      (R13)(AX*8), X14 \
	VMOVHPD     (R13)(BX*8), X14, X14 \
	VMOVSD      (R13)(CX*8), X15 \
	VMOVHPD     (R13)(DX*8), X15, X15 \
	VINSERTF128 $1, X15, Y14, entry

#define NEAREST_STEP(radians, sin, cos, rest) \
	NEAREST(radians, numbers_perSineStep, numbers_sineStep, Y15) \
	VSUBPD Y15, radians, rest \
	INDEXES \
	SHLL   $4, AX \
	SHLL   $4, BX \
	SHLL   $4, CX \
	SHLL   $4, DX \
	LEAQ   ·sines(SB), R13 \
	PAIRS((R13)(AX*1), (R13)(BX*1), (R13)(CX*1), (R13)(DX*1), sin, cos)

// TIMES multiplies a complex number by another, using Y14 and Y15.
#define TIMES(re, im, byRe, byIm) \
	VMULPD byIm, im, Y14 \
	VMULPD byIm, re, Y15 \
	VMULPD byRe, re, re \
	VMULPD byRe, im, im \
	VSUBPD Y14, re, re \
	VADDPD Y15, im, im

#define NUDGED(sin, cos, by) \
	VMULPD  by, by, Y11 \
	VMULPD  numbers_over120(NUMBERS), Y11, Y12 \
	VSUBPD  numbers_sixth(NUMBERS), Y12, Y12 \
	VMULPD  by, Y11, Y13 \
	VMULPD  Y13, Y12, Y12 \
	VADDPD  by, Y12, Y12 \
	VMULPD  numbers_over720(NUMBERS), Y11, Y14 \
	VMOVUPD numbers_over24(NUMBERS), Y15 \
	VSUBPD  Y14, Y15, Y14 \
	VMULPD  Y11, Y11, Y15 \
	VMULPD  Y15, Y14, Y14 \
	VMULPD  numbers_half(NUMBERS), Y11, Y11 \
	VMOVUPD numbers_one(NUMBERS), Y13 \
	VSUBPD  Y11, Y13, Y13 \
	VADDPD  Y14, Y13, Y13 \
	TIMES(cos, sin, Y13, Y12)

#define ANGLE_OF(radians, sin, cos) \
	NEAREST_STEP(radians, sin, cos, Y10) \
	NUDGED(sin, cos, Y10)

// LINE is a + b·x, for the two factors at an offset from base. It uses Y15.
#define LINE(offset, base, x, sum) \
	VBROADCASTSD (offset+8)(base), sum \
	VBROADCASTSD (offset)(base), Y15 \
	VMULPD       x, sum, sum \
	VADDPD       Y15, sum, sum

// CUBIC and QUINTIC sum polynomials from x and its square, two factors at a time. They use Y14 and Y15.
#define CUBIC(offset, base, x, square, sum) \
	LINE(offset+16, base, x, sum) \
	VMULPD square, sum, sum \
	LINE(offset, base, x, Y14) \
	VADDPD Y14, sum, sum

#define QUINTIC(offset, base, x, square, sum) \
	CUBIC(offset+16, base, x, square, sum) \
	VMULPD square, sum, sum \
	LINE(offset, base, x, Y14) \
	VADDPD Y14, sum, sum

// TIMES_ATANH_RATIO multiplies x by atanhRatio(x2).
#define TIMES_ATANH_RATIO(x, x2) \
	VMULPD x2, x2, Y12 \
	QUINTIC(numbers_atanh, NUMBERS, x2, Y12, Y13) \
	VMULPD x2, Y13, Y13 \
	VADDPD numbers_one(NUMBERS), Y13, Y13 \
	VMULPD Y13, x, x

// TINY_ATAN works in place, using Y14 and Y15.
#define TINY_ATAN(x) \
	VMULPD x, x, Y14 \
	VMULPD numbers_fifth(NUMBERS), Y14, Y15 \
	VSUBPD numbers_third(NUMBERS), Y15, Y15 \
	VMULPD x, Y14, Y14 \
	VMULPD Y15, Y14, Y14 \
	VADDPD Y14, x, x

// ATAN2 leaves at the origin.
#define ATAN2(y, x, radians) \
	ABS(y, Y12) \
	ABS(x, Y13) \
	VCMPPD LESS, Y12, Y13, Y10 \
	VMINPD Y12, Y13, Y11 \
	VMAXPD Y12, Y13, Y12 \
	VDIVPD Y12, Y11, Y11 \
	VCMPPD IS_NUMBER, Y11, Y11, Y15 \
	LEAVE_UNLESS_ALL(Y15) \
	NEAREST(Y11, numbers_tangentSteps, numbers_perTangentStep, Y12) \
	VMULPD Y12, Y11, Y13 \
	VADDPD numbers_one(NUMBERS), Y13, Y13 \
	VSUBPD Y12, Y11, Y11 \
	VDIVPD Y13, Y11, Y11 \
	TINY_ATAN(Y11) \
	LOOK_UP(·arctangents, radians) \
	VADDPD Y11, radians, radians \
	FROM_WHERE(Y10, numbers_halfPi, radians) \
	VXORPD Y11, Y11, Y11 \
	VCMPPD LESS, Y11, x, Y10 \
	FROM_WHERE(Y10, numbers_pi, radians) \
	VCMPPD LESS, Y11, y, Y10 \
	VANDPD numbers_sign(NUMBERS), Y10, Y10 \
	VXORPD Y10, radians, radians

// FROM_WHERE takes x from a constant, in the lanes of a mask.
#define FROM_WHERE(mask, constant, x) \
	VMOVUPD   constant(NUMBERS), Y15 \
	VSUBPD    x, Y15, Y15 \
	VBLENDVPD mask, Y15, x, x

// HYPERBOLIC_OF leaves where that would take an exponential.
#define HYPERBOLIC_OF(x, sinh, cosh) \
	REQUIRE(x, LESS, numbers_eighth) \
	VMULPD x, x, Y12 \
	VMULPD Y12, Y12, Y13 \
	CUBIC(numbers_sinh, NUMBERS, Y12, Y13, sinh) \
	CUBIC(numbers_cosh, NUMBERS, Y12, Y13, cosh) \
	VMULPD Y12, cosh, cosh \
	VADDPD numbers_one(NUMBERS), cosh, cosh \
	VMULPD x, Y12, Y12 \
	VMULPD Y12, sinh, sinh \
	VADDPD x, sinh, sinh

// COMPLEX_SHIFT takes the angle in Y2 and Y3 and the hyperbolic in Y4 and Y5, and gives the shift in those two.
#define COMPLEX_SHIFT \
	VADDPD Y2, Y2, Y6 \
	VMULPD Y3, Y6, Y6 \
	VSUBPD Y2, Y3, Y7 \
	VADDPD Y2, Y3, Y8 \
	VMULPD Y8, Y7, Y7 \
	VADDPD Y4, Y4, Y8 \
	VMULPD Y4, Y8, Y9 \
	VADDPD numbers_one(NUMBERS), Y9, Y9 \
	VMULPD Y5, Y8, Y8 \
	VMULPD Y9, Y7, Y10 \
	VMULPD Y8, Y6, Y11 \
	VXORPD numbers_sign(NUMBERS), Y11, Y11 \
	VMULPD Y9, Y6, Y6 \
	VMULPD Y8, Y7, Y7 \
	VMULPD Y10, Y10, Y8 \
	VMULPD Y11, Y11, Y9 \
	VSUBPD Y9, Y8, Y8 \
	VADDPD Y10, Y10, Y9 \
	VMULPD Y11, Y9, Y9 \
	COMPLEX_LINE(32, Y4, Y5) \
	NEXT_TERMS(16) \
	NEXT_TERMS(0) \
	TIMES(Y4, Y5, Y6, Y7)

// For these two, the cosine of twice the complex latitude is in Y10 and Y11, and its square in Y8 and Y9.
#define COMPLEX_LINE(offset, re, im) \
	LINE(offset, SERIES, Y10, re) \
	VBROADCASTSD (offset+8)(SERIES), im \
	VMULPD       Y11, im, im

#define NEXT_TERMS(offset) \
	TIMES(Y4, Y5, Y8, Y9) \
	COMPLEX_LINE(offset, Y12, Y13) \
	VADDPD Y12, Y4, Y4 \
	VADDPD Y13, Y5, Y5

// func moveAVX2(points []Point, m *move) (done int)
//
// X and Y go through the same operations, so a vector holds two whole points.
TEXT ·moveAVX2(SB), NOSPLIT, $0-40
	BEGIN
	MOVQ           m+24(FP), AX
	VBROADCASTF128 move_from(AX), Y4
	VBROADCASTF128 move_scale(AX), Y5
	VBROADCASTF128 move_to(AX), Y6
	VBROADCASTF128 move_low(AX), Y7
	VBROADCASTF128 move_high(AX), Y8

two:
	CMPQ        SI, DI
	JGT         leave
	AT_MOST_LAST(16, R10)
	VMOVUPD     (SI), X0
	VINSERTF128 $1, (R10), Y0, Y0
	VSUBPD      Y4, Y0, Y0
	VCMPPD      AT_MOST, Y0, Y7, Y1
	VCMPPD      AT_MOST, Y8, Y0, Y2
	VANDPD      Y2, Y1, Y1
	VMULPD      Y5, Y0, Y0
	VADDPD      Y6, Y0, Y0

	// Twice each ordinate must be finite, and so their sum is.
	VADDPD       Y0, Y0, Y2
	VSUBPD       Y2, Y2, Y2
	VCMPPD       IS_NUMBER, Y2, Y2, Y2
	VANDPD       Y2, Y1, Y1
	LEAVE_UNLESS_ALL(Y1)
	VMOVUPD      X0, (SI)
	VEXTRACTF128 $1, Y0, (R10)
	LEAQ         16(R10), SI
	JMP          two

leave:
	COUNT_DONE
	MOVQ SI, done+32(FP)
	RET

// func applyAVX2(points []Point, s *series) (done int)
TEXT ·applyAVX2(SB), NOSPLIT, $32-40
	BEGIN
	MOVQ s+24(FP), SERIES

four:
	LOAD(Y0, Y1)
	ANGLE_OF(Y1, Y2, Y3)
	VADDPD  Y2, Y2, Y4
	VMULPD  Y4, Y3, Y3
	VMULPD  Y4, Y2, Y2
	VMOVUPD numbers_one(NUMBERS), Y4
	VSUBPD  Y2, Y4, Y4 // the cosine of twice the latitude
	VMULPD  Y4, Y4, Y5
	QUINTIC(0, SERIES, Y4, Y5, Y6)
	VMULPD  Y6, Y3, Y3
	VADDPD  Y3, Y1, Y1
	STORE(Y0, Y1)
	JMP     four

leave:
	COUNT_DONE
	MOVQ SI, done+32(FP)
	RET

// func isometricsAVX2(points []Point) (done int)
TEXT ·isometricsAVX2(SB), NOSPLIT, $32-32
	BEGIN

four:
	LOAD(Y0, Y1)
	REQUIRE(Y1, AT_MOST, numbers_lastTabled)
	NEAREST_STEP(Y1, Y2, Y3, Y4)
	VMULPD numbers_half(NUMBERS), Y4, Y4
	VMULPD Y4, Y4, Y5
	VMULPD numbers_twoFifteenths(NUMBERS), Y5, Y6
	VADDPD numbers_third(NUMBERS), Y6, Y6
	VMULPD Y4, Y5, Y5
	VMULPD Y6, Y5, Y5
	VADDPD Y5, Y4, Y4 // the tangent
	VMULPD Y4, Y2, Y2
	VSUBPD Y2, Y3, Y3
	VDIVPD Y3, Y4, Y4 // the tanh
	VMULPD Y4, Y4, Y5
	VADDPD Y4, Y4, Y4
	TIMES_ATANH_RATIO(Y4, Y5)
	LOOK_UP(·isometrics, Y1)
	VADDPD Y4, Y1, Y1
	STORE(Y0, Y1)
	JMP    four

leave:
	COUNT_DONE
	MOVQ SI, done+24(FP)
	RET

// func transverseForwardAVX2(points []Point, s *series) (done int)
TEXT ·transverseForwardAVX2(SB), NOSPLIT, $32-40
	BEGIN
	MOVQ s+24(FP), SERIES

four:
	LOAD(Y0, Y1)
	ANGLE_OF(Y1, Y2, Y3)
	ANGLE_OF(Y0, Y4, Y5)
	VMULPD Y3, Y4, Y0 // the sine of the distance from the central meridian
	REQUIRE(Y0, LESS, numbers_eighth)
	VMULPD Y3, Y5, Y5
	ATAN2(Y2, Y5, Y1)
	VMULPD Y0, Y0, Y4
	TIMES_ATANH_RATIO(Y0, Y4)
	ANGLE_OF(Y1, Y2, Y3)
	HYPERBOLIC_OF(Y0, Y4, Y5)
	COMPLEX_SHIFT
	VADDPD Y5, Y0, Y0
	VADDPD Y4, Y1, Y1
	STORE(Y0, Y1)
	JMP    four

leave:
	COUNT_DONE
	MOVQ SI, done+32(FP)
	RET

// func transverseInverseAVX2(points []Point, s *series) (done int)
TEXT ·transverseInverseAVX2(SB), NOSPLIT, $32-40
	BEGIN
	MOVQ s+24(FP), SERIES

four:
	LOAD(Y0, Y1)
	REQUIRE(Y1, AT_MOST, numbers_pi)
	ANGLE_OF(Y1, Y2, Y3)
	HYPERBOLIC_OF(Y0, Y4, Y5)
	COMPLEX_SHIFT
	VADDPD Y5, Y0, Y0
	VADDPD Y4, Y1, Y1
	NUDGED(Y2, Y3, Y4)
	HYPERBOLIC_OF(Y0, Y4, Y5)

	// The rest is fromTransverseSphere. Y5 is the distance from the axis, and Y9 marks the lanes near the meridian.
	VMULPD    Y4, Y4, Y5
	VMULPD    Y3, Y3, Y6
	VADDPD    Y6, Y5, Y5
	VSQRTPD   Y5, Y5
	ABS(Y4, Y9)
	VMULPD    numbers_eighth(NUMBERS), Y3, Y6
	VCMPPD    LESS, Y6, Y9, Y9
	VMOVMSKPD Y9, R14
	TESTL     R14, R14
	JEQ       far

	VSUBPD Y3, Y5, Y6
	VMULPD Y6, Y3, Y7
	VADDPD numbers_one(NUMBERS), Y7, Y7
	VMULPD Y2, Y6, Y6
	VDIVPD Y7, Y6, Y6
	TINY_ATAN(Y6)
	VSUBPD Y6, Y1, Y1
	VDIVPD Y3, Y4, Y0
	VMULPD Y0, Y0, Y6
	VXORPD numbers_sign(NUMBERS), Y6, Y6
	TIMES_ATANH_RATIO(Y0, Y6)
	CMPL   R14, $15
	JEQ    store

far:
	ATAN2(Y4, Y3, Y6)
	ATAN2(Y2, Y5, Y7)
	VBLENDVPD Y9, Y0, Y6, Y0
	VBLENDVPD Y9, Y1, Y7, Y1

store:
	STORE(Y0, Y1)
	JMP four

leave:
	COUNT_DONE
	MOVQ SI, done+32(FP)
	RET
