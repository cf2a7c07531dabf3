package convert

import (
	"reflect"
	"slices"
	"testing"

	"github.com/twpayne/go-geom"
	"pgregory.net/rapid"

	"github.com/geoparq/geoparq/geo"
)

// drawWKB appends a geometry in which any member or ring may be empty.
func drawWKB(t *rapid.T, dst []byte, kind geo.GeometryType) []byte {
	vertices := func(count int) (b []byte) {
		for range count * kind.Ordinates() {
			b = geo.AppendOrdinate(b, rapid.Float64Range(-90, 90).Draw(t, "ordinate"))
		}
		return b
	}
	count := func() int {
		n := rapid.IntRange(0, 3).Draw(t, "count")
		dst = geo.AppendCount(dst, n)
		return n
	}
	dst = geo.AppendHeader(dst, kind)
	switch kind.Flat() {
	case geo.TypePoint:
		if rapid.Bool().Draw(t, "is there") {
			return append(dst, vertices(1)...)
		}
		for range kind.Ordinates() {
			dst = geo.AppendNoOrdinate(dst)
		}
	case geo.TypeLineString:
		line := vertices(count())
		dst = append(dst, line...)
	case geo.TypePolygon:
		for range count() {
			ring := slices.Repeat(vertices(1), count())
			dst = append(dst, ring...)
		}
	default:
		for range count() {
			member := kind - 3
			if kind.Flat() == geo.TypeCollection {
				member = kind - geo.GeometryType(rapid.IntRange(1, 6).Draw(t, "member"))
			}
			dst = drawWKB(t, dst, member)
		}
	}
	return dst
}

func TestBuiltGeometriesAreThoseOfGoGeom(t *testing.T) {
	builder := newGeometryBuilder()
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			kind := geo.GeometryType(rapid.IntRange(1, 7).Draw(t, "type") + 1000*rapid.IntRange(0, 3).Draw(t, "layout"))
			wkb := drawWKB(t, nil, kind)
			got, err := builder.build(wkb)
			want, wantErr := geometryOf(wkb)
			if (err == nil) != (wantErr == nil) || !reflect.DeepEqual(got, want) {
				t.Fatalf("got %#v, %v; want %#v, %v", got, err, want, wantErr)
			}
		}
	})
}

func TestGrowingAGeometrySparesItsNeighbour(t *testing.T) {
	builder := newGeometryBuilder()
	line := geo.AppendOrdinate(geo.AppendOrdinate(geo.AppendCount(geo.AppendHeader(nil, geo.TypeLineString), 1), 1), 2)
	var built [2]geom.T
	for i := range built {
		built[i], _ = builder.build(line)
	}
	if grown := append(built[0].FlatCoords(), 8, 9); built[1].FlatCoords()[0] != 1 {
		t.Errorf("after %v the next line is %v", grown, built[1].FlatCoords())
	}
}
