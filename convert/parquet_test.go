package convert_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go"
	"github.com/twpayne/go-geom"

	"github.com/geoparq/geoparq/convert"
	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/fixtures"
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/outputtest"
	"github.com/geoparq/geoparq/internal/testenv"
)

func parquetOf[Row any](rows []Row, options ...parquet.WriterOption) string {
	var b bytes.Buffer
	must(0, parquet.Write(&b, rows, options...))
	return b.String()
}

func fromParquet[Row any](t *testing.T, rows []Row, options ...parquet.WriterOption) convert.Source {
	return convert.From(filepath.Join(files{"in.parquet": parquetOf(rows, options...)}.write(t), "in.parquet"))
}

func pointAt(x, y float64) []byte {
	return []byte(wkbText(geom.NewPointFlat(geom.XY, []float64{x, y})))
}

func geoKey(columns string) parquet.WriterOption {
	return parquet.KeyValueMetadata("geo", `{"version":"1.1.0","primary_column":"geometry","columns":{`+columns+`}}`)
}

const plainGeometry = `"geometry":{"encoding":"WKB","geometry_types":[]}`

type richRow struct {
	ID     int64              `parquet:"id,delta"`
	Name   *string            `parquet:"name"`
	Kind   string             `parquet:"kind,dict"`
	Flag   bool               `parquet:"flag"`
	Weight float64            `parquet:"weight,split"`
	Price  int64              `parquet:"price,decimal(2:12)"`
	Grid   [][]int32          `parquet:"grid,list"`
	Tags   map[string]*string `parquet:"tags"`
	Legacy []int64            `parquet:"legacy"`
	Owner  *struct {
		Age *int32 `parquet:"age"`
	} `parquet:"owner"`
	Geometry []byte `parquet:"geometry"`
}

func richRows(n int) []richRow {
	rows := make([]richRow, n)
	for i := range rows {
		r := richRow{
			ID: int64(
				i,
			),
			Kind:     "abc"[:i%4],
			Flag:     i%3 == 0,
			Weight:   float64(i) / 7,
			Price:    int64(-i),
			Geometry: pointAt(float64(i*37%170), float64(i*11%80)),
			Grid:     [][]int32{},
			Tags:     map[string]*string{},
			Legacy:   make([]int64, i%5*(1+i%1000/999*3000)),
		}
		if i%2 == 0 {
			r.Name = new(strings.Repeat("é", i%40))
			r.Grid = [][]int32{{int32(i)}, {}, {1, 2}}
			r.Tags = map[string]*string{
				"a": nil,
				"b": new("x"),
			}
		}
		rows[i] = r
	}
	return rows
}

func TestParquetColumnsPassThrough(t *testing.T) {
	rows := richRows(9000)
	for name, options := range map[string][]parquet.WriterOption{
		"version 1 pages": {
			parquet.DataPageVersion(1), parquet.Compression(&parquet.Snappy), parquet.PageBufferSize(3000),
		},
		"version 2 pages": {parquet.Compression(&parquet.Zstd), parquet.MaxRowsPerRowGroup(5000)},
	} {
		t.Run(name, func(t *testing.T) {
			in := fromParquet(
				t,
				rows,
				append(options, geoKey(plainGeometry), parquet.KeyValueMetadata("origin", "survey"))...)
			r := run(t, in, convert.Options{RowGroupRows: 4000, Verify: true})
			got := make([]richRow, len(rows))
			for _, row := range must(parquet.ReadFile[richRow](r.Output)) {
				got[row.ID] = row
			}
			if parquetOf(got[:1000]) != parquetOf(rows[:1000]) || parquetOf(got[8000:]) != parquetOf(rows[8000:]) {
				t.Error(cmp.Diff(rows[:3], got[:3]))
			}
			value, _ := footerOf(r.Output).Key("origin")
			if value != "survey" ||
				!strings.Contains(columnTypes(r.Output), "price:decimal(12,2) grid:list<list<int32>> tags:map<") {
				t.Errorf("the footer key is %q, and the columns %s", value, columnTypes(r.Output))
			}
		})
	}
}

func TestConvertingAgainInPlaceChangesNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "parcels.parquet")
	must(0, fixtures.WriteParcelsNested(path, 500, 1))
	must(convert.Run(t.Context(), convert.From(path), path, convert.Options{Overwrite: true}))
	once := content(path)
	must(convert.Run(t.Context(), convert.From(path), path, convert.Options{Overwrite: true, KeepOrder: true}))
	if content(path) != once {
		t.Errorf("the file changed; its columns are %s", columnTypes(path))
	}
}

