package projection

import "math"

const (
	halfPi = math.Pi / 2
	degree = math.Pi / 180
)

// An angle is a sine and a cosine. Most steps of a projection need only these, and can pass them on by algebra.
//
// The functions here take the nearest entry of a table and add a short series. They are good to about 1e-15,
// which is some nanometres on the ground, and several times as fast as those of package math.
type angle struct{ sin, cos float64 }

const (
	sineStep     = 2 * math.Pi / 256
	tangentSteps = 64
	// Adding rounder leaves a number's nearest integer in the low bits of the sum.
	rounder = 3 << 51
)

var sines = func() (table [256]angle) {
	for i := range table {
		// Signed steps keep the cosine positive at both poles.
		table[i].sin, table[i].cos = math.Sincos(float64(int8(i)) * sineStep)
	}
	return table
}()

// arctangents is longer than a tangent of 1 needs, so that any byte is an index.
var arctangents = func() (table [256]float64) {
	for i := range tangentSteps + 1 {
		table[i] = math.Atan(float64(i) / tangentSteps)
	}
	return table
}()

// nearestStep splits radians into an index of sines and the rest.
func nearestStep(radians float64) (index uint8, rest float64) {
	steps := radians*(1/sineStep) + rounder
	return uint8(math.Float64bits(steps)), radians - (steps-rounder)*sineStep
}

// angleOf takes radians of a few turns at most.
func angleOf(radians float64) angle {
	i, rest := nearestStep(radians)
	return sines[i].nudged(rest)
}

// nudged adds an angle of up to 0.013 radians.
func (a angle) nudged(by float64) angle {
	square := by * by
	sin := by + by*square*(square*(1.0/120)-1.0/6)
	cos := 1 - square*0.5 + square*square*(1.0/24-square*(1.0/720))
	return angle{a.sin*cos + a.cos*sin, a.cos*cos - a.sin*sin}
}

func (a angle) doubled() angle {
	return angle{2 * a.sin * a.cos, (a.cos - a.sin) * (a.cos + a.sin)}
}

func (a angle) radians() float64 { return atan2(a.sin, a.cos) }

// atan2 is 0 at the origin.
func atan2(y, x float64) float64 {
	rise, run := math.Abs(y), math.Abs(x)
	steep := rise > run
	if steep {
		rise, run = run, rise
	}
	if run == 0 && rise == 0 {
		return 0
	}
	tangent := rise / run
	steps := tangent*tangentSteps + rounder
	nearest := (steps - rounder) * (1.0 / tangentSteps)
	radians := arctangents[uint8(math.Float64bits(steps))] + tinyAtan((tangent-nearest)/(1+tangent*nearest))
	if steep {
		radians = halfPi - radians
	}
	if x < 0 {
		radians = math.Pi - radians
	}
	if y < 0 {
		return -radians
	}
	return radians
}

// tinyAtan takes up to 1/128.
func tinyAtan(x float64) float64 {
	x2 := x * x
	return x + x*x2*(x2*(1.0/5)-1.0/3)
}

// smallAtan takes up to 1/8.
func smallAtan(x float64) float64 { return x * atanhRatio(-x*x) }

// atanhRatio is atanh(x)/x for a square of x up to 1/64.
func atanhRatio(x2 float64) float64 {
	x4 := x2 * x2
	return 1 + x2*(1.0/3+x2*(1.0/5)+x4*(1.0/7+x2*(1.0/9)+x4*(1.0/11+x2*(1.0/13))))
}

// withSine returns the angle within ±90°. A sine past 1 by more than rimSlack has none.
func withSine(sin float64) angle {
	// The square root would turn the last bit of a pole's sine into decimetres.
	if size := math.Abs(sin); size >= 1-2e-15 && size <= 1+rimSlack {
		sin = math.Copysign(1, sin)
	}
	return angle{sin, math.Sqrt((1 - sin) * (1 + sin))}
}

// isometric is Mercator's northing for a latitude on the unit sphere. It is infinite at the poles.
func (a angle) isometric() float64 {
	if math.Abs(a.sin) < 1.0/8 {
		return a.sin * atanhRatio(a.sin*a.sin)
	}
	if a.cos <= angleSlack {
		return math.Copysign(math.Inf(1), a.sin)
	}
	return math.Copysign(math.Log((1+math.Abs(a.sin))/a.cos), a.sin)
}

var isometrics = func() (table [256]float64) {
	for i, latitude := range sines {
		table[i] = latitude.isometric()
	}
	return table
}()

// lastTabledIsometric is the latitude beyond which the entries of that table lie too far apart.
const lastTabledIsometric = 86 * degree

// isometricOf is angleOf(latitude).isometric(), without the logarithm.
func isometricOf(latitude float64) float64 {
	if math.Abs(latitude) > lastTabledIsometric {
		return angleOf(latitude).isometric()
	}
	i, rest := nearestStep(latitude)
	half := rest / 2
	square := half * half
	tangent := half + half*square*(1.0/3+square*(2.0/15))
	tanh := tangent / (sines[i].cos - tangent*sines[i].sin) // of half the way from the table's entry
	return isometrics[i] + 2*tanh*atanhRatio(tanh*tanh)
}

// maxIsometric is past any place. Programs that project a pole put it near 38, where the rounding of π/2 leaves it.
const maxIsometric = 40

// withIsometric undoes isometric.
func withIsometric(northing float64) angle {
	t := math.Exp(-math.Abs(northing))
	share := 1 / (1 + t*t)
	return angle{math.Copysign((1-t*t)*share, northing), 2 * t * share}
}

// hyperbolic is to an imaginary angle what angle is to a real one.
type hyperbolic struct{ sinh, cosh float64 }

func hyperbolicOf(x float64) hyperbolic {
	if math.Abs(x) < 1.0/8 {
		x2 := x * x
		x4 := x2 * x2
		return hyperbolic{
			x + x*x2*(1.0/6+x2*(1.0/120)+x4*(1.0/5040+x2*(1.0/362880))),
			1 + x2*(1.0/2+x2*(1.0/24)+x4*(1.0/720+x2*(1.0/40320))),
		}
	}
	grown := math.Exp(x)
	shrunk := 1 / grown
	return hyperbolic{(grown - shrunk) / 2, (grown + shrunk) / 2}
}

func isPole(latitude float64) bool { return math.Abs(latitude) >= halfPi-angleSlack }

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func clamp(x, low, high float64) float64 { return min(max(x, low), high) }

// norm is math.Hypot without its costly care for overflow.
func norm(x, y float64) float64 { return math.Sqrt(x*x + y*y) }
