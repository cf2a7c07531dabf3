package convert

import (
	"cmp"
	"context"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/groupsize"
	"github.com/geoparq/geoparq/internal/parallel"
	"github.com/geoparq/geoparq/internal/parquetio"
	"github.com/geoparq/geoparq/sort"
)

// sizes is how large the files, row groups and pages are made. It is plain data.
type sizes struct {
	groupsize.Choice
	// Pages is zero in the plan of a release from before pages had sizes.
	Pages groupsize.Pages `json:"pages"`
	// Rows is how many there were when the sizes were chosen.
	Rows int64 `json:"rows"`
	// Groups is the number for which Bloom filters are made exact enough.
	Groups int64 `json:"groups"`
}

// plan is how the rows are cut.
type plan struct {
	sort.Plan
	sizes sizes
}

// plan chooses the lookups to price, the sizes, and for a dataset its files.
func (j *job) plan(ctx context.Context, table outputTable, sorter *sort.Sorter, out *output) (p plan, err error) {
	census := sorter.Census()
	if j.isDataset() && census.Rows > 0 {
		p, err = j.planDataset(ctx, table, sorter, out)
	} else {
		p.sizes, err = j.tune(table, census, census.Sample())
		p.Plan = j.sortPlan(table, p.sizes)
	}
	if err != nil {
		return p, err
	}
	return p, j.planLookups(table, p.sizes, census.Sample())
}

func (t *outputTable) setPages(p groupsize.Pages) { t.pages, t.Halvings = p, p.Halvings }

func (j *job) planLookups(table outputTable, s sizes, sample []geo.Row) (err error) {
	table.SizeFilters(s.Groups)
	j.lookups, err = j.chooseLookups(table, sample, s.Groups)
	return err
}

func (j *job) sizing(table outputTable, census *sort.Census) groupsize.Job {
	cost := costOfEncoding(table, census)
	return groupsize.Job{
		Rows:       census.Rows,
		Bytes:      census.Bytes,
		GroupRows:  j.RowGroupRows,
		PageRows:   j.PageRows,
		GroupBytes: j.RowGroupBytes,
		FileBytes:  j.MaxFileBytes,
		RoomForOne: cost.largestGroup(j.memory.encoders()),
		RoomForTwo: cost.largestGroup(j.memory.encoders() / 2),
	}
}

// tune chooses the size of the row groups and files, by a sample of the rows.
func (j *job) tune(table outputTable, census *sort.Census, sample []geo.Row) (s sizes, err error) {
	sizing := j.sizing(table, census)
	isSteady := j.isDataset() && census.Rows > 0
	costs := groupsize.UsualCosts(table.Leaves())
	if len(sample) > 0 && (isSteady || sizing.NeedsCosts()) { // there is none if every row is huge
		if costs, err = j.trial(table, sample); err != nil {
			return s, err
		}
	}
	if s.Rows = census.Rows; isSteady {
		s.Choice = sizing.ChooseSteady(costs)
	} else {
		s.Choice = sizing.Choose(costs)
	}
	s.Pages = sizing.ChoosePages(s.Choice, costs)
	if s.Groups = sizing.Groups(s.Choice); s.FileBytes > 0 { // each file may end with one more
		s.Groups += census.Bytes / s.FileBytes
	}
	table.SizeFilters(s.Groups)
	return s, j.leaveRoomForFilters(&s, table, sample)
}

func (j *job) sortPlan(table outputTable, s sizes) sort.Plan {
	p := sort.Plan{
		MinRows:   s.MinRows,
		MaxRows:   s.MaxRows,
		MaxBytes:  s.MaxBytes,
		GroupCost: s.GroupCost,
		FileBytes: s.FileBytes,
	}
	if j.partitioner != nil {
		p.Partition = j.partitioner.appendKey
	}
	if table.sortKey != nil {
		p.Key = table.sortKey.appendTo
	}
	return p
}

// trial measures the costs by encoding a sample of the rows, as one page and as two, or in those asked for.
// Those rows are far apart, so the ratio errs on the large side.
func (j *job) trial(table outputTable, sample []geo.Row) (groupsize.Costs, error) {
	pageRows := [2]int{cmp.Or(j.PageRows, len(sample)), (len(sample) + 1) / 2}
	var groups [2]*parquetio.RowGroup
	err := parallel.For(j.Threads, len(groups), func(i int) (err error) {
		groups[i], err = newGroupEncoder(table).encode(sample, pageEnds(len(sample), pageRows[i]))
		return err
	})
	if err != nil {
		return groupsize.Costs{}, err
	}
	whole, halved := groups[0], groups[1]
	footer, _ := whole.Overhead()
	size := float64(len(whole.Data))
	costs := groupsize.UsualCosts(table.Leaves())
	costs.Ratio, costs.FooterBytes = size/float64(sizeOf(sample)), float64(footer)
	for leaf := range table.Leaves() {
		before, after := float64(whole.PageBytes(leaf)), float64(halved.PageBytes(leaf))
		costs.ByLeaf = append(costs.ByLeaf, groupsize.LeafCosts{Share: before / size, Loss: max(after/before-1, 0)})
	}
	return costs, nil
}

func pageEnds(rows, pageRows int) (ends []int) {
	for end := pageRows; end < rows; end += pageRows {
		ends = append(ends, end)
	}
	return append(ends, rows)
}

func sizeOf(rows []geo.Row) (size int) {
	for _, row := range rows {
		size += len(row)
	}
	return size
}
