package convert_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/internal/format/formattest"
)

func featureFile(t *testing.T, geometry string) string {
	dir := files{"in.geojson": `{"type":"Feature","properties":{"n":1},"geometry":` + geometry + "}"}.write(t)
	return filepath.Join(dir, "in.geojson")
}

func TestNullsAmongCoordinates(t *testing.T) {
	const null = formattest.Null
	for _, c := range []struct{ kind, coordinates, want string }{
		{"Point", "[null,null]", null},
		{"Point", "[ NaN , NaN, 0]", null},
		{"Point", "[10,null]", null},
		{"Point", "null", null},
		{"Point", `["","N/A"]`, null},
		{"Point ", `["1.5"," -2","3"]`, "POINT Z (1.5 -2 3)"},
		{"Point", "[]", "POINT EMPTY"},
		{"LineString", "[[null,1],[null,2]]", null},
		{"MultiPolygon", "null", null},
		{"Polygon", "[[[null,null],[null,null],[null,null],[null,null]]]", null},
		{"MultiPoint", "[[null,null],[1,2]]", "MULTIPOINT (EMPTY, 1 2)"},

		{"Point", "[1,2,null]", "POINT (1 2)"},
		{"Point", "[1,2,NaN,null]", "POINT (1 2)"},
		{"Point", "[1,2,null,4]", "POINT M (1 2 4)"},
		{"LineString", "[[1,2,0,null],[3,4,0,null]]", "LINESTRING Z (1 2 0, 3 4 0)"},
		{"LineString", "[[1,2,null,5],[3,4,6]]", "LINESTRING ZM (1 2 NaN 5, 3 4 6 NaN)"},
	} {
		t.Run(c.kind+c.coordinates, func(t *testing.T) {
			geometry := `{"type":"` + c.kind + `","coordinates":` + c.coordinates + "}"
			wantGeometry(t, featureFile(t, geometry), c.want)
			wantGeometry(t, wktFile(t, strings.ReplaceAll(geometry, `"`, `""`)), c.want)
		})
	}
}

func TestMissingGeometryOfAFeature(t *testing.T) {
	for _, geometry := range []string{"{}", "{ }", "[]", `""`, "NaN", `{"type":null,"coordinates":null}`} {
		t.Run(geometry, func(t *testing.T) { wantGeometry(t, featureFile(t, geometry), formattest.Null) })
	}
}

func TestNaNForAPlace(t *testing.T) {
	wantGeometry(t, wktFile(t, "POINT (NaN NaN)"), "POINT EMPTY")
	for _, text := range []string{"POINT (1 nan)", "POLYGON ((NaN NaN, NaN NaN, NaN NaN, NaN NaN))"} {
		report := wantGeometry(t, wktFile(t, text), formattest.Null)
		wantCountInNote(t, report, "lacks its X or Y", 1)
	}
}

func TestLineWithANullVertexIsABadRow(t *testing.T) {
	input := featureFile(t, `{"type":"LineString","coordinates":[[1,2],[null,null],[3,4]]}`)
	_, _, err := convertGeometries(t, input, source.Options{})
	if err == nil || !strings.Contains(err.Error(), "other vertices have a place") {
		t.Errorf("got %v", err)
	}
}

func TestNullMarkersInAGeometryColumn(t *testing.T) {
	type row struct {
		Country string `parquet:"country"`
		Place   string `parquet:"place"`
	}
	text, rows, want := "country,place\n", []row{}, []string{"POINT (1 2)"}
	for _, marker := range []string{"NA", "n/a", "NULL", `\N`, "{}"} {
		text += "NA," + marker + "\n"
		rows = append(rows, row{"NA", marker})
		want = append(want, formattest.Null)
	}
	dir := files{"in.csv": text + "FR,POINT (1 2)\n"}.write(t)
	if err := parquet.WriteFile(filepath.Join(dir, "in.parquet"), append(rows, row{"FR", "POINT (1 2)"})); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"in.csv", "in.parquet"} {
		output, _, err := convertGeometries(t, filepath.Join(dir, name), source.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got := writtenWKT(t, output); !slices.Equal(got, want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
