//go:build unix

package main

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/geoparq/geoparq/convert"
	"github.com/geoparq/geoparq/fixtures"
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/inspect"
	"github.com/geoparq/geoparq/internal/testenv"
	"github.com/geoparq/geoparq/internal/testenv/clouds"
)

// queryPrelude gives each reader the dataset's prefix and a window. They print the count and a digest of the rows
// inside it.
const queryPrelude = `
import hashlib, os
prefix, endpoint = sys.argv[1], os.environ["AWS_ENDPOINT_URL"].removeprefix("http://")
x0, y0, x1, y1 = map(float, sys.argv[2].split())
def show(geometries: list[bytes]) -> None:
    import shapely
    shapes = shapely.normalize(shapely.from_wkb(geometries))  # a shapefile's rings run the other way
    west, south, east, north = shapely.bounds(shapes).T
    inside = sorted(shapely.to_wkb(shapes[(west >= x0) & (east <= x1) & (south >= y0) & (north <= y1)]))
    print(len(inside), hashlib.sha256(b"".join(inside)).hexdigest())
`

const queryInput = queryPrelude + `
import pyogrio
show(list(pyogrio.raw.read("in.shp", bbox=(x0, y0, x1, y1), columns=[])[2]))
`

// loadHTTPFS prefers the extension that conda installs, and downloads nothing.
const loadHTTPFS = `
import duckdb, glob
packaged = glob.glob(sys.prefix + "/duckdb/extensions/*/*/httpfs.duckdb_extension")
db = duckdb.connect(config={"autoinstall_known_extensions": False, "allow_unsigned_extensions": True})
db.load_extension(packaged[0] if packaged else "httpfs")
`

const queryWithDuckDB = queryPrelude + loadHTTPFS + `
db.execute("CREATE SECRET (TYPE s3, KEY_ID ?, SECRET ?, ENDPOINT ?, "
           "URL_STYLE 'path', USE_SSL false, REGION 'us-east-1')",
           [os.environ["AWS_ACCESS_KEY_ID"], os.environ["AWS_SECRET_ACCESS_KEY"], endpoint])
[(pattern,)] = db.execute("""SELECT content->>'geoparq:glob' FROM read_text(?)""",
                          [prefix + "/collection.json"]).fetchall()
rows = db.execute(f"FROM '{prefix}/{pattern}' "
                  f"WHERE bbox.xmin <= {x1} AND bbox.xmax >= {x0} AND bbox.ymin <= {y1} AND bbox.ymax >= {y0}")
at = [column[0] for column in rows.description].index("geometry")
show([row[at] for row in rows.fetchall()])
`

const queryWithGDAL = queryPrelude + `
from osgeo import gdal
gdal.UseExceptions()
settings = {"AWS_S3_ENDPOINT": endpoint, "AWS_HTTPS": "NO", "AWS_VIRTUAL_HOSTING": "FALSE",
            "AWS_REGION": "us-east-1", "CPL_AWS_AUTODETECT_EC2": "NO"}
for name, value in settings.items():
    gdal.SetConfigOption(name, value)
source = gdal.OpenEx("PARQUET:" + prefix.replace("s3://", "/vsis3/") + "/v1/data", gdal.OF_VECTOR)
layer = source.GetLayer(0)
layer.SetSpatialFilterRect(x0, y0, x1, y1)
show([bytes(feature.GetGeometryRef().ExportToIsoWkb()) for feature in layer])
`

func TestReadersFetchAboutWhatInspectPredicts(t *testing.T) {
	testenv.Python(t, "duckdb, pyogrio, shapely, osgeo", "")
	if out, err := exec.CommandContext(t.Context(), testenv.Program(t, "python3"), "-c", "import sys"+loadHTTPFS).
		CombinedOutput(); err != nil {
		testenv.Missing(t, "DuckDB's httpfs extension is not installed: %s", out)
	}
	bucket := clouds.New(t, "s3")
	t.Setenv("AWS_DEFAULT_REGION", "us-east-1")
	t.Chdir(t.TempDir())
	orFatal(t, fixtures.WriteParcels("in.shp", 400_000, 1))
	prefix := bucket.URL("parcels")
	written := must(
		convert.Run(t.Context(), convert.From("in.shp"), prefix, convert.Options{MaxFileBytes: 12e6, Release: "v1"}),
	)
	for _, side := range []float64{0.5, 3} {
		w := geo.Box{XMin: -97, YMin: 36, XMax: -97 + side, YMax: 36 + side}
		window := fmt.Sprint(w.XMin, w.YMin, w.XMax, w.YMax)
		bucket.Downloaded.Store(0)
		report := must(inspect.Run(t.Context(), prefix, inspect.Options{BBox: &w}))
		t.Logf(
			"%d files, %d bytes; inspect fetched %d and predicts %+v",
			report.Dataset.Files,
			written.Bytes,
			bucket.Downloaded.Load(),
			*report.Query,
		)
		if bucket.Downloaded.Load() > written.Bytes/50 {
			t.Error("inspect fetched more than footers")
		}
		want := string(testenv.Python(t, "shapely", queryInput, prefix, window))
		for reader, script := range map[string]string{"DuckDB": queryWithDuckDB, "GDAL": queryWithGDAL} {
			bucket.Downloaded.Store(0)
			got := string(testenv.Python(t, "shapely", script, prefix, window))
			ratio := float64(bucket.Downloaded.Load()) / float64(report.Query.Bytes)
			t.Logf("%s fetched %d (%.2fx) for %s", reader, bucket.Downloaded.Load(), ratio, got)
			if got != want || strings.HasPrefix(got, "0 ") || ratio < 0.5 || ratio > 1.5 {
				t.Errorf("%s should have found %s", reader, want)
			}
		}
	}
}
