package inspect

import (
	"context"
	"errors"
	"io"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/groupsize"
	"github.com/geoparq/geoparq/sort"
)

// coveringRowBytes is about what a covering of four floats adds to a row, after compression.
const coveringRowBytes = 10

// forecast is what a street-sized query should cost after a conversion, and how many times less that is than now.
type forecast struct {
	groupRows int64
	cost      MeanCost
	gain      float64
}

// forecast is for so many row groups, or with 0 for as many as a conversion would choose.
func (r *Report) forecast(ctx context.Context, boxes []geo.Box, groups int64) (forecast, error) {
	layout, err := r.sortedLayout(ctx, boxes, groups)
	if err != nil {
		return forecast{}, err
	}
	cost := r.windows.Measure(layout, nil)[0].MeanCost
	return forecast{layout.Groups[0].Rows, cost, float64(r.Pruning[0].Bytes) / float64(max(cost.Bytes, 1))}, nil
}

// sortedLayout returns about the layout that a conversion would give, by putting the sample through
// the same sort. Rows are taken to compress as well as they do now.
func (r *Report) sortedLayout(ctx context.Context, boxes []geo.Box, count int64) (Layout, error) {
	job := groupsize.Job{Rows: r.Rows}
	var bytes int64
	for _, c := range r.Columns {
		bytes += c.Bytes
		job.Bytes += c.UncompressedBytes
	}
	leaves := r.leaves
	if r.Statistics != "covering" {
		bytes += r.Rows * coveringRowBytes
		leaves += 4
	}
	job.Bytes = max(job.Bytes, 1)
	costs := groupsize.UsualCosts(leaves)
	costs.Ratio = float64(max(bytes, 1)) / float64(job.Bytes)
	choice := groupsize.Choice{MinRows: int(r.Rows / max(count, 1))}
	if count == 0 {
		choice = job.Choose(costs)
		count = job.Groups(choice)
	}
	cells := max(r.Rows/count-1, 0)/int64(job.ChoosePages(choice, costs).Rows) + 1

	batch := make(geo.Batch, len(boxes)*geo.RowHeaderSize)
	for i, box := range boxes {
		geo.Row(batch[i*geo.RowHeaderSize:][:geo.RowHeaderSize]).Seal(box, 0)
	}
	sorter := sort.New(sort.Options{})
	defer sorter.Close()
	finish, err := sorter.Add(batch)
	if err != nil {
		return Layout{}, err
	}
	finish()
	layout := Layout{FooterBytes: count * int64(costs.FooterBytes)}
	var pages sort.Pages
	next := sorter.Groups(ctx, sort.Plan{MinRows: int(max(int64(len(boxes))/count, 1))})
	for {
		group, err := next()
		if errors.Is(err, io.EOF) {
			return layout, nil
		} else if err != nil {
			return Layout{}, err
		}
		pages.MaxRows = (group.Len()-1)/int(cells) + 1
		group.Order(&pages)
		layout.addSampled(pages, r.Rows/count, bytes/count)
	}
}

// addSampled adds a row group of a size, which some ordered rows stand for. All its pages are taken to be cells.
func (l *Layout) addSampled(pages sort.Pages, rows, bytes int64) {
	group, indexed := Group{geo.EmptyBox(), rows, bytes}, IndexedGroup{Group: len(l.Groups)}
	start, cellBytes := 0, bytes/int64(len(pages.Ends))
	for i, end := range pages.Ends {
		box := geo.EmptyBox()
		for _, row := range pages.Rows[start:end] {
			box = box.Union(row.Box())
		}
		indexed.Cells = append(indexed.Cells, Cell{Box: box, Bytes: cellBytes, NewBytes: cellBytes, Reach: i})
		group.Box, start = group.Box.Union(box), end
	}
	l.Groups, l.PageIndex = append(l.Groups, group), append(l.PageIndex, indexed)
}
