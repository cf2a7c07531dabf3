package geo

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
)

// ErrCurve is returned for arcs and the types that hold them, which GeoParquet cannot store.
var ErrCurve = errors.New("GeoParquet cannot hold curves")

// The curve types of SQL/MM. Only a circular string has arcs of its own; the others may hold one.
const (
	TypeCircularString GeometryType = 8 + iota
	TypeCompoundCurve
	TypeCurvePolygon
	TypeMultiCurve
	TypeMultiSurface
)

// IsCurve reports whether t is one of the curve types.
func (t GeometryType) IsCurve() bool {
	return TypeCircularString <= t.Flat() && t.Flat() <= TypeMultiSurface
}

// Plain returns the simple type that stands for a curve type, and any other type as it is.
func (t GeometryType) Plain() GeometryType {
	dimensions := t - t.Flat()
	switch t.Flat() {
	case TypeCircularString, TypeCompoundCurve:
		return TypeLineString + dimensions
	case TypeCurvePolygon:
		return TypePolygon + dimensions
	case TypeMultiCurve:
		return TypeMultiLineString + dimensions
	case TypeMultiSurface:
		return TypeMultiPolygon + dimensions
	}
	return t
}

// PlainMember returns the simple type among those that a curve type can hold, or 0 if it has no members.
func (t GeometryType) PlainMember() GeometryType {
	dimensions := t - t.Flat()
	switch t.Flat() {
	case TypeCompoundCurve, TypeCurvePolygon, TypeMultiCurve:
		return TypeLineString + dimensions
	case TypeMultiSurface:
		return TypePolygon + dimensions
	}
	return 0
}

// CanHold reports whether a geometry of this type, which may be a curve type, can have such a member.
func (t GeometryType) CanHold(member GeometryType) bool {
	switch {
	case t.IsCurve():
		return member != t && member.Plain() == t.PlainMember()
	case member.IsCurve() && t != 0 && t.Flat() != TypeCollection:
		return false
	}
	return mayHold(t, member)
}

// ErrTooManyVertices is returned when the lines for a geometry's arcs pass [Straightener.MaxSize].
var ErrTooManyVertices = errors.New("its arcs make too many vertices")

// Straightener turns curve types into simple ones, without allocating.
type Straightener struct {
	// Linearize lets it replace arcs with lines, of at least [SegmentsPerQuarter] segments to a quarter circle.
	// Otherwise an arc is [ErrCurve]. Three points in a straight line are no arc.
	Linearize bool
	// MaxSize is the size in bytes at which it stops replacing arcs.
	MaxSize int

	// The geometry at hand.
	rest, out []byte
	start     int // of the geometry in out
	hadArcs   bool
}

// Straighten appends a geometry with simple types only, and reports whether it had arcs. Every vertex is kept,
// but one that two pieces of a compound curve share is written once. Rings are left as open as they were.
// wkb must come from [Canonical], and is not checked again.
func (s *Straightener) Straighten(dst, wkb []byte) (_ []byte, hadArcs bool, err error) {
	s.rest, s.out = wkb, dst
	s.start, s.hadArcs = len(dst), false
	err = s.geometry()
	out := s.out
	s.rest, s.out = nil, nil // a huge geometry must not be kept alive
	return out, s.hadArcs, err
}

func (s *Straightener) take(size int) []byte {
	taken := s.rest[:size]
	s.rest = s.rest[size:]
	return taken
}

func (s *Straightener) takeType() GeometryType {
	return GeometryType(binary.LittleEndian.Uint32(s.take(5)[1:]))
}

func (s *Straightener) takeCount() int { return int(binary.LittleEndian.Uint32(s.take(4))) }

func (s *Straightener) geometry() (err error) {
	t := s.takeType()
	s.out = AppendHeader(s.out, t.Plain())
	switch t.Plain().Flat() {
	case TypePoint:
		s.out = append(s.out, s.take(8*t.Ordinates())...)
		return nil
	case TypeLineString:
		return s.path(t)
	}
	count := s.takeCount()
	s.out = AppendCount(s.out, count)
	for ; count > 0 && err == nil; count-- {
		switch t.Flat() {
		case TypePolygon:
			err = s.path(t - TypePolygon + TypeLineString)
		case TypeCurvePolygon:
			err = s.path(s.takeType())
		default:
			err = s.geometry()
		}
	}
	return err
}

// path writes a line, circular string or compound curve as a count and vertices.
func (s *Straightener) path(t GeometryType) (err error) {
	s.out = AppendCount(s.out, 0)
	start := len(s.out)
	if t.Flat() == TypeCompoundCurve {
		for count := s.takeCount(); count > 0 && err == nil; count-- {
			err = s.piece(s.takeType(), start)
		}
	} else {
		err = s.piece(t, start)
	}
	vertices := (len(s.out) - start) / (8 * t.Ordinates())
	binary.LittleEndian.PutUint32(s.out[start-4:], uint32(vertices))
	return err
}

// piece adds a line or circular string to the path whose vertices start at an offset.
func (s *Straightener) piece(t GeometryType, pathStart int) error {
	count, stride := s.takeCount(), 8*t.Ordinates()
	if count == 0 {
		return nil
	}
	coords := s.take(count * stride)
	if first := coords[:stride]; !bytes.HasSuffix(s.out[pathStart:], first) {
		s.out = append(s.out, first...)
	}
	if t.Flat() == TypeLineString {
		s.out = append(s.out, coords[stride:]...)
		return nil
	}
	if count < 3 || count%2 == 0 {
		return fmt.Errorf("a circular string needs an odd number of vertices, 3 or more, and has %d", count)
	}
	for ; len(coords) > stride; coords = coords[2*stride:] {
		if err := s.arc(coords[:stride], coords[stride:2*stride], coords[2*stride:3*stride]); err != nil {
			return err
		}
	}
	return nil
}

// arc adds what follows the first vertex of an arc.
func (s *Straightener) arc(from, through, to []byte) error {
	before, after := sweeps(placeOf(from), placeOf(through), placeOf(to))
	if before != 0 || after != 0 {
		if !s.Linearize {
			return ErrCurve
		}
		if len(s.out)-s.start > s.MaxSize {
			return ErrTooManyVertices
		}
		s.hadArcs = true
	}
	s.out = appendArc(s.out, from, through, before)
	s.out = appendArc(s.out, through, to, after)
	return nil
}
