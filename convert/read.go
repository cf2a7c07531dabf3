package convert

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/parquetio"
	"github.com/geoparq/geoparq/sort"
)

// read sends every input's rows to the sorter, and returns the table that they make together.
func (j *job) read(ctx context.Context, from Source, sorter *sort.Sorter, rejects *rejects) (*parquetio.Table, error) {
	ctx, release := context.WithCancel(ctx) // closes archives and pipes
	defer release()
	if from.open == nil {
		return nil, errors.New("there is no input")
	}
	inputs, err := from.open(ctx, j)
	if err != nil {
		return nil, err
	}
	if len(inputs) == 0 {
		return nil, errors.New("there is no input")
	}
	var (
		merged merger
		names  []string
		labels relabelling
	)
	for i, in := range inputs {
		feed := j.feed(i, len(inputs), in.name)
		feed.Overridden = labels.add
		feed.Accept = func(batch geo.Batch) (func(), error) {
			finish, err := sorter.Add(batch)
			return func() {
				finish()
				j.verifier.noteRead(batch)
			}, err
		}
		feed.MakeRoom = func(size int64) error {
			if sorter.Census().Bytes+size > int64(j.memory)*4/5 {
				return sorter.Spill()
			}
			return nil
		}
		if rejects != nil {
			feed.Reject = func(bad *source.BadRow) error { return rejects.add(in.name, bad) }
		}
		schema, err := in.read(ctx, feed)
		if err == nil {
			j.verifier.noteInput(schema)
			err = merged.add(in.name, schema)
		}
		if err == nil {
			var note string
			if note, err = labels.settle(in.name, schema.Geometry()); note != "" {
				feed.Note("%s", note)
			}
		}
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		} else if _, ok := errors.AsType[*source.BadRow](err); ok {
			return nil, fmt.Errorf("%s: %w\n(--rejects FILE sets bad rows aside and converts the rest)", in.name, err)
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", in.name, err)
		}
		names = slices.Compact(slices.Sorted(slices.Values(slices.Concat(names, feed.Names(), schema.Names()))))
	}
	if err := (&decode.Feed{Options: j.Input}).CheckNames(names); err != nil {
		return nil, err
	}
	if err := rejects.checkShare(sorter.Census().Rows); err != nil {
		return nil, err
	}
	if rows := sorter.Census().Rows; rows < j.MinRows {
		return nil, fmt.Errorf("there are only %d rows, and --min-rows is %d, so nothing was written", rows, j.MinRows)
	}
	return j.table(ctx, &merged, sorter)
}

func (j *job) feed(number, inputs int, name string) *decode.Feed {
	return &decode.Feed{
		Options: j.Input, Threads: j.Threads, TempDir: j.TempDir, MaxRowSize: j.memory.largestRow(),
		Input: number, Alone: inputs == 1, AllowsM: strings.HasPrefix(j.Version, "2"),
		Note: func(format string, args ...any) { j.note("%s: %s", name, fmt.Sprintf(format, args...)) },
		Progress: func(done, total int64) {
			fraction := -1.0
			if total > 0 {
				fraction = (float64(number) + min(float64(done)/float64(total), 1)) / float64(inputs)
			}
			j.Progress(Progress{"reading", fraction})
		},
	}
}

// table settles everything about the output that does not depend on the order of its rows.
func (j *job) table(ctx context.Context, merged *merger, sorter *sort.Sorter) (*parquetio.Table, error) {
	schema, mappings, err := merged.finish(j.Input.Types)
	if err != nil {
		return nil, err
	}
	t := &parquetio.Table{
		Schema: schema, Inputs: mappings, Covering: geo.FreeName("bbox", schema.Names()),
		Compression: parquetio.Compression(j.Compression), CreatedBy: "geoparq version " + Version(), Partial: j.isDataset(),
	}
	if t.Version, err = j.version(schema); err != nil {
		return nil, err
	}
	if j.partitioner, err = j.takePartitions(ctx, t, sorter); err != nil {
		return nil, err
	}
	if g := t.Schema.Geometry(); !g.CRS.Known() && j.Input.CRS == nil {
		j.note("the input names no CRS, so the output has none; --crs assigns one, such as --crs EPSG:4326 for longitude and latitude")
	}
	j.verifier.noteOutput(t.Schema, j.PartitionBy)
	return t, t.Prepare()
}

// version picks GeoParquet 1.1, which every reader opens, unless the data needs 2.0.
func (j *job) version(schema geo.Schema) (string, error) {
	if strings.HasPrefix(j.Version, "2") {
		return geo.Version2, nil
	}
	for _, c := range schema.Columns {
		g := c.Geometry
		switch {
		case g == nil:
		case g.Extent.Types.HasM() || g.DeclaresM && !j.Input.DropM:
			if j.Version != "" {
				return "", fmt.Errorf("column %q has M values, which GeoParquet 1.1 cannot hold; pass --drop-m or --geoparquet 2.0", c.Name)
			}
			j.note("column %q has M values, so the output is GeoParquet 2.0, which Arrow 19 and older cannot open; --drop-m gives 1.1", c.Name)
			return geo.Version2, nil
		case g.Edges != "" && g.Edges != "spherical":
			if j.Version != "" {
				return "", fmt.Errorf("column %q has %s edges, which GeoParquet 1.1 cannot name; pass --geoparquet 2.0", c.Name, g.Edges)
			}
			j.note("column %q has %s edges, so the output is GeoParquet 2.0", c.Name, g.Edges)
			return geo.Version2, nil
		}
	}
	return geo.Version1, nil
}
