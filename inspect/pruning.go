package inspect

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/geo/crs"
)

// Pruning is what windows of three sizes cost, placed where the data is.
type Pruning []WindowCost

// WindowCost is the mean cost of square windows of one size.
type WindowCost struct {
	Window string  `json:"window"`
	Metres float64 `json:"metres"`
	MeanCost
	// Before is what the same windows cost in the input's order. Only a conversion knows it.
	Before *MeanCost `json:"input_order,omitempty"`
}

// MeanCost is the mean of many a [Cost].
type MeanCost struct {
	RowGroups  float64 `json:"row_groups"`
	Bytes      int64   `json:"bytes"`
	PagedBytes int64   `json:"bytes_with_page_index,omitempty"`
}

// Windows says where queries are placed.
type Windows struct {
	// Centres is a sample of the features' centres.
	Centres []geo.Point
	// CRS is that of the data. If it is unknown, its unit
	// is taken for degrees where they fit, and otherwise for metres.
	CRS crs.CRS
}

const (
	maxWindows      = 1000
	metresPerDegree = 111_320
)

func windowSizes() Pruning {
	return Pruning{
		{Window: "street", Metres: 500},
		{Window: "town", Metres: 10_000},
		{Window: "region", Metres: 200_000},
	}
}

// Measure returns what the windows cost in a layout and, if before is not nil, in that.
func (w Windows) Measure(layout Layout, before *Layout) Pruning {
	if len(w.Centres) == 0 {
		return Pruning{}
	}
	p := windowSizes()
	for i := range p {
		boxes := w.boxes(p[i].Metres)
		p[i].MeanCost = layout.Mean(boxes)
		if before != nil {
			p[i].Before = new(before.Mean(boxes))
		}
	}
	return p
}

// units tells whether the coordinates are degrees, and if not how many metres one unit is.
func (w Windows) units() (degrees bool, unit float64) {
	degrees, unit = w.CRS.InDegrees(), w.CRS.MetresPerUnit()
	if unit == 0 {
		degrees, unit = true, 1
		for _, c := range w.Centres {
			degrees = degrees && geo.Box{XMin: c.X, YMin: c.Y, XMax: c.X, YMax: c.Y}.FitsDegrees()
		}
	}
	return degrees, unit
}

func (w Windows) boxes(metres float64) (boxes []geo.Box) {
	degrees, unit := w.units()
	n := min(len(w.Centres), maxWindows)
	for i := range n {
		c := w.Centres[i*len(w.Centres)/n]
		dx, dy := metres/2/unit, metres/2/unit
		if degrees {
			dy = metres / 2 / metresPerDegree
			dx = dy / max(math.Cos(c.Y*math.Pi/180), 0.01)
		}
		boxes = append(boxes, geo.Box{XMin: c.X - dx, YMin: c.Y - dy, XMax: c.X + dx, YMax: c.Y + dy})
	}
	return boxes
}

// Mean returns the mean cost of some windows.
func (l Layout) Mean(windows []geo.Box) MeanCost {
	if len(windows) == 0 {
		return MeanCost{}
	}
	var groups, bytes int64
	for _, window := range windows {
		cost := l.wholeGroups(window)
		groups += int64(cost.RowGroups)
		bytes += cost.Bytes
	}
	bytes /= int64(len(windows))
	return MeanCost{meanCount(groups, len(windows)), bytes, l.withPages(bytes, windows...)}
}

// meanCount returns a mean to three decimals.
func meanCount(sum int64, windows int) float64 {
	return math.Round(float64(sum)/float64(windows)*1000) / 1000
}

// String returns the costs as a table for a terminal.
func (p Pruning) String() string {
	if len(p) == 0 {
		return ""
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	fmt.Fprint(table, "query window\trow groups\tfetched")
	isPaged := slices.ContainsFunc(p, func(c WindowCost) bool { return c.PagedBytes > 0 })
	if isPaged {
		fmt.Fprint(table, "\twith the page index")
	}
	if p[0].Before != nil {
		fmt.Fprint(table, "\tin the input's order\tgain")
	}
	for _, c := range p {
		fmt.Fprintf(table, "\n%s, %s\t%.2f\t%s", c.Window, humanize.SI(c.Metres, "m"), c.RowGroups, size(c.Bytes))
		if isPaged {
			fmt.Fprintf(table, "\t%s", size(cmp.Or(c.PagedBytes, c.Bytes)))
		}
		if b := c.Before; b != nil {
			gain := float64(b.Bytes) / float64(max(c.Bytes, 1))
			fmt.Fprintf(table, "\t%.1f groups, %s\t%.1fx", b.RowGroups, size(b.Bytes), gain)
		}
	}
	fmt.Fprintln(table)
	table.Flush()
	return text.String()
}
