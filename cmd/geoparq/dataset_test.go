//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/geoparq/geoparq/convert"
	"github.com/geoparq/geoparq/fixtures"
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/inspect"
	"github.com/geoparq/geoparq/internal/testenv"
	"github.com/geoparq/geoparq/validate"
)

func succeed(t *testing.T, args ...string) string {
	t.Helper()
	out, err := geoparq(t, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("geoparq %q: %v\n%s", args, err, out)
	}
	return string(out)
}

func orFatal(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func failedRules(t *testing.T, location string, options validate.Options) (ids []string) {
	t.Helper()
	report, err := validate.Run(t.Context(), location, options)
	orFatal(t, err)
	for _, rule := range report.Rules {
		if rule.Outcome == validate.Failed && rule.Severity == validate.Error {
			ids = append(ids, rule.ID)
		}
	}
	return ids
}

func TestDatasetIsInspectedAndReadBack(t *testing.T) {
	t.Chdir(t.TempDir())
	orFatal(t, fixtures.WritePlaces("old.csv", 500, 2))
	orFatal(t, fixtures.WritePlaces("in.csv", 20_000, 1))
	succeed(t, "convert", "old.csv", "out", "--release", "old")
	succeed(t, "convert", "in.csv", "out", "--max-file-size", "200kB", "--release", "new")
	for _, location := range []string{"out", "out/collection.json", "out/new"} {
		r := must(
			inspect.Run(
				t.Context(),
				location,
				inspect.Options{BBox: new(geo.Everywhere()), Sampling: inspect.SampleAlways},
			),
		)
		d := r.Dataset
		if r.Rows != 20_000 || r.SampledRows != r.Rows || d.Files < 5 || len(d.Problems) > 0 ||
			d.URL != "out/new/data/**/*.parquet" {
			t.Errorf("%s: %v", location, r)
		}
		if d.Pruning[0].Files < 1 || d.Pruning[0].Files > 1.2 || int(d.Query.Files) != d.Files ||
			d.Query.Bytes != d.ManifestBytes+r.Query.Bytes {
			t.Errorf("%s: %v", location, r)
		}
		if failed := failedRules(t, location, validate.Options{}); failed != nil {
			t.Errorf("%s fails %v", location, failed)
		}
		back := must(convert.Run(t.Context(), convert.From(location), "back.parquet", convert.Options{Overwrite: true}))
		if back.Rows != 20_000 {
			t.Errorf("%s was read as %d rows", location, back.Rows)
		}
	}
	if text := succeed(t, "inspect", "out", "--html", "out.html"); !strings.Contains(text, "new, the latest of 2") {
		t.Errorf("it printed %s", text)
	}
}

func TestDamageToADatasetIsReported(t *testing.T) {
	const first = "out/data/part-00000.parquet"
	edit := func(name, from, to string) func() error {
		return func() error {
			return os.WriteFile(name, []byte(strings.ReplaceAll(string(must(os.ReadFile(name))), from, to)), 0o666)
		}
	}
	for name, c := range map[string]struct {
		damage   func() error
		rules    []string
		inspect  string
		readable bool
	}{
		"missing": {func() error { return os.Remove(first) }, []string{"files-exist"}, "it is missing", false},
		"unlisted": {
			func() error { return os.Link(first, "out/data/copy.parquet") },
			[]string{"files-listed"}, "does not list", true,
		},
		"cut": {
			func() error { return os.Truncate(first, 100) },
			[]string{"parquet", "files-match", "checksums"}, "100 bytes", false,
		},
		"rows": {
			edit("out/collection.json", `"table:row_count":`, `"table:row_count":1`),
			[]string{"files-match"}, "rows, and the manifest", true,
		},
		"box": {
			edit("out/collection.json", `"proj:bbox":[-`, `"proj:bbox":[-1`),
			[]string{"files-match"}, "its box", true,
		},
		"a byte": {edit(first, "geoparq version", "Geoparq version"), []string{"checksums"}, "nothing to do", true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			orFatal(t, os.WriteFile("in.csv", []byte("id,lon,lat\n1,-3,50\n2,-4,51\n"), 0o666))
			succeed(t, "convert", "in.csv", "out", "--max-file-size", "1MB")
			orFatal(t, c.damage())
			if failed := failedRules(t, "out", validate.Options{}); !slices.Equal(failed, c.rules) {
				t.Errorf("it fails %v", failed)
			}
			want := slices.DeleteFunc(slices.Clone(c.rules), func(id string) bool { return id == "checksums" })
			if failed := failedRules(t, "out", validate.Options{MetadataOnly: true}); !slices.Equal(failed, want) {
				t.Errorf("its footers fail %v", failed)
			}
			if text := succeed(t, "inspect", "out"); !strings.Contains(text, c.inspect) {
				t.Errorf("inspect printed %s", text)
			}
			back, err := convert.Run(t.Context(), convert.From("out"), "back.parquet", convert.Options{})
			if (err == nil) != c.readable || err == nil && back.Rows != 2 {
				t.Errorf("reading it gave %d rows and %v", back.Rows, err)
			}
		})
	}
}

