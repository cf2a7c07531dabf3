package features

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/twpayne/go-geom"

	"github.com/geoparq/geoparq/geo"
)

// appendWKB appends a geometry as ISO WKB, or nothing for nil.
// go-geom's own encoder allocates for every count and ring, which would make this serial step the slowest one.
func appendWKB(dst []byte, g geom.T, depth int) (_ []byte, err error) {
	if v := reflect.ValueOf(g); !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil() {
		return dst, nil
	}
	if g.Layout() > geom.XYZM || depth > geo.MaxNesting {
		return dst, errors.New("the geometry has more than four dimensions, or nests too deep")
	}
	dimensions := [...]geo.GeometryType{geom.XYZ: geo.WithZ, geom.XYM: geo.WithM, geom.XYZM: geo.WithZ + geo.WithM}
	w := wkbWriter{dst, dimensions[g.Layout()]}
	switch g := g.(type) {
	case *geom.Point:
		w.point(g.FlatCoords())
	case *geom.LineString, *geom.LinearRing:
		w.header(geo.TypeLineString).path(g.FlatCoords())
	case *geom.Polygon:
		w.polygon(g.FlatCoords(), 0, g.Ends())
	case *geom.MultiPoint:
		w.header(geo.TypeMultiPoint).count(g.NumPoints())
		start := 0
		for _, end := range g.Ends() {
			w.point(g.FlatCoords()[start:end])
			start = end
		}
	case *geom.MultiLineString:
		w.header(geo.TypeMultiLineString).count(g.NumLineStrings())
		start := 0
		for _, end := range g.Ends() {
			w.header(geo.TypeLineString).path(g.FlatCoords()[start:end])
			start = end
		}
	case *geom.MultiPolygon:
		w.header(geo.TypeMultiPolygon).count(g.NumPolygons())
		start := 0
		for _, ends := range g.Endss() {
			start = w.polygon(g.FlatCoords(), start, ends)
		}
	case *geom.GeometryCollection:
		w.header(geo.TypeCollection).count(g.NumGeoms())
		for i := 0; i < g.NumGeoms() && err == nil; i++ {
			w.out, err = appendWKB(w.out, g.Geom(i), depth+1)
		}
	default:
		err = fmt.Errorf("%T is not a geometry that WKB has", g)
	}
	return w.out, err
}

type wkbWriter struct {
	out  []byte
	dims geo.GeometryType
}

func (w *wkbWriter) header(t geo.GeometryType) *wkbWriter {
	w.out = geo.AppendHeader(w.out, t+w.dims)
	return w
}

func (w *wkbWriter) count(n int) { w.out = geo.AppendCount(w.out, n) }

func (w *wkbWriter) ordinates(flat []float64) {
	out := w.out
	for _, v := range flat {
		out = geo.AppendOrdinate(out, v)
	}
	w.out = out
}

func (w *wkbWriter) point(flat []float64) {
	if len(flat) == 0 {
		nan := geom.PointEmptyCoord() // math.NaN has other bits, which go-geom does not read as empty
		flat = []float64{nan, nan, nan, nan}[:w.dims.Ordinates()]
	}
	w.header(geo.TypePoint).ordinates(flat)
}

func (w *wkbWriter) path(flat []float64) {
	w.count(len(flat) / w.dims.Ordinates())
	w.ordinates(flat)
}

func (w *wkbWriter) polygon(flat []float64, start int, ends []int) (end int) {
	w.header(geo.TypePolygon).count(len(ends))
	for _, end := range ends {
		w.path(flat[start:end])
		start = end
	}
	return start
}
