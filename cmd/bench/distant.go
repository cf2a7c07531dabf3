package main

import (
	"context"
	"fmt"
	"slices"
)

const overHTTP = "-http"

// distantContest converts one Parquet file from the disk and from a distant server.
func distantContest() *contest {
	return &contest{entrants: distantEntrants, run: runDistant, compared: distantResults}
}

// distantEntrants come in pairs, the local one first.
func distantEntrants(s settings) []entrant {
	ours := geoparqCommand(s.geoparq)
	return []entrant{
		{geoparq, geoparq, ".parquet", ours},
		{geoparq + overHTTP, geoparq, ".parquet", func(t task) []string {
			t.in = t.server.location()
			return ours(t)
		}},
		{gdal, gdal, ".parquet", gdalCommand},
		{gdal + overHTTP, gdal, ".parquet", func(t task) []string {
			source := gdalOverHTTP(t.server.location())
			t.in = source[0]
			return append(gdalCommand(t), source[1:]...)
		}},
	}
}

func runDistant(ctx context.Context, k *track, work task, results []result) (string, error) {
	work.server = serveSlowly(work.in)
	defer work.server.Close()
	if err := k.takeTurns(ctx, work, results); err != nil {
		return "", err
	}
	if err := k.checkWhole(ctx, work.job, results); err != nil {
		return "", err
	}
	var rows [][]string
	for pair := range slices.Chunk(results, 2) {
		local, remote := pair[0], pair[1]
		rows = append(rows, append([]string{
			local.tool.name, seconds(local.seconds()), seconds(remote.seconds()),
			fmt.Sprintf("%.2f", remote.seconds()/local.seconds()), megabytes(float64(median(remote.memory)), 0),
		}, trafficCells(remote)...))
	}
	header := append([]string{"tool", "from disk", "over HTTP", "ratio", "peak memory over HTTP"}, trafficHeader()...)
	return table(k.heading(work.job), rows, header...) + "\n" +
		fmt.Sprintf("- Each request and each new connection waits %v. Every id is present once.\n", latency) +
		overFastestPeer("Speed over the fastest peer, over HTTP", distantResults(results), result.seconds), nil
}

// distantResults returns the second of each pair, under its tool's plain name.
func distantResults(results []result) (distant []result) {
	for pair := range slices.Chunk(results, 2) {
		remote := pair[1]
		remote.tool.name = pair[0].tool.name
		distant = append(distant, remote)
	}
	return distant
}
