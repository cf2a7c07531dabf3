package geo

import (
	"encoding/binary"
	"errors"
	"math"
)

// MaxNesting is how deep geometry collections may nest.
const MaxNesting = 64

// ErrNotCanonical is what [Walker.Walk] returns for anything but canonical WKB:
// little-endian, with ISO codes of the simple types, and closed rings.
// [Canonical] mends such WKB, or says what is wrong with it.
var ErrNotCanonical = errors.New("not canonical WKB")

// ErrInfinite is returned for a geometry that is well-formed, and has been measured, but has an infinite X or Y.
var ErrInfinite = errors.New("a coordinate is infinite")

// Walker checks and measures canonical WKB without allocating. The zero value is ready for use.
type Walker struct {
	// Spherical makes boxes cover great-circle edges between vertices in degrees.
	Spherical bool
	// Oriented puts the inside of a spherical polygon to the left of its shell. Otherwise it is the smaller side.
	Oriented bool
	// Unmeasured saves the work of measuring, where only Visit matters.
	Unmeasured bool
	// Visit, if set, is called with each run of vertices.
	Visit func(Path)
	// Extent is that of the last geometry walked. NaN ordinates are left out.
	Extent Extent
	// Flaws are those of the last geometry walked.
	Flaws Flaws

	wkb        []byte
	emptyShell bool // of the polygon at hand
}

// Walk measures one geometry into w.Extent.
func (w *Walker) Walk(wkb []byte) error {
	w.Extent.Clear()
	w.Flaws = 0
	if w.Visit == nil && w.measureLonePath(wkb) {
		return nil
	}
	w.wkb = wkb
	end := w.geometry(0, 0, 0)
	w.wkb = nil // a huge geometry must not be kept alive
	if end != len(wkb) {
		return ErrNotCanonical
	}
	e := &w.Extent
	e.Types = e.Types.With(GeometryType(binary.LittleEndian.Uint32(wkb[1:])))
	if e.Box.IsEmpty() {
		e.Box = EmptyBox()
	} else if !Everywhere().Contains(e.Box) {
		return ErrInfinite
	}
	return nil
}

// measureLonePath measures what most geometries are, and needs no walk: one flawless point, line or ring
// of X and Y, perhaps as the only member of a collection of such. It reports whether the geometry is that.
func (w *Walker) measureLonePath(wkb []byte) bool {
	const headerSize, countedSize, pointSize = 5, 9, 21
	if len(wkb) < pointSize || wkb[0] != 1 {
		return false
	}
	le := binary.LittleEndian
	whole := GeometryType(le.Uint32(wkb[1:]))
	t := whole
	if t >= TypeMultiPoint && t <= TypeMultiPolygon && le.Uint32(wkb[headerSize:]) == 1 {
		t, wkb = t-3, wkb[countedSize:]
		if len(wkb) < pointSize || wkb[0] != 1 || GeometryType(le.Uint32(wkb[1:])) != t {
			return false
		}
	}
	var box Box
	switch count := int64(le.Uint32(wkb[headerSize:])); {
	case t == TypePoint && len(wkb) == pointSize:
		p := placeOf(wkb[headerSize:])
		box = Box{p.X, p.Y, p.X, p.Y}
	case w.Spherical || w.Unmeasured:
		return false
	case t == TypeLineString && count >= 2 && int64(len(wkb)) == countedSize+16*count:
		box = planarBox(wkb[countedSize:], 16)
	case t == TypePolygon && count == 1:
		vertices, ring := int64(le.Uint32(wkb[countedSize:])), wkb[countedSize+4:]
		if vertices < 4 || int64(len(ring)) != 16*vertices || placeOf(ring) != placeOf(ring[len(ring)-16:]) {
			return false
		}
		box = planarBox(ring, 16)
	default:
		return false
	}
	if box.IsEmpty() || !Everywhere().Contains(box) {
		return false
	}
	w.Extent.Types, w.Extent.Box = 1<<whole, box
	return true
}

// WalkAny is [Walker.Walk] for any WKB that [Canonical] takes. It returns wkb itself if that
// is canonical, and otherwise its canonical form, which it builds in scratch. Visit may then
// see the first paths twice. With [ErrInfinite], the geometry and its quirks are still returned.
// So they are with [ErrCurve], for any curve type, though nothing has been measured.
func (w *Walker) WalkAny(wkb []byte, scratch *[]byte) (canonical []byte, quirks Quirks, err error) {
	if srid, ok := stripSRID(scratch, wkb); ok && w.Walk(*scratch) == nil {
		return *scratch, Quirks{SRID: srid, Extended: true}, nil
	}
	err = w.Walk(wkb)
	if err == nil || errors.Is(err, ErrInfinite) {
		return wkb, Quirks{}, err
	}
	*scratch, quirks, err = Canonical((*scratch)[:0], wkb, false)
	if err != nil {
		return nil, quirks, err
	}
	if quirks.Curve {
		return *scratch, quirks, ErrCurve
	}
	return *scratch, quirks, w.Walk(*scratch)
}

