package shapefile_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/geo/crs"
	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/format/formattest"
	"github.com/geoparq/geoparq/internal/format/shapefile"
)

// scattered returns the layer of points with its records stored in the given order, and a gap before each.
func scattered(f files, gap int, order ...int) files {
	shp, shx := bytes.Clone(f[".shp"][:100]), bytes.Clone(f[".shx"])
	for _, i := range order {
		shp = append(shp, bytes.Repeat([]byte{0xEE}, gap)...)
		copy(shx[100+8*i:], words(len(shp), 20))
		shp = append(shp, f[".shp"][100+28*i:][:28]...)
	}
	return f.with(".shp", shp).with(".shx", shx)
}

func TestRecords(t *testing.T) {
	three, want := numbered(3)
	two, _ := numbered(2)
	none, _ := numbered(0)
	many, wantMany := numbered(40_000)
	lastMovedFirst := []int{39_999}
	for i := range 39_999 {
		lastMovedFirst = append(lastMovedFirst, i)
	}
	line := shapes(parts(3, nil, make(xy, 200)), pack(0), pack(0))
	check(t, []outcome{
		{name: "plain", files: three, types: "id:int32 geometry:geometry", rows: want},
		{name: "no records", files: none, types: "id:int32 geometry:geometry"},
		{name: "many chunks", files: many, rows: wantMany},
		{name: "many chunks and no .shx", files: many.with(".shx", nil), rows: wantMany},
		{name: "out of order in a late chunk", files: scattered(many, 0, lastMovedFirst...), rows: wantMany},
		{name: "small gaps", files: scattered(three, 6, 0, 1, 2), rows: want},
		{name: "large gaps", files: scattered(three, 10_000, 0, 1, 2), rows: want},
		{name: "out of order", files: scattered(three, 2, 2, 0, 1), rows: want},
		{
			name:  "null shape",
			files: shapes(pointAt(0, 0), pack(0), pointAt(2, 0)).with(".dbf", three[".dbf"]),
			rows:  rows(want[0], "1", want[2]),
		},
		{name: "empty entry", files: three.patched(".shx", 108, words(0, 0)...), rows: rows(want[0], "1", want[2])},
		{name: "deleted", files: three.patched(".dbf", 65+10, '*'), rows: rows(want[0], want[2]), note: "deleted: 1"},
		{
			name:  "no .dbf",
			files: two.with(".dbf", nil),
			types: "geometry:geometry",
			rows:  rows("POINT (0 0)", "POINT (1 0)"),
			note:  "no .dbf",
		},
		{
			name:  "no .shx, padded",
			files: three.with(".shx", nil).with(".shp", pack(three[".shp"], [64]byte{})),
			rows:  want,
		},
		{name: "no .shx, stale length", files: three.with(".shx", nil).patched(".shp", 24, 0, 0, 0, 50), rows: want},
		{name: "padded .shx", files: three.with(".shx", pack(three[".shx"], [64]byte{})), rows: want},

		{name: "cut .shp", files: three.cut(".shp", 4), err: "ends after 2 of its 3 records"},
		{
			name:  "cut .shp, no .shx",
			files: three.cut(".shp", 4).with(".shx", nil),
			err:   "ends after 2 records and the .dbf has 3",
		},
		{
			name:  "cut .shp alone",
			files: files{".shp": three.cut(".shp", 28)[".shp"]},
			err:   "2 records, at 156 of its 184 bytes",
		},
		{name: "cut header", files: three.cut(".shp", 100), err: "the .shp is cut short, at 84 bytes"},
		{name: "cut .shx", files: three.cut(".shx", 8), err: "the .shx is cut short: it holds 2 of its 3 records"},
		{name: "cut .dbf", files: three.cut(".dbf", 5), err: "the .dbf is cut short: it holds 2 of its 3 records"},
		{
			name:  "fewer attributes",
			files: three.with(".dbf", two[".dbf"]),
			err:   "the .shp has 3 records and the .dbf has 2",
		},
		{
			name:  "fewer attributes, no .shx",
			files: many.with(".dbf", two[".dbf"]).with(".shx", nil),
			err:   "has 40000 records and the .dbf has 2",
		},
		{
			name:  "fewer shapes, no .shx",
			files: two.with(".dbf", three[".dbf"]).with(".shx", nil),
			err:   "has 2 records and the .dbf has 3",
		},
		{name: "not a shapefile", files: three.patched(".shp", 0, 'x'), err: "not a shapefile"},
		{
			name:  "entry in the header",
			files: three.patched(".shx", 108, words(20, 20)...),
			err:   "record 2: the .shx places it inside the header",
		},
		{name: "repeated entries", files: line.patched(".shx", 108, line[".shx"][100:108]...), err: "overlap"},
	})
}

