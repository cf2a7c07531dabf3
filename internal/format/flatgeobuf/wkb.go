package flatgeobuf

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/flatbuf"
)

// The slots of Geometry in feature.fbs.
const (
	geometryEnds = iota
	geometryXY
	geometryZ
	geometryM
	geometryT
	geometryTM
	geometryType
	geometryParts
)

// FlatGeobuf numbers its geometry types as WKB does.
const unknownKind geo.GeometryType = 0

var errDimensions = errors.New("some parts of its geometry have Z or M, and others do not")

func dimensions(z, m bool) (d geo.GeometryType) {
	if z {
		d += geo.WithZ
	}
	if m {
		d += geo.WithM
	}
	return d
}

// shape is one Geometry table. It has either vertices or parts.
type shape struct {
	kind           geo.GeometryType
	ends, xy, z, m []byte
	parts          flatbuf.Tables
}

func (s *shape) vertices() int { return len(s.xy) / 16 }

// wkbWriter turns geometries into WKB.
type wkbWriter struct {
	reader     *flatbuf.Reader
	feed       *decode.Feed
	out        []byte
	dimensions geo.GeometryType
}

// write returns the WKB of a geometry, which is empty for a null, given what the header says of all of them.
func (w *wkbWriter) write(t flatbuf.Table, kind, declared geo.GeometryType) ([]byte, error) {
	if t == 0 {
		return nil, nil
	}
	w.out, w.dimensions = w.out[:0], declared
	err := w.geometry(t, kind, 0)
	if errors.Is(err, errDimensions) { // the vertices know better than the header
		w.out = w.out[:0]
		err = w.geometry(t, kind, 0)
	}
	if w.reader.Failed {
		return nil, errMalformed
	}
	return w.out, err
}

// read fills in a shape and checks its vectors. If its dimensions are not the writer's, the writer takes them on.
func (w *wkbWriter) read(s *shape, t flatbuf.Table, implied geo.GeometryType) error {
	r := w.reader
	s.kind = cmp.Or(geo.GeometryType(r.Uint(t, geometryType, 1, 0)), implied)
	s.ends = r.Vector(t, geometryEnds, 4)
	s.xy = r.Vector(t, geometryXY, 8)
	s.z = r.Vector(t, geometryZ, 8)
	s.m = r.Vector(t, geometryM, 8)
	s.parts = r.Tables(t, geometryParts)
	n, own := s.vertices(), dimensions(len(s.z) > 0, len(s.m) > 0)
	switch {
	case len(r.Vector(t, geometryT, 8))+len(r.Vector(t, geometryTM, 8)) > 0:
		return errTimes
	case r.Failed:
		return errMalformed
	case len(s.xy) != 16*n || own.HasZ() && len(s.z) != 8*n || own.HasM() && len(s.m) != 8*n:
		return fmt.Errorf("its geometry has %d X and Y values, %d Z and %d M, which make no whole vertices",
			len(s.xy)/8, len(s.z)/8, len(s.m)/8)
	case n > 0 && own != w.dimensions:
		w.dimensions = own
		return errDimensions
	case len(w.out)+len(s.xy)+len(s.z)+len(s.m) > w.feed.MaxRowSize:
		return w.feed.TooLarge(int64(len(w.out) + len(s.xy) + len(s.z) + len(s.m)))
	}
	return nil
}

