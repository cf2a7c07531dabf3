package geo

import (
	"fmt"
	"iter"
)

// GeometryType is an ISO WKB type code: 1 to 7, plus 1000 for Z, 2000 for M or 3000 for both.
type GeometryType uint32

// The simple feature types, and what is added to them for Z and M.
const (
	TypePoint GeometryType = 1 + iota
	TypeLineString
	TypePolygon
	TypeMultiPoint
	TypeMultiLineString
	TypeMultiPolygon
	TypeCollection

	WithZ GeometryType = 1000
	WithM GeometryType = 2000
)

// Flat returns the type without Z and M.
func (t GeometryType) Flat() GeometryType { return t % 1000 }

// HasZ reports whether each vertex has a Z.
func (t GeometryType) HasZ() bool { return t/1000&1 != 0 }

// HasM reports whether each vertex has an M.
func (t GeometryType) HasM() bool { return t >= WithM }

// Ordinates returns how many numbers make a vertex.
func (t GeometryType) Ordinates() int { return 2 + int(t/1000+1)/2 }

// String returns the name that GeoParquet uses, such as "Polygon Z".
func (t GeometryType) String() string {
	if t.Flat() < TypePoint || t.Flat() > TypeMultiSurface || t >= 4000 {
		return fmt.Sprintf("type %d", uint32(t))
	}
	names := [...]string{
		"Point", "LineString", "Polygon", "MultiPoint", "MultiLineString", "MultiPolygon", "GeometryCollection",
		"CircularString", "CompoundCurve", "CurvePolygon", "MultiCurve", "MultiSurface",
	}
	return names[t.Flat()-1] + [...]string{"", " Z", " M", " ZM"}[t/1000]
}

// GeometryTypes is a set of geometry types.
type GeometryTypes uint32

// With returns the set with t in it.
func (s GeometryTypes) With(t GeometryType) GeometryTypes { return s | 1<<(t/1000*8+t.Flat()) }

// HasM reports whether a type in the set has M values.
func (s GeometryTypes) HasM() bool { return s>>16 != 0 }

// All yields the types in the order of their codes.
func (s GeometryTypes) All() iter.Seq[GeometryType] {
	return func(yield func(GeometryType) bool) {
		for bit := range GeometryType(32) {
			if s&(1<<bit) != 0 && !yield(bit/8*1000+bit%8) {
				return
			}
		}
	}
}

// Names returns the names of the types, as GeoParquet lists them.
func (s GeometryTypes) Names() []string {
	names := []string{}
	for t := range s.All() {
		names = append(names, t.String())
	}
	return names
}

// Extent describes one geometry or many: their types, and where their vertices lie.
type Extent struct {
	Types GeometryTypes
	Box   Box
	Z, M  Range
	// NeedsOrientation says that a polygon covers half the sphere or more. Unless its rings
	// are declared counter-clockwise, readers take it for the rest of the sphere.
	NeedsOrientation bool
}

// EmptyExtent returns the extent of no geometry.
func EmptyExtent() Extent { return Extent{Box: EmptyBox(), Z: emptyRange(), M: emptyRange()} }

// Clear makes it the extent of no geometry. In a loop over rows that is quicker than to assign one.
func (e *Extent) Clear() {
	e.Types, e.NeedsOrientation = 0, false
	e.Box, e.Z, e.M = EmptyBox(), emptyRange(), emptyRange()
}

// Add grows the extent to take in another.
func (e *Extent) Add(o *Extent) {
	e.Types |= o.Types
	e.Box = e.Box.Union(o.Box)
	e.NeedsOrientation = e.NeedsOrientation || o.NeedsOrientation
	if o.Types>>8 != 0 {
		e.Z, e.M = e.Z.Union(o.Z), e.M.Union(o.M)
	}
}
