package geojson_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/geoparq/geoparq/convert"
	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/geo/crs"
	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/format/formattest"
	"github.com/geoparq/geoparq/internal/format/geojson"
	"github.com/geoparq/geoparq/internal/outputtest"
)

const (
	point     = `{"type":"Point","coordinates":[1,2]}`
	projected = `{"type":"Feature","geometry":{"type":"Point","coordinates":[400000,300000]}}`
	british   = `"crs":{"type":"name","properties":{"name":"urn:ogc:def:crs:EPSG::27700"}}`
)

var chunkSizes = []int{1, 7, 100, decode.ChunkSize}

func feature(properties string) string {
	return `{"type":"Feature","geometry":` + point + `,"properties":{` + properties + `}}`
}

func collection(features ...string) string {
	return `{"type":"FeatureCollection","features":[` + strings.Join(features, ",") + `]}`
}

func save(t testing.TB, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func read(t testing.TB, path string, chunkSize int, options source.Options, rejects bool) (*formattest.Table, error) {
	return formattest.Read(t.Context(), geojson.FormatWithChunks(chunkSize), path, options, rejects)
}

// show returns the types and then the rows, in the output's order.
func show(table *formattest.Table) []string {
	lines := make([]string, 1+len(table.Rows))
	add := func(cell int) {
		c := table.Columns[cell]
		lines[0] += "|" + c.Name + ":" + c.Type.String()
		for i, row := range table.Rows {
			lines[i+1] += "|" + formattest.Show(c, row.Cells().At(cell))
		}
	}
	for cell, c := range table.Columns {
		if !c.Dropped && cell != table.Primary {
			add(cell)
		}
	}
	add(table.Primary)
	for i := range lines {
		lines[i] = lines[i][1:]
	}
	return lines
}

func expect(t *testing.T, text string, options source.Options, want ...string) {
	t.Helper()
	path := save(t, "in.json", text)
	for _, size := range chunkSizes {
		table, err := read(t, path, size, options, false)
		if err != nil {
			t.Fatalf("%q in chunks of %d: %v", text, size, err)
		}
		if diff := cmp.Diff(want, show(table)); diff != "" {
			t.Fatalf("%q in chunks of %d: %s", text, size, diff)
		}
	}
}

func TestForms(t *testing.T) {
	a, b := feature(`"n":"é}\"{\\"`), feature(`"\u006e":"\ud83d\ude00"`)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(collection(a, b))
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{
		collection(a, b), wide, "\uFEFF" + collection(a) + "\uFEFF" + collection() + collection(b),
		a + "\n" + b, a + "\r\n\r\n" + b + "\r\n", "\x1e" + a + "\n\x1e" + b + "\n", a + b, "[" + a + "," + b + "]",
		strings.ReplaceAll(a+b, ",", " ,\n\t"),
		`{"meta":{"features":[1]},"features":[` + a + "," + b + `],"bbox":[1,2,1,2],"type":"FeatureCollection"}`,
	} {
		expect(t, text, source.Options{}, "n:text|geometry:geometry", `é}"{\|POINT (1 2)`, "😀|POINT (1 2)")
	}
	expect(t, collection(), source.Options{}, "geometry:geometry")
	expect(
		t,
		point+`{"coordinates":[1,2,3],"type":"Point"}{"geometry":null,"properties":null,"type":"Feature"}`,
		source.Options{},
		"geometry:geometry",
		"POINT (1 2)",
		"POINT Z (1 2 3)",
		"<null>",
	)
}

func TestTypes(t *testing.T) {
	for _, c := range [][5]string{
		{"9007199254740993", "-1", "int64", "9007199254740993", "-1"},
		{"9007199254740993", "0.5", "text", "9007199254740993", "0.5"},
		{"1", "2.50e0", "double", "1", "2.5"},
		{"1", "NaN", "double", "1", "NaN"},
		{"true", "null", "boolean", "true", "<null>"},
		{"true", "1", "text", "true", "1"},
		{`"1"`, `""`, "text", "1", ""},
		{`"2020-01-02"`, "null", "text", "2020-01-02", "<null>"},
		{`"a"`, "1.50", "text", "a", "1.50"},
		{`"1"`, `{ "a" : [1.50, "b c"] }`, "json", `"1"`, `{"a":[1.50,"b c"]}`},
		{"NaN", "[]", "json", `"NaN"`, "[]"},
	} {
		expect(t, collection(feature(`"v":`+c[0]), feature(`"v":`+c[1])), source.Options{},
			"v:"+c[2]+"|geometry:geometry", c[3]+"|POINT (1 2)", c[4]+"|POINT (1 2)")
	}
}

func TestNames(t *testing.T) {
	expect(
		t,
		`{"type":"Feature","properties":{"a":1},"id":7}`,
		source.Options{},
		"id:int64|a:int64|geometry:geometry",
		"7|1|<null>",
	)
	text := `{"type":"Feature","id":"x"}` + feature(`"ID":1,"geometry":2,"a":3,"A":4`)
	expect(t, text, source.Options{}, "feature_id:text|ID:int64|geometry:int64|a:int64|A_2:int64|geometry_2:geometry",
		"x|<null>|<null>|<null>|<null>|<null>", "<null>|1|2|3|4|POINT (1 2)")
	expect(
		t,
		text,
		source.Options{Columns: []string{"A_2"}},
		"A_2:int64|geometry:geometry",
		"<null>|<null>",
		"4|POINT (1 2)",
	)
}

func TestCRS(t *testing.T) {
	for text, want := range map[string]string{
		collection(point): "OGC:CRS84",
		`{` + british + `,"features":[` + projected + `]}`:                     "EPSG:27700",
		`{"features":[` + projected + "," + projected + `],` + british + `}`:   "EPSG:27700",
		`{"features":[` + point + `],` + british + `}`:                         "EPSG:27700",
		`{"crs":{"type":"EPSG","properties":{"code":3857}},"features":[]}`:     "EPSG:3857",
		`{"crs":null,"features":[` + projected + `]}`:                          ":",
		`{` + british + "," + projected[1:]:                                    "EPSG:27700",
		collection(strings.Replace(projected, `"coord`, british+`,"coord`, 1)): "EPSG:27700",
	} {
		for _, size := range chunkSizes {
			table, err := read(t, save(t, "in.geojson", text), size, source.Options{}, false)
			if err != nil {
				t.Fatalf("%s: %v", text, err)
			}
			if authority, code := table.Geometry().CRS.ID(); authority+":"+code != want {
				t.Errorf("%s: got %v, want %s", text, table.Geometry().CRS, want)
			}
		}
	}
	expect(
		t,
		`{"crs":{"type":"link"},"features":[`+projected+`]}`,
		source.Options{CRS: &crs.CRS{}},
		"geometry:geometry",
		"POINT (400000 300000)",
	)
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		"":                                 "empty",
		"<html>":                           "expected a GeoJSON object",
		`{"features":[` + point:            "cut short",
		collection(point + point):          `expected "," or "]"`,
		collection(point, "null"):          "feature 2",
		collection(projected):              "Options.Input.CRS",
		`{"a":1,"geometry":` + point + `}`: `no "type"`,
		`{"type":"Topology"}`:              "TopoJSON",
		`{"features":[],"type":"Other"}`:   "not FeatureCollection",
		`{"features":[],"features":[]}`:    "two members",
		`{"crs":{},"features":[]}`:         "Options.Input.CRS",
		feature(`"a":01`):                  `column "a"`,
		feature(`"a":[1,]`):                `column "a"`,
		feature(`"a":"\ud800"`):            `column "a"`,
		feature(`"a":1,"a":2`):             "two properties",
		feature("\"a\":\"\xe9\""):          "Options.Input.Encoding",
		collection(point) + `{` + british + `,"features":[]}`: "both CRS",
	} {
		for _, size := range chunkSizes {
			_, err := read(t, save(t, "in.geojson", text), size, source.Options{}, false)
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%q in chunks of %d: got %v, want %q", text, size, err, want)
			}
		}
	}
}