func TestFindingTheFiles(t *testing.T) {
	f, want := numbered(2)
	mixed := files{".SHP": f[".shp"], ".Shx": f[".shx"], ".DBF": f[".dbf"]}
	twoLayers := zipFile(t, f.archive("roads", "rivers"))
	for name, input := range map[string]struct{ path, layer string }{
		"letter case": {path: strings.TrimSuffix(mixed.stored(t), "shp") + "SHP"},
		"folder":      {path: filepath.Dir(f.stored(t))},
		"subfolder":   {path: zipFile(t, mixed.archive("a/b/layer", "__MACOSX/a/b/._layer"))},
		"layer":       {twoLayers, "rivers"},
		"file code":   {path: strings.TrimSuffix(f.with(".shp", nil).with(".bin", f[".shp"]).stored(t), "shp") + "bin"},
	} {
		if table, err := readPath(t, input.path, source.Options{Layer: input.layer}); err != nil {
			t.Errorf("%s: %v", name, err)
		} else if !slices.Equal(table.Text(), want) {
			t.Errorf("%s: got %q", name, table.Text())
		}
	}
	_, err := readPath(t, twoLayers, source.Options{})
	if err == nil || !strings.Contains(err.Error(), `"roads", "rivers"; pick one with Options.Input.Layer`) {
		t.Errorf("two layers: %v", err)
	}
}

func TestDamagedArchive(t *testing.T) {
	f, _ := numbered(20_000)
	for extension, content := range f {
		archive := f.archive("layer")
		archive[bytes.Index(archive, content)+12]++ // a byte that nothing but the checksum covers
		_, err := readPath(t, zipFile(t, archive), source.Options{})
		if err == nil || !strings.Contains(err.Error(), "checksum") {
			t.Errorf("%s: got %v", extension, err)
		}
	}
}

func TestFilesOver2GB(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it needs sparse files")
	}
	const far = 5 << 30
	f, want := numbered(2)
	path := f.patched(".shx", 108, words(far, 20)...).cut(".shp", 28).stored(t)
	shp, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	_, err = shp.WriteAt(f[".shp"][128:], far)
	if err := errors.Join(err, shp.Close()); err != nil {
		t.Fatal(err)
	}
	if table, err := readPath(t, path, source.Options{}); err != nil || !slices.Equal(table.Text(), want) {
		t.Errorf("got %q, %v", table.Text(), err)
	}
}

func TestCRS(t *testing.T) {
	const wgs84 = `GEOGCS["GCS_WGS_1984",DATUM["D_WGS_1984",SPHEROID["WGS_1984",6378137.0,298.257223563]],` +
		`PRIMEM["Greenwich",0.0],UNIT["Degree",0.0174532925199433]]`
	f, assigned := shapes(pointAt(1, 2)), crs.LonLat()
	for prj, known := range map[string]bool{"\uFEFF" + wgs84 + "\r\n": true, "": false} {
		table, err := f.with(".prj", []byte(prj)).read(t, source.Options{})
		if err != nil || table.Geometry().CRS.IsLonLat() != known || table.Geometry().CRS.Known() != known {
			t.Errorf("%q: got %+v, %v", prj, table.Columns, err)
		}
	}
	check(t, []outcome{
		{name: "bad", files: f.with(".prj", []byte("PROJCS[")), err: "Options.Input.CRS"},
		{
			name:    "bad and replaced",
			files:   f.with(".prj", []byte("PROJCS[")),
			options: source.Options{CRS: &assigned},
			rows:    rows("POINT (1 2)"),
		},
		{
			name:  "out of range",
			files: shapes(pointAt(5e5, 5e6)).with(".prj", []byte(wgs84)),
			err:   "record 1: longitude 500000",
		},
	})
}

func TestRejects(t *testing.T) {
	f := shapes(pointAt(0, 0), pack(1, 0.0), parts(3, nil, make(xy, 200)), pointAt(3, 0), pointAt(4, 0)).
		with(".dbf", dbf([]field{{"n", 'N', 4, 0}}, "0", "1.5", "2.5", "x", "4"))
	limit := func(feed *decode.Feed) { feed.MaxRowSize = 1000 }
	table, err := formattest.Read(t.Context(), shapefile.Format(), f.stored(t), source.Options{}, true, limit)
	if err != nil {
		t.Fatal(err)
	}
	if table.Types() != "n:int32 geometry:geometry" ||
		!slices.Equal(table.Text(), rows("0|POINT (0 0)", "4|POINT (4 0)")) {
		t.Errorf("got %s: %q", table.Types(), table.Text())
	}
	want := []string{
		"record 2: its shape needs 20 bytes",
		"record 3: a row is larger",
		`record 4, column "n": "x" is not a number`,
	}
	if !slices.EqualFunc(
		table.Rejected,
		want,
		func(bad *source.BadRow, want string) bool { return strings.HasPrefix(bad.Error(), want) },
	) {
		t.Fatalf("rejected %v", table.Rejected)
	}
	if got := string(table.Rejected[0].Raw); got != " 1.5 \n010000000000000000000000" {
		t.Errorf("the raw record is %q", got)
	}
}
