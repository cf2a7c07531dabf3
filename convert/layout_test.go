package convert_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/twpayne/go-geom"

	"github.com/geoparq/geoparq/convert"
	"github.com/geoparq/geoparq/convert/source/features"
	"github.com/geoparq/geoparq/fixtures"
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/geo/crs"
	"github.com/geoparq/geoparq/inspect"
	"github.com/geoparq/geoparq/internal/outputtest"
)

func parcels(n int) convert.Source {
	return convert.FromFeatures(features.Layer[fixtures.Parcel]{
		CRS: crs.LonLat(), Geometry: func(p fixtures.Parcel) geom.T { return p.Geometry },
		Fields: []features.Field[fixtures.Parcel]{
			features.Column("id", func(p fixtures.Parcel) int64 { return p.ID }),
			features.Column("use", func(p fixtures.Parcel) string { return p.LandUse }),
			features.Optional("built", func(p fixtures.Parcel) (int, bool) { return p.Built, p.Built != 0 }),
		},
	}, fixtures.Parcels(n, 1))
}

func boxOf(g geom.T) geo.Box {
	b := g.Bounds()
	return geo.Box{XMin: b.Min(0), YMin: b.Min(1), XMax: b.Max(0), YMax: b.Max(1)}
}

func TestParcels(t *testing.T) {
	const rows = 40_000
	report := run(t, parcels(rows), convert.Options{})
	f, input := outputtest.Read(t, report.Output), slices.Collect(fixtures.Parcels(rows, 1))

	t.Run("values and statistics", func(t *testing.T) {
		var want [][]string
		for _, p := range input {
			want = append(want, []string{fmt.Sprint(p.ID), p.LandUse, wkbText(p.Geometry)})
		}
		if !slices.EqualFunc(
			outputtest.Sorted(want),
			outputtest.Sorted(f.Rows("id", "use", "geometry")),
			slices.Equal,
		) {
			t.Error("the rows differ from the input")
		}
		checkStatistics(t, f)
	})
	t.Run("dictionaries follow the data", func(t *testing.T) {
		for name, want := range map[string]bool{"id": false, "use": true, "built": true, "geometry": false} {
			chunk := f.Metadata().RowGroups[0].Columns[f.Column(name)]
			if got := chunk.MetaData.DictionaryPageOffset != 0; got != want {
				t.Errorf("%s has a dictionary: %v", name, got)
			}
		}
	})
	t.Run("a filter finds what brute force does", func(t *testing.T) {
		layout, exact := must(inspect.ReadLayout(t.Context(), report.Output)), map[int64]geo.Box{}
		for _, p := range input {
			exact[p.ID] = boxOf(p.Geometry)
		}
		for i := range 30 {
			b, reach := exact[input[i*rows/30].ID], []float64{0, 0.003, 0.5}[i%3]
			window := geo.Box{
				XMin: b.XMax,
				YMin: b.YMax,
				XMax: b.XMax + reach,
				YMax: b.YMax + reach,
			} // touches a corner
			want, got := maps.Clone(exact), map[int64]geo.Box{}
			maps.DeleteFunc(want, func(_ int64, b geo.Box) bool { return !b.Intersects(window) })
			for g, group := range layout.Groups {
				for _, row := range f.Groups[g] {
					c, id := row[len(row)-4:], row[0].Int64()
					covering := geo.Box{
						XMin: float64(c[0].Float()),
						YMin: float64(c[1].Float()),
						XMax: float64(c[2].Float()),
						YMax: float64(c[3].Float()),
					}
					if group.Box.Intersects(window) && covering.Intersects(window) && exact[id].Intersects(window) {
						got[id] = exact[id]
					}
				}
			}
			if !maps.Equal(got, want) {
				t.Errorf("%v finds %d rows of %d", window, len(got), len(want))
			}
		}
	})
	t.Run("report", func(t *testing.T) {
		var got struct {
			Rows, Bytes int64
			Groups      int `json:"row_groups"`
			Pruning     []struct {
				Groups float64 `json:"row_groups"`
				Bytes  int64
				Before struct{ Bytes int64 } `json:"input_order"`
			}
		}
		text := must(json.Marshal(report))
		err := json.Unmarshal(text, &got)
		if err != nil || got.Rows != rows || got.Bytes != f.Size() || got.Groups != 4 || len(f.Groups) != 4 ||
			len(got.Pruning) != 3 {
			t.Fatalf("%s, %v", text, err)
		}
		if street := got.Pruning[0]; street.Groups < 1 || street.Groups > 1.2 || street.Bytes >= street.Before.Bytes {
			t.Errorf("%s", text)
		}
	})
}