func (w *wkbWriter) geometry(t flatbuf.Table, implied geo.GeometryType, depth int) error {
	var s shape
	if err := w.read(&s, t, implied); err != nil {
		return err
	}
	n := s.vertices()
	switch {
	case s.kind == unknownKind && n == 0 && s.parts.Len == 0 && depth == 0:
		return nil
	case s.kind == unknownKind:
		return errors.New("neither its geometry nor the header gives a geometry type")
	case s.kind > geo.TypeTriangle, s.kind > geo.TypeMultiSurface && s.kind < geo.TypePolyhedralSurface:
		return fmt.Errorf("its geometry has the unknown type %d", uint32(s.kind))
	}
	w.header(s.kind)
	member, isMulti := memberOf(s.kind)
	switch {
	case isMulti && n == 0:
		return w.parts(s.parts, member, depth)
	case s.parts.Len > 0:
	case s.kind == geo.TypePoint && n == 0:
		for range (s.kind + w.dimensions).Ordinates() {
			w.out = geo.AppendNoOrdinate(w.out)
		}
		return nil
	case s.kind == geo.TypePoint && n == 1:
		w.vertices(&s, 0, 1)
		return nil
	case s.kind.Plain() == geo.TypeLineString && !isMulti && len(s.ends) <= 4:
		w.out = geo.AppendCount(w.out, n)
		w.vertices(&s, 0, n)
		return nil
	case s.kind == geo.TypeMultiPoint:
		w.out = geo.AppendCount(w.out, n)
		for i := range n {
			w.header(member)
			w.vertices(&s, i, i+1)
		}
		return nil
	case s.kind == geo.TypePolygon, s.kind == geo.TypeTriangle,
		s.kind == geo.TypeMultiLineString, s.kind == geo.TypeTIN:
		return w.paths(&s, member)
	}
	return fmt.Errorf("its geometry has %d vertices, %d ends and %d parts, which do not make a %v",
		n, len(s.ends)/4, s.parts.Len, s.kind)
}

// memberOf returns the type of a type's members, and whether it has members.
func memberOf(kind geo.GeometryType) (geo.GeometryType, bool) {
	switch kind {
	case geo.TypeMultiPoint:
		return geo.TypePoint, true
	case geo.TypeMultiLineString:
		return geo.TypeLineString, true
	case geo.TypeMultiPolygon, geo.TypePolyhedralSurface:
		return geo.TypePolygon, true
	case geo.TypeTIN:
		return geo.TypeTriangle, true
	case geo.TypeCompoundCurve, geo.TypeCurvePolygon, geo.TypeMultiCurve, geo.TypeMultiSurface:
		return kind.PlainMember(), true // unless a part gives its own
	}
	return unknownKind, kind == geo.TypeCollection
}

func (w *wkbWriter) header(kind geo.GeometryType) { w.out = geo.AppendHeader(w.out, kind+w.dimensions) }

func (w *wkbWriter) parts(parts flatbuf.Tables, member geo.GeometryType, depth int) error {
	if depth > geo.MaxNesting {
		return fmt.Errorf("its geometry is nested more than %d deep", geo.MaxNesting)
	}
	w.out = geo.AppendCount(w.out, parts.Len)
	for i := range parts.Len {
		if err := w.geometry(w.reader.At(parts, i), member, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// paths writes the runs of vertices that a shape's ends mark: as rings, or each as a member of the given type.
func (w *wkbWriter) paths(s *shape, member geo.GeometryType) error {
	n, count := s.vertices(), len(s.ends)/4
	if count <= 1 { // a lone run needs no end
		count = min(n, 1)
	}
	w.out = geo.AppendCount(w.out, count)
	for i, from := 0, 0; i < count; i++ {
		to := int64(n)
		if count > 1 {
			to = int64(binary.LittleEndian.Uint32(s.ends[4*i:]))
		}
		if to < int64(from) || to > int64(n) || i == count-1 && to != int64(n) {
			return fmt.Errorf("ring or line %d of %d runs from vertex %d to %d, and there are %d",
				i+1, count, from, to, n)
		}
		if member != unknownKind {
			w.header(member)
		}
		if member == geo.TypeTriangle {
			w.out = geo.AppendCount(w.out, 1)
		}
		w.out = geo.AppendCount(w.out, int(to)-from)
		w.vertices(s, from, int(to))
		from = int(to)
	}
	return nil
}

func (w *wkbWriter) vertices(s *shape, from, to int) {
	if w.dimensions == 0 {
		w.out = append(w.out, s.xy[16*from:16*to]...)
		return
	}
	out := slices.Grow(w.out, (to-from)*8*(geo.TypePoint+w.dimensions).Ordinates())
	for i := from; i < to; i++ {
		out = append(out, s.xy[16*i:][:16]...)
		if len(s.z) > 0 {
			out = append(out, s.z[8*i:][:8]...)
		}
		if len(s.m) > 0 {
			out = append(out, s.m[8*i:][:8]...)
		}
	}
	w.out = out
}
