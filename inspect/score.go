package inspect

import (
	"math"

	"github.com/geoparq/geoparq/geo"
)

// Score is the measure of spatial order that geoparquet-io and geoparquet-validator share.
// Its window is centred anywhere in a row group, chosen with weight by rows, and has a tenth of that group's sides.
type Score struct {
	// Skip is the expected share of the compressed bytes that the window does not fetch.
	Skip float64 `json:"skip"`
	// Efficiency is Skip over that of a regular grid with as many cells, and at most 1.
	Efficiency float64 `json:"efficiency"`
}

const (
	// PassingEfficiency is the least efficiency of a file that counts as sorted.
	PassingEfficiency = 0.65
	// ScoreGroups is the fewest row groups that have a score.
	ScoreGroups = 8

	windowShare = 0.1
	// maxScoredGroups bounds the groups that windows are placed in, since each is compared with all others.
	maxScoredGroups = 2048
)

// Passes reports whether the file counts as spatially sorted.
func (s Score) Passes() bool { return s.Efficiency >= PassingEfficiency }

// Score returns the layout's score. There is none if a group lacks statistics,
// if fewer than [ScoreGroups] have coordinates, or if all lie on one point.
func (l Layout) Score() (Score, bool) {
	var groups []Group
	for _, g := range l.Groups {
		switch {
		case g.Box.IsEmpty() || g.Rows == 0:
		case !bounded(g.Box):
			return Score{}, false
		default:
			groups = append(groups, g)
		}
	}
	if len(groups) < ScoreGroups {
		return Score{}, false
	}
	extent := l.extent()
	if !bounded(extent) || extent.XMin == extent.XMax && extent.YMin == extent.YMax {
		return Score{}, false
	}
	skip := expectedSkip(groups)
	return Score{skip, min(skip/expectedSkip(regularGrid(len(groups), extent)), 1)}, true
}

// bounded reports whether a box has finite sides, which geo.Everywhere has not.
func bounded(b geo.Box) bool {
	return !b.IsEmpty() && b.XMax-b.XMin <= math.MaxFloat64 && b.YMax-b.YMin <= math.MaxFloat64
}

func expectedSkip(groups []Group) float64 {
	var total, rows, fetched float64
	for _, g := range groups {
		total += float64(g.Bytes)
	}
	n := min(len(groups), maxScoredGroups)
	for i := range n {
		home := groups[i*len(groups)/n]
		rows += float64(home.Rows)
		for _, g := range groups {
			acrossX := chance(home.Box.XMin, home.Box.XMax, g.Box.XMin, g.Box.XMax)
			acrossY := chance(home.Box.YMin, home.Box.YMax, g.Box.YMin, g.Box.YMax)
			met := acrossX * acrossY
			fetched += float64(home.Rows) * met * float64(g.Bytes)
		}
	}
	if total <= 0 {
		return 0
	}
	return max(1-fetched/rows/total, 0)
}

// chance is how likely a window centred between from and to is to meet the range from low to high, along one axis.
func chance(from, to, low, high float64) float64 {
	reach := (to - from) * windowShare / 2
	switch overlap := min(to, high+reach) - max(from, low-reach); {
	case overlap < 0:
		return 0
	case from == to:
		return 1
	default:
		return overlap / (to - from)
	}
}

// regularGrid tiles an extent with n cells in rows. A short last row is stretched.
func regularGrid(n int, extent geo.Box) (cells []Group) {
	across := int(math.Ceil(math.Sqrt(float64(n))))
	height := (extent.YMax - extent.YMin) / float64((n+across-1)/across)
	for i := range n {
		row := i / across
		width := (extent.XMax - extent.XMin) / float64(min(across, n-row*across))
		x, y := float64(i%across)*width, float64(row)*height
		cells = append(cells, Group{geo.Box{XMin: x, YMin: y, XMax: x + width, YMax: y + height}, 1, 1})
	}
	return cells
}