func TestUndeclaredBoxIsReplacedOnlyIfItIsOne(t *testing.T) {
	type box struct {
		XMin float64 `parquet:"xmin"`
		XMax float64 `parquet:"xmax"`
		YMin float64 `parquet:"ymin"`
		YMax float64 `parquet:"ymax"`
	}
	type row struct {
		Box      box    `parquet:"bbox"`
		Geometry []byte `parquet:"geometry"`
	}
	for last, want := range map[float64]string{4: "bbox", 5: "bbox_2"} {
		r := run(
			t,
			fromParquet(
				t,
				[]row{{box{1, 1, 2, 2}, pointAt(1, 2)}, {box{3, 3, 4, last}, pointAt(3, 4)}},
				geoKey(plainGeometry),
			),
			convert.Options{Verify: true},
		)
		if got := must(footerOf(r.Output).Geo()).Columns["geometry"].Covering.BBox.XMin[0]; got != want {
			t.Errorf("the covering is %q, not %q", got, want)
		}
	}
}

func TestFurtherGeometriesKeepTheirMetadata(t *testing.T) {
	type row struct {
		Outline  []byte `parquet:"outline"`
		Geometry []byte `parquet:"geometry"`
	}
	clockwise := []byte(wkbText(geom.NewPolygonFlat(geom.XY, []float64{0, 0, 0, 900, 900, 0, 0, 0}, []int{8})))
	in := fromParquet(
		t,
		[]row{{clockwise, pointAt(1, 2)}},
		geoKey(`"geometry":{"encoding":"WKB","edges":"spherical","epoch":2021.5},`+
			`"outline":{"encoding":"WKB","crs":null,"orientation":"counterclockwise"}`),
	)
	r := run(t, in, convert.Options{Verify: true})
	columns := must(footerOf(r.Output).Geo()).Columns
	if g, o := columns["geometry"], columns["outline"]; g.Edges != "spherical" || g.Epoch != 2021.5 ||
		string(o.CRS) != "null" ||
		o.Orientation != "" ||
		o.BBox[2] != 900 {
		t.Errorf("the metadata is %+v", columns)
	}
	if r := run(t, in, convert.Options{Input: source.Options{Geometry: "outline"}}); r.GeometryTypes[0] != "Polygon" {
		t.Errorf("Options.Input.Geometry gives %v", r.GeometryTypes)
	}
}

func TestPlainParquet(t *testing.T) {
	type coordinates struct {
		Lon int32   `parquet:"lon,decimal(2:9)"`
		Lat float32 `parquet:"lat"`
	}
	type text struct {
		Shape string `parquet:"shape"`
	}
	type binary struct {
		Geometry []byte `parquet:"geometry"`
	}
	for want, in := range map[string]convert.Source{
		"CRS84":   fromParquet(t, []coordinates{{-125, 2.5}}),
		"27700":   fromParquet(t, []text{{"SRID=27700;POINT (-1.25 2.5)"}}),
		"unknown": fromParquet(t, []binary{{pointAt(-1.25, 2.5)}}),
	} {
		r := run(t, in, convert.Options{})
		if got := outputtest.Read(t, r.Output).
			Rows("geometry"); got[0][0] != string(pointAt(-1.25, 2.5)) ||
			!strings.Contains(r.CRS, want) {
			t.Errorf("got %q in %s, want %s", got, r.CRS, want)
		}
	}
	wantError(
		t,
		fromParquet(t, []struct{ A, B int32 }{{1, 2}}),
		convert.Options{},
		"found no geometry",
		"Options.Input.Geometry",
	)
	wantError(
		t,
		fromParquet(t, []binary{{pointAt(1, 2)}, {[]byte{1, 1, 0}}}),
		convert.Options{},
		"row 2",
		"ends too early",
	)
}

