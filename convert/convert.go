// Package convert turns spatial data into sorted, tuned GeoParquet.
//
// [Run] is the whole pipeline: read and shape, sort, write, commit, report.
// [RunCatalog] does the same for each of many tables, and publishes them together.
package convert

import (
	"context"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/parallel"
	"github.com/geoparq/geoparq/internal/shape"
	"github.com/geoparq/geoparq/sort"
)

// Run converts a source to GeoParquet at destination. Whatever is there stays
// whole until the new file is complete, and is left alone if Run returns an error.
// The report then holds only the notes so far.
func Run(ctx context.Context, from Source, destination string, options Options) (report Report, err error) {
	if err := options.Check(); err != nil {
		return Report{}, err
	}
	ctx, release := jobContext(ctx, options.TempDir)
	defer release()
	j := newJob(ctx, destination, options)
	defer func() {
		if err != nil {
			report.Notes = j.notes
		}
	}()

	if err := j.checkLocations(from.locations); err != nil {
		return Report{}, err
	}
	out, err := j.createOutput(ctx)
	if err != nil {
		return Report{}, err
	}
	defer out.abort()
	return j.run(ctx, from, out)
}

// run takes one table from its source to its output.
func (j *job) run(ctx context.Context, from Source, out *output) (Report, error) {
	if j.Cluster != nil {
		return j.Cluster.run(ctx, j, from, out)
	}
	sorter := j.newSorter()
	defer sorter.Close()
	parallel.Stage("read")
	shaped, err := j.read(ctx, from, sorter, out.rejects)
	if err != nil {
		return Report{}, err
	}
	return j.writeAndPublish(ctx, shaped, sorter, out)
}

func (j *job) newSorter() *sort.Sorter {
	return sort.New(sort.Options{
		Threads:   j.Threads,
		KeepOrder: j.KeepOrder,
		Memory:    j.memory.rows(),
		TempDir:   j.TempDir,
		Collect:   j.collect,
	})
}

// writeAndPublish follows the reading of all the rows into a sorter.
func (j *job) writeAndPublish(
	ctx context.Context, shaped *shape.Table, sorter *sort.Sorter, out *output,
) (Report, error) {
	parallel.Stage("plan")
	if !j.isDataset() {
		sorter.Prepare()
	}
	if j.catalog != nil {
		j.fitOptions(shaped)
	}
	table, err := j.prepare(shaped, func(c *partitionColumn) (bool, error) {
		return c.isMisread(func(f func(geo.Batch) error) error { return sorter.Visit(ctx, f) })
	})
	if err != nil {
		return Report{}, err
	}
	plan, err := j.plan(ctx, table, sorter, out)
	if err != nil {
		return Report{}, err
	}
	parallel.Stage("write")
	if err := j.write(ctx, table, sorter, plan, out); err != nil {
		return Report{}, err
	}
	parallel.Stage("commit")
	if err := out.commit(ctx, sorter.Census().Rows); err != nil {
		return Report{}, err
	}
	parallel.Stage("report")
	return j.report(table, sorter.Census(), plan.sizes, out, sorter.Spilled()), nil
}
