package groupsize_test

import (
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
