package main

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"os"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/geoparq/geoparq/geo"
)

//go:embed peers/regroup.py
var regroupScript string

// matchGroups measures the peers' files at geoparq's row-group size, which isolates the effect of the order.
// Nothing here is timed, so the peers work side by side.
func (k *track) matchGroups(ctx context.Context, work task, o *outcome, windows []geo.Box) error {
	ours := o.of(geoparq)
	if ours == nil || ours.groups == 0 {
		return nil
	}
	work.groupRows = int64((o.rows + ours.groups - 1) / ours.groups)
	peers, ctx := errgroup.WithContext(ctx)
	for i := range o.results {
		r := &o.results[i]
		again := result{tool: r.tool, path: k.output(work.job, r.tool.name+"-matched")}
		switch {
		case r.tool.name == geopandas:
			again.tool.command = func(t task) []string {
				return python(regroupScript, r.path, t.out, strconv.FormatInt(t.groupRows, 10))
			}
		case r.tool.name == gdal && (work.core || work.file != ""):
			// Its cuts follow its R-tree, so it must sort again, which is too slow for every job.
		default:
			r.matched = nil
			continue
		}
		peers.Go(func() error {
			defer os.RemoveAll(again.path)
			if err := again.run(ctx, work); err != nil {
				return err
			}
			matched, err := assess(ctx, again.path, o.rows, windows)
			r.matched = &matched
			return err
		})
	}
	return peers.Wait()
}

// bestMatched returns the peer whose file at geoparq's row-group size costs a query the fewest bytes, or nil.
func (o outcome) bestMatched() *result {
	matched := slices.DeleteFunc(slices.Clone(o.results), func(r result) bool { return r.matched == nil })
	if len(matched) == 0 {
		return nil
	}
	best := slices.MinFunc(matched, func(a, b result) int { return cmp.Compare(a.matched.fetched, b.matched.fetched) })
	return &best
}

func againstMatched(name string) func(outcome) []string {
	return func(o outcome) []string {
		ours, theirs := o.of(geoparq), o.of(name)
		if theirs == nil || theirs.matched == nil {
			return nil
		}
		m := theirs.matched
		return []string{
			fmt.Sprintf("%d and %d", ours.groups, m.groups),
			fmt.Sprintf("%.2f and %.2f", ours.touched, m.touched),
			megabytes(ours.fetched, 2) + " and " + megabytes(m.fetched, 2),
			fmt.Sprintf("%.2fx", m.touched/ours.touched), fmt.Sprintf("%.2fx", m.fetched/ours.fetched),
		}
	}
}
