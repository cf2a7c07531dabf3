package projection

import "math"

const seriesTerms = 6

// A series turns one kind of latitude x into another, x + c₁ sin 2x + … + c₆ sin 12x.
// It holds the sum as sin 2x times a polynomial in cos 2x, which needs no further sines.
type series [seriesTerms]float64

// newSeries collects the Chebyshev polynomials sin 2kx / sin 2x by powers of cos 2x.
func newSeries(c [seriesTerms]float64) series {
	return series{
		c[0] - c[2] + c[4],
		2*c[1] - 4*c[3] + 6*c[5],
		4*c[2] - 12*c[4],
		8*c[3] - 32*c[5],
		16 * c[4],
		32 * c[5],
	}
}

// fitSeries finds the series for the difference between two latitudes, by a discrete sine transform.
func fitSeries(shift func(latitude float64) float64) series {
	const samples = 12
	var c [seriesTerms]float64
	for i := range samples {
		latitude := (float64(i) + 0.5) * halfPi / samples
		weight := shift(latitude) * 2 / samples
		for k := range c {
			c[k] += weight * angleOf(2*float64(k+1)*latitude).sin
		}
	}
	return newSeries(c)
}

// reversed returns the series that undoes this one.
func (s *series) reversed() series {
	return fitSeries(func(latitude float64) float64 {
		var back float64
		for range 10 { // each round gains two digits
			back = -s.shift(angleOf(latitude + back))
		}
		return back
	})
}

func (s *series) shift(latitude angle) float64 {
	c := 1 - 2*latitude.sin*latitude.sin
	c2 := c * c
	return 2 * latitude.sin * latitude.cos * (s[0] + s[1]*c + c2*(s[2]+s[3]*c+c2*(s[4]+s[5]*c)))
}

// complexShift is the shift of the complex latitude x + iy.
func (s *series) complexShift(x angle, y hyperbolic) complex128 {
	twice := x.doubled()
	sinh, cosh := 2*y.sinh*y.cosh, 1+2*y.sinh*y.sinh
	sin := complex(twice.sin*cosh, twice.cos*sinh)
	re, im := twice.cos*cosh, -twice.sin*sinh
	c2 := complex(re*re-im*im, 2*re*im)
	low := complex(s[0]+s[1]*re, s[1]*im)
	middle := complex(s[2]+s[3]*re, s[3]*im)
	high := complex(s[4]+s[5]*re, s[5]*im)
	return sin * (low + c2*(middle+c2*high))
}

func (s *series) apply(latitude float64) float64 { return latitude + s.shift(angleOf(latitude)) }

// applyToAll changes the latitudes of places.
func (s *series) applyToAll(places []Point) {
	if *s == (series{}) {
		return // on a sphere, all kinds of latitude are one
	}
	places = places[s.applyInLanes(places):]
	for i, p := range places {
		step, rest := nearestStep(p.Y) // angleOf, which is too long to be inlined
		places[i].Y += s.shift(sines[step].nudged(rest))
	}
}

func (s *series) toAngle(latitude float64) angle {
	a := angleOf(latitude)
	return a.nudged(s.shift(a))
}

func (s *series) toRadians(latitude angle) float64 { return latitude.radians() + s.shift(latitude) }

// Krüger's series between the conformal and the rectifying latitude.
// Row k has the factors of n^k to n⁶ in the term of sin 2kx, where n is the third flattening.
var (
	kruegerForward = [seriesTerms][]float64{
		{1.0 / 2, -2.0 / 3, 5.0 / 16, 41.0 / 180, -127.0 / 288, 7891.0 / 37800},
		{13.0 / 48, -3.0 / 5, 557.0 / 1440, 281.0 / 630, -1983433.0 / 1935360},
		{61.0 / 240, -103.0 / 140, 15061.0 / 26880, 167603.0 / 181440},
		{49561.0 / 161280, -179.0 / 168, 6601661.0 / 7257600},
		{34729.0 / 80640, -3418889.0 / 1995840},
		{212378941.0 / 319334400},
	}
	kruegerInverse = [seriesTerms][]float64{
		{-1.0 / 2, 2.0 / 3, -37.0 / 96, 1.0 / 360, 81.0 / 512, -96199.0 / 604800},
		{-1.0 / 48, -1.0 / 15, 437.0 / 1440, -46.0 / 105, 1118711.0 / 3870720},
		{-17.0 / 480, 37.0 / 840, 209.0 / 4480, -5569.0 / 90720},
		{-4397.0 / 161280, 11.0 / 504, 830251.0 / 7257600},
		{-4583.0 / 161280, 108847.0 / 3991680},
		{-20648693.0 / 638668800},
	}
)

func kruegerSeries(factors [seriesTerms][]float64, n float64) series {
	var c [seriesTerms]float64
	for k, row := range factors {
		c[k] = math.Pow(n, float64(k+1)) * polynomial(row, n)
	}
	return newSeries(c)
}

// polynomial takes the factors from the constant upwards.
func polynomial[T float64 | complex128](factors []T, x T) T {
	var sum T
	for i := len(factors) - 1; i >= 0; i-- {
		sum = sum*x + factors[i]
	}
	return sum
}
