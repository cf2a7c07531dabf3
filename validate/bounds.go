package validate

import (
	"fmt"
	"math"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/geoparq/geoparq/geo"
)

// bounds is a claim of where geometries lie. A side that is NaN claims nothing of Z or M.
type bounds struct {
	// xy crosses the antimeridian if XMin > XMax.
	xy   geo.Box
	z, m geo.Range
	// slack is how far a coordinate may be outside, as a share of its size.
	slack float64
}

const (
	// printingSlack allows for a number that was printed with 15 digits.
	printingSlack = 1e-14
	float32Slack  = 1.0 / (1 << 23)
	// sphereSlack, in degrees, allows for bounds that went through radians and unit vectors.
	sphereSlack = 1e-9
)

func flatBounds(xy geo.Box) bounds {
	unbounded := geo.Range{Min: math.NaN(), Max: math.NaN()}
	return bounds{xy: xy, z: unbounded, m: unbounded}
}

// nativeBounds returns the box in a chunk's geospatial statistics, or nil if there is none.
func nativeBounds(s *format.GeospatialStatistics) *bounds {
	box := s.BBox
	if box == (format.BoundingBox{}) || math.IsNaN(box.XMin+box.XMax+box.YMin+box.YMax) {
		return nil
	}
	side := func(v thrift.Null[float64]) float64 {
		if value, ok := v.Get(); ok {
			return value
		}
		return math.NaN()
	}
	return &bounds{
		xy: geo.Box{XMin: box.XMin, YMin: box.YMin, XMax: box.XMax, YMax: box.YMax},
		z:  geo.Range{Min: side(box.ZMin), Max: side(box.ZMax)},
		m:  geo.Range{Min: side(box.MMin), Max: side(box.MMax)},
	}
}

func (b *bounds) holdsRange(claim, r geo.Range) bool {
	return r.IsEmpty() || !(r.Min+math.Abs(r.Min)*b.slack < claim.Min || r.Max-math.Abs(r.Max)*b.slack > claim.Max)
}

func (b *bounds) holdsVertex(p geo.Point, spherical bool) bool {
	dx, dy := math.Abs(p.X)*b.slack, math.Abs(p.Y)*b.slack
	if spherical {
		dx, dy = dx+sphereSlack, dy+sphereSlack
	}
	holdsX := func(x float64) bool {
		if b.xy.XMin > b.xy.XMax {
			return x+dx >= b.xy.XMin || x-dx <= b.xy.XMax
		}
		return x+dx >= b.xy.XMin && x-dx <= b.xy.XMax
	}
	// On a sphere a pole has every longitude, and longitudes repeat.
	return (math.IsNaN(p.Y) || p.Y+dy >= b.xy.YMin && p.Y-dy <= b.xy.YMax) &&
		(math.IsNaN(p.X) || holdsX(p.X) || spherical && (math.Abs(p.Y) == 90 || holdsX(p.X-360) || holdsX(p.X+360)))
}

// inside reports whether the bounds hold every vertex of the geometry that was just walked, and any pole in it.
func (w *worker) inside(b *bounds) bool {
	e := &w.walker.Extent
	if (w.kind.HasZ() && !b.holdsRange(b.z, e.Z)) || (w.kind.HasM() && !b.holdsRange(b.m, e.M)) {
		return false
	}
	if w.probe.spherical && w.poles.missedBy(b.xy) != "" {
		return false
	}
	return b.xy.Contains(e.Box) || e.Box.IsEmpty() || w.verticesInside(b)
}

// verticesInside is the slow way, for bounds that wrap and geometries that are close to their edge.
func (w *worker) verticesInside(b *bounds) bool {
	w.probe.bounds, w.probe.inside = *b, true
	return w.probe.walker.Walk(w.wkb) == nil && w.probe.inside
}

// probe holds vertices against bounds, one by one.
type probe struct {
	walker            geo.Walker
	bounds            bounds
	spherical, inside bool
}

func (p *probe) visit(path geo.Path) {
	for i := 0; i < path.Len() && p.inside; i++ {
		p.inside = p.bounds.holdsVertex(path.At(i), p.spherical)
	}
}

// outside describes how the geometry that was just walked leaves the bounds.
func (w *worker) outside(b *bounds) string {
	switch e := &w.walker.Extent; {
	case !b.holdsRange(b.z, e.Z):
		return fmt.Sprintf("Z runs from %v to %v, outside %v to %v", e.Z.Min, e.Z.Max, b.z.Min, b.z.Max)
	case !b.holdsRange(b.m, e.M):
		return fmt.Sprintf("M runs from %v to %v, outside %v to %v", e.M.Min, e.M.Max, b.m.Min, b.m.Max)
	case w.poles.missedBy(b.xy) != "":
		return fmt.Sprintf("by its orientation the geometry holds the %s pole, outside %s",
			w.poles.missedBy(b.xy), boxText(b.xy))
	default:
		return fmt.Sprintf("the geometry spans %s, outside %s", boxText(e.Box), boxText(b.xy))
	}
}

func boxText(b geo.Box) string {
	return fmt.Sprintf("[%v, %v, %v, %v]", b.XMin, b.YMin, b.XMax, b.YMax)
}
