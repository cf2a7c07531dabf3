package sort

import (
	"cmp"
	"math/bits"
	"slices"
	"sync"

	"github.com/google/hilbert"
)

const (
	gridOrder = 6
	gridSide  = 1 << gridOrder
)

// hilbertKeys holds each square's place on the ordinary Hilbert curve, which runs from (0, 0) to (gridSide-1, 0).
var hilbertKeys = sync.OnceValue(func() *[gridSide][gridSide]uint16 {
	var keys [gridSide][gridSide]uint16
	curve, _ := hilbert.NewHilbert(gridSide) // fails only for a side that is no power of two
	for key := range gridSide * gridSide {
		x, y, _ := curve.Map(key)
		keys[x][y] = uint16(key)
	}
	return &keys
})

// grid orders the rows of a page on an ordinary Hilbert curve over their own box.
// Nothing prunes below a page: this is so that neighbours, which share digits, compress well.
type grid struct {
	spare []entry
	keys  []uint16
	ends  []int32 // a stack of counts, one run for each level
}

func (g *grid) sort(entries []entry, o orientation) {
	low, high := bounds(entries, 1)
	x0, y0 := coordinate(low[0]), coordinate(low[1])
	width, height := coordinate(high[0])-x0, coordinate(high[1])-y0
	if len(entries) <= 4 || width == 0 && height == 0 {
		slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.row, b.row) })
		return
	}
	// Use about as many squares as rows. The top bits of a key are the key on a coarser grid.
	shift := 2 * max(gridOrder-(bits.Len(uint(len(entries)))+1)/2, 0)
	base := len(g.ends)
	g.ends = append(g.ends, make([]int32, gridSide*gridSide>>shift)...)
	ends := g.ends[base:]
	var flip [2]int
	for axis, descending := range o.descending {
		if descending {
			flip[axis] = gridSide - 1
		}
	}
	xScale, yScale := (gridSide-0.5)/max(width, 1e-60), (gridSide-0.5)/max(height, 1e-60)
	curve := hilbertKeys()
	g.keys = g.keys[:0]
	for _, e := range entries {
		x := int((coordinate(e.centre[0])-x0)*xScale) ^ flip[0]
		y := int((coordinate(e.centre[1])-y0)*yScale) ^ flip[1]
		if o.axis == 1 {
			x, y = y, x
		}
		key := curve[x&(gridSide-1)][y&(gridSide-1)] >> shift // the masks spare the bounds checks
		g.keys = append(g.keys, key)
		ends[key]++
	}
	// A counting sort: each count becomes the start of its square, and then moves on to the end.
	sum := int32(0)
	for key, count := range ends {
		ends[key] = sum
		sum += count
	}
	g.spare = append(g.spare[:0], entries...)
	for i, key := range g.keys {
		entries[ends[key]] = g.spare[i]
		ends[key]++
	}
	start := int32(0)
	for _, end := range ends {
		if end-start > 1 {
			g.sort(entries[start:end], o)
		}
		start = end
	}
	g.ends = g.ends[:base]
}
