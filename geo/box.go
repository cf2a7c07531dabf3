// Package geo holds what every stage of geoparq shares: boxes, the WKB walker,
// the schema, the row format and GeoParquet metadata.
package geo

import "math"

// Box is a rectangle in the units of a CRS. Its edges belong to it.
type Box struct{ XMin, YMin, XMax, YMax float64 }

// EmptyBox returns the box that holds nothing and leaves a union unchanged.
func EmptyBox() Box {
	return Box{math.Inf(1), math.Inf(1), math.Inf(-1), math.Inf(-1)}
}

// Everywhere returns the box that meets every box that is not empty.
func Everywhere() Box {
	return Box{-math.MaxFloat64, -math.MaxFloat64, math.MaxFloat64, math.MaxFloat64}
}

// IsEmpty reports whether the box holds no point.
func (b Box) IsEmpty() bool { return !(b.XMin <= b.XMax && b.YMin <= b.YMax) }

// Union returns the smallest box around both.
func (b Box) Union(o Box) Box {
	return Box{min(b.XMin, o.XMin), min(b.YMin, o.YMin), max(b.XMax, o.XMax), max(b.YMax, o.YMax)}
}

// Intersects reports whether the boxes share a point.
func (b Box) Intersects(o Box) bool {
	return b.XMin <= o.XMax && o.XMin <= b.XMax && b.YMin <= o.YMax && o.YMin <= b.YMax
}

// Contains reports whether o lies inside b.
func (b Box) Contains(o Box) bool {
	return b.XMin <= o.XMin && o.XMax <= b.XMax && b.YMin <= o.YMin && o.YMax <= b.YMax
}

// Centre returns the middle of the box.
func (b Box) Centre() Point { return Point{b.XMin/2 + b.XMax/2, b.YMin/2 + b.YMax/2} }

// Point is a position in the units of a CRS.
type Point struct{ X, Y float64 }

// Range is an interval of Z or M values. It is empty when Min > Max.
type Range struct{ Min, Max float64 }

// emptyRange returns the range that holds nothing.
func emptyRange() Range { return Range{math.Inf(1), math.Inf(-1)} }

// IsEmpty reports whether the range holds no value.
func (r Range) IsEmpty() bool { return !(r.Min <= r.Max) }

// Union returns the smallest range around both.
func (r Range) Union(o Range) Range { return Range{min(r.Min, o.Min), max(r.Max, o.Max)} }

// cutDown returns the bits of [roundDown], and whether v is in the range in which they are right.
// It has no branch, which half of all values would take.
func cutDown(v float64) (bits uint32, ok bool) {
	const surplus, rebias, signBit = 53 - 24, (1023 - 127) << 23, 1 << 31
	double := math.Float64bits(v)
	ifNegative := uint64(int64(double) >> 63)
	magnitude := (double+ifNegative>>(64-surplus))<<1>>(surplus+1) - rebias
	return uint32(magnitude | ifNegative&signBit), magnitude-1<<23 < 254<<23
}

// roundOutward returns the bits of the smallest box of float32 corners around b.
func (b Box) roundOutward() (xMin, yMin, xMax, yMax uint32) {
	const signBit = 1 << 31
	xMin, okWest := cutDown(b.XMin)
	yMin, okSouth := cutDown(b.YMin)
	xMax, okEast := cutDown(-b.XMax)
	yMax, okNorth := cutDown(-b.YMax)
	if !okWest || !okSouth || !okEast || !okNorth {
		xMin, yMin = math.Float32bits(roundDown(b.XMin)), math.Float32bits(roundDown(b.YMin))
		xMax, yMax = math.Float32bits(roundDown(-b.XMax)), math.Float32bits(roundDown(-b.YMax))
	}
	return xMin, yMin, xMax ^ signBit, yMax ^ signBit
}

// roundDown returns the largest float32 that is at most v.
func roundDown(v float64) float32 {
	f := float32(v)
	if float64(f) > v {
		return math.Nextafter32(f, float32(math.Inf(-1)))
	}
	return f
}
