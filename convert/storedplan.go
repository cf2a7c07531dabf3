package convert

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/groupsize"
	"github.com/geoparq/geoparq/internal/parquetio"
	"github.com/geoparq/geoparq/sort"
)

// planVersion changes when the same plan would no longer put a row in the same file. A plan of another is not used.
const planVersion = 1

// storedPlan is what a release leaves to the next, so that the same rows give the same files.
type storedPlan struct {
	Version int `json:"version"`
	// SizedFor and CutFor are digests of the schema and options under which the sizes and the cells hold.
	SizedFor string     `json:"sized_for"`
	Sizes    sizes      `json:"sizes"`
	CutFor   string     `json:"cut_for"`
	Cells    sort.Cells `json:"cells,omitempty"`

	hasNewSizes bool
}

// planDataset chooses the sizes and the files of rows that are all in one sorter.
func (j *job) planDataset(
	ctx context.Context, table outputTable, sorter *sort.Sorter, out *output,
) (p plan, err error) {
	census := sorter.Census()
	next, err := j.inheritPlan(table, census, out, func() ([]geo.Row, error) { return sorter.SampleByContent(ctx) })
	if err != nil {
		return p, err
	}
	p.Plan = j.sortPlan(table, next.Sizes)
	p.Counted = func(partitionBytes []int64) error {
		next.countPartitions(len(partitionBytes))
		return j.checkPartitionSizes(partitionBytes, census)
	}
	if next.Cells, err = j.layOut(ctx, sorter, &p.Plan, next.Cells); err != nil {
		return p, err
	}
	p.sizes = next.Sizes
	return p, out.storePlan(next)
}

// inheritPlan keeps as much of the previous release's plan as still holds. The sample is for sizes that do not.
func (j *job) inheritPlan(
	table outputTable, census *sort.Census, out *output, sample func() ([]geo.Row, error),
) (storedPlan, error) {
	previous := j.previousPlan(out)
	next := storedPlan{Version: planVersion, SizedFor: j.basisOfSizes(table), CutFor: j.basisOfCells(table)}
	if previous.Cells != nil && previous.CutFor != next.CutFor {
		j.note("the files are cut afresh, since the order, the partitions or the CRS changed")
	} else if !j.KeepOrder {
		next.Cells = previous.Cells
	}
	keepsSizes := previous.SizedFor == next.SizedFor && previous.Sizes.suit(census.Rows)
	if !keepsSizes || previous.Sizes.Pages.Rows == 0 {
		next.Cells.ForgetRows()
		rows, err := sample()
		if err == nil {
			next.Sizes, err = j.tune(table, census, rows)
		}
		if next.hasNewSizes = !keepsSizes; next.hasNewSizes || err != nil {
			return next, err
		}
		previous.Sizes.Pages = next.Sizes.Pages // all that the plan lacked
	}
	next.Sizes = previous.Sizes
	return next, j.checkRoomForGroups(table, census, next.Sizes)
}

// countPartitions allows for the row group with which each may end.
func (p *storedPlan) countPartitions(partitions int) {
	if p.hasNewSizes {
		p.Sizes.Groups += int64(partitions)
	}
}

// layOut settles the files of a sorter's rows, starting from some cells, and returns theirs.
func (j *job) layOut(
	ctx context.Context, sorter *sort.Sorter, p *sort.Plan, from sort.Cells,
) (_ sort.Cells, err error) {
	if j.KeepOrder {
		return nil, nil
	}
	p.BlockBytes = groupsize.BlockBytes(p.MaxBytes)
	if p.Layout, err = sorter.Survey(ctx, *p, from); err != nil {
		return nil, j.explainPartitions(err)
	}
	return p.Layout.Cells(), nil
}

func (o *output) storePlan(p storedPlan) (err error) {
	if o.Release != "" {
		o.plan, err = json.Marshal(p)
	}
	return err
}

// previousPlan returns the zero value if there is none to follow.
func (j *job) previousPlan(out *output) (p storedPlan) {
	previous := out.draft.Previous()
	if previous == nil || previous.Plan == nil || j.Recut {
		return p
	}
	err := json.Unmarshal(previous.Plan, &p)
	s := p.Sizes
	isSound := s.MaxBytes > 0 && min(int64(s.MinRows), int64(s.MaxRows), s.GroupCost, s.FileBytes, s.Groups) >= 0 &&
		min(int64(s.Pages.Rows), s.Pages.Bytes) >= 0
	if err != nil || p.Version != planVersion || !isSound || p.Cells.Check() != nil {
		j.note("the files are cut afresh, since the plan of the previous release cannot be read")
		return storedPlan{}
	}
	return p
}

// suit reports whether sizes still serve for so many rows. Those that came from few rows are rough.
func (s sizes) suit(rows int64) bool {
	if s.Rows < 2*groupsize.FewestRows {
		return rows <= 2*s.Rows
	}
	return rows <= 8*s.Rows
}

func (j *job) checkRoomForGroups(table outputTable, census *sort.Census, s sizes) error {
	if j.sizing(table, census).CanEncode(min(s.MaxBytes, census.Bytes)) {
		return nil
	}
	needed := memoryForEncoder(costOfEncoding(table, census).of(s.MaxBytes))
	return fmt.Errorf("the releases so far have row groups of up to %s before compression; "+
		"raise Options.Memory to %s, or pass Options.Recut for smaller ones",
		humanize.IBytes(uint64(s.MaxBytes)), formatMemory(needed))
}

func (j *job) basisOfSizes(table outputTable) string {
	var basis strings.Builder
	for _, c := range table.Schema.Columns {
		fmt.Fprintf(&basis, "%q %s\n", c.Name, parquetio.TypeName(parquetio.NodesOf(c)))
	}
	fmt.Fprintln(&basis, j.MaxFileBytes, j.RowGroupRows, j.RowGroupBytes, table.Filtered())
	if j.PageRows > 0 { // so that the digests of releases from before this option still hold
		fmt.Fprintln(&basis, "pages", j.PageRows)
	}
	fmt.Fprintln(&basis, cmp.Or(j.Compression, "zstd"), j.Input.Precision, table.Schema.Geometry().CRS)
	return digest(basis.String())
}

func (j *job) basisOfCells(table outputTable) string {
	return digest(fmt.Sprintf("%v %q %v", table.Schema.Geometry().CRS, table.SortedBy, j.partitioner.describe()))
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%x", sum[:8])
}

func (j *job) explainPartitions(err error) error {
	if errors.Is(err, sort.ErrTooManyPartitions) {
		return fmt.Errorf("Options.PartitionBy: %w; %s", err, j.partitioner.advice())
	}
	return err
}
