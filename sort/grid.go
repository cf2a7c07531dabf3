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
	// So few rows in one square are left in the order of their positions.
	fewest = 4
)

// hilbertKeys holds each square's place on the ordinary Hilbert curve, which runs from (0, 0) to (gridSide-1, 0).
var hilbertKeys = sync.OnceValue(func() *[gridSide * gridSide]uint16 {
	var keys [gridSide * gridSide]uint16
	curve, _ := hilbert.NewHilbert(gridSide) // fails only for a side that is no power of two
	for key := range gridSide * gridSide {
		x, y, _ := curve.Map(key)
		keys[x*gridSide+y] = uint16(key)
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
	if len(entries) <= fewest {
		sortFewByPosition(entries)
		return
	}
	low, high := bounds(entries, 1)
	x0, y0 := coordinate(low[0]), coordinate(low[1])
	width, height := coordinate(high[0])-x0, coordinate(high[1])-y0
	if width == 0 && height == 0 {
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
	g.keys = slices.Grow(g.keys[:0], len(entries))
	keys := g.keys[:len(entries)]
	xShift, yShift := gridOrder, 0 // in the table of keys
	if o.axis == 1 {
		xShift, yShift = yShift, xShift
	}
	flips := flip[0]<<xShift | flip[1]<<yShift
	for i := range entries {
		x := int((coordinate(entries[i].centre[0]) - x0) * xScale)
		y := int((coordinate(entries[i].centre[1]) - y0) * yScale)
		square := (x&(gridSide-1))<<(xShift&7) | (y&(gridSide-1))<<(yShift&7)
		key := curve[(square^flips)&(len(curve)-1)] >> (shift & 15) // the masks spare the checks
		keys[i] = key
		ends[key]++
	}
	// A counting sort: each count becomes the start of its square, and then moves on to the end.
	sum := int32(0)
	for key, count := range ends {
		ends[key] = sum
		sum += count
	}
	g.spare = append(g.spare[:0], entries...)
	for i, key := range keys {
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

func sortFewByPosition(entries []entry) {
	for i := 1; i < len(entries); i++ {
		for j := i; j > 0 && entries[j].row < entries[j-1].row; j-- {
			entries[j], entries[j-1] = entries[j-1], entries[j]
		}
	}
}
