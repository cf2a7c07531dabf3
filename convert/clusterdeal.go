package convert

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/exchange"
	"github.com/geoparq/geoparq/internal/parallel"
	"github.com/geoparq/geoparq/internal/shape"
	"github.com/geoparq/geoparq/internal/store"
	"github.com/geoparq/geoparq/sort"
)

type dealOutcome struct {
	Findings []shape.Findings
	Rounded  []shape.RoundedGeometry
	Summary  sort.Summary

	File exchange.File
	// Shares has one for each district, and then one for the bad rows.
	Shares  []exchange.Share
	Spilled bool

	PartitionBytes map[string]int64
	FoundMisread   []string
}

// deal is what every row has shown, and where they all wait.
type deal struct {
	table  *shape.Table
	census *sort.Census
	notes  []string
	// schemas holds those of the inputs, for Options.Verify.
	schemas []inputSchema

	files []exchange.File
	// districts has one more, for the bad rows.
	districts      []buildTask
	partitionBytes map[string]int64
	spilled        bool
}

// inputSchema is that of so many inputs in a row.
type inputSchema struct {
	Schema geo.Schema
	Inputs int
}

// roundedSamples is how many tasks send a sample of what they have rounded.
const roundedSamples = 16

func (c *coordinator) deal(ctx context.Context, table *shape.Table, division *sort.Division) (_ *deal, err error) {
	o := order{Districts: &division.Districts, Misread: c.misread}
	if c.hasKeys() {
		if o.Table, err = packTable(table); err != nil {
			return nil, err
		}
	}
	checkUnchanged, err := c.watchDivided(ctx)
	if err != nil {
		return nil, err
	}
	messages, err := runTasks(ctx, c, o, c.tasks, c.progressOf("reading", 0.25, 1, len(c.tasks)))
	if err != nil {
		return nil, err
	}
	if err := checkUnchanged(); err != nil {
		return nil, err
	}
	d := &deal{census: new(sort.Census), districts: make([]buildTask, division.Count+1)}
	d.partitionBytes = map[string]int64{}
	options := c.options
	options.Note = func(text string) { d.notes = append(d.notes, text) }
	joiner, err := shape.NewJoiner(ctx, c.located, options, schemaSink{deal: d, isWanted: c.Verify})
	if err != nil {
		return nil, err
	}
	for outcome, err := range outcomes[dealOutcome](messages) {
		if err != nil {
			return nil, err
		}
		for _, findings := range outcome.Findings {
			if err := joiner.Add(findings); err != nil {
				return nil, err
			}
		}
		joiner.AddRounded(outcome.Rounded)
		if d.add(outcome); len(d.partitionBytes) > sort.MaxPartitions {
			return nil, c.explainPartitions(sort.ErrTooManyPartitions)
		}
		c.misread = slices.Compact(slices.Sorted(slices.Values(append(outcome.FoundMisread, c.misread...))))
	}
	d.table, err = joiner.Finish()
	return d, err
}

func (d *deal) add(o dealOutcome) {
	d.census.Join(o.Summary)
	d.spilled = d.spilled || o.Spilled
	for partition, bytes := range o.PartitionBytes {
		d.partitionBytes[partition] += bytes
	}
	segment := exchange.Segment{File: len(d.files)}
	for number, share := range o.Shares {
		if segment.Bytes = share.Bytes; share.Rows > 0 {
			district := &d.districts[number]
			district.Segments = district.Segments.With(segment)
			district.Rows += share.Rows
		}
		segment.Offset += share.Bytes
	}
	d.files = append(d.files, o.File)
}

// removeFiles frees their space early. The draft removes whatever is left.
func (d *deal) removeFiles(ctx context.Context) {
	const atOnce = 16
	_ = parallel.For(atOnce, len(d.files), func(i int) error { return store.Remove(ctx, d.files[i].Location) })
}

// schemaSink is the [shape.Sink] of a coordinator.
type schemaSink struct {
	splitSink
	deal     *deal
	isWanted bool
}

func (s schemaSink) EndInput(schema geo.Schema) {
	if !s.isWanted {
		return
	}
	schema.Columns, schema.Metadata = slices.Clone(schema.Columns), nil
	for i := range schema.Columns {
		schema.Columns[i].Geometry = nil // in whose extent all differ
	}
	d := s.deal
	if len(d.schemas) == 0 || !reflect.DeepEqual(d.schemas[len(d.schemas)-1].Schema, schema) {
		d.schemas = append(d.schemas, inputSchema{Schema: schema})
	}
	d.schemas[len(d.schemas)-1].Inputs++
}

