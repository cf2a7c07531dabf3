package convert_test

import (
	"encoding/hex"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/twpayne/go-geom"
	"github.com/twpayne/go-geom/encoding/geojson"

	"github.com/geoparq/geoparq/convert"
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/format/formattest"
	"github.com/geoparq/geoparq/internal/outputtest"
	"github.com/geoparq/geoparq/internal/testenv"
)

const lowestDouble = -math.MaxFloat64

type bareRow struct {
	Geometry []byte `parquet:"geometry"`
}

// writtenWKT returns the geometries of a file, in its order.
func writtenWKT(t *testing.T, path string) (texts []string) {
	for _, row := range outputtest.Read(t, path).Rows("geometry") {
		if row[0] == outputtest.Null {
			texts = append(texts, formattest.Null)
		} else {
			texts = append(texts, formattest.Show(geo.Column{Type: geo.WKB}, []byte(row[0])))
		}
	}
	return texts
}

func wantCountInNote(t *testing.T, r convert.Report, words string, count int) {
	t.Helper()
	counts := func(note string) bool {
		return strings.Contains(note, words) && strings.HasSuffix(note, fmt.Sprintf(": %d", count))
	}
	if !slices.ContainsFunc(r.Notes, counts) {
		t.Errorf("no note counts %d %q: %q", count, words, r.Notes)
	}
}

// flawedInputs returns the same flawed geometries in several formats.
func flawedInputs(t *testing.T) map[string]convert.Source {
	var (
		hexes, features string
		rows            []bareRow
	)
	for _, g := range []geom.T{
		geom.NewPointFlat(geom.XY, []float64{lowestDouble, lowestDouble}),
		geom.NewPointFlat(geom.XYZ, []float64{1, 2, lowestDouble}),
		geom.NewPointFlat(geom.XYZ, []float64{1, 2, 3}),
		geom.NewLineStringFlat(geom.XY, []float64{3, 4}),
		geom.NewPolygonFlat(geom.XY, []float64{5, 6, 7, 8}, []int{4}),
	} {
		hexes += "a," + hex.EncodeToString([]byte(wkbText(g))) + "\n"
		features += fmt.Sprintf(`{"type":"Feature","geometry":%s}`+"\n", must(geojson.Marshal(g)))
		rows = append(rows, bareRow{[]byte(wkbText(g))})
	}
	dir := files{"hex.csv": "name,geometry\n" + hexes, "in.geojsonl": features, "wkt.csv": `name,wkt
a,POINT (-1.7976931348623157e308 -3.4028235e38)
a,POINT Z (1 2 -1e39)
a,POINT Z (1 2 3)
a,LINESTRING (3 4)
a,"POLYGON ((5 6, 7 8))"
`}.write(t)
	return map[string]convert.Source{
		"hex":           convert.From(filepath.Join(dir, "hex.csv")),
		"WKT":           convert.From(filepath.Join(dir, "wkt.csv")),
		"GeoJSON":       convert.From(filepath.Join(dir, "in.geojsonl")),
		"GeoParquet":    fromParquet(t, rows, geoKey(`"geometry":{"encoding":"WKB","orientation":"counterclockwise"}`)),
		"plain Parquet": fromParquet(t, rows),
	}
}

func TestFlawedGeometriesAreMendedAndCounted(t *testing.T) {
	want := []string{
		formattest.Null, "POINT Z (1 2 NaN)", "POINT Z (1 2 3)",
		"LINESTRING (3 4, 3 4)", "POLYGON ((5 6, 7 8, 5 6, 5 6))",
	}
	for name, in := range flawedInputs(t) {
		t.Run(name, func(t *testing.T) {
			r := run(t, in, convert.Options{KeepOrder: true, Verify: true})
			if diff := cmp.Diff(want, writtenWKT(t, r.Output)); diff != "" {
				t.Error(diff)
			}
			box := must(footerOf(r.Output).Geo()).Columns["geometry"].BBox
			if !slices.Equal(box, []float64{1, 2, 3, 7, 8, 3}) {
				t.Errorf("the bbox is %v", box)
			}
			wantCountInNote(t, r, "made null", 1)
			wantCountInNote(t, r, "became NaN", 1)
			wantCountInNote(t, r, "repeated", 2)
		})
	}
}

func TestGeoPandasOpensMendedGeometries(t *testing.T) {
	r := run(t, flawedInputs(t)["WKT"], convert.Options{KeepOrder: true})
	got := testenv.Python(t, "geopandas, shapely", `
print(shapely.get_num_coordinates(geopandas.read_parquet(sys.argv[1]).geometry.values).tolist())`, r.Output)
	if strings.TrimSpace(string(got)) != "[0, 1, 1, 2, 4]" {
		t.Errorf("the counts of vertices are %s", got)
	}
}

func TestNoDataInCoordinateColumns(t *testing.T) {
	const rows = 40_000 // several chunks
	text := "lon,lat\n1,2\n" + strings.Repeat("-1.7976931348623157e308,-1.7976931348623157e308\n", rows)
	r := run(t, fromText(t, text), convert.Options{Verify: true})
	if box := must(footerOf(r.Output).Geo()).Columns["geometry"].BBox; !slices.Equal(box, []float64{1, 2, 1, 2}) {
		t.Errorf("the bbox is %v", box)
	}
	wantCountInNote(t, r, "made null", rows)
}

func TestRealVerticesAreNotLostToNoData(t *testing.T) {
	wantError(t, fromText(t, "wkt\n\"LINESTRING (1 2, -1e39 -1e39, 3 4)\"\n"), convert.Options{}, "line 2", "no data")
}
