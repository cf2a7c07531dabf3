package main

import (
	"context"
	_ "embed"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/twpayne/go-geom"

	"github.com/geoparq/geoparq/geo"
)

//go:embed peers/window_with_pyarrow.py
var pyarrowWindowScript string

// streetCount is how many windows are read at scale 1, so that no figure hangs on the luck of one.
const streetCount = 5

// streetContest reads street windows from geoparq's own file on a distant server.
func streetContest() *contest {
	return &contest{entrants: streetEntrants, run: runStreets, compared: everyEntrant}
}

func streetEntrants(s settings) []entrant {
	return []entrant{
		{geoparq, geoparq, ".geojson", func(t task) []string {
			return []string{s.geoparq, "extract", t.in, t.out, "--bbox=" + strings.Join(corners(t.window), ",")}
		}},
		{gdal, gdal, ".geojson", func(t task) []string {
			return slices.Concat([]string{"ogr2ogr", t.out}, gdalOverHTTP(t.in), []string{"-spat"}, corners(t.window))
		}},
		{"pyarrow", geopandas, ".parquet", func(t task) []string {
			return append(python(pyarrowWindowScript, t.in, t.out), corners(t.window)...)
		}},
	}
}

func corners(b geo.Box) (numbers []string) {
	for _, v := range []float64{b.XMin, b.YMin, b.XMax, b.YMax} {
		numbers = append(numbers, strconv.FormatFloat(v, 'f', -1, 64))
	}
	return numbers
}

func runStreets(ctx context.Context, k *track, work task, results []result) (string, error) {
	sorted, err := k.asGeoParquet(ctx, work.job, work.in, "input")
	if err != nil {
		return "", err
	}
	work.server = serveSlowly(sorted)
	defer work.server.Close()
	work.in = work.server.location()
	rows := work.data.count(k.settings)
	unrun := slices.Clone(results)
	for _, s := range chooseStreets(work.data.shapes(rows, k.seed), rows, k.scaled(streetCount), k.seed) {
		work.window = s.window
		heat := slices.Clone(unrun)
		if err := k.takeTurns(ctx, work, heat); err != nil {
			return "", err
		}
		for i := range heat {
			path, err := k.readBack(ctx, work.job, &heat[i])
			if err == nil {
				err = s.check(path)
			}
			if err != nil {
				return "", fmt.Errorf("%s in the window %v: %w", heat[i].tool.name, s.window, err)
			}
			results[i].times = append(results[i].times, heat[i].times...)
			results[i].cpu = append(results[i].cpu, heat[i].cpu...)
			results[i].traffic = append(results[i].traffic, heat[i].traffic...)
		}
	}
	return streetSection(k.heading(work.job), results), nil
}

func streetSection(heading string, results []result) string {
	span := func(r result) float64 {
		return medianTraffic(r, func(t traffic) time.Duration { return t.span }).Seconds()
	}
	var rows [][]string
	for _, r := range results {
		rows = append(rows, append([]string{r.tool.name, seconds(r.seconds()), seconds(span(r))}, trafficCells(r)...))
	}
	header := append([]string{"tool", "time", "first request to last answer"}, trafficHeader()...)
	return table(heading, rows, header...) + "\n" +
		fmt.Sprintf("- Each request and each new connection waits %v. Every window gave the right rows.\n", latency) +
		overFastestPeer("Speed over the fastest peer", results, result.seconds) +
		overFastestPeer("From the first request to the last answer", results, span)
}

// street is a window, with the rows that a look at every one finds for it.
// Tools may differ on a row whose box alone meets the window.
type street struct {
	window geo.Box
	// isNeeded has the id of each row that may be returned, and holds for those with a vertex in the window.
	isNeeded map[int64]bool
}

func chooseStreets(shapes iter.Seq[geom.T], rows, count int, seed uint64) (streets []street) {
	windows := streetWindows(shapes, rows, seed)
	for i := range count {
		streets = append(streets, street{windows[i*len(windows)/count], map[int64]bool{}})
	}
	var id int64
	for shape := range shapes {
		id++
		const slack = 2e-5 // degrees, by which a box of floats may be wider
		b := shape.Bounds()
		box := geo.Box{XMin: b.Min(0) - slack, YMin: b.Min(1) - slack, XMax: b.Max(0) + slack, YMax: b.Max(1) + slack}
		for _, s := range streets {
			if box.Intersects(s.window) {
				s.isNeeded[id] = hasVertexIn(shape, s.window)
			}
		}
	}
	return streets
}

func hasVertexIn(shape geom.T, window geo.Box) bool {
	for v := range slices.Chunk(shape.FlatCoords(), shape.Stride()) {
		if window.Contains(geo.Box{XMin: v[0], YMin: v[1], XMax: v[0], YMax: v[1]}) {
			return true
		}
	}
	return false
}

func (s street) check(path string) error {
	returned := map[int64]bool{}
	err := eachValue(path, "id", func(v parquet.Value) error {
		id := v.Int64()
		if _, isNear := s.isNeeded[id]; !isNear || returned[id] {
			return fmt.Errorf("id %d is repeated or lies outside", id)
		}
		returned[id] = true
		return nil
	})
	for id, isNeeded := range s.isNeeded {
		if err == nil && isNeeded && !returned[id] {
			return fmt.Errorf("id %d is missing", id)
		}
	}
	return err
}
