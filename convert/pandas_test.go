package convert_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go"

	"github.com/geoparq/geoparq/convert"
	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/outputtest"
	"github.com/geoparq/geoparq/internal/testenv"
)

func rangeIndex(name string, start, stop, step int) parquet.WriterOption {
	const frame = `{"columns":[],"index_columns":[{"kind":"range","name":%s,"start":%d,"stop":%d,"step":%d}]}`
	return parquet.KeyValueMetadata("pandas", fmt.Sprintf(frame, name, start, stop, step))
}

// indexedPart returns a file of two rows, with a column named v.
func indexedPart(name string, start, stop, step int) string {
	rows := []rowWith[string]{{"a", pointAt(1, 2)}, {"b", pointAt(3, 4)}}
	return parquetOf(rows, geoKey(plainGeometry), rangeIndex(name, start, stop, step))
}

func TestRangeIndexBecomesAColumn(t *testing.T) {
	const unnamed = "__index_level_0__"
	fromZero := indexedPart("null", 0, 2, 1)
	named := indexedPart(`"id"`, 101, 103, 1)
	for name, c := range map[string]struct {
		parts          []string
		column, labels string
	}{
		"named":                  {[]string{named}, "id", "101 102"},
		"named, from 0":          {[]string{indexedPart(`"id"`, 0, 2, 1)}, "id", "0 1"},
		"named as a column is":   {[]string{indexedPart(`"V"`, 5, 7, 1)}, unnamed, "5 6"},
		"unnamed, downward":      {[]string{indexedPart("null", 0, -4, -3)}, unnamed, "0 -3"},
		"several":                {[]string{named, indexedPart(`"id"`, 1, 9, 4)}, "id", "101 102 1 5"},
		"a frame cut in two":     {[]string{fromZero, indexedPart("null", 2, 4, 1)}, unnamed, "0 1 2 3"},
		"after a default one":    {[]string{fromZero, indexedPart(`"id"`, 2, 4, 1)}, "id", "<null> <null> 2 3"},
		"default":                {parts: []string{fromZero}},
		"several default ones":   {parts: []string{fromZero, fromZero}},
		"the labels of too many": {parts: []string{indexedPart(`"id"`, 1, 9, 1)}},
	} {
		t.Run(name, func(t *testing.T) {
			r := run(t, fromParts(t, c.parts...), convert.Options{KeepOrder: true, Verify: true})
			wantTypes, wantIndex := "v:text geometry:binary", `"index_columns":[]`
			if c.column != "" {
				wantTypes += " " + c.column + ":int64"
				wantIndex = `"index_columns":["` + c.column + `"]`
				labels := slices.Concat(outputtest.Read(t, r.Output).Rows(c.column)...)
				if got := strings.Join(labels, " "); got != c.labels {
					t.Errorf("the labels are %s, not %s", got, c.labels)
				}
			}
			frame, _ := footerOf(r.Output).Key("pandas")
			if got := columnTypes(r.Output); got != wantTypes || !strings.Contains(frame, wantIndex) {
				t.Errorf("the columns are %s, and the frame is %s", got, frame)
			}
		})
	}
}

func TestRangeIndexCountsRowsThatAreLeftOut(t *testing.T) {
	type box struct {
		XMin float64 `parquet:"xmin"`
		YMin float64 `parquet:"ymin"`
		XMax float64 `parquet:"xmax"`
		YMax float64 `parquet:"ymax"`
	}
	rows := make([]rowWith[box], 40)
	var want [][]string
	for i := range rows {
		x := float64(i)
		rows[i] = rowWith[box]{box{x, 0, x, 0}, pointAt(x, 0)}
		if i == 27 {
			rows[i].Geometry = []byte{1, 1}
		} else if i >= 25 {
			want = append(want, []string{strconv.Itoa(100 + 2*i), string(rows[i].Geometry)})
		}
	}
	covering := `"covering":{"bbox":{"xmin":["v","xmin"],"ymin":["v","ymin"],"xmax":["v","xmax"],"ymax":["v","ymax"]}}`
	in := fromParquet(t, rows, parquet.MaxRowsPerRowGroup(10), rangeIndex(`"id"`, 100, 180, 2),
		geoKey(`"geometry":{"encoding":"WKB",`+covering+`}`))
	r := run(t, in, convert.Options{
		KeepOrder: true,
		Rejects:   filepath.Join(t.TempDir(), "rejects.csv"),
		Input:     source.Options{BBox: &geo.Box{XMin: 25, YMin: -1, XMax: 50, YMax: 1}},
	})
	if diff := cmp.Diff(want, outputtest.Read(t, r.Output).Rows("id", "geometry")); diff != "" {
		t.Error(diff)
	}
}

func TestPandasReadsTheSameIndex(t *testing.T) {
	const frames = `
import geopandas, pandas, shapely
indexes = [pandas.RangeIndex(101, 104, name="id"), pandas.RangeIndex(1, 7, 2), pandas.RangeIndex(3, name="v")]
points = shapely.points([9, 1, 5], [9, 1, 5])
frames = [geopandas.GeoDataFrame({"v": [7, 8, 9]}, geometry=points, crs=4326).set_axis(index) for index in indexes]
`
	dir := t.TempDir()
	testenv.Python(t, "geopandas", frames+`
for i, frame in enumerate(frames):
    frame.to_parquet(f"{sys.argv[1]}/{i}.parquet")
`, dir)
	var outputs []string
	for _, path := range must(filepath.Glob(filepath.Join(dir, "*"))) {
		outputs = append(outputs, run(t, convert.From(path), convert.Options{}).Output)
	}
	testenv.Python(t, "geopandas", frames+`
for frame, path in zip(frames, sys.argv[1:], strict=True):
    pandas.testing.assert_frame_equal(geopandas.read_parquet(path).sort_index(), frame)
`, outputs...)
}
