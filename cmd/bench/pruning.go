package main

import (
	"context"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"

	"github.com/twpayne/go-geom"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/inspect"
)

const (
	streetMetres = 500
	windowCount  = 2000
	// mostDrawn spares generating a huge input twice: its windows come from a smaller draw on the same towns.
	mostDrawn = 2_000_000
)

// quality describes an output file. What is touched and fetched is the mean over the street windows.
type quality struct {
	size             int64
	groups           int
	touched, fetched float64
	// paged is what a reader with the page index fetches beyond the footer, or 0 if there is none.
	paged float64
}

// streetWindows centres square windows on a sample of the features, because people query where the data is.
func streetWindows(shapes iter.Seq[geom.T], rows int, seed uint64) []geo.Box {
	const halfHeight = streetMetres / 2 / 111_320.0 // degrees
	r := rand.New(rand.NewPCG(seed, windowCount))
	var windows []geo.Box
	unseen := rows
	for shape := range shapes {
		// Knuth's selection sampling: every feature is equally likely, in one pass.
		if r.IntN(unseen) < windowCount-len(windows) {
			b := shape.Bounds()
			x, y := (b.Min(0)+b.Max(0))/2, (b.Min(1)+b.Max(1))/2
			halfWidth := halfHeight / math.Cos(y*math.Pi/180)
			windows = append(windows,
				geo.Box{XMin: x - halfWidth, YMin: y - halfHeight, XMax: x + halfWidth, YMax: y + halfHeight})
		}
		unseen--
	}
	return windows
}

func inWebMercator(windows []geo.Box) (projected []geo.Box) {
	const radius, toRadians = 6378137, math.Pi / 180
	x := func(longitude float64) float64 { return radius * longitude * toRadians }
	y := func(latitude float64) float64 { return radius * math.Atanh(math.Sin(latitude*toRadians)) }
	for _, w := range windows {
		projected = append(projected, geo.Box{XMin: x(w.XMin), YMin: y(w.YMin), XMax: x(w.XMax), YMax: y(w.YMax)})
	}
	return projected
}

// assess measures any tool's file or folder in the same way, and refuses one that lost rows.
func assess(ctx context.Context, path string, rows int, windows []geo.Box) (quality, error) {
	files, err := parquetFiles(path)
	if err != nil {
		return quality{}, err
	}
	var layout inspect.Layout
	for _, file := range files {
		part, err := inspect.ReadPagedLayout(ctx, file)
		if err != nil {
			return quality{}, err
		}
		layout.Add(part)
	}
	if written := layout.Rows(); written != int64(rows) {
		return quality{}, fmt.Errorf("%s has %d rows, but the input has %d", path, written, rows)
	}
	mean := layout.Mean(windows)
	q := quality{size: sizeOf(files...), groups: len(layout.Groups)}
	q.touched, q.fetched = mean.RowGroups, float64(mean.Bytes)
	if mean.PagedBytes > 0 {
		q.paged = float64(mean.PagedBytes - layout.FooterBytes)
	}
	return q, nil
}
