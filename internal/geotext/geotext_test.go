package geotext_test

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/twpayne/go-geom"
	"github.com/twpayne/go-geom/encoding/ewkbhex"
	"github.com/twpayne/go-geom/encoding/geojson"
	"github.com/twpayne/go-geom/encoding/wkb"
	"github.com/twpayne/go-geom/encoding/wkbcommon"
	"github.com/twpayne/go-geom/encoding/wkt"
	"pgregory.net/rapid"

	"github.com/geoparq/geoparq/fixtures"
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/format/formattest"
	"github.com/geoparq/geoparq/internal/geotext"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func agreesWithGoGeom(t rapid.TB, g geom.T) {
	nan := wkbcommon.WKBOptionEmptyPointHandling(wkbcommon.EmptyPointHandlingNaN)
	want, text := must(wkb.Marshal(g, binary.LittleEndian, nan)), must(wkt.Marshal(g))
	bigEndian := must(wkb.Marshal(g, binary.BigEndian, nan))
	forms := []string{text, strings.ToLower(text), `\x` + hex.EncodeToString(bigEndian)}
	if !strings.Contains(text, "EMPTY") { // go-geom's other encoders differ on those
		forms = append(forms, must(ewkbhex.Encode(g, binary.LittleEndian)))
		if g.Layout() != geom.XYM {
			forms = append(forms, string(must(geojson.Marshal(g))))
		}
	}
	for _, form := range forms {
		got, _, err := geotext.Append([]byte("kept"), []byte(form))
		if err != nil || string(got) != "kept"+string(want) {
			t.Fatalf("%s: got %x, %v; want %x", form, got, err, want)
		}
	}
}

func TestAwkwardGeometries(t *testing.T) {
	for _, named := range fixtures.Awkward() {
		t.Run(named.Name, func(t *testing.T) { agreesWithGoGeom(t, named.Geometry) })
	}
}

func TestRandomLines(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		layout := rapid.SampledFrom([]geom.Layout{geom.XY, geom.XYZ, geom.XYM, geom.XYZM}).Draw(t, "layout")
		n := layout.Stride() * rapid.IntRange(2, 9).Draw(t, "vertices")
		ordinates := rapid.SliceOfN(rapid.Float64Range(-1e7, 1e7), n, n).Draw(t, "ordinates")
		agreesWithGoGeom(t, geom.NewLineStringFlat(layout, ordinates))
	})
}

var forms = []struct {
	text, want string
	srid       int
}{
	{" point(+1. -.5e1)\n", "POINT (1 -5)", 0},
	{"POINT (1 2 3)", "POINT Z (1 2 3)", 0},
	{"LINESTRING(1 2 3 4,5 6 7 8)", "LINESTRING ZM (1 2 3 4, 5 6 7 8)", 0},
	{"SRID=27700;POINTM(1 2 3)", "POINT M (1 2 3)", 27700},
	{"srid=-1; POINTZM(1 2 3 4)", "POINT ZM (1 2 3 4)", 0},
	{"POINT Z (1 2 NaN)", "POINT Z (1 2 NaN)", 0},
	{"MULTIPOINT ((1 2), 3 4)", "MULTIPOINT (1 2, 3 4)", 0},
	{"MULTIPOINT (EMPTY, (1 2 3))", "MULTIPOINT Z (EMPTY, 1 2 3)", 0},
	{"GEOMETRYCOLLECTIONM(POINT(1 2 3))", "GEOMETRYCOLLECTION M (POINT M (1 2 3))", 0},
	{"GEOMETRYCOLLECTION(POINT(1 2 3))", "GEOMETRYCOLLECTION Z (POINT Z (1 2 3))", 0},
	{"TRIANGLE((0 0,0 1,1 1,0 0))", "POLYGON ((0 0, 0 1, 1 1, 0 0))", 0},
	{"TIN(((0 0 1,0 1 1,1 1 1,0 0 1)))", "MULTIPOLYGON Z (((0 0 1, 0 1 1, 1 1 1, 0 0 1)))", 0},
	{"POLYHEDRALSURFACE EMPTY", "MULTIPOLYGON EMPTY", 0},
	{"0101000020E6100000000000000000F03F0000000000000040", "POINT (1 2)", 4326},
	{`{ "bbox": [1,2,1,2], "coordinates": [ 1 , 2 ], "note": {"type": "}\""}, "t\u0079pe": "Point" }`,
		"POINT (1 2)", 4326},
	{`{"type":"LineString","coordinates":[[1,2],[3,4,5],[6,7,null]]}`, "LINESTRING Z (1 2 NaN, 3 4 5, 6 7 NaN)", 4326},
	{`{"geometries":[{"coordinates":[],"type":"Point"},{"type":"Polygon","coordinates":[]}],` +
		`"type":"GeometryCollection"}`, "GEOMETRYCOLLECTION (POINT EMPTY, POLYGON EMPTY)", 4326},
	{`{"type":"Point","crs":{"type":"name","properties":{"name":"urn:ogc:def:crs:EPSG::3857"}},` +
		`"coordinates":[1,2]}`, "POINT (1 2)", 3857},
}