const invalid = -1

// geometry walks the geometry at an offset, and returns the offset after it or invalid.
func (w *Walker) geometry(at int, parent GeometryType, depth int) int {
	if len(w.wkb)-at < 9 || w.wkb[at] != 1 || depth > MaxNesting {
		return invalid
	}
	t := GeometryType(binary.LittleEndian.Uint32(w.wkb[at+1:]))
	if t >= 4000 || !mayHold(parent, t) {
		return invalid
	}
	count := binary.LittleEndian.Uint32(w.wkb[at+5:])
	switch t.Flat() {
	case TypePoint:
		return w.path(at+5, 1, t, RolePoint)
	case TypeLineString:
		return w.path(at+9, count, t, RoleLine)
	case TypePolygon:
		at += 9
		for role := RoleShell; count > 0 && at != invalid; count, role = count-1, RoleHole {
			if len(w.wkb)-at < 4 {
				return invalid
			}
			at = w.path(at+4, binary.LittleEndian.Uint32(w.wkb[at:]), t, role)
		}
		return at
	case TypeMultiPoint, TypeMultiLineString, TypeMultiPolygon, TypeCollection:
		for at += 9; count > 0 && at != invalid; count-- {
			at = w.geometry(at, t, depth+1)
		}
		return at
	}
	return invalid
}

// mayHold reports whether child may be a member of parent, which is 0 at the top.
func mayHold(parent, child GeometryType) bool {
	return parent == 0 || child == parent-3 || parent.Flat() == TypeCollection && child/1000 <= parent/1000
}

func (w *Walker) path(at int, vertices uint32, t GeometryType, role Role) int {
	stride := 8 * t.Ordinates()
	size := int64(vertices) * int64(stride)
	if size > int64(len(w.wkb)-at) {
		return invalid
	}
	coords := w.wkb[at : at+int(size)]
	if role >= RoleShell && !isClosed(coords, stride) {
		return invalid
	}
	if role.missingVertices(int(vertices)) > 0 {
		w.Flaws |= TooFewVertices
	}
	if role >= RoleShell {
		w.checkRing(coords, role)
	}
	path := Path{role, stride / 8, at, coords}
	if w.Visit != nil {
		w.Visit(path)
	}
	if w.Unmeasured {
		return at + int(size)
	}
	box := planarBox(coords, stride)
	if t.HasZ() {
		w.Extent.Z = w.Extent.Z.Union(laterRange(coords, 16, stride))
	}
	if t.HasM() {
		w.Extent.M = w.Extent.M.Union(laterRange(coords, stride-8, stride))
	}
	if w.Spherical {
		box = w.sphericalBox(path, box)
	}
	w.Extent.Box = w.Extent.Box.Union(box)
	return at + int(size)
}

func (w *Walker) checkRing(ring []byte, role Role) {
	if role == RoleShell {
		w.emptyShell = len(ring) == 0
	}
	switch {
	case len(ring) == 0:
	case w.emptyShell:
		w.Flaws |= HoleWithoutShell
	case math.IsNaN(ordinate(ring)) || math.IsNaN(ordinate(ring[8:])):
		w.Flaws |= RingStartsNowhere
	}
}

func isClosed(ring []byte, stride int) bool {
	if len(ring) == 0 {
		return true
	}
	last := ring[len(ring)-stride:]
	if [16]byte(ring) == [16]byte(last) {
		return true
	}
	return ordinate(ring) == ordinate(last) && ordinate(ring[8:]) == ordinate(last[8:]) // 0 equals -0
}

func ordinate(b []byte) float64 { return math.Float64frombits(binary.LittleEndian.Uint64(b)) }

// AppendHeader appends the byte order and type that start a canonical geometry.
func AppendHeader(dst []byte, t GeometryType) []byte {
	return binary.LittleEndian.AppendUint32(append(dst, 1), uint32(t))
}

// AppendCount appends a count of members, rings or vertices.
func AppendCount(dst []byte, n int) []byte { return binary.LittleEndian.AppendUint32(dst, uint32(n)) }

// AppendOrdinate appends one number of a vertex.
func AppendOrdinate(dst []byte, v float64) []byte {
	return binary.LittleEndian.AppendUint64(dst, math.Float64bits(v))
}

// AppendNoOrdinate appends the NaN that stands for a missing number, as in an empty point.
// Some readers know no other NaN, not even that of package math.
func AppendNoOrdinate(dst []byte) []byte { return binary.LittleEndian.AppendUint64(dst, 0x7ff8<<48) }