func TestThreadsDoNotChangeTheOutput(t *testing.T) {
	path := filepath.Join(t.TempDir(), "places.csv")
	if err := fixtures.WritePlaces(path, 15_000, 1); err != nil {
		t.Fatal(err)
	}
	for _, from := range []convert.Source{parcels(21_000), convert.From(path)} {
		for _, groupRows := range []int{0, 300} {
			written := func(threads int) []byte {
				return must(
					os.ReadFile(run(t, from, convert.Options{Threads: threads, RowGroupRows: groupRows}).Output),
				)
			}
			if want := written(1); !bytes.Equal(written(2), want) || !bytes.Equal(written(7), want) {
				t.Errorf("files with RowGroupRows %d differ", groupRows)
			}
		}
	}
}

func TestGeoMetadata(t *testing.T) {
	const covering = `"covering":{"bbox":{"xmin":["B","xmin"],"ymin":["B","ymin"],` +
		`"xmax":["B","xmax"],"ymax":["B","ymax"]}}`
	for csv, want := range map[string]string{
		"id,longitude,latitude\n1,0.1,2\n2,-3,4.5\n": `"geometry_types":["Point"],` +
			`"edges":"planar","bbox":[-3,2,0.1,4.5],` + strings.ReplaceAll(covering, "B", "bbox"),
		"bbox,geometry\na,POINT Z (500 600 7)\nb,POLYGON EMPTY\nc,\n": `"geometry_types":["Polygon","Point Z"],` +
			`"crs":null,"edges":"planar","bbox":[500,600,7,500,600,7],` + strings.ReplaceAll(covering, "B", "bbox_2"),
		"id,longitude,latitude\n": `"geometry_types":[],"edges":"planar",` +
			strings.ReplaceAll(covering, "B", "bbox"),
	} {
		f := outputtest.Read(t, run(t, fromText(t, csv), convert.Options{}).Output)
		got, _ := f.Lookup("geo")
		const head = `{"version":"1.1.0","primary_column":"geometry","columns":{"geometry":{"encoding":"WKB",`
		if diff := cmp.Diff(head+want+`}}}`, got); diff != "" {
			t.Errorf("%q: %s", csv, diff)
		}
		if int(f.NumRows()) != strings.Count(csv, "\n")-1 {
			t.Errorf("%q gave %d rows", csv, f.NumRows())
		}
	}
}

func TestMillionIdenticalPoints(t *testing.T) {
	point := geom.NewPointFlat(geom.XY, []float64{1, 2})
	layer := features.Layer[struct{}]{Geometry: func(struct{}) geom.T { return point }}
	report := run(t, convert.FromFeatures(layer, slices.Values(make([]struct{}, 1e6))), convert.Options{})
	layout := must(inspect.ReadLayout(t.Context(), report.Output))
	for _, g := range layout.Groups {
		if g.Rows < 10_000 || g.Rows > 150_000 || g.Box != boxOf(point) {
			t.Errorf("a group is %+v", g)
		}
	}
	if layout.Rows() != 1e6 || report.Bytes > 1e6 {
		t.Errorf("%d rows in %d bytes", layout.Rows(), report.Bytes)
	}
}

func TestOverrides(t *testing.T) {
	groups := func(options convert.Options) []inspect.Group {
		return must(inspect.ReadLayout(t.Context(), run(t, parcels(9000), options).Output)).Groups
	}
	if got := groups(convert.Options{RowGroupRows: 4000}); len(got) != 3 || got[0].Rows != 3000 {
		t.Errorf("at most 4000 rows gave %v", got)
	}
	for _, g := range groups(convert.Options{RowGroupBytes: 200_000}) {
		if g.Bytes < 100_000 || g.Bytes > 220_000 {
			t.Errorf("about 200 kB gave %d bytes", g.Bytes)
		}
	}
	var want [][]string
	for p := range fixtures.Parcels(500, 1) {
		want = append(want, []string{fmt.Sprint(p.ID)})
	}
	unsorted := run(t, parcels(500), convert.Options{KeepOrder: true, RowGroupRows: 99})
	if diff := cmp.Diff(want, outputtest.Read(t, unsorted.Output).Rows("id")); diff != "" {
		t.Errorf("KeepOrder: %s", diff)
	}
}
