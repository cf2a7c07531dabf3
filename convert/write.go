package convert

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/parallel"
	"github.com/geoparq/geoparq/internal/parquetio"
	"github.com/geoparq/geoparq/sort"
)

// task is a row group on its way to the output.
type task struct {
	sort.Group
	encoder *groupEncoder
}

// write sorts the rows and writes them out. Each worker orders, encodes and compresses whole row groups.
func (j *job) write(ctx context.Context, table outputTable, sorter *sort.Sorter, plan plan, out *output) error {
	fileCtx := ctx                            // the last file is still being uploaded when this returns
	ctx, stop := context.WithCancelCause(ctx) // so that nothing waits for the memory of a task that failed
	defer stop(nil)
	table.setPages(plan.sizes.Pages)
	if err := out.begin(table.Table); err != nil {
		return err
	}
	groups := sorter.Groups(ctx, plan.Plan)
	pool := encoderPool{
		table:    table,
		cost:     costOfEncoding(table, sorter.Census()),
		limit:    j.memory.encoders(),
		collect:  j.collect,
		returned: make(chan *groupEncoder, parallel.Workers(j.Threads)),
	}
	next := func() (t task, err error) {
		if t.Group, err = groups(); err == nil {
			t.encoder, err = pool.take(ctx, t.Bytes)
		}
		return t, err
	}
	total := float64(sorter.Census().Rows)
	err := parallel.Ordered(ctx, j.Threads, next, func() func(task, *parallel.Turn) error {
		return func(t task, turn *parallel.Turn) error {
			defer func() { pool.returned <- t.encoder }()
			encoded, err := j.encode(t, out)
			err = turn.Do(func() error {
				for i := 0; i < len(encoded) && err == nil; i++ {
					err = out.add(fileCtx, encoded[i], t.StartsFile && i == 0, t.Partition, t.Unchanged || j.KeepOrder)
				}
				j.Progress(Progress{"writing", float64(out.rows) / total})
				return err
			})
			if err != nil {
				stop(err)
			}
			return err
		}
	})
	if err != nil { // the file before may have failed first
		err = cmp.Or(out.explain(out.awaitCommit()), err)
	}
	return j.explainPartitions(err)
}

func (j *job) encode(t task, out *output) ([]*parquetio.RowGroup, error) {
	defer t.Release()
	pages := &t.encoder.pages
	t.Order(pages)
	defer clear(pages.Rows) // they would keep their slabs alive
	encoded, err := t.encodeToFit(pages.Rows, pages.Ends, out)
	if err != nil {
		return nil, err
	}
	return encoded, j.verifier.noteWritten(pages.Rows)
}

// encodeToFit gives one row group, or several in the rare case that one would be larger than a whole file may be.
func (t task) encodeToFit(rows []geo.Row, pageEnds []int, out *output) ([]*parquetio.RowGroup, error) {
	group, err := t.encoder.encode(rows, pageEnds)
	if err != nil || out.fitsAlone(group) {
		return []*parquetio.RowGroup{group}, err
	}
	if len(rows) == 1 {
		return nil, errors.New("a file of just one of the rows is larger than Options.MaxFileBytes")
	}
	var groups []*parquetio.RowGroup
	for half := range slices.Chunk(rows, (len(rows)+1)/2) {
		more, err := t.encodeToFit(half, []int{len(half)}, out)
		if err != nil {
			return nil, err
		}
		for _, g := range more {
			g.Data = slices.Clone(g.Data)
		}
		groups = append(groups, more...)
	}
	return groups, nil
}
