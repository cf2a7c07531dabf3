package main

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
)

var (
	//go:embed peers/export_with_pyogrio.py
	pyogrioExportScript string
	//go:embed peers/export_with_duckdb.py
	duckdbExportScript string
)

// exportContest writes all of geoparq's own file in another format.
func exportContest(to format) *contest {
	entrants := func(s settings) []entrant { return exportEntrants(s, to) }
	return &contest{entrants: entrants, run: runExport, compared: everyEntrant}
}

func exportEntrants(s settings, to format) []entrant {
	extension := "." + string(to)
	entrants := []entrant{
		{geoparq, geoparq, extension, func(t task) []string {
			return []string{s.geoparq, "extract", t.in, t.out, "--memory", fmt.Sprintf("%dMiB", t.memoryMiB)}
		}},
		{gdal, gdal, extension, func(t task) []string {
			command := []string{"ogr2ogr", t.out, t.in, "-gt", "unlimited",
				"--config", "GDAL_NUM_THREADS=ALL_CPUS", "--config", "OGR_SQLITE_SYNCHRONOUS=OFF"}
			switch to {
			case csvWKT:
				return append(command, "-lco", "GEOMETRY=AS_WKT")
			case shapefile: // whose layer is named as its file
				return append(command, "-lco", "ENCODING=UTF-8")
			default:
				return append(command, "-nln", "rows")
			}
		}},
		{"pyogrio", geopandas, extension, func(t task) []string { return python(pyogrioExportScript, t.in, t.out) }},
	}
	if to != geoJSON && to != csvWKT { // DuckDB's spatial extension would write the others through GDAL
		return entrants
	}
	return append(entrants,
		entrant{duckDB, duckDB, extension, func(t task) []string { return python(duckdbExportScript, t.in, t.out) }})
}

func runExport(ctx context.Context, k *track, work task, results []result) (_ string, err error) {
	if work.in, err = k.asGeoParquet(ctx, work.job, work.in, "input"); err != nil {
		return "", err
	}
	if err := k.takeTurns(ctx, work, results); err != nil {
		return "", err
	}
	if err := k.checkWhole(ctx, work.job, results); err != nil {
		return "", err
	}
	var rows [][]string
	for i := range results {
		r := &results[i]
		r.size = sizeOf(filesOf(r.path)...)
		rows = append(rows, []string{r.tool.name, seconds(r.seconds()), fmt.Sprintf("%.2f", r.busyCores()),
			megabytes(float64(median(r.memory)), 0), megabytes(float64(r.size), 1)})
	}
	text := table(k.heading(work.job), rows, "tool", "time", "busy cores", "peak memory", "file size") + "\n" +
		"- Every id is present once.\n" + overFastestPeer("Speed over the fastest peer", results, result.seconds)
	if ours := results[0]; ours.tool.ours {
		text += fmt.Sprintf("- geoparq's highest peak is %.0f%% of its --memory %dMiB. The peers have no bound.\n",
			100*float64(slices.Max(ours.memory))/float64(work.memoryMiB<<20), work.memoryMiB)
	}
	return text, nil
}
