package postgis

import (
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/geo/crs"
)

// window returns the condition that lets a spatial index find the rows near a box. The exact test is the feed's.
// A box with XMin > XMax crosses the antimeridian, and is searched as its two sides.
func (e *export) window(b geo.Box) string {
	if !b.Wraps() {
		return e.meets(b)
	}
	const edge = math.MaxFloat32 // the index's boxes are of floats, and reach no further
	east, west := b, b
	east.XMax = edge
	west.XMin = -edge
	return "(" + e.meets(east) + " OR " + e.meets(west) + ")"
}

func (e *export) meets(b geo.Box) string {
	g := e.geometries[0]
	near := e.call("ST_MakeEnvelope", number(b.XMin), number(b.YMin), number(b.XMax), number(b.YMax))
	if g.geography {
		near = literal(extremesInSpace(b, g.points)) + "::" + e.postgis + ".geography"
	}
	conditions := []string{g.stored + " OPERATOR(" + e.postgis + ".&&) " + near}
	if e.ToCRS != "" { // the window is in the stored CRS, which the feed never sees
		stored := g.stored + "::" + e.postgis + ".geometry"
		conditions = append(conditions,
			e.call("ST_XMax", stored)+" >= "+number(b.XMin),
			e.call("ST_XMin", stored)+" <= "+number(b.XMax),
			e.call("ST_YMax", stored)+" >= "+number(b.YMin),
			e.call("ST_YMin", stored)+" <= "+number(b.YMax))
	}
	return strings.Join(conditions, " AND ")
}

// checkStoredWindow does the feed's check of a window for rows that the server transforms.
func (e *export) checkStoredWindow(ctx context.Context, b geo.Box) (err error) {
	var stored crs.CRS
	srid := e.geometries[0].storedSRID
	if e.feed.CRS != nil {
		stored = *e.feed.CRS
	} else if srid != 0 && b.Wraps() {
		if stored, err = e.crsOf(ctx, srid); err != nil {
			return err
		}
	}
	return geo.CheckWindow(b, stored)
}

func number(v float64) string { return "'" + strconv.FormatFloat(v, 'g', -1, 64) + "'::float8" }

// extremesInSpace returns the WKT of the points at which a window reaches furthest along the Earth's three axes.
// A geography's index holds boxes on those axes, and the box of these points covers the window.
//
// Unless the rows are points, the window is widened to its whole band of latitude: a long
// line's box of longitude and latitude can meet a window that its box in space is far from.
func extremesInSpace(b geo.Box, points bool) string {
	if !points {
		b.XMin, b.XMax = -180, 180
	}
	const margin = 1e-4 // degrees, for rounding
	turns := func(low, high, limit float64) (angles []float64) {
		for angle := -limit; angle <= limit; angle += 90 {
			nearest := clamp(angle, low-margin, high+margin)
			angles = append(angles, clamp(nearest, -limit, limit))
		}
		return angles
	}
	var extremes []string
	for _, x := range turns(b.XMin, b.XMax, 180) {
		for _, y := range turns(b.YMin, b.YMax, 90) {
			extremes = append(extremes, fmt.Sprintf("%.9f %.9f", x, y))
		}
	}
	return "MULTIPOINT(" + strings.Join(extremes, ",") + ")"
}

func clamp(v, low, high float64) float64 { return min(max(v, low), high) }
