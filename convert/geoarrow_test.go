package convert_test

import (
	_ "embed"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/twpayne/go-geom"

	"github.com/geoparq/geoparq/convert"
	"github.com/geoparq/geoparq/internal/outputtest"
	"github.com/geoparq/geoparq/internal/testenv"
)

//go:embed testdata/geoarrow.py
var geoArrowScript string

func TestGeoArrowWithoutAGeoKey(t *testing.T) {
	dir := t.TempDir()
	testenv.Python(t, "geopandas, pyarrow, pyproj, shapely", geoArrowScript, dir)
	from := func(name string) convert.Source { return convert.From(filepath.Join(dir, name+".parquet")) }
	options := convert.Options{KeepOrder: true, Verify: true}

	t.Run("encodings", func(t *testing.T) {
		plain := must(filepath.Glob(filepath.Join(dir, "*.geoparquet")))
		if len(plain) != 7 {
			t.Fatalf("the script wrote %v", plain)
		}
		for _, path := range plain {
			want := outputtest.Read(t, path).Rows("geometry")
			for _, encoding := range []string{"wkb", "wkt", "separated", "interleaved"} {
				name := strings.Replace(filepath.Base(path), "geoparquet", encoding, 1)
				r := run(t, from(name), options)
				got := outputtest.Read(t, r.Output).Rows("geometry")
				if !cmp.Equal(want, got) || !strings.Contains(r.CRS, "28992") {
					t.Errorf("%s is in %s: %s", name, r.CRS, cmp.Diff(want[:3], got[:3]))
				}
			}
		}
		got := outputtest.Read(t, run(t, from("xym"), options).Output).Rows("shape")
		if want := wkbText(geom.NewPointFlat(geom.XYM, []float64{1, 2, 3})); got[0][0] != want {
			t.Errorf("the measured point is %x", got[0][0])
		}
	})

	t.Run("metadata", func(t *testing.T) {
		for name, want := range map[string]string{
			"projjson": "28992", "escaped": "28992", "wkt2": "28992", "code": "28992", "srid": "28992",
			"ewkb": "28992", "two": "28992", "none": "unknown", "spherical": "CRS84",
		} {
			r := run(t, from(name), options)
			shape := must(footerOf(r.Output).Geo()).Columns["shape"]
			if !strings.Contains(r.CRS, want) || (shape.Edges == "spherical") != (name == "spherical") {
				t.Errorf("%s is in %s, with %s edges", name, r.CRS, shape.Edges)
			}
			if got := outputtest.Read(t, r.Output).Rows("shape"); got[0][0] != string(pointAt(1, 2)) {
				t.Errorf("%s has %q", name, got)
			}
			if _, code := must(shape.ParseCRS()).ID(); name == "two" && code != "27700" {
				t.Errorf("the second geometry is in %q", code)
			}
		}
		if got := outputtest.Read(t, run(t, from("false"), options).Output).Rows("shape"); got[0][0] != "no geometry" {
			t.Errorf("a column that only claims to be a geometry has %q", got)
		}
		wantError(t, from("opaque"), options, "ours", "Options.Input.CRS")
		wantError(t, from("damaged"), options, "GeoArrow metadata", "Options.Input.CRS")
		wantError(t, from("wavy"), options, `column "shape"`, "wavy")
	})
}
