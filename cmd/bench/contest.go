package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/parquet-go/parquet-go"

	"github.com/geoparq/geoparq/convert"
	"github.com/geoparq/geoparq/inspect"
)

// contest is a job that is not judged by the GeoParquet that it leaves, and so has a table of its own.
type contest struct {
	entrants func(s settings) []entrant
	// run has the entrants do the job, and checks their rows. It returns the job's section of the report.
	run func(ctx context.Context, k *track, work task, results []result) (string, error)
	// compared picks the results that the summary sets side by side. Without it, the job is not in the summary.
	compared func(results []result) []result
}

func everyEntrant(results []result) []result { return results }

// entrant is one way to do a contest's job.
type entrant struct {
	name string
	// needs names the entry in [tools] that installs it, and by which -tools chooses it.
	needs     string
	extension string // of its output
	command   func(task) []string
}

// hold runs a contest among those of its entrants that are installed. Without any it returns no text.
func (k *track) hold(ctx context.Context, j job) (o outcome, text string, err error) {
	var results []result
	for _, e := range j.contest.entrants(k.settings) {
		if slices.ContainsFunc(k.tools, func(t tool) bool { return t.name == e.needs }) {
			results = append(results, result{
				tool: tool{name: e.name, ours: e.needs == geoparq, command: e.command},
				path: filepath.Join(k.dir, "out", j.name+"-"+e.name+e.extension),
			})
		}
	}
	if len(results) == 0 {
		return o, "", nil
	}
	if err := os.MkdirAll(filepath.Join(k.dir, "out"), 0o777); err != nil {
		return o, "", err
	}
	in, err := j.input(k.settings)
	if err != nil {
		return o, "", err
	}
	o = outcome{job: j, rows: j.data.count(k.settings)}
	text, err = j.contest.run(ctx, k, task{job: j, in: in}, results)
	if err == nil && j.contest.compared != nil {
		o.results = j.contest.compared(results)
	}
	return o, text, err
}

// asGeoParquet converts a file with the defaults. It is never kept from an earlier run, whose layout may differ.
func (k *track) asGeoParquet(ctx context.Context, j job, path, name string) (string, error) {
	converted := k.output(j, name)
	_, err := convert.Run(ctx, convert.From(path), converted, convert.Options{Overwrite: true})
	return converted, err
}

// readBack returns a tool's output as Parquet, having seen that every row has a geometry.
func (k *track) readBack(ctx context.Context, j job, r *result) (path string, err error) {
	if path = r.path; filepath.Ext(path) != ".parquet" {
		if path, err = k.asGeoParquet(ctx, j, path, "read-back"); err != nil {
			return "", err
		}
	}
	file, err := inspect.Run(ctx, path, inspect.Options{})
	if err != nil {
		return "", err
	}
	return path, eachValue(path, file.Geometry, func(v parquet.Value) error {
		if v.IsNull() {
			return fmt.Errorf("%s has a row without a geometry", r.path)
		}
		return nil
	})
}

// checkWhole requires each output to hold every row once.
func (k *track) checkWhole(ctx context.Context, j job, results []result) error {
	for i := range results {
		path, err := k.readBack(ctx, j, &results[i])
		if err == nil {
			err = checkIDs(path, j.data.count(k.settings))
		}
		if err != nil {
			return fmt.Errorf("%s: %w", results[i].tool.name, err)
		}
	}
	return nil
}

func (k *track) heading(j job) string {
	return j.name + ", " + humanize.Comma(int64(j.data.count(k.settings))) + " rows"
}

// overFastestPeer returns a line that compares geoparq, which comes first, with the peer of the lowest cost.
func overFastestPeer(what string, results []result, cost func(result) float64) string {
	peers := slices.DeleteFunc(slices.Clone(results), func(r result) bool { return r.tool.ours })
	if len(peers) == 0 || !results[0].tool.ours {
		return ""
	}
	best := slices.MinFunc(peers, func(a, b result) int { return cmp.Compare(cost(a), cost(b)) })
	return fmt.Sprintf("- %s: %.2fx (%s).\n", what, cost(best)/cost(results[0]), best.tool.name)
}

// medianTraffic returns the median of one figure over a tool's runs.
func medianTraffic[T ~int64](r result, figure func(traffic) T) T {
	var values []T
	for _, t := range r.traffic {
		values = append(values, figure(t))
	}
	return median(values)
}

func trafficHeader() []string {
	return []string{"requests", "connections", "most round trips in sequence"}
}

func trafficCells(r result) []string {
	longest := slices.MaxFunc(r.traffic, func(a, b traffic) int { return cmp.Compare(a.roundTrips, b.roundTrips) })
	return []string{
		humanize.Comma(medianTraffic(r, func(t traffic) int64 { return t.requests })),
		humanize.Comma(medianTraffic(r, func(t traffic) int64 { return t.connections })),
		humanize.Comma(longest.roundTrips),
	}
}

// gdalOverHTTP returns the arguments with which GDAL reads a URL without looking for other files beside it.
func gdalOverHTTP(url string) []string {
	return []string{
		"/vsicurl/" + url,
		"--config", "GDAL_DISABLE_READDIR_ON_OPEN=EMPTY_DIR",
		"--config", "CPL_VSIL_CURL_ALLOWED_EXTENSIONS=.parquet",
		"--config", "CPL_VSIL_CURL_CHUNK_SIZE=1048576", // which takes in the footer with one request
		"--config", "GDAL_NUM_THREADS=ALL_CPUS",
	}
}