func TestForms(t *testing.T) {
	for _, f := range forms {
		value, srid, err := geotext.Append(nil, []byte(f.text))
		if got := formattest.Show(geo.Column{Type: geo.WKB}, value); err != nil || got != f.want || srid != f.srid {
			t.Errorf("%s: got %s, SRID %d, %v", f.text, got, srid, err)
		}
	}
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		"Paris":                       `expected a type such as POINT at character 1, found "Paris"`,
		"POINT (1)":                   "expected a space and a number at character 9",
		"POINT (1-2)":                 "expected a space and a number",
		"POINT (1,5 2,5)":             "expected a space and a number",
		"POINT (1 1e999)":             "expected a number",
		"POINT (1 2 3 4 5)":           `expected ")"`,
		"POINT (1 2) x":               "expected nothing more",
		"POINT Z (1 2)":               "has 2 numbers, not 3",
		"LINESTRING (1 2, 3 4 5)":     "the vertex at character 18 has 3 numbers, not 2",
		"POLYGON ((1 2, 3 4":          "found its end",
		"SRID=x;POINT (1 2)":          "a number and a semicolon",
		"MULTISURFACE (POINT (1 2))":  "a MultiSurface holds a Point",
		"010d00000000000000":          "no geometry has type 13",
		"0101zz":                      "not hexadecimal",
		"0102000000FFFFFFFF":          "ends too early",
		`{"type":"Feature"}`:          `its type is "Feature"`,
		`{"coordinates":[1,2]}`:       `no "type"`,
		`{"type":"Point"}`:            `needs one member named "coordinates"`,
		`{"a":tru,"type":"Point"}`:    "expected a JSON value",
		`{"crs":{"type":"link"}}`:     "names no EPSG code",
		`{"type":"Point","type":"x"}`: "two members",

		`{"type":"Point","coordinates":["1,5","2"]}`:                      "expected a number at character 32",
		`{"type":"Polygon","coordinates":[[1,2]]}`:                        `expected "["`,
		strings.Repeat("GEOMETRYCOLLECTION(", 100):                        "nest more than 64",
		strings.Repeat(`{"type":"GeometryCollection","geometries":[`, 99): "nest more than 64",
	} {
		got, _, err := geotext.Append(nil, []byte(text))
		if err == nil || !strings.Contains(err.Error(), want) || got != nil {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestNoAllocation(t *testing.T) {
	buffer := make([]byte, 0, 1024)
	for _, text := range [][]byte{
		[]byte("SRID=4326;GEOMETRYCOLLECTION (MULTIPOLYGON (((0 0 1, 1.2345678901234567 0 1, 0 1 1, 0 0 1))))"),
		[]byte(`{"type":"MultiPolygon","coordinates":[[[[0,0],[1,0,5],[0,1],[0,0]]]]}`),
		[]byte("0101000020E6100000000000000000F03F0000000000000040"),
	} {
		if n := testing.AllocsPerRun(10, func() {
			if _, _, err := geotext.Append(buffer, text); err != nil {
				t.Fatal(err)
			}
		}); n > 0 {
			t.Errorf("%s: %v allocations", text, n)
		}
	}
}

// fuzz checks that whatever parses is sound WKB, which at most needs its rings closed.
func fuzz(f *testing.F, parse func(dst, text []byte) ([]byte, int, error)) {
	for _, form := range forms {
		f.Add([]byte(form.text))
	}
	f.Add([]byte("MULTISURFACE (CURVEPOLYGON Z (COMPOUNDCURVE (CIRCULARSTRING (0 0 1, 1 1 1, 2 0 1), EMPTY)))"))
	f.Add([]byte(`{"type":"MultiPoint","coordinates":[null,[NaN,null],[1,2,null,4]]}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		value, _, err := parse(nil, slices.Clip(text))
		// Vertices are read the quick way only where memory follows them.
		padded := slices.Concat(text, bytes.Repeat([]byte("1 2,3])"), 10))[:len(text)]
		if again, _, other := parse(nil, padded); !bytes.Equal(again, value) || fmt.Sprint(other) != fmt.Sprint(err) {
			t.Fatalf("%x, %v; but with memory after it %x, %v", value, err, again, other)
		}
		if err != nil {
			if value != nil {
				t.Fatal(value, err)
			}
			return
		}
		if len(value) == 0 { // a geometry without coordinates
			return
		}
		canonical, quirks, err := geo.Canonical(nil, value, false)
		if err != nil || !quirks.Unclosed && !bytes.Equal(canonical, value) {
			t.Fatalf("%x: %v", value, err)
		}
	})
}

func FuzzWKT(f *testing.F)     { fuzz(f, geotext.AppendWKT) }
func FuzzGeoJSON(f *testing.F) { fuzz(f, geotext.AppendGeoJSON) }
