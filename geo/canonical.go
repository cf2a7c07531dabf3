package geo

import (
	"encoding/binary"
	"errors"
	"fmt"
)

var errShortWKB = errors.New("the WKB ends too early")

// The surface types that are stored as polygons.
const (
	TypePolyhedralSurface GeometryType = 15 + iota
	TypeTIN
	TypeTriangle
)

// The flags of PostGIS's extended WKB.
const (
	extendedZ    = 0x80000000
	extendedM    = 0x40000000
	extendedSRID = 0x20000000
)

// Quirks lists how a WKB value differed from the canonical form. Byte order is not among them.
type Quirks struct {
	SRID     int  // 0 without one
	Extended bool // EWKB flags in place of ISO codes
	Surface  bool // a triangle, TIN or polyhedral surface
	Curve    bool // a curve type, which is still there
	Unclosed bool // a ring that did not end where it began
}

// Canonical appends ISO or extended WKB of either byte order to dst in canonical form.
// It closes rings, and turns triangles into polygons and surfaces into multipolygons.
// Curve types only get the canonical byte order and codes: see [Quirks.Curve] and [Straightener].
func Canonical(dst, wkb []byte, dropM bool) ([]byte, Quirks, error) {
	r := rewriter{rest: wkb, out: dst, dropM: dropM}
	err := r.geometry(0, 0)
	if err == nil && len(r.rest) > 0 {
		err = fmt.Errorf("%d bytes follow the WKB geometry", len(r.rest))
	}
	return r.out, r.quirks, err
}

// stripSRID copies little-endian WKB of X and Y without the SRID at its start, and reports whether it is such.
// That is nearly always all by which PostGIS's form differs from the canonical one.
func stripSRID(dst *[]byte, wkb []byte) (srid int, ok bool) {
	if len(wkb) < 9 || wkb[0] != 1 {
		return 0, false
	}
	t := GeometryType(binary.LittleEndian.Uint32(wkb[1:]) ^ extendedSRID)
	if t > TypeCollection {
		return 0, false
	}
	*dst = append(AppendHeader((*dst)[:0], t), wkb[9:]...)
	return max(0, int(int32(binary.LittleEndian.Uint32(wkb[5:])))), true
}

type rewriter struct {
	rest, out []byte
	dropM     bool
	quirks    Quirks
}

func (r *rewriter) uint32(bigEndian bool) (uint32, error) {
	if len(r.rest) < 4 {
		return 0, errShortWKB
	}
	b := r.rest
	r.rest = b[4:]
	if bigEndian {
		return binary.BigEndian.Uint32(b), nil
	}
	return binary.LittleEndian.Uint32(b), nil
}

func (r *rewriter) header() (t GeometryType, bigEndian bool, err error) {
	if len(r.rest) < 5 {
		return 0, false, errShortWKB
	}
	if r.rest[0] > 1 {
		return 0, false, fmt.Errorf("not WKB: its byte order mark is %d", r.rest[0])
	}
	bigEndian, r.rest = r.rest[0] == 0, r.rest[1:]
	code, _ := r.uint32(bigEndian)
	t = GeometryType(code &^ (extendedZ | extendedM | extendedSRID))
	r.quirks.Extended = r.quirks.Extended || uint32(t) != code
	if t < WithZ {
		t += WithZ*GeometryType(code/extendedZ) + WithM*GeometryType(code/extendedM&1)
	}
	if code&extendedSRID != 0 {
		srid, err := r.uint32(bigEndian)
		if err != nil {
			return 0, false, err
		}
		r.quirks.SRID = max(0, int(int32(srid)))
	}
	switch flat := t.Flat(); {
	case t >= 4000 || flat == 0 || flat > TypeTriangle,
		flat > TypeMultiSurface && flat < TypePolyhedralSurface: // Curve and Surface are abstract
		return 0, false, fmt.Errorf("not WKB: no geometry has type %d", code)
	case flat == TypeTriangle:
		t, r.quirks.Surface = t-flat+TypePolygon, true
	case flat >= TypePolyhedralSurface:
		t, r.quirks.Surface = t-flat+TypeMultiPolygon, true
	case flat.IsCurve():
		r.quirks.Curve = true
	}
	return t, bigEndian, nil
}

func (r *rewriter) geometry(parent GeometryType, depth int) error {
	if depth > MaxNesting {
		return fmt.Errorf("collections nest more than %d deep", MaxNesting)
	}
	t, bigEndian, err := r.header()
	if err != nil {
		return err
	}
	kept := t
	if r.dropM && t.HasM() {
		kept -= WithM
	}
	if !parent.CanHold(kept) {
		return fmt.Errorf("a %v holds a %v", parent, kept)
	}
	r.out = AppendHeader(r.out, kept)
	in, out := 8*t.Ordinates(), 8*kept.Ordinates()
	switch t.Flat() {
	case TypePoint:
		return r.vertices(1, in, out, bigEndian)
	case TypeLineString, TypeCircularString:
		return r.path(in, out, bigEndian, false)
	}
	count, err := r.uint32(bigEndian)
	r.out = AppendCount(r.out, int(count))
	for ; count > 0 && err == nil; count-- {
		if t.Flat() == TypePolygon {
			err = r.path(in, out, bigEndian, true)
		} else {
			err = r.geometry(kept, depth+1)
		}
	}
	return err
}

func (r *rewriter) path(in, out int, bigEndian, ring bool) error {
	count, err := r.uint32(bigEndian)
	if err != nil {
		return err
	}
	r.out = AppendCount(r.out, int(count))
	start := len(r.out)
	if err := r.vertices(count, in, out, bigEndian); err != nil {
		return err
	}
	if ring && !isClosed(r.out[start:], out) {
		r.out = append(r.out, r.out[start:start+out]...)
		binary.LittleEndian.PutUint32(r.out[start-4:], count+1)
		r.quirks.Unclosed = true
	}
	return nil
}

// vertices copies the first out bytes of each vertex of in bytes.
func (r *rewriter) vertices(count uint32, in, out int, bigEndian bool) error {
	size := int64(count) * int64(in)
	if size > int64(len(r.rest)) {
		return errShortWKB
	}
	coords := r.rest[:size]
	r.rest = r.rest[size:]
	if !bigEndian && in == out {
		r.out = append(r.out, coords...)
		return nil
	}
	for ; len(coords) > 0; coords = coords[in:] {
		if !bigEndian {
			r.out = append(r.out, coords[:out]...)
			continue
		}
		for at := 0; at < out; at += 8 {
			r.out = binary.LittleEndian.AppendUint64(r.out, binary.BigEndian.Uint64(coords[at:]))
		}
	}
	return nil
}
