package shapefile

import (
	"fmt"
	"math"

	"github.com/geoparq/geoparq/geo"
)

// shapeType is one of the flat types below, plus 10 for Z (and perhaps M) or 20 for M; or multiPatch.
type shapeType uint32

const (
	nullShape  shapeType = 0
	point      shapeType = 1
	polyLine   shapeType = 3
	polygon    shapeType = 5
	multiPoint shapeType = 8
	multiPatch shapeType = 31
)

func (t shapeType) flat() shapeType {
	if t >= multiPatch {
		return t
	}
	return t % 10
}

func (t shapeType) known() bool {
	switch t.flat() {
	case point, polyLine, polygon, multiPoint, multiPatch:
		return true
	}
	return t == nullShape
}

func (t shapeType) hasZ() bool     { return t/10 == 1 || t == multiPatch }
func (t shapeType) mayHaveM() bool { return t > 10 }

// noData is the value below which an M stands for none.
const noData = -1e38

// shape is a record of the .shp, divided into its arrays.
type shape struct {
	kind      shapeType
	paths     []path // its parts, without the empty ones
	xy, z, m  []byte // z and m are nil if the record lacks them
	partTypes []byte // of a multipatch
}

// path is a run of a shape's vertices.
type path struct {
	from, to int
	part     int // its place among the parts of the record
}

func (s *shape) vertices() int { return len(s.xy) / 16 }

// flat returns the X and Y of a path.
func (s *shape) flat(p path) geo.Path { return geo.Path{Ordinates: 2, Coords: s.coords(p)} }

func (s *shape) coords(p path) []byte { return s.xy[16*p.from : 16*p.to] }

func (s *shape) area(p path) float64 { return geo.RingArea(s.coords(p), 16) }

// parse divides the content of a record, which it does not copy.
func (s *shape) parse(content []byte) error {
	s.kind = nullShape
	s.paths = s.paths[:0]
	s.xy, s.z, s.m = nil, nil, nil
	if len(content) == 0 {
		return nil
	}
	if len(content) < 4 {
		return tooShort(content, 4)
	}
	s.kind = shapeType(le.Uint32(content))
	if !s.kind.known() {
		return fmt.Errorf("its shape has the unknown type %d", s.kind)
	}
	var (
		start    int64 = 44 // of what follows the type, the box and the counts
		bounds   int64 = 16 // the size of the range before the Zs and before the Ms, which is not trusted
		vertices int64 = 1
		parts    int64
	)
	flat := s.kind.flat()
	switch flat {
	case nullShape:
		return nil
	case point:
		start, bounds = 4, 0
	case multiPoint:
		start = 40
	}
	if int64(len(content)) < start {
		return tooShort(content, start)
	}
	if flat != point {
		vertices = int64(le.Uint32(content[start-4:]))
	}
	if flat != point && flat != multiPoint {
		parts = int64(le.Uint32(content[36:]))
	}
	xyStart := start + 4*parts
	if flat == multiPatch {
		xyStart += 4 * parts
	}
	xyEnd := xyStart + 16*vertices
	end := xyEnd
	if s.kind.hasZ() && vertices > 0 {
		end += bounds + 8*vertices
	}
	if int64(len(content)) < end {
		return tooShort(content, end)
	}
	s.partTypes = content[start+4*parts : xyStart]
	s.xy = content[xyStart:xyEnd]
	if end > xyEnd {
		s.z = content[xyEnd+bounds : end]
	}
	if s.kind.mayHaveM() && int64(len(content)) >= end+bounds+8*vertices {
		s.m = content[end+bounds:][:8*vertices]
	}
	if flat == point || flat == multiPoint || vertices == 0 {
		return nil
	}
	return s.divide(content[start:][:4*parts])
}

func tooShort(content []byte, needed int64) error {
	return fmt.Errorf("its shape needs %d bytes and the record has %d", needed, len(content))
}

// divide lists the paths, given the first vertex of each part.
func (s *shape) divide(starts []byte) error {
	if len(starts) == 0 || le.Uint32(starts) != 0 {
		return fmt.Errorf("its shape has %d vertices, and no part starts at the first", s.vertices())
	}
	from := 0
	for part := range len(starts) / 4 {
		to := s.vertices()
		if next := starts[4*part+4:]; len(next) > 0 {
			to = int(int32(le.Uint32(next)))
		}
		if to < from || to > s.vertices() {
			return fmt.Errorf("part %d of its shape runs from vertex %d to %d of %d", part+1, from, to, s.vertices())
		}
		if to > from {
			s.paths = append(s.paths, path{from, to, part})
		}
		from = to
	}
	return nil
}

func (s *shape) hasMeasure() bool {
	for m := s.m; len(m) > 0; m = m[8:] {
		if double(m) >= noData {
			return true
		}
	}
	return false
}

// measure returns the M of a vertex, or NaN.
func (s *shape) measure(vertex int) float64 {
	if s.m != nil {
		if m := double(s.m[8*vertex:]); m >= noData {
			return m
		}
	}
	return math.NaN()
}

func double(b []byte) float64 { return math.Float64frombits(le.Uint64(b)) }

// isClosed reports whether a ring, which has a vertex, ends where it starts.
func isClosed(xy []byte) bool {
	last := xy[len(xy)-16:]
	return double(xy) == double(last) && double(xy[8:]) == double(last[8:])
}
