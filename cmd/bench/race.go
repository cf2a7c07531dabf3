package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/geoparq/geoparq/cmd/bench/critical"
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/inspect"
)

// outcome holds everything measured for one job.
type outcome struct {
	job     job
	rows    int
	results []result
	// baseline is the outcome of the job's baseline, if that ran.
	baseline *outcome
	// path is geoparq's critical path, if that was traced.
	path *critical.Path
}

type result struct {
	tool        tool
	path        string
	times, cpu  []time.Duration
	memory      []int64   // peak resident bytes
	traffic     []traffic // if the task has a server
	scanSeconds float64   // 0 if not measured
	quality
	matched *quality // of a peer's file at geoparq's row-group size, or nil
}

// track runs jobs, and remembers what it need not do twice.
type track struct {
	settings
	tools   []tool
	canScan bool
	results map[string]result    // by command line, less the output
	windows map[string][]geo.Box // by dataset and size
}

func newTrack(ctx context.Context, s settings, tools []tool) *track {
	_, err := tool{probes: [][]string{python("import duckdb")}}.probe(ctx)
	return &track{s, tools, err == nil, map[string]result{}, map[string][]geo.Box{}}
}

func (k *track) race(ctx context.Context, j job) (outcome, error) {
	o := outcome{job: j, rows: j.data.count(k.settings)}
	entrants := slices.DeleteFunc(slices.Clone(k.tools), func(t tool) bool { return !t.takes(k.settings, j) })
	if len(entrants) == 0 {
		return o, nil
	}
	if err := os.MkdirAll(filepath.Join(k.dir, "out"), 0o777); err != nil {
		return o, err
	}
	in, release, err := j.open(ctx, k.settings)
	if err != nil {
		return o, err
	}
	defer release()
	work := task{job: j, in: in}
	key := func(t tool) string { return strings.Join(t.command(work), "\x00") }
	for _, t := range entrants {
		r, done := k.results[key(t)]
		if !done {
			r = result{tool: t, path: k.output(j, t.name)}
		}
		o.results = append(o.results, r)
	}
	if err := k.takeTurns(ctx, work, o.results); err != nil {
		return o, err
	}
	if err := k.judge(ctx, work, &o); err != nil {
		return o, err
	}
	for _, r := range o.results {
		k.results[key(r.tool)] = r
	}
	if k.critical && o.of(geoparq) != nil {
		o.path, err = k.criticalPath(ctx, work)
	}
	return o, err
}

func (k *track) output(j job, name string) string {
	return filepath.Join(k.dir, "out", j.name+"-"+name+".parquet")
}

// takeTurns gives each tool the runs that it lacks, in rounds, so that a slow spell of the machine falls on all alike.
func (k *track) takeTurns(ctx context.Context, work task, results []result) error {
	forgetOwnPeak()
	for range max(k.runs, k.peerRuns) {
		for i := range results {
			r, runs := &results[i], k.runsOf(results[i].tool)
			if len(r.times) == runs {
				continue
			}
			if err := r.run(ctx, work); err != nil {
				return err
			}
			took := r.times[len(r.times)-1].Seconds()
			log.Printf("%s, run %d of %d: %s took %.2f s", work.name, len(r.times), runs, r.tool.name, took)
		}
	}
	return nil
}

// run times a whole process, start-up included.
func (r *result) run(ctx context.Context, work task) error {
	work.out = r.path
	for _, path := range filesOf(work.out) {
		if err := os.RemoveAll(path); err != nil {
			return err
		}
	}
	command := r.tool.command(work)
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	start := time.Now()
	output, err := cmd.CombinedOutput()
	if err != nil {
		return fmt.Errorf("%s: %w\n%s", r.tool.name, err, output)
	}
	r.times = append(r.times, time.Since(start))
	r.cpu = append(r.cpu, cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
	r.memory = append(r.memory, peakMemory(cmd.ProcessState))
	if work.server != nil {
		r.traffic = append(r.traffic, work.server.take())
	}
	return nil
}

// judge measures the files that the tools wrote.
func (k *track) judge(ctx context.Context, work task, o *outcome) error {
	windows, err := k.windowsFor(ctx, o)
	if err != nil {
		return err
	}
	var scanned []*result
	for i := range o.results {
		r := &o.results[i]
		if r.tool.writesNothing {
			continue
		}
		if r.quality, err = assess(ctx, r.path, o.rows, windows); err != nil {
			return err
		}
		if work.checkIDs {
			if err := checkIDs(r.path, o.rows); err != nil {
				return err
			}
		}
		if slices.Contains([]string{geoparq, geoparqBest, gdal}, r.tool.name) {
			scanned = append(scanned, r)
		}
	}
	if k.canScan && o.of(gdal) != nil && len(scanned) > 1 {
		if err := timeScans(ctx, scanned); err != nil {
			return err
		}
	}
	return k.matchGroups(ctx, work, o, windows)
}

// windowsFor returns the job's queries.
// For the user's own file they, and the count of rows, come from the first output.
func (k *track) windowsFor(ctx context.Context, o *outcome) (windows []geo.Box, err error) {
	if o.job.file != "" {
		o.rows, windows, err = windowsIn(ctx, o.results[0].path, k.seed)
		return windows, err
	}
	drawn := min(o.rows, mostDrawn)
	if o.job.where != "" { // every tool must keep as many rows as the first
		layout, err := inspect.ReadLayout(ctx, o.results[0].path)
		if err != nil {
			return nil, err
		}
		o.rows = int(layout.Rows())
	}
	key := fmt.Sprint(o.job.data.name, drawn)
	if k.windows[key] == nil {
		k.windows[key] = streetWindows(o.job.data.shapes(drawn, k.seed), drawn, k.seed)
	}
	if o.job.toCRS == webMercator {
		return inWebMercator(k.windows[key]), nil
	}
	return k.windows[key], nil
}

// of returns a tool's result, or nil if it did not run.
func (o outcome) of(name string) *result {
	for i, r := range o.results {
		if r.tool.name == name {
			return &o.results[i]
		}
	}
	return nil
}

func (r result) seconds() float64 { return median(r.times).Seconds() }

// busyCores is CPU time over wall time.
func (r result) busyCores() float64 { return median(r.cpu).Seconds() / r.seconds() }

func median[T ~int64](values []T) T {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