const readPartitions = `
import json, duckdb, geopandas, pyarrow.dataset as ds, pyarrow.parquet as pq
data = sys.argv[1]
duck = duckdb.execute("SELECT key FROM read_parquet(?) ORDER BY id", [data + "/**/*.parquet"]).fetchall()
hive = ds.HivePartitioning.discover
frame = geopandas.read_parquet(data, partitioning=hive()).sort_values("id")
print(json.dumps({
    "DuckDB": [key for key, in duck],
    "pyarrow.dataset": ds.dataset(data, partitioning="hive").to_table().sort_by("id")["key"].to_pylist(),
    "pyarrow.parquet": pq.read_table(data, partitioning=hive()).sort_by("id")["key"].to_pylist(),
    "GeoPandas": [key if isinstance(key, str) else None for key in frame["key"]],
}))
`

func TestPartitionValuesReadBackExactly(t *testing.T) {
	t.Chdir(t.TempDir())
	var keys []*string
	for _, key := range []string{
		"a/b", "..", ".", "../../up", "k=v", "100%", "%2F", "Zürich 東京", "", "NULL", "null",
		" a b+", `c:\d`, "_x", "*?[", "A", "a",
	} {
		keys = append(keys, &key)
	}
	keys = append(keys, nil)
	writeKeys := `
import json, geopandas, shapely
keys = json.loads(sys.argv[1])
ids = list(range(len(keys)))
geopandas.GeoDataFrame({"id": ids, "key": keys}, geometry=shapely.points(ids, ids), crs=4326).to_parquet("in.parquet")
`
	testenv.Python(t, "geopandas", writeKeys, string(must(json.Marshal(keys))))
	succeed(t, "convert", "in.parquet", "out", "--partition-by", "key", "--verify")
	files := must(filepath.Glob("out/data/key=*/*.parquet"))
	if len(files) != len(keys) || failedRules(t, "out", validate.Options{}) != nil {
		t.Errorf("the files are %q", files)
	}
	succeed(t, "convert", "out", "again", "--partition-by", "key")
	for _, folder := range []string{"out", "again"} {
		var read map[string][]*string
		orFatal(t, json.Unmarshal(testenv.Python(t, "duckdb, geopandas", readPartitions, folder+"/data"), &read))
		for _, reader := range []string{"DuckDB", "pyarrow.dataset", "pyarrow.parquet", "GeoPandas"} {
			if diff := cmp.Diff(keys, read[reader]); diff != "" {
				t.Errorf("%s in %s:\n%s", folder, reader, diff)
			}
		}
	}
}

func TestDataFolderOpensWhole(t *testing.T) {
	const script = `
import geopandas, pyarrow.parquet as pq
frame = geopandas.read_parquet("out/data")
print(pq.read_table("out/data").num_rows, len(frame), frame.crs.to_string(), frame.geometry.notna().sum(), end="")
`
	t.Chdir(t.TempDir())
	orFatal(t, fixtures.WritePlaces("in.csv", 20_000, 1))
	var rows strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&rows, "%d,%d,%d,%d\n", i, i%7, 400_000+i, 200_000+i%100)
	}
	orFatal(t, os.WriteFile("grid.csv", []byte("id,zone,x,y\n"+rows.String()), 0o666))
	for want, args := range map[string][]string{
		"20000 20000 OGC:CRS84 20000": {"in.csv", "out", "--max-file-size", "200kB"},
		"3000 3000 EPSG:27700 3000": {
			"grid.csv", "out", "--partition-by", "zone", "--max-file-size", "20kB", "--crs", "EPSG:27700",
		},
	} {
		succeed(t, append([]string{"convert", "--overwrite"}, args...)...)
		if got := string(testenv.Python(t, "geopandas", script)); got != want {
			t.Errorf("%v was read as %s, not %s", args, got, want)
		}
	}
}

func TestCodesReadBackExactlyFromPartitions(t *testing.T) {
	const script = `
import duckdb, pyarrow.parquet as pq
from osgeo import ogr
source = ogr.Open("PARQUET:out/data")
print(*sorted(pq.read_table("out/data")["fips"].to_pylist()), *sorted(f["fips"] for f in source.GetLayer()), end=" ")
print(*(fips for fips, in duckdb.sql("SELECT fips FROM 'out/data/**/*.parquet' ORDER BY 1").fetchall()), end="")
`
	t.Chdir(t.TempDir())
	orFatal(t, os.WriteFile("in.csv", []byte("fips,lon,lat\n01,1,2\n06,3,4\n"), 0o666))
	succeed(t, "convert", "in.csv", "out", "--partition-by", "fips")
	if got := string(testenv.Python(t, "duckdb, pyarrow, osgeo", script)); got != "01 06 01 06 01 06" {
		t.Errorf("got %s", got)
	}
}
