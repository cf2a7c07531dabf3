package convert

import (
	"context"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/groupsize"
	"github.com/geoparq/geoparq/sort"
)

// sizes is how large the row groups and files are made. It is plain data.
type sizes struct {
	groupsize.Choice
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
		if costs, err = trial(table, sample); err != nil {
			return s, err
		}
	}
	if s.Rows = census.Rows; isSteady {
		s.Choice = sizing.ChooseSteady(costs)
	} else {
		s.Choice = sizing.Choose(costs)
	}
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

// trial measures the costs by encoding a sample of the rows. Those are far apart, so the ratio errs on the large side.
func trial(table outputTable, sample []geo.Row) (groupsize.Costs, error) {
	group, err := newGroupEncoder(table).encode(sample, []int{len(sample)})
	if err != nil {
		return groupsize.Costs{}, err
	}
	footer, _ := group.Overhead()
	costs := groupsize.Costs{Ratio: float64(len(group.Data)) / float64(sizeOf(sample)), FooterBytes: float64(footer)}
	return costs, nil
}

func sizeOf(rows []geo.Row) (size int) {
	for _, row := range rows {
		size += len(row)
	}
	return size
}
