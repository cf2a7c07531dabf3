package geotext

import (
	"errors"
	"math"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/celltext"
)

// What GeoJSON cannot hold.
var (
	ErrM         = errors.New("it has M values")
	ErrNotFinite = errors.New("a coordinate is NaN or infinite")
)

// GeoJSONWriter writes geometries as RFC 7946 has them. The zero value is ready for use.
type GeoJSONWriter struct {
	// LeftOut says that the last geometry had an empty member or ring, for which readers would refuse all of it.
	LeftOut bool
	// Drain may be nil.
	Drain Drain

	positions int
	text      []byte
	canonical
	err error
}

// Append appends the GeoJSON of canonical WKB, with as few digits as give every number back.
// Shells run counter-clockwise and holes clockwise. A position whose Z is NaN gets none.
func (w *GeoJSONWriter) Append(dst, wkb []byte) ([]byte, error) {
	*w = GeoJSONWriter{Drain: w.Drain, text: dst, canonical: wkb}
	w.object()
	dst, w.text, w.canonical = w.text, nil, nil
	return dst, w.err
}

func (w *GeoJSONWriter) object() {
	t := w.header()
	if t.HasM() {
		w.err = ErrM
	}
	w.text = append(append(w.text, `{"type":"`...), t.Flat().String()...)
	w.text = append(append(append(w.text, `","`...), contentOf(t.Flat())...), `":`...)
	w.content(t)
	w.text = append(w.text, '}')
}

func (w *GeoJSONWriter) content(t geo.GeometryType) {
	switch t.Flat() {
	case geo.TypePoint:
		if w.isEmptyPoint() {
			w.text = append(w.text, "[]"...)
		} else {
			w.text = w.position(w.text, w.canonical, t.HasZ())
		}
		w.skip(t.Ordinates())
	case geo.TypeLineString:
		w.path(t, geo.RoleLine)
	case geo.TypePolygon:
		role := geo.RoleShell
		w.members(func() {
			w.path(t, role)
			role = geo.RoleHole
		})
	case geo.TypeCollection:
		w.members(w.object)
	default:
		w.members(func() { w.content(w.header()) })
	}
}

func (w *GeoJSONWriter) members(member func()) {
	w.text = append(w.text, '[')
	hasAny := false
	for range w.count() {
		before, positions := len(w.text), w.positions
		if hasAny {
			w.text = append(w.text, ',')
		}
		// Nothing is drained where there is no position. An object is a geometry even without one.
		if member(); w.positions == positions && w.text[len(w.text)-1] == ']' {
			w.text, w.LeftOut = w.text[:before], true
		} else {
			hasAny = true
		}
	}
	w.text = append(w.text, ']')
}

func (w *GeoJSONWriter) path(t geo.GeometryType, role geo.Role) {
	count, ordinates := w.count(), t.Ordinates()
	path := geo.Path{Ordinates: ordinates, Coords: w.canonical[:8*ordinates*count]}
	w.skip(ordinates * count)
	at, step := 0, 8*ordinates
	if role == geo.RoleShell && path.SignedArea() < 0 || role == geo.RoleHole && path.SignedArea() > 0 {
		at, step = len(path.Coords)-step, -step
	}
	text, hasZ := append(w.text, '['), t.HasZ()
	for i := range count {
		if i > 0 {
			text = append(text, ',')
		}
		text = w.position(text, path.Coords[at+i*step:], hasZ)
	}
	w.text = append(text, ']')
}

func (w *GeoJSONWriter) position(text []byte, vertex canonical, hasZ bool) []byte {
	w.positions++
	x, y := w.finite(vertex.peek(0)), w.finite(vertex.peek(1))
	text = celltext.AppendDouble(append(w.Drain.ifLong(text), '['), x)
	text = celltext.AppendDouble(append(text, ','), y)
	if hasZ && !math.IsNaN(vertex.peek(2)) {
		text = celltext.AppendDouble(append(text, ','), w.finite(vertex.peek(2)))
	}
	return append(text, ']')
}

// finite returns an ordinate, and notes the error of one that is not.
func (w *GeoJSONWriter) finite(v float64) float64 {
	if !(math.Abs(v) <= math.MaxFloat64) && w.err == nil {
		w.err = ErrNotFinite
	}
	return v
}
