// Command bench runs geoparq beside each peer found on PATH, on generated
// inputs, and prints the results as Markdown, each job's as soon as it is done.
//
// A new benchmark row is one entry in [jobs], and a new peer one entry in [tools].
// A job that is no plain conversion is a [contest], in a file of its own.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/geoparq/geoparq/fixtures"
	"github.com/geoparq/geoparq/internal/testenv/postgres"
)

const sampleRows = 100_000

type settings struct {
	geoparq, dir, jobs, tools, sample, input, chart string
	seed                                            uint64
	scale                                           float64
	critical                                        bool
	runs, peerRuns                                  int
}

func (s settings) scaled(rows int) int {
	return max(1, int(math.Round(float64(rows)*s.scale)))
}

func (s settings) runsOf(t tool) int {
	if t.ours {
		return s.runs
	}
	return cmp.Or(s.peerRuns, s.runs)
}

func main() {
	log.SetFlags(0)
	if len(os.Args) > 1 && os.Args[1] == library {
		if err := traced(func() error { return convertWithLibrary(os.Args[2:]) }); err != nil {
			log.Fatal(err)
		}
		return
	}
	if len(os.Args) > 1 && os.Args[1] == stepVerb {
		if err := meterStep(); err != nil {
			log.Fatal(err)
		}
		return
	}
	var s settings
	flag.StringVar(&s.geoparq, "geoparq", filepath.Join("bin", "geoparq"), "`path` of the geoparq binary")
	flag.StringVar(&s.dir, "dir", ".bench",
		"`folder` that keeps generated inputs and outputs; delete it when a generator changes")
	flag.Uint64Var(&s.seed, "seed", 1, "seed of the inputs and of the query windows")
	flag.Float64Var(&s.scale, "scale", 1, "multiplies the number of rows")
	flag.IntVar(&s.runs, "runs", 3, "runs of each tool, of which the median is shown")
	flag.IntVar(&s.peerRuns, "peer-runs", 0, "runs of each peer (default as -runs)")
	flag.StringVar(&s.jobs, "jobs", "",
		"comma-separated `names` of the jobs to run (default all but places-20m, parcels-50m and parcels-spark)")
	flag.StringVar(&s.tools, "tools", "", "comma-separated `names` of the tools to run "+
		"(default all that are installed, but library, and geoparq-best only on the core jobs)")
	flag.StringVar(&s.input, "input", "",
		"`path` of a file of your own, in longitude and latitude, to run in place of the default jobs")
	flag.StringVar(&s.chart, "chart", "", "`path` of the SVG chart of the headline jobs (default chart.svg in -dir)")
	flag.StringVar(&s.sample, "sample", "", "only write a small parcels shapefile to this `path`")
	flag.BoolVar(&s.critical, "critical", true, "also trace geoparq on each conversion, and print its critical path")
	flag.Parse()
	if flag.NArg() > 0 || s.runs < 1 || s.peerRuns < 0 || !(s.scale > 0) {
		log.Print("bench: takes only flags, and -runs, -peer-runs and -scale must be above zero")
		flag.Usage()
		os.Exit(2)
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, s, os.Stdout)
	stop()
	if err != nil {
		log.Fatal("bench: ", err)
	}
}

func run(ctx context.Context, s settings, out io.Writer) error {
	if s.sample != "" {
		return writeSample(s)
	}
	chosenJobs, err := chooseJobs(s)
	if err != nil {
		return err
	}
	chosenTools, err := installedTools(ctx, s)
	if err != nil {
		return err
	}
	if _, err := io.WriteString(out, preamble(s, chosenTools)); err != nil {
		return err
	}
	// One failed job does not cost the results of the others, and neither does a run that is cut short.
	track := newTrack(ctx, s, chosenTools)
	var outcomes []outcome
	var failures error
	for _, j := range chosenJobs {
		var o outcome
		var text string
		if j.contest != nil {
			o, text, err = track.hold(ctx, j)
		} else {
			o, err = track.race(ctx, j)
		}
		missing := errors.Is(err, postgres.ErrMissing) || errors.Is(err, exec.ErrNotFound)
		switch {
		case missing && s.jobs == "":
			log.Printf("skipping %s: %v", j.name, err)
		case err != nil:
			log.Printf("%s failed: %v", j.name, err)
			failures = errors.Join(failures, fmt.Errorf("%s: %w", j.name, err))
		case j.contest != nil:
			outcomes = append(outcomes, o)
			_, err := io.WriteString(out, text)
			failures = errors.Join(failures, err)
		case len(o.results) > 0:
			isBaseline := func(earlier outcome) bool { return earlier.job.name == j.baseline }
			if i := slices.IndexFunc(outcomes, isBaseline); i >= 0 {
				o.baseline = &outcomes[i]
			}
			outcomes = append(outcomes, o)
			_, err := io.WriteString(out, section(o))
			chart := cmp.Or(s.chart, filepath.Join(s.dir, "chart.svg"))
			failures = errors.Join(failures, err, writeChart(chart, outcomes))
		}
		if ctx.Err() != nil {
			break
		}
	}
	_, err = io.WriteString(out, summary(outcomes))
	return errors.Join(failures, err)
}

// chooseJobs returns the jobs that the flags ask for,
// and for geoparq alone any other that one of them is compared with.
func chooseJobs(s settings) ([]job, error) {
	var asked []job
	if s.input == "" || s.jobs != "" {
		var err error
		asked, err = choose("-jobs", s.jobs, jobs(), func(j job) (string, bool) { return j.name, j.byName })
		if err != nil {
			return nil, err
		}
	}
	var chosen []job
	for _, j := range jobs() {
		if slices.ContainsFunc(asked, func(a job) bool { return a.name == j.name }) {
			chosen = append(chosen, j)
		} else if slices.ContainsFunc(asked, func(a job) bool { return a.baseline == j.name }) {
			j.alone, j.core, j.charted = true, false, false
			chosen = append(chosen, j)
		}
	}
	if s.input == "" {
		return chosen, nil
	}
	own, err := jobFor(s.input)
	return append(chosen, own), err
}

func writeSample(s settings) error {
	if filepath.Ext(s.sample) != ".shp" {
		return fmt.Errorf("-sample: %q does not end in .shp", s.sample)
	}
	if err := os.MkdirAll(filepath.Dir(s.sample), 0o777); err != nil {
		return err
	}
	return fixtures.WriteParcels(s.sample, s.scaled(sampleRows), s.seed)
}

// choose keeps the entries that a comma-separated filter names,
// or when it is empty all that need not be asked for by name.
func choose[T any](flagName, filter string, entries []T, describe func(T) (name string, byName bool)) ([]T, error) {
	if filter == "" {
		return slices.DeleteFunc(entries, func(e T) bool { _, byName := describe(e); return byName }), nil
	}
	nameOf := func(e T) string { name, _ := describe(e); return name }
	var known []string
	for _, e := range entries {
		known = append(known, nameOf(e))
	}
	wanted := strings.Split(filter, ",")
	for _, name := range wanted {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("%s: %q is not one of %s", flagName, name, strings.Join(known, ", "))
		}
	}
	return slices.DeleteFunc(entries, func(e T) bool { return !slices.Contains(wanted, nameOf(e)) }), nil
}
