package main

import (
	"encoding/xml"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/geoparq/geoparq/fixtures"
	"github.com/geoparq/geoparq/internal/testenv"
	"github.com/geoparq/geoparq/internal/testenv/postgres"
)

// TestMain lets the test binary stand in for this program as the tool library.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == library {
		main()
		return
	}
	m.Run()
}

func wantAll(t *testing.T, got string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
}

func TestReportComparesWithTheBestPeer(t *testing.T) {
	measured := func(tl tool, size int64, fetched, scan float64, seconds ...time.Duration) result {
		for i := range seconds {
			seconds[i] *= time.Second
		}
		return result{tool: tl, times: seconds, cpu: []time.Duration{3 * time.Second}, memory: []int64{5e8},
			scanSeconds: scan,
			quality:     quality{size: size, groups: 10, touched: 1.25, fetched: fetched, paged: fetched / 8}}
	}
	o := outcome{
		job: job{name: "places"}, rows: 2000,
		baseline: &outcome{job: job{name: "few"}, rows: 500,
			results: []result{measured(tool{name: geoparq}, 1, 4e6, 0, 1)}},
		results: []result{
			measured(tool{name: geoparq, ours: true}, 80e6, 2e6, 1.2, 9, 1, 2),
			measured(tool{name: geoparqBest, ours: true}, 60e6, 1e6, 1, 3),
			measured(tool{name: gdal}, 100e6, 24e6, 1, 30),
			measured(tool{name: geopandas}, 120e6, 30e6, 0, 8, 12),
			measured(tool{name: "duckdb", floor: true}, 70e6, 40e6, 0, 1),
		},
	}
	o.of(geopandas).matched = &quality{groups: 10, touched: 2.5, fetched: 6e6}
	o.of(gdal).matched = &quality{groups: 12, touched: 2, fetched: 5e6}
	wantAll(t, section(o), "places, 2,000 rows", "| duckdb (floor) |", "speed over the fastest peer 5.00x (geopandas)",
		"| geoparq | 2.00 s | 1.50 | 500 MB | 80.0 MB | 10 | 1.25 | 2.00 MB | – | 1.20 s | 0.250 MB |",
		"| 30.00 MB | 6.00 MB |")
	wantAll(t, summary([]outcome{o}),
		"| places | 5.00x (geopandas) | 15.00x | 0.50x (duckdb) | 12.00x (gdal) | 2.50x (gdal) | 0.80 | 1.20 | 1.50 |",
		"| places | few | 1000.00 and 2000.00 µs | 0.50 | 0.50 |",
		"| places | 10 and 10 | 1.25 and 2.50 | 2.00 MB and 6.00 MB | 2.00x | 3.00x |")
}

func TestLibraryRunsJobsAndAFileOfOnesOwn(t *testing.T) {
	dir := t.TempDir()
	s := settings{dir: dir, tools: library, jobs: "roads,mixed,coasts,narrow,wide,wide-parquet,parcels-50m," +
		"tessellation,parcels-sorted,parcels-partitioned,parcels-parts,places-gzip",
		scale: 0.0005, runs: 1, input: filepath.Join(dir, "own.shp")}
	if err := fixtures.WriteRoads(s.input, 70, 1); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := run(t.Context(), s, &out); err != nil {
		t.Fatal(err)
	}
	wantAll(t, out.String(), "parcels-parquet, 1,000 rows", "parcels-50m, 25,000 rows", "Every id",
		"wide-parquet, 100 rows", "own.shp, 70 rows")
	chart, err := os.ReadFile(filepath.Join(dir, "chart.svg"))
	if err := errors.Join(err, xml.Unmarshal(chart, new(struct{}))); err != nil {
		t.Fatal(err)
	}
	wantAll(t, string(chart), "250 roads from a shapefile")
}

func TestWrongIDsAreFound(t *testing.T) {
	type row struct {
		ID int64 `parquet:"id"`
	}
	path := filepath.Join(t.TempDir(), "ids.parquet")
	for _, rows := range [][]row{{{1}, {1}, {3}}, {{1}, {2}}, {{1}, {2}, {4}}} {
		if err := parquet.WriteFile(path, rows); err != nil {
			t.Fatal(err)
		}
		if checkIDs(path, 3) == nil {
			t.Errorf("%v passed", rows)
		}
	}
}

func TestWindowsAreSeededAndStreetSized(t *testing.T) {
	const rows = 3 * windowCount
	shapes := jobs()[0].data.shapes(rows, 1)
	windows := streetWindows(shapes, rows, 1)
	if len(windows) != windowCount || !slices.Equal(windows, streetWindows(shapes, rows, 1)) {
		t.Fatalf("got %d windows, or others the second time", len(windows))
	}
	if metres := (windows[0].YMax - windows[0].YMin) * 111_000; metres < 490 || metres > 510 {
		t.Errorf("a window is %.0f m high", metres)
	}
}

func TestFailedGenerationIsNotCached(t *testing.T) {
	dir := t.TempDir()
	err := publish(filepath.Join(dir, "half.csv"), func(draft string) error {
		return errors.Join(os.WriteFile(draft, []byte("a,b"), 0o666), io.ErrShortWrite)
	})
	if left, _ := os.ReadDir(dir); !errors.Is(err, io.ErrShortWrite) || len(left) > 0 {
		t.Errorf("got %v, and %v is left", err, left)
	}
}

func TestUnknownJobListsTheKnownOnes(t *testing.T) {
	err := run(t.Context(), settings{jobs: "parcel"}, io.Discard)
	if err == nil || !strings.Contains(err.Error(), "parcels, roads") {
		t.Errorf("got %v", err)
	}
}

func TestPeersDoTheJob(t *testing.T) {
	for _, peer := range tools("") {
		if peer.ours {
			continue
		}
		t.Run(peer.name, func(t *testing.T) {
			if _, err := peer.probe(t.Context()); err != nil {
				testenv.Missing(t, "%s is not installed: %v", peer.name, err)
			}
			var out strings.Builder
			if err := run(t.Context(), settings{dir: t.TempDir(), tools: peer.name, scale: 0.0005, runs: 1},
				&out); err != nil {
				t.Fatal(err)
			}
			heading := "places, 1,000 rows"
			if peer.writesNothing {
				if _, err := postgres.Binaries(); err != nil {
					testenv.Missing(t, "%v", err)
				}
				heading = "parcels-postgis, 1,000 rows"
			}
			wantAll(t, out.String(), heading, "| "+peer.label()+" |")
			if !peer.writesNothing {
				wantAll(t, out.String(), "places-gzip, 250 rows")
			}
			if !peer.floor || peer.name == duckDB {
				wantAll(t, out.String(), "export-geojson, 1,000 rows", "export-csv, 250 rows")
			}
			if !peer.floor {
				wantAll(t, out.String(), "street-http, 1,000 rows", "export-gpkg, 1,000 rows", "export-shp, 250 rows",
					"parcels-partitioned, 250 rows", "parcels-parts, 250 rows")
			}
		})
	}
}
