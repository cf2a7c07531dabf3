package convert_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/twpayne/go-geom"
	"github.com/twpayne/go-geom/encoding/wkt"

	"github.com/geoparq/geoparq/convert"
	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/geo/crs"
	"github.com/geoparq/geoparq/inspect"
	"github.com/geoparq/geoparq/internal/format/formattest"
	parquetsource "github.com/geoparq/geoparq/internal/format/parquet"
	"github.com/geoparq/geoparq/internal/outputtest"
)

const (
	onSphere         = `"geometry":{"encoding":"WKB","edges":"spherical"}`
	orientedOnSphere = `"geometry":{"encoding":"WKB","edges":"spherical","orientation":"counterclockwise"}`
	allNorthOf10S    = "POLYGON ((0 -10, 90 -10, 180 -10, -90 -10, 0 -10))"
)

func bareRows(texts ...string) (rows []bareRow) {
	for _, text := range texts {
		rows = append(rows, bareRow{[]byte(wkbText(must(wkt.Unmarshal(text))))})
	}
	return rows
}

func TestOrientationDecidesTheInside(t *testing.T) {
	for column, arcticRows := range map[string]int64{orientedOnSphere: 1, onSphere: 0} {
		in := fromParquet(t, bareRows(allNorthOf10S), geoKey(column))
		r := run(t, in, convert.Options{Version: "2.0", Verify: true})
		footer := footerOf(r.Output)
		meta := must(footer.Geo()).Columns["geometry"]
		north, orientation := -10.0, ""
		if column == orientedOnSphere {
			north, orientation = 90, "counterclockwise"
		}
		native := footer.NativeStatistics(0, 0).BBox
		covering := footer.GroupBoxes("geometry", meta.Covering)[0]
		if meta.BBox[3] != north || native.YMax != north || covering.YMax != north || meta.Orientation != orientation {
			t.Errorf("%s gives %+v, the statistics %+v and the covering %v", column, meta, native, covering)
		}
		arctic := source.Options{BBox: &geo.Box{XMin: 10, YMin: 80, XMax: 11, YMax: 81}}
		if got := run(t, convert.From(r.Output), convert.Options{Input: arctic}).Rows; got != arcticRows {
			t.Errorf("%s has %d rows in the Arctic", column, got)
		}
	}
}

func TestMergingKeepsTheMeaningOfLargePolygons(t *testing.T) {
	dir := files{
		"a.parquet": parquetOf(bareRows(allNorthOf10S), geoKey(orientedOnSphere)),
		"b.parquet": parquetOf(bareRows("POINT (1 2)"), geoKey(onSphere)),
	}.write(t)
	wantError(t, convert.From(dir), convert.Options{}, "half the globe", "orientation")
}

func TestGeographyStaysInRange(t *testing.T) {
	in := fromParquet(t, bareRows("POINT (190 5)", "LINESTRING (359 0, 1 0)", "POINT (20 5)"), geoKey(onSphere))
	window := source.Options{BBox: &geo.Box{XMin: 185, XMax: 195, YMax: 10}} // in the input's longitudes
	for version, want := range map[string][]string{
		"1.1": {"POINT (190 5)", "LINESTRING (359 0, 1 0)"},
		"2.0": {"POINT (-170 5)", "LINESTRING (-1 0, 1 0)"},
	} {
		r := run(t, in, convert.Options{Version: version, Input: window, KeepOrder: true, Verify: true})
		if got := writtenWKT(t, r.Output); !slices.Equal(got, want) {
			t.Errorf("%s has %q", version, got)
		}
		if version == "2.0" {
			wantCountInNote(t, r, "GEOGRAPHY", 2)
			if got := outputtest.Read(t, r.Output).Rows("bbox.xmin")[0][0]; got != "-170" {
				t.Errorf("the covering starts at %s", got)
			}
		}
	}
	measured := fromParquet(t, bareRows("POINT M (190 5 1)"), geoKey(onSphere))
	wantError(t, measured, convert.Options{}, "GEOGRAPHY", "Options.Version 2.0")
}

// coveredFile writes lines from x to x in groups of three. One that runs west crosses the antimeridian.
func coveredFile(t *testing.T, metadata string, spans ...[2]float64) string {
	type corners struct {
		XMin float64 `parquet:"xmin"`
		YMin float64 `parquet:"ymin"`
		XMax float64 `parquet:"xmax"`
		YMax float64 `parquet:"ymax"`
	}
	type row struct {
		Geometry []byte  `parquet:"geometry"`
		Box      corners `parquet:"bbox"`
	}
	var rows []row
	for _, x := range spans {
		flat, ends := []float64{x[0], 0, x[1], 5}, []int{4}
		if x[0] > x[1] {
			flat, ends = []float64{x[0], 0, 180, 5, -180, 0, x[1], 5}, []int{4, 8}
		}
		lines := geom.NewMultiLineStringFlat(geom.XY, flat, ends)
		rows = append(rows, row{[]byte(wkbText(lines)), corners{x[0], 0, x[1], 5}})
	}
	covering := must(json.Marshal(geo.CoveringIn("bbox")))
	key := geoKey(`"geometry":{"encoding":"WKB",` + metadata + `"covering":` + string(covering) + `}`)
	return filepath.Join(
		files{"in.parquet": parquetOf(rows, key, parquet.MaxRowsPerRowGroup(3))}.write(t),
		"in.parquet",
	)
}