func TestHiveFolder(t *testing.T) {
	type row struct {
		Geometry []byte `parquet:"geometry"`
	}
	part := parquetOf([]row{{pointAt(1, 2)}}, geoKey(plainGeometry))
	dir := files{
		"year=2020/town=A%2FB/0.parquet":                      part,
		"year=2021/town=__HIVE_DEFAULT_PARTITION__/0.parquet": part,
		"_SUCCESS":       "",
		".0.parquet.crc": "",
	}.write(t)
	r := run(t, convert.From(dir), convert.Options{})
	want := [][]string{{"2020", "A/B"}, {"2021", outputtest.Null}}
	diff := cmp.Diff(want, outputtest.Read(t, r.Output).Rows("year", "town"))
	if diff != "" || !strings.Contains(columnTypes(r.Output), "year:int64") {
		t.Error(diff, columnTypes(r.Output))
	}
}

func TestFoldersThatWouldRepeatRows(t *testing.T) {
	part := parquetOf(richRows(1), geoKey(plainGeometry))
	dir := files{"a.parquet": part}.write(t)
	output := filepath.Join(dir, "all.parquet")
	must(convert.Run(t.Context(), convert.From(dir), output, convert.Options{}))
	_, err := convert.Run(t.Context(), convert.From(dir), output, convert.Options{Overwrite: true})
	if err == nil || !strings.Contains(err.Error(), "outside") {
		t.Errorf("the second run gave %v", err)
	}
	wantError(t, convert.From(files{"a.parquet": part, "_delta_log/0.json": "{}"}.write(t)), convert.Options{}, "Delta")
}

func TestWindowSkipsRowGroups(t *testing.T) {
	sorted := run(t, fromParquet(t, richRows(2000), geoKey(plainGeometry)), convert.Options{RowGroupRows: 100}).Output
	window, want := geo.Box{XMin: 0, YMin: 0, XMax: 20, YMax: 20}, int64(0)
	for i := range 2000 {
		if i*37%170 <= 20 && i*11%80 <= 20 {
			want++
		}
	}
	// Only a reader that skips the last group gets past this damage.
	data, footer := must(os.ReadFile(sorted)), footerOf(sorted)
	last := must(footer.RowGroup(len(footer.Groups) - 1))
	data[last.FileOffset+last.TotalCompressedSize/2] ^= 0xff
	clear(data[last.Columns[0].MetaData.DataPageOffset+30:][:20])
	must(0, os.WriteFile(sorted, data, 0o666))
	if r := run(t, convert.From(sorted), convert.Options{Input: source.Options{BBox: &window}}); r.Rows != want {
		t.Errorf("%d rows, not %d", r.Rows, want)
	}
	wantError(t, convert.From(sorted), convert.Options{}, "row group 19", "damaged")
}

func TestGeoArrowEncodings(t *testing.T) {
	dir := t.TempDir()
	testenv.Python(t, "geopandas, shapely", `
shapes = [
    ["POINT Z (1 2 3)", "POINT Z (4 5 6)"], ["LINESTRING (0 0, 1 2)", "LINESTRING EMPTY"],
    ["MULTIPOINT (1 2, 3 4)", "MULTIPOINT EMPTY"],
    ["POLYGON ((0 0, 9 0, 0 9, 0 0), (1 1, 1 2, 2 1, 1 1))", "POLYGON EMPTY"],
    ["MULTILINESTRING ((0 0, 1 1), (2 2, 3 3, 4 4))", "MULTILINESTRING EMPTY"],
    ["MULTIPOLYGON (((0 0, 9 0, 0 9, 0 0), (1 1, 1 2, 2 1, 1 1)), ((20 0, 29 0, 20 9, 20 0)))", "MULTIPOLYGON EMPTY"],
]
for i, texts in enumerate(shapes):
    frame = geopandas.GeoDataFrame(geometry=shapely.from_wkt((texts + [None]) * 3000), crs=4326)
    for encoding in ("WKB", "geoarrow"):
        frame.to_parquet(f"{sys.argv[1]}/{i}.{encoding}.parquet", geometry_encoding=encoding, data_page_size=1000)
`, dir)
	for _, path := range must(filepath.Glob(filepath.Join(dir, "*.WKB.parquet"))) {
		rows := func(path string) [][]string {
			return outputtest.Read(t, run(t, convert.From(path), convert.Options{KeepOrder: true}).Output).
				Rows("geometry")
		}
		want, got := rows(path), rows(strings.Replace(path, "WKB", "geoarrow", 1))
		if len(want) != 9000 || !cmp.Equal(want, got) {
			t.Errorf("%s: %s", filepath.Base(path), cmp.Diff(want[:3], got[:3]))
		}
	}
}
