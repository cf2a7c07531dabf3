package groupsize_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/geoparq/geoparq/internal/groupsize"
)

func TestChoices(t *testing.T) {
	type job = groupsize.Job
	costs := groupsize.Costs{Ratio: 0.5, FooterBytes: 2000}
	for _, c := range []struct {
		job    job
		groups int64
		reason string
	}{
		{job{}, 1, "too few rows"},
		{job{Rows: 19_999, Bytes: 1e6}, 1, "too few rows"},
		{job{Rows: 20e6, Bytes: 4e9}, 1000, "cheapest at 20,000 rows"},
		{job{Rows: 1e5, Bytes: 2e7}, 10, "10,000 is the nearest"},
		{job{Rows: 1e4, Bytes: 80 << 20}, 10, "rows are heavy"},
		{job{Rows: 1e5, Bytes: 20 << 20, RoomForOne: 1 << 20, RoomForTwo: 1 << 18}, 20, "leaves a group 1.0 MiB"},
		{job{Rows: 1e5, Bytes: 2e7, GroupRows: 1000}, 100, "as asked"},
		{job{Rows: 1e5, Bytes: 2e7, GroupBytes: 1e6}, 10, "as asked"},
		{job{Rows: 1e5, Bytes: 2e7, GroupRows: 1e5, RoomForOne: 1e7}, 2, "smaller than asked"},
	} {
		choice := c.job.Choose(costs)
		if groups := c.job.Groups(choice); groups != c.groups || !strings.Contains(choice.Reason, c.reason) {
			t.Errorf("%+v gives %d groups: %s", c.job, groups, choice.Reason)
		}
	}
}

func TestPages(t *testing.T) {
	type leaves = []groupsize.LeafCosts
	for name, c := range map[string]struct {
		rowBytes, rows int64
		leafCount      int
		byLeaf         leaves
		cells          int
		halvings       string
	}{
		"a small file":     {100, 5000, 10, nil, 1, ""},
		"light rows":       {25, 1e6, 10, nil, 5, ""},
		"many columns":     {100, 1e6, 200, nil, 3, ""},
		"heavy rows":       {800, 1e6, 10, nil, 16, ""},
		"a heavy leaf":     {120, 1e6, 10, leaves{{Share: 0.7, Loss: 0.5}}, 6, "~"},
		"light leaves":     {120, 1e6, 10, leaves{{Share: 0.1}, {Share: 0.1, Loss: 0.2}, {Share: 0.0001}}, 6, "~00"},
		"one that loses":   {120, 1e6, 10, leaves{{Share: 0.1, Loss: 0.08}}, 6, "1"},
		"several of those": {120, 1e6, 10, slices.Repeat(leaves{{Share: 0.1, Loss: 0.08}}, 3), 6, "000"},
	} {
		job := groupsize.Job{Rows: c.rows, Bytes: c.rows * c.rowBytes, GroupRows: 10_000}
		costs := groupsize.Costs{Ratio: 1, Leaves: c.leafCount, ByLeaf: c.byLeaf}
		pages := job.ChoosePages(job.Choose(costs), costs)
		if cells := 9999/pages.Rows + 1; cells != c.cells || pages.Halvings != c.halvings {
			t.Errorf("%s: %d cells, of %+v", name, cells, pages)
		}
	}
}
