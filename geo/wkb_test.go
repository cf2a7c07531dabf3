package geo_test

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/twpayne/go-geom"
	"github.com/twpayne/go-geom/encoding/ewkb"
	"github.com/twpayne/go-geom/encoding/wkb"
	"github.com/twpayne/go-geom/encoding/wkbcommon"
	"github.com/twpayne/go-geom/encoding/wkt"
	"pgregory.net/rapid"

	"github.com/geoparq/geoparq/fixtures"
	"github.com/geoparq/geoparq/geo"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func iso(g geom.T, order binary.ByteOrder) []byte {
	return must(wkb.Marshal(g, order, wkbcommon.WKBOptionEmptyPointHandling(wkbcommon.EmptyPointHandlingNaN)))
}

func fromWKT(text string) []byte { return iso(must(wkt.Unmarshal(text)), wkb.NDR) }

// measure is the plain way to find an extent, from go-geom's coordinates.
func measure(g geom.T, e *geo.Extent) {
	if c, ok := g.(*geom.GeometryCollection); ok {
		for _, member := range c.Geoms() {
			measure(member, e)
		}
		return
	}
	for v := g.FlatCoords(); len(v) > 0; v = v[g.Stride():] {
		e.Box = e.Box.Union(geo.Box{XMin: v[0], YMin: v[1], XMax: v[0], YMax: v[1]})
		if i := g.Layout().ZIndex(); i >= 0 {
			e.Z = e.Z.Union(geo.Range{Min: v[i], Max: v[i]})
		}
		if i := g.Layout().MIndex(); i >= 0 {
			e.M = e.M.Union(geo.Range{Min: v[i], Max: v[i]})
		}
	}
}

func checkAgainstGoGeom(t rapid.TB, g geom.T) {
	canonical, want := iso(g, wkb.NDR), geo.EmptyExtent()
	measure(g, &want)
	want.Types = want.Types.With(geo.GeometryType(binary.LittleEndian.Uint32(canonical[1:])))
	var w geo.Walker
	if err := w.Walk(canonical); err != nil || w.Extent != want {
		t.Fatalf("extent %v, %v; want %v", w.Extent, err, want)
	}
	withSRID := must(geom.SetSRID(g, 27700))
	forms := [][]byte{
		canonical, iso(g, wkb.XDR), must(ewkb.Marshal(withSRID, wkb.NDR)), must(ewkb.Marshal(withSRID, wkb.XDR)),
	}
	for i, form := range forms {
		got, quirks, err := geo.Canonical(nil, form, false)
		if err != nil || !bytes.Equal(got, canonical) || quirks != (geo.Quirks{SRID: i / 2 * 27700, Extended: i >= 2}) {
			t.Fatalf("form %d gave %x, %+v, %v; want %x", i, got, quirks, err, canonical)
		}
		if i > 0 && w.Walk(form) == nil {
			t.Fatalf("form %d passed for canonical", i)
		}
		flat, _, _ := geo.Canonical(nil, form, true)
		err = w.Walk(flat)
		if err != nil || w.Extent.Types.HasM() || w.Extent.Box != want.Box || w.Extent.Z != want.Z {
			t.Fatalf("form %d without M has extent %v, %v", i, w.Extent, err)
		}
		if _, _, err := geo.Canonical(nil, form[:len(form)-1], false); err == nil {
			t.Fatalf("form %d passed when cut short", i)
		}
	}
}

func drawGeometry(t *rapid.T, layout geom.Layout, depth int) geom.T {
	coords := func(least, most int) []float64 {
		n := rapid.IntRange(least, most).Draw(t, "vertices") * layout.Stride()
		return rapid.SliceOfN(rapid.Float64Range(-1e9, 1e9), n, n).Draw(t, "coordinates")
	}
	var (
		rings []float64
		ends  []int
	)
	for range rapid.IntRange(1, 3).Draw(t, "rings") {
		ring := coords(3, 6)
		rings = append(append(rings, ring...), ring[:layout.Stride()]...)
		ends = append(ends, len(rings))
	}
	switch rapid.IntRange(0, 6-depth/2).Draw(t, "type") {
	case 0:
		return geom.NewPointFlat(layout, coords(1, 1))
	case 1:
		return geom.NewLineStringFlat(layout, coords(0, 9))
	case 2:
		return geom.NewPolygonFlat(layout, rings, ends)
	case 3:
		return geom.NewMultiPointFlat(layout, coords(1, 4))
	case 4:
		return geom.NewMultiLineStringFlat(layout, rings, ends)
	case 5:
		return geom.NewMultiPolygonFlat(layout, rings, [][]int{ends[:1], ends[1:]})
	}
	return geom.NewGeometryCollection().MustPush(drawGeometry(t, layout, depth+1), drawGeometry(t, layout, depth+1))
}

func TestAgreesWithGoGeom(t *testing.T) {
	for _, g := range fixtures.Awkward() {
		t.Run(g.Name, func(t *testing.T) { checkAgainstGoGeom(t, g.Geometry) })
	}
	rapid.Check(t, func(t *rapid.T) {
		layout := rapid.SampledFrom([]geom.Layout{geom.XY, geom.XYZ, geom.XYM, geom.XYZM}).Draw(t, "layout")
		checkAgainstGoGeom(t, drawGeometry(t, layout, 0))
	})
}

