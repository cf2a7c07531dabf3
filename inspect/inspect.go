// Package inspect tells what a Parquet file or a dataset holds, and what a spatial query must fetch from it.
//
// [Run] gives the whole [Report]. [ReadLayout] gives only the row groups, from which any window can be priced.
package inspect

import (
	"context"
	"fmt"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/geo/crs"
	"github.com/geoparq/geoparq/internal/dataset"
	"github.com/geoparq/geoparq/internal/parquetio"
	"github.com/geoparq/geoparq/internal/store"
	"github.com/geoparq/geoparq/internal/store/network"
)

// Options adjust an inspection. The zero value reads only the footer and the page index where those are enough.
type Options struct {
	// BBox is a window to price, in the file's CRS. With XMin > XMax it crosses the antimeridian.
	BBox *geo.Box
	// Sampling says when rows are read to learn where the data is.
	Sampling Sampling
}

// Sampling says when a bounded sample of the rows is read.
type Sampling int

// The choices of [Sampling].
const (
	// SampleIfNeeded reads rows only if no geometry is declared, or a row group has no spatial statistics.
	SampleIfNeeded Sampling = iota
	// SampleAlways gives closer figures, and the density for [Report.WriteHTML].
	SampleAlways
	// SampleNever reads nothing but the footer.
	SampleNever
)

// Run inspects any Parquet file, or a dataset by its folder or manifest.
// What is wrong with its geo metadata or its rows becomes a note, not an error.
func Run(ctx context.Context, location string, options Options) (Report, error) {
	if options.BBox != nil { // what is wrong in any CRS need not wait for the file
		if err := geo.CheckWindow(*options.BBox, crs.CRS{}); err != nil {
			return Report{}, err
		}
	}
	ctx = network.WithJob(ctx)
	name := store.Display(location)
	if d, err := dataset.FindOrFile(ctx, location); err != nil {
		return Report{}, err
	} else if d != nil {
		return runDataset(ctx, d, options)
	}
	object, err := store.Open(ctx, location)
	if err != nil {
		return Report{}, err
	}
	defer object.Close()
	footer, err := parquetio.ReadFooter(object, object.Size())
	if err != nil {
		return Report{}, fmt.Errorf("%s: %w", name, err)
	}
	f := newFile(object, footer, options.Sampling)
	report := f.describe(name)
	f.readPageIndex(options, 1, &report)

	rows, err := f.sampleIfAsked(ctx, options.Sampling, 1, &report)
	if err != nil {
		return Report{}, err
	}
	report.learn(rows)
	if err := report.assess(ctx, rows.complete(report.Layout), options.BBox); err != nil {
		return Report{}, err
	}
	return report, nil
}

// assess prices queries placed on the boxes. It needs only the report's layout, whatever that was read from.
func (r *Report) assess(ctx context.Context, boxes []geo.Box, window *geo.Box) (err error) {
	if window != nil {
		if err := geo.CheckWindow(*window, r.windows.CRS); err != nil {
			return fmt.Errorf("%s: %w", r.File, err)
		}
		r.Query = new(r.Layout.wholeGroups(*window))
		if r.windowHasPages {
			r.Query.PagedBytes = r.Query.Bytes - r.sparedByPages
		}
		r.window = window
	}
	r.windows.Centres = make([]geo.Point, len(boxes))
	for i, box := range boxes {
		r.windows.Centres[i] = box.Centre()
	}
	r.PageRows = r.Layout.PageRows()
	r.Pruning = r.windows.Measure(r.Layout, nil)
	if score, ok := r.Layout.Score(); ok {
		r.Score = &score
	}
	r.Advice, err = r.advise(ctx, boxes)
	return err
}