func readWindow(t *testing.T, path string, xmin, xmax float64) (*formattest.Table, error) {
	options := source.Options{BBox: &geo.Box{XMin: xmin, YMin: 1, XMax: xmax, YMax: 2}}
	return formattest.Read(t.Context(), parquetsource.Format(), path, options, false)
}

func groupsFetched(t *testing.T, path string, xmin, xmax float64) int {
	window := geo.Box{XMin: xmin, YMin: 1, XMax: xmax, YMax: 2}
	return must(inspect.Run(t.Context(), path, inspect.Options{BBox: &window})).Query.RowGroups
}

func TestCoveringsThatWrapAreFound(t *testing.T) {
	for name, c := range map[string]struct {
		metadata  string
		spans     [][2]float64
		estimated bool // whether the footer alone gives cause to suspect the row
	}{
		"alone":             {"", [][2]float64{{170, -170}}, true},
		"beside another":    {"", [][2]float64{{170, -170}, {0, 10}}, true},
		"with a false bbox": {`"bbox":[0,0,10,5],`, [][2]float64{{170, -170}, {0, 10}}, true},
		"hidden":            {"", [][2]float64{{-175, -172}, {170, -170}, {171, 172}}, true},
		"hidden and wide":   {`"bbox":[-180,0,180,5],`, [][2]float64{{0, 1}, {10, 5}, {20, 21}}, false},
	} {
		path := coveredFile(t, c.metadata, c.spans...)
		if got := len(must(readWindow(t, path, 175, 176)).Rows); got != 1 {
			t.Errorf("%s: %d rows", name, got)
		}
		if c.estimated && groupsFetched(t, path, 175, 176) != 1 {
			t.Errorf("%s: inspect skips the row group", name)
		}
	}
}

func TestCoveringsThatDoNotWrapStillPrune(t *testing.T) {
	spans := [][2]float64{{0, 1}, {2, 3}, {4, 5}, {50, 51}, {52, 53}, {54, 55}}
	own := run(t, convert.From(coveredFile(t, "", spans...)), convert.Options{KeepOrder: true, RowGroupRows: 3}).Output
	for path, unread := range map[string]int{ // how many of a skipped group's leaves need not be read
		own: 5,
		coveredFile(t, `"bbox":[0,0,55,5],`, spans...):                                          5,
		coveredFile(t, `"crs":`+string(must(crs.Parse("EPSG:27700")).PROJJSON())+",", spans...): 5,
		coveredFile(t, "", spans...):                                                            1,
	} {
		data, footer := must(os.ReadFile(path)), footerOf(path)
		for _, chunk := range must(footer.RowGroup(1)).Columns[:unread] {
			clear(data[chunk.MetaData.DataPageOffset:][:20])
		}
		must(0, os.WriteFile(path, data, 0o666))
		table, err := readWindow(t, path, 2, 3)
		if err != nil || len(table.Rows) != 1 || groupsFetched(t, path, 2, 3) != 1 {
			t.Errorf("the second group is not skipped, or the first is: %v", err)
		}
		if _, err := readWindow(t, path, 52, 53); err == nil {
			t.Error("the damage goes unnoticed")
		}
	}
}

func TestWindowAcrossTheAntimeridian(t *testing.T) {
	spans := [][2]float64{{-179, -178}, {-160, -150}, {-140, -130}, {0, 1}, {2, 3}, {4, 5}, {160, 165}, {175, 176}}
	path := coveredFile(t, "", spans...)
	want := []string{"MULTILINESTRING ((-179 0, -178 5))", "MULTILINESTRING ((175 0, 176 5))"}
	if got := must(readWindow(t, path, 170, -170)).Text(); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if got := groupsFetched(t, path, 170, -170); got != 2 {
		t.Errorf("inspect fetches %d row groups", got)
	}
	grid := coveredFile(t, `"crs":`+string(must(crs.Parse("EPSG:27700")).PROJJSON())+",", spans...)
	_, readErr := readWindow(t, grid, 170, -170)
	_, inspectErr := inspect.Run(t.Context(), grid, inspect.Options{BBox: &geo.Box{XMin: 170, XMax: -170}})
	for _, err := range []error{readErr, inspectErr} {
		if err == nil || !strings.Contains(err.Error(), "not in degrees") {
			t.Errorf("on a grid the error is %v", err)
		}
	}
	_, err := readWindow(t, coveredFile(t, `"crs":null,`, spans...), 500_000, 400_000)
	if err == nil || !strings.Contains(err.Error(), "longitudes") {
		t.Errorf("with swapped eastings the error is %v", err)
	}
}
