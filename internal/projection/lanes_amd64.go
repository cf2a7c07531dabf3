//go:build amd64 && !purego

package projection

import (
	"math"

	"github.com/geoparq/geoparq/internal/simd"
)

// The busiest loops have a twin in assembly, which takes four points at a time through the very same operations,
// and so gives the same bits. Each returns how many of the first points it did, and leaves rare cases to Go.

func (s *series) applyInLanes(places []Point) (done int) {
	if !simd.HasAVX2 {
		return 0
	}
	return applyAVX2(places, s)
}

func (m *move) applyInLanes(points []Point) (done int) {
	if !simd.HasAVX2 {
		return 0
	}
	return moveAVX2(points, m)
}

func isometricsInLanes(places []Point) (done int) {
	if !simd.HasAVX2 {
		return 0
	}
	return isometricsAVX2(places)
}

func (t *transverseMercator) forwardInLanes(points []Point) (done int) {
	if !simd.HasAVX2 {
		return 0
	}
	return transverseForwardAVX2(points, &t.toGrid)
}

func (t *transverseMercator) inverseInLanes(points []Point) (done int) {
	if !simd.HasAVX2 {
		return 0
	}
	return transverseInverseAVX2(points, &t.toSphere)
}

//go:noescape
func moveAVX2(points []Point, m *move) (done int)

//go:noescape
func applyAVX2(points []Point, s *series) (done int)

//go:noescape
func isometricsAVX2(points []Point) (done int)

//go:noescape
func transverseForwardAVX2(points []Point, s *series) (done int)

//go:noescape
func transverseInverseAVX2(points []Point, s *series) (done int)

// lanes is a number in each lane of a vector.
type lanes [4]float64

func all(v float64) lanes { return lanes{v, v, v, v} }

// numbers holds the constants of angle.go, for the assembly.
type numbers struct {
	sign, one, half, eighth, pi, halfPi, lastTabled              lanes
	rounder, sineStep, perSineStep, tangentSteps, perTangentStep lanes
	third, fifth, sixth, twoFifteenths, over24, over120, over720 lanes
	sinh, cosh                                                   [4]float64
	atanh                                                        [6]float64
}

var _ = &constants // which only the assembly reads

var constants = numbers{
	sign: all(math.Copysign(0, -1)), one: all(1), half: all(0.5), eighth: all(1.0 / 8),
	pi: all(math.Pi), halfPi: all(halfPi), lastTabled: all(lastTabledIsometric),
	rounder: all(rounder), sineStep: all(sineStep), perSineStep: all(1 / sineStep),
	tangentSteps: all(tangentSteps), perTangentStep: all(1.0 / tangentSteps),
	third: all(1.0 / 3), fifth: all(1.0 / 5), sixth: all(1.0 / 6), twoFifteenths: all(2.0 / 15),
	over24: all(1.0 / 24), over120: all(1.0 / 120), over720: all(1.0 / 720),

	sinh:  [...]float64{1.0 / 6, 1.0 / 120, 1.0 / 5040, 1.0 / 362880},
	cosh:  [...]float64{1.0 / 2, 1.0 / 24, 1.0 / 720, 1.0 / 40320},
	atanh: [...]float64{1.0 / 3, 1.0 / 5, 1.0 / 7, 1.0 / 9, 1.0 / 11, 1.0 / 13},
}
