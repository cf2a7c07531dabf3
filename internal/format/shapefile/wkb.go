package shapefile

import (
	"fmt"
	"slices"

	"github.com/geoparq/geoparq/geo"
)

// wkbWriter turns shapes into WKB. It leaves open rings for [decode.Rows] to close.
type wkbWriter struct {
	orient bool // shells counter-clockwise, holes clockwise

	shape      *shape
	dimensions geo.GeometryType
	out        []byte
	nest       nest
	loops      loops
}

// write returns WKB that is good until the next call. It is empty for a shape without vertices.
func (w *wkbWriter) write(s *shape, measured bool) (wkb []byte, err error) {
	w.shape = s
	w.dimensions = 0
	w.out = w.out[:0]
	if s.vertices() == 0 {
		return nil, nil
	}
	if s.z != nil {
		w.dimensions += geo.WithZ
	}
	if measured {
		w.dimensions += geo.WithM
	}
	switch s.kind.flat() {
	case point:
		w.point(0)
	case multiPoint:
		w.start(geo.TypeMultiPoint, s.vertices())
		for i := range s.vertices() {
			w.point(i)
		}
	case polyLine:
		w.lines()
	case polygon:
		err = w.polygons()
	case multiPatch:
		err = w.patches()
	}
	return w.out, err
}

// start begins a geometry, and returns the place of its count.
func (w *wkbWriter) start(t geo.GeometryType, count int) (at int) {
	w.out = geo.AppendCount(geo.AppendHeader(w.out, t+w.dimensions), count)
	return len(w.out) - 4
}

// countOneMore adds one to the count at a place.
func (w *wkbWriter) countOneMore(at int) { le.PutUint32(w.out[at:], le.Uint32(w.out[at:])+1) }

func (w *wkbWriter) vertex(i int) {
	s := w.shape
	w.out = append(w.out, s.xy[16*i:][:16]...)
	if s.z != nil {
		w.out = append(w.out, s.z[8*i:][:8]...)
	}
	if w.dimensions.HasM() {
		w.out = geo.AppendOrdinate(w.out, s.measure(i))
	}
}

func (w *wkbWriter) point(i int) {
	w.out = geo.AppendHeader(w.out, geo.TypePoint+w.dimensions)
	w.vertex(i)
}

func (w *wkbWriter) forward(p path) {
	w.out = geo.AppendCount(w.out, p.to-p.from)
	if w.dimensions == 0 {
		w.out = append(w.out, w.shape.coords(p)...)
		return
	}
	w.vertices(p.from, p.to-p.from, 1)
}

// vertices writes so many, from the first on, in steps of 1 or -1.
func (w *wkbWriter) vertices(first, count, step int) {
	if w.dimensions != geo.WithZ {
		for i := range count {
			w.vertex(first + i*step)
		}
		return
	}
	xy, z, start := w.shape.xy, w.shape.z, len(w.out)
	w.out = slices.Grow(w.out, 24*count)[:start+24*count]
	for out, i := w.out[start:], first; len(out) >= 24; out, i = out[24:], i+step {
		*(*[16]byte)(out) = [16]byte(xy[16*i : 16*i+16 : 16*i+16])
		*(*[8]byte)(out[16:]) = [8]byte(z[8*i : 8*i+8 : 8*i+8])
	}
}

// backward writes a ring the other way round, from the same corner.
func (w *wkbWriter) backward(p path) {
	from := w.shape.coords(p)
	count := len(w.out)
	w.out = geo.AppendCount(w.out, p.to-p.from)
	if !isClosed(from) {
		w.countOneMore(count)
		w.vertex(p.from)
	}
	if w.dimensions != 0 {
		w.vertices(p.to-1, p.to-p.from, -1)
		return
	}
	start := len(w.out)
	w.out = slices.Grow(w.out, len(from))[:start+len(from)]
	to := w.out[start:]
	for at := 0; at <= len(from)-16; at += 16 {
		mirrored := len(from) - 16 - at
		*(*[16]byte)(to[at : at+16 : at+16]) = [16]byte(from[mirrored : mirrored+16 : mirrored+16])
	}
}

func (w *wkbWriter) ring(p path, area float64, hole bool) {
	if w.orient && (hole && area > 0 || !hole && area < 0) {
		w.backward(p)
	} else {
		w.forward(p)
	}
}

func (w *wkbWriter) lines() {
	if n := len(w.shape.paths); n > 1 {
		w.start(geo.TypeMultiLineString, n)
	}
	for _, p := range w.shape.paths {
		w.out = geo.AppendHeader(w.out, geo.TypeLineString+w.dimensions)
		w.forward(p)
	}
}

func (w *wkbWriter) polygons() error {
	s := w.shape
	if len(s.paths) == 1 {
		w.start(geo.TypePolygon, 1)
		w.ring(s.paths[0], s.area(s.paths[0]), false)
		return nil
	}
	w.loops.separate(s)
	shells, err := w.nest.arrange(s)
	if err != nil {
		return err
	}
	if shells > 1 {
		w.start(geo.TypeMultiPolygon, shells)
	}
	rings := w.nest.rings
	for shell := range rings {
		if rings[shell].shell != none {
			continue
		}
		count := w.start(geo.TypePolygon, 0)
		for i := shell; i != none; i = rings[i].next {
			w.countOneMore(count)
			w.ring(s.paths[i], rings[i].area, i != shell)
		}
	}
	return nil
}

// The types of a multipatch's parts.
const (
	triangleStrip = iota
	triangleFan
	outerRing
	innerRing
	firstRing
	otherRing
)

// patches writes the faces of a multipatch. They may be upright, so their types alone say which rings are holes.
func (w *wkbWriter) patches() error {
	s := w.shape
	faces := w.start(geo.TypeMultiPolygon, 0)
	rings := 0                      // the place of the last face's count
	opener := uint32(triangleStrip) // the type of the part that began the last face
	for _, p := range s.paths {
		partType := le.Uint32(s.partTypes[4*p.part:])
		switch {
		case partType > otherRing:
			return fmt.Errorf("part %d of its shape has the unknown type %d", p.part+1, partType)
		case partType <= triangleFan:
			if p.to-p.from < 3 {
				return fmt.Errorf("part %d of its shape has too few vertices for a triangle", p.part+1)
			}
			w.triangles(p, partType == triangleFan, faces)
			opener = partType
			continue
		}
		hole := partType == innerRing && opener > triangleFan || partType == otherRing && opener == firstRing
		if !hole {
			w.countOneMore(faces)
			rings = w.start(geo.TypePolygon, 0)
			opener = partType
		}
		w.countOneMore(rings)
		w.ring(p, s.area(p), hole)
	}
	return nil
}

func (w *wkbWriter) triangles(p path, fan bool, faces int) {
	all := geo.Path{Ordinates: 2, Coords: w.shape.xy}
	for i := p.from; i+2 < p.to; i++ {
		a, b, c := i, i+1, i+2
		if fan {
			a = p.from
		} else if (i-p.from)%2 == 1 { // so that all of a strip faces the same way
			b, c = c, b
		}
		if w.orient && turn(all.At(a), all.At(b), all.At(c)) < 0 {
			b, c = c, b
		}
		w.countOneMore(faces)
		w.start(geo.TypePolygon, 1)
		w.out = geo.AppendCount(w.out, 4)
		for _, corner := range [...]int{a, b, c, a} {
			w.vertex(corner)
		}
	}
}