func TestCanonicalMends(t *testing.T) {
	want := fromWKT("POLYGON ((0 0, 1 0, 0 1, 0 0))")
	triangle := iso(geom.NewPolygonFlat(geom.XY, []float64{0, 0, 1, 0, 0, 1}, []int{6}), wkb.NDR)
	triangle[1] = byte(geo.TypeTriangle)
	got, quirks, err := geo.Canonical(nil, triangle, false)
	if err != nil || !bytes.Equal(got, want) || quirks != (geo.Quirks{Surface: true, Unclosed: true}) {
		t.Errorf("got %x, %+v, %v", got, quirks, err)
	}
}

func TestCanonicalRefuses(t *testing.T) {
	for want, text := range map[string]string{
		"MultiSurface holds a LineString": "010c00000001000000010200000000000000",
		"ends too early":                  "0102000000ffffffff",
		"byte order":                      "020200000000000000",
		"no geometry has":                 "016300000000000000",
		"follow":                          "01020000000000000000",
		"MultiPoint holds a ":             "010400000001000000010200000000000000",
		"nest more":                       strings.Repeat("010700000001000000", 100),
	} {
		data := must(hex.DecodeString(text))
		_, _, err := geo.Canonical(nil, data, false)
		if err == nil || !strings.Contains(err.Error(), want) || new(geo.Walker).Walk(data) == nil {
			t.Errorf("got %v, want an error with %q from both", err, want)
		}
	}
}

func TestCoordinatesThatAreNotFinite(t *testing.T) {
	line := func(v float64) []byte {
		return iso(geom.NewLineStringFlat(geom.XY, []float64{1, 2, v, v, 3, 4}), wkb.NDR)
	}
	var w geo.Walker
	if err := w.Walk(line(math.NaN())); err != nil || w.Extent.Box != (geo.Box{XMin: 1, YMin: 2, XMax: 3, YMax: 4}) {
		t.Errorf("with NaN: %v, %v", w.Extent.Box, err)
	}
	if w.Walk(line(math.Inf(1))) == nil {
		t.Error("infinity passed")
	}
}

func FuzzWKB(f *testing.F) {
	for _, g := range fixtures.Awkward() {
		f.Add(iso(g.Geometry, wkb.NDR), false)
		f.Add(must(ewkb.Marshal(g.Geometry, wkb.XDR)), true)
	}
	f.Fuzz(func(t *testing.T, data []byte, dropM bool) {
		walked := (&geo.Walker{Spherical: true}).Walk(data)
		got, _, err := geo.Canonical(nil, data, dropM)
		if walked == nil && !dropM && (err != nil || !bytes.Equal(got, data)) {
			t.Fatalf("canonical WKB became %x, %v", got, err)
		}
		if err == nil && (&geo.Walker{Unmeasured: true}).Walk(got) != nil {
			t.Fatalf("%x is not canonical", got)
		}
	})
}

func ExampleWalker() {
	wkb := geo.AppendCount(geo.AppendHeader(nil, geo.TypeLineString), 2)
	for _, v := range []float64{2.35, 48.85, -0.13, 51.51} {
		wkb = geo.AppendOrdinate(wkb, v)
	}
	var walker geo.Walker
	if err := walker.Walk(wkb); err != nil {
		fmt.Println(err)
	}
	fmt.Println(walker.Extent.Types.Names(), walker.Extent.Box)
	// Output: [LineString] {-0.13 48.85 2.35 51.51}
}

func TestWalkAnyRewritesOnlyWhatItMust(t *testing.T) {
	line := geom.NewLineStringFlat(geom.XY, []float64{1, 2, 3, 4}).SetSRID(27700)
	canonical := iso(line, wkb.NDR)
	var walker geo.Walker
	var scratch []byte
	if got, _, err := walker.WalkAny(canonical, &scratch); err != nil || &got[0] != &canonical[0] {
		t.Errorf("canonical WKB is not returned as it is: %v", err)
	}
	got, quirks, err := walker.WalkAny(must(ewkb.Marshal(line, ewkb.XDR)), &scratch)
	if err != nil || !bytes.Equal(got, canonical) || quirks != (geo.Quirks{SRID: 27700, Extended: true}) {
		t.Errorf("extended WKB gives %x, %+v, %v", got, quirks, err)
	}
	if want := (geo.Box{XMin: 1, YMin: 2, XMax: 3, YMax: 4}); walker.Extent.Box != want {
		t.Errorf("its box is %v", walker.Extent.Box)
	}
	far := geom.NewPointFlat(geom.XY, []float64{math.Inf(1), 0})
	got, _, err = walker.WalkAny(iso(far, wkb.XDR), &scratch)
	if !errors.Is(err, geo.ErrInfinite) || !bytes.Equal(got, iso(far, wkb.NDR)) {
		t.Errorf("an infinite point gives %x, %v", got, err)
	}
	if _, _, err := walker.WalkAny(canonical[:20], &scratch); err == nil || errors.Is(err, geo.ErrNotCanonical) {
		t.Errorf("WKB that is cut short gives %v, which does not say what is wrong", err)
	}
}