// collectRejects lists the bad rows in the order of the input.
func (c *coordinator) collectRejects(ctx context.Context, d *deal) error {
	last := len(d.districts) - 1
	return exchange.Collect(ctx, d.files, last, d.districts[last].Segments, func(batch geo.Batch) error {
		for row := range batch.All() {
			bad := unpackBadRow(row)
			if err := c.out.rejects.add(bad); err != nil {
				return fmt.Errorf("%s: %w", bad.Input, err)
			}
		}
		return nil
	})
}

// packBadRow lets a bad row travel as the good ones do.
func packBadRow(bad *source.BadRow) geo.Row {
	row := geo.AppendInt64(make([]byte, geo.RowHeaderSize), bad.Position)
	for _, text := range []string{bad.Input, bad.Unit, bad.Column, bad.Reason.Error(), string(bad.Raw)} {
		row = geo.AppendCell(row, []byte(text))
	}
	geo.Row(row).Seal(geo.EmptyBox(), 0)
	return row
}

func unpackBadRow(row geo.Row) *source.BadRow {
	cells := row.Cells()
	return &source.BadRow{
		Position: int64(binary.LittleEndian.Uint64(cells.At(0))),
		Input:    string(cells.At(1)),
		Unit:     string(cells.At(2)),
		Column:   string(cells.At(3)),
		Reason:   errors.New(string(cells.At(4))),
		Raw:      cells.At(5),
	}
}

// dealing is the work of a task.
type dealing struct {
	*stepJob
	dealOutcome
	census *sort.Census
	router *sort.Router
	dealer *exchange.Dealer
	split  int
}

func (w *stepJob) deal(ctx context.Context, task readTask) (_ dealOutcome, err error) {
	d := &dealing{stepJob: w, census: sort.NewCensus(task.Number)}
	d.PartitionBytes = map[string]int64{}
	if err := d.begin(); err != nil {
		return dealOutcome{}, err
	}
	defer d.dealer.Close()
	var reject func(*source.BadRow) error
	if w.Rejects != "" {
		reject = func(bad *source.BadRow) error { return d.dealer.Add(w.Districts.Count, packBadRow(bad)) }
	}
	reader, err := w.newSplitReader(ctx, splitSink{d.add, d.dealer.Spill}, reject)
	if err != nil {
		return dealOutcome{}, err
	}
	for _, s := range task.Splits {
		d.split = s.Number
		findings, err := w.readSplit(ctx, reader, s)
		if err != nil {
			return dealOutcome{}, err
		}
		d.Findings = append(d.Findings, findings)
	}
	if task.Number%max(w.Tasks/roundedSamples, 1) == 0 {
		d.Rounded = reader.RoundedSample()
	}
	d.Summary, d.Spilled = d.census.Summary(w.Tasks), d.dealer.Spilled()
	err = d.writeFile(ctx)
	return d.dealOutcome, err
}

func (d *dealing) begin() (err error) {
	var plan sort.Plan
	if d.Table != nil {
		table, err := d.prepareTable()
		if err != nil {
			return err
		}
		plan = d.sortPlan(table, sizes{})
	}
	if d.router, err = d.Districts.NewRouter(plan); err != nil {
		return err
	}
	d.dealer, err = exchange.NewDealer(d.Districts.Count+1, d.memory.rows(), d.TempDir)
	return err
}

func (d *dealing) add(batch geo.Batch) error {
	d.census.Add(batch)
	latest := "" // so that a run of rows makes one string
	for row := range batch.All() {
		district, partition, err := d.router.Route(row, d.split)
		if err != nil {
			return err
		}
		if err := d.dealer.Add(district, row); err != nil {
			return err
		}
		if len(partition) == 0 {
			continue
		}
		if latest != string(partition) {
			latest = string(partition)
		}
		d.PartitionBytes[latest] += int64(len(row))
	}
	if len(d.PartitionBytes) > sort.MaxPartitions {
		return d.explainPartitions(sort.ErrTooManyPartitions)
	}
	return d.findMisread(batch)
}

// findMisread looks for the values that the survey's sample lacked.
func (d *dealing) findMisread(batch geo.Batch) error {
	for i := range d.partitioner {
		c := &d.partitioner[i]
		if c.folder != c.Name || slices.Contains(d.FoundMisread, c.Name) {
			continue
		}
		isMisread, err := c.isMisread(func(f func(geo.Batch) error) error { return f(batch) })
		if err != nil {
			return err
		}
		if isMisread {
			d.FoundMisread = append(d.FoundMisread, c.Name)
		}
	}
	return nil
}

func (d *dealing) writeFile(ctx context.Context) error {
	options := d.publishing().CreateOptions
	options.ReadBack = false
	file, location, err := d.Commission.CreateScratch(ctx, options)
	if err != nil {
		return err
	}
	defer file.Abort()
	d.File = exchange.File{Location: location, Key: d.dealer.Key()}
	if d.Shares, err = d.dealer.Finish(file); err != nil {
		return err
	}
	return store.WithoutDoubt(file.Commit(func(store.Object) error { return nil }))
}