func TestCommentedFileIsRefusedAsJSON(t *testing.T) {
	path := save(t, "in.json", "// exported\n"+collection(point))
	_, err := convert.Run(t.Context(), convert.From(path), path+".parquet", convert.Options{})
	if err == nil || !strings.Contains(err.Error(), "not valid JSON") {
		t.Errorf("got %v", err)
	}
}

func TestBadLinesSpoilNoOthers(t *testing.T) {
	lines := []string{
		feature(`"a":1`),
		`{"type":"Feature","properties":{"b":"cut`,
		feature(`"a":2`),
		feature(`"a":"x"`),
		projected,
		feature(`"a":3`),
		`{"ty`,
	}
	path := save(t, "in.ndjson", strings.Join(lines, "\n"))
	for _, size := range chunkSizes {
		table, err := read(t, path, size, source.Options{Types: map[string]geo.Type{"a": geo.Int32}}, true)
		if err != nil {
			t.Fatal(err)
		}
		got := show(table)
		for _, bad := range table.Rejected {
			got = append(got, fmt.Sprint(bad.Unit, " ", bad.Position, " ", string(bad.Raw) == lines[bad.Position-1]))
		}
		want := []string{
			"a:int32|geometry:geometry",
			"1|POINT (1 2)",
			"2|POINT (1 2)",
			"3|POINT (1 2)",
			"line 2 true",
			"line 4 true",
			"line 5 true",
			"line 7 true",
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("chunks of %d: %s", size, diff)
		}
	}
}

func TestLateColumnsReachTheOutput(t *testing.T) {
	text := strings.Repeat(feature(`"a":"x"`)+"\n", 200) + feature(`"b":2,"a":[1]`)
	out := filepath.Join(t.TempDir(), "out.parquet")
	if _, err := convert.Run(t.Context(), convert.From(save(t, "in.json", text)), out, convert.Options{}); err != nil {
		t.Fatal(err)
	}
	file := outputtest.Read(t, out)
	rows := outputtest.Sorted(file.Rows("a", "b"))
	if len(rows) != 201 || rows[0][0] != `"x"` || !cmp.Equal(rows[200], []string{"[1]", "2"}) {
		t.Errorf("got %d rows, from %q to %q", len(rows), rows[0], rows[len(rows)-1])
	}
	if file.Column("geometry") < file.Column("b") {
		t.Error("the geometry is not last")
	}
}
