package reproject

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/parquet-go/bitpack/unsafecast"

	"github.com/geoparq/geoparq/geo"
)

// Worker transforms for one goroutine.
type Worker struct {
	t       *Transformer
	chooser chooser
	walker  geo.Walker

	paths []path
	// vertices are those of the source, and results is where they are worked on.
	vertices, results []point
	used              []int
}

// A path is a run of vertices, in the WKB and in the worker's slices.
type path struct {
	role           geo.Role
	offset, stride int
	start, end     int
}

// NewWorker returns a worker for one goroutine.
func (t *Transformer) NewWorker() *Worker {
	w := &Worker{t: t, chooser: newChooser(t.routes)}
	w.walker = geo.Walker{Unmeasured: true, Visit: w.load}
	return w
}

// Used returns the indexes in [Transformer.Operations] of those that the last call used, each once.
// The next call overwrites them.
func (w *Worker) Used() []int { return w.used }

// Geometry appends the transformed copy of canonical WKB to dst. An error makes the row a bad one.
// If oriented, rings keep their direction where the transformation mirrors them.
func (w *Worker) Geometry(dst, wkb []byte, oriented bool) ([]byte, error) {
	w.paths, w.vertices = w.paths[:0], w.vertices[:0]
	if len(wkb) == 21 && string(wkb[:5]) == "\x01\x01\x00\x00\x00" { // points are common, and need no walk
		w.load(geo.Path{Role: geo.RolePoint, Ordinates: 2, Offset: 5, Coords: wkb[5:]})
	} else if err := w.walker.Walk(wkb); err != nil {
		return dst, err
	}
	if err := w.transform(); err != nil {
		return dst, err
	}
	result := append(dst, wkb...)
	for _, p := range w.paths {
		coords := result[len(dst)+p.offset:][:(p.end-p.start)*p.stride]
		var areaBefore float64
		if oriented && p.role >= geo.RoleShell {
			areaBefore = geo.RingArea(coords, p.stride)
		}
		if failed := store(coords, p.stride, w.results[p.start:p.end]); failed >= 0 {
			return dst, w.explain(w.vertices[p.start+failed])
		}
		if areaBefore != 0 && areaBefore*geo.RingArea(coords, p.stride) < 0 {
			geo.Path{Ordinates: p.stride / 8, Coords: coords}.Reverse()
		}
	}
	return result, nil
}

// Points transforms points in place. Those that cannot be transformed become NaN.
func (w *Worker) Points(points []geo.Point) {
	w.paths, w.vertices = w.paths[:0], w.vertices[:0]
	for i, p := range points {
		w.vertices = append(w.vertices, point(p))
		w.paths = append(w.paths, path{role: geo.RolePoint, start: i, end: i + 1})
	}
	_ = w.transform() // only lines and rings can be torn
	for i, p := range w.results {
		if isNowhere(p) {
			p = nowhere()
		}
		points[i] = geo.Point(p)
	}
}

func (w *Worker) load(p geo.Path) {
	stride, start := 8*p.Ordinates, len(w.vertices)
	count := len(p.Coords) / stride
	vertices := slices.Grow(w.vertices, count)[:start+count]
	if loaded := unsafecast.Slice[byte](vertices[start:]); stride == 16 {
		copy(loaded, p.Coords)
	} else {
		for i := range count {
			copy(loaded[16*i:][:16], p.Coords[stride*i:])
		}
	}
	if isEmpty := p.Role == geo.RolePoint && math.IsNaN(vertices[start].X) && math.IsNaN(vertices[start].Y); isEmpty {
		return
	}
	w.vertices = vertices
	w.paths = append(w.paths, path{p.Role, p.Offset, stride, start, len(vertices)})
}

// store writes X and Y. It returns the index of the first vertex that has none, or -1.
func store(coords []byte, stride int, vertices []point) int {
	for i, v := range vertices {
		if isNowhere(v) {
			return i
		}
		xy := coords[i*stride : i*stride+16 : i*stride+16]
		binary.LittleEndian.PutUint64(xy, math.Float64bits(v.X))
		binary.LittleEndian.PutUint64(xy[8:], math.Float64bits(v.Y))
	}
	return -1
}

// transform makes the results of the vertices. One that fails becomes NaN, and only a torn path is an error.
func (w *Worker) transform() error {
	t := w.t
	w.results = slices.Grow(w.results[:0], len(w.vertices))[:len(w.vertices)]
	t.from.toGlobe(w.results, w.vertices)
	if moved := w.shift(); !moved && t.sameNumbers {
		for i, place := range w.results {
			if !isNowhere(place) {
				w.results[i] = w.vertices[i]
			}
		}
		return nil
	}
	if t.to.cut && !t.fitQuickly(w.results) {
		for _, p := range w.paths {
			places := w.results[p.start:p.end]
			if !slices.ContainsFunc(places, isNowhere) && !t.fitPath(places, p.role) {
				return t.tornError(p.role)
			}
		}
	}
	t.to.fromGlobe(w.results)
	return nil
}

// shift takes the results to the target's datum, and reports whether any of them moved.
func (w *Worker) shift() (moved bool) {
	w.used = w.used[:0]
	if w.t.routes == nil {
		return false
	}
	vertices, places := w.vertices, w.results
	for len(places) > 0 {
		choice, count := w.chooser.next(vertices, places)
		if choice == none {
			places[0] = nowhere()
		} else {
			shift := w.t.routes.shifts[choice]
			shift.Apply(places[:count])
			moved = moved || len(shift) > 0
			if !slices.Contains(w.used, choice) {
				w.used = append(w.used, choice)
			}
		}
		vertices, places = vertices[count:], places[count:]
	}
	return moved
}

// explain follows a vertex that failed, to say at which stage.
func (w *Worker) explain(vertex point) error {
	t := w.t
	fault := func(format string, args ...any) error {
		return fmt.Errorf("the vertex (%.12g %.12g) %s", vertex.X, vertex.Y, fmt.Sprintf(format, args...))
	}
	w.vertices, w.results = append(w.vertices[:0], vertex), w.results[:1]
	t.from.toGlobe(w.results, w.vertices)
	if isNowhere(w.results[0]) {
		return fault("is no place in %s", t.from.name)
	}
	w.shift()
	switch {
	case !isNowhere(w.results[0]):
		return fault("lies outside what %s can show", t.to.name)
	case len(w.used) > 0:
		return fault("lies outside the grids of Options.Input.Grids")
	}
	return fault("lies outside the area of every datum shift that EPSG has from %.60q to %.60q",
		t.from.Datum.Name, t.to.Datum.Name)
}
