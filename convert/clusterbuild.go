package convert

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/dataset"
	"github.com/geoparq/geoparq/internal/exchange"
	"github.com/geoparq/geoparq/internal/store"
	"github.com/geoparq/geoparq/sort"
)

// buildOrder is the part of an [order] for building.
type buildOrder struct {
	Files   []exchange.File
	Sizes   sizes
	Folders folderNames
	// Sample is what the lookups are chosen by.
	Sample  []geo.Row
	Schemas []inputSchema
}

// buildTask is a district.
type buildTask struct {
	District int
	Rows     int64
	Segments exchange.Segments
	Cells    sort.Cells
}

type buildOutcome struct {
	Delivery dataset.Delivery
	Files    []finishedFile
	Rows     int64
	Cells    sort.Cells
	Lookups  []lookupSums
	Notes    []string
	Spilled  bool
}

func (c *coordinator) buildAndPublish(
	ctx context.Context, s forecast, division *sort.Division, d *deal,
) (Report, error) {
	for _, note := range d.notes {
		c.note("%s", note)
	}
	rows := d.census.Rows
	if err := c.collectRejects(ctx, d); err != nil {
		return Report{}, err
	}
	if err := cmp.Or(c.out.rejects.checkShare(rows), c.checkEnough(rows)); err != nil {
		return Report{}, err
	}
	if rows == 0 {
		sorter := c.newSorter()
		defer sorter.Close()
		return c.writeAndPublish(ctx, d.table, sorter, c.out)
	}
	o, table, next, err := c.planBuilding(s, d)
	if err != nil {
		return Report{}, err
	}
	if err := c.build(ctx, o, division, d); err != nil {
		return Report{}, err
	}
	d.removeFiles(ctx)
	if !c.KeepOrder {
		next.Cells = division.Cells()
	}
	if err := cmp.Or(c.out.explain(c.out.checkRows(rows)), c.out.storePlan(next)); err != nil {
		return Report{}, err
	}
	if err := c.out.publish(ctx); err != nil {
		return Report{}, err
	}
	return c.report(table, d.census, next.Sizes, c.out, d.spilled), nil
}

// planBuilding is the part of a conversion between reading and writing, now that all the rows have been seen.
func (c *coordinator) planBuilding(s forecast, d *deal) (o order, table outputTable, next storedPlan, err error) {
	o.Misread = c.misread
	if o.Table, err = packTable(d.table); err != nil {
		return o, table, next, err
	}
	if table, err = c.prepare(d.table, misreadIfAmong(c.misread)); err != nil {
		return o, table, next, err
	}
	if next, err = c.inheritPlan(table, d.census, c.out, s.sample); err != nil {
		return o, table, next, err
	}
	next.countPartitions(len(d.partitionBytes))
	o.Build = &buildOrder{Files: d.files, Sizes: next.Sizes, Sample: d.census.Sample(), Schemas: d.schemas}
	if o.Build.Folders, err = contested(slices.Sorted(maps.Keys(d.partitionBytes))); err != nil {
		return o, table, next, err
	}
	return o, table, next, cmp.Or(
		c.checkPartitionSizes(slices.Collect(maps.Values(d.partitionBytes)), d.census),
		c.planLookups(table, next.Sizes, o.Build.Sample),
	)
}

func misreadIfAmong(names []string) misreadTest {
	return func(c *partitionColumn) (bool, error) { return slices.Contains(names, c.Name), nil }
}

func (c *coordinator) build(ctx context.Context, o order, division *sort.Division, d *deal) error {
	var tasks []buildTask
	for number, task := range d.districts[:division.Count] {
		if task.Rows == 0 {
			division.Settle(number, nil)
			continue
		}
		task.District, task.Cells = number, division.CellsOf(number)
		tasks = append(tasks, task)
	}
	messages, err := runTasks(ctx, c, o, tasks, c.progressOf("writing", 0, 1, len(tasks)))
	if err != nil {
		return err
	}
	for outcome, err := range outcomes[buildOutcome](messages) {
		if err != nil {
			return err
		}
		if err := c.out.draft.Accept(outcome.Delivery); err != nil {
			return c.out.explain(err)
		}
		division.Settle(tasks[0].District, outcome.Cells)
		tasks = tasks[1:]
		d.spilled = d.spilled || outcome.Spilled
		c.count(outcome)
	}
	return nil
}

// count takes in for the report what a task has written.
func (c *coordinator) count(o buildOutcome) {
	c.out.rows += o.Rows
	for _, file := range o.Files {
		c.out.count(file)
	}
	for i, sums := range o.Lookups {
		c.lookups[i].add(sums)
	}
	if !c.hasTaskNotes && len(o.Notes) > 0 { // they tell of trouble with the store, which every task would
		c.notes, c.hasTaskNotes = append(c.notes, o.Notes...), true
	}
}

// build is the work of a task. From the sorter on, it is that of one machine.
func (w *stepJob) build(ctx context.Context, task buildTask) (o buildOutcome, err error) {
	for _, run := range w.Build.Schemas {
		for range run.Inputs {
			w.verifier.noteInput(run.Schema)
		}
	}
	table, err := w.prepareTable()
	if err != nil {
		return o, err
	}
	if err := w.planLookups(table, w.Build.Sizes, w.Build.Sample); err != nil {
		return o, err
	}
	sorter := w.newSorter()
	defer sorter.Close()
	if err := w.collectRows(ctx, task, sorter); err != nil {
		return o, err
	}
	p := plan{w.sortPlan(table, w.Build.Sizes), w.Build.Sizes}
	if o.Cells, err = w.layOut(ctx, sorter, &p.Plan, task.Cells); err != nil {
		return o, err
	}
	out := w.newOutput()
	defer out.abort()
	out.draft, out.district = w.Commission.Begin(w.publishing().CreateOptions), &task.District
	maps.Copy(out.folders, w.Build.Folders)
	if err := w.write(ctx, table, sorter, p, out); err != nil {
		return o, err
	}
	if err := out.closeLast(ctx, task.Rows); err != nil {
		return o, store.WithoutDoubt(err)
	}
	o.Delivery, o.Files, o.Rows = out.draft.Delivery(), out.finished, out.rows
	o.Notes, o.Spilled = w.notes, sorter.Spilled()
	for _, l := range w.lookups {
		o.Lookups = append(o.Lookups, l.lookupSums)
	}
	return o, nil
}

func (w *stepJob) collectRows(ctx context.Context, task buildTask, sorter *sort.Sorter) error {
	err := exchange.Collect(ctx, w.Build.Files, task.District, task.Segments, func(batch geo.Batch) error {
		finish, err := sorter.Add(batch)
		if err == nil {
			finish()
			w.verifier.noteRead(batch)
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the dealt rows are gone: %w", err)
	}
	return err
}
