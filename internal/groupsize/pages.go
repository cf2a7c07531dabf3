package groupsize

import (
	"cmp"
	"math"
)

const (
	// queryWeight is the rate of exchange: a byte more in a row group must spare a small query in it so many.
	queryWeight = 4
	// pagePerLeaf is what one more page of a leaf costs: its header, its entries in the indexes, and a new frame.
	pagePerLeaf = 100
	// lossPerCell is about what share of a group one more cell costs, since matches do not reach across pages.
	lossPerCell = 0.006
	// mostGrowth is the share of a group that is spent on cutting the leaves that are light enough to stay whole.
	mostGrowth = 0.015
	// largestCell bounds what a small query fetches of a large group.
	largestCell = 512 << 10
	// smallFile is what readers fetch at once to find the footer. Pages spare them nothing in such a file.
	smallFile = 512 << 10
	// everyCell stands for more halvings than any group has cells for.
	everyCell = '~'
)

// LeafCosts is what one leaf's values take in a file.
type LeafCosts struct {
	// Share is its part of the rows' size, without its dictionary, which a query fetches whole anyway.
	Share float64
	// Loss is the share by which it grows when its pages are halved.
	Loss float64
}

// Pages is how row groups are cut into cells, at which pages end. It is plain data.
type Pages struct {
	// Rows and Bytes cap a cell, the latter before compression. A cap of 0 is none.
	Rows  int   `json:"rows"`
	Bytes int64 `json:"bytes"`
	// Halvings holds a digit for each leaf: how often a chunk is halved, so that its pages may span several cells.
	// If it is empty, every page is one cell.
	Halvings string `json:"halvings"`
}

// ChoosePages returns the cells that were asked for, or else those that are worth their cost.
//
// A small query fetches about one of a group's n cells. With g bytes in the group, c for each cell more, and
// the weight w, the sum of the query and the growth is g/n + w·c·n, which is least at n = √(g/(w·c)).
func (j Job) ChoosePages(c Choice, costs Costs) Pages {
	if j.PageRows > 0 {
		return Pages{Rows: j.PageRows}
	}
	if float64(j.Bytes)*costs.Ratio <= smallFile {
		return Pages{Rows: math.MaxInt32}
	}
	groups := float64(j.Groups(c))
	rows, rawBytes := float64(j.Rows)/groups, float64(j.Bytes)/groups
	bytes := rawBytes * costs.Ratio
	perCell := lossPerCell*bytes + pagePerLeaf*float64(costs.Leaves)
	cells := max(math.Round(math.Sqrt(bytes/(queryWeight*perCell))), math.Ceil(bytes/largestCell))

	const roomForRows, roomForBytes = 1.05, 1.5 // so that a group which is a little larger has no more cells
	p := Pages{Rows: int(rows/cells*roomForRows) + 1, Bytes: int64(rawBytes/cells*roomForBytes) + 1}
	p.Halvings = group{bytes, cells}.halvings(costs.ByLeaf)
	return p
}

// group is a row group of the usual size.
type group struct{ bytes, cells float64 }

// halvings weighs each leaf's pages as ChoosePages does the cells. Where that would make the file too much larger,
// it raises the weight, which gives up the cuts that spare a query least for their cost.
func (g group) halvings(leaves []LeafCosts) string {
	digits := make([]byte, len(leaves))
	for weight := float64(queryWeight); ; weight *= 1.25 {
		growth := 0.0
		for i, leaf := range leaves {
			var more float64
			digits[i], more = g.cheapestHalvings(leaf, weight)
			growth += more
		}
		if !(growth > mostGrowth*g.bytes) {
			return string(digits)
		}
	}
}

// cheapestHalvings returns a leaf's digit, and what that adds to the group beyond the fewest pages that it may have.
// No page may be larger than a whole cell.
func (g group) cheapestHalvings(leaf LeafCosts, weight float64) (digit byte, growth float64) {
	bytes, fewest, least := leaf.Share*g.bytes, 0.0, math.Inf(1)
	for times, pages := byte('0'), 0.0; pages < g.cells; times++ {
		pages = min(max(2*pages, 1), g.cells)
		if leaf.Share*math.Ceil(g.cells/pages) > 1 {
			continue
		}
		fewest = cmp.Or(fewest, pages)
		more := pagePerLeaf*(pages-fewest) + leaf.Loss*bytes*math.Log2(pages/fewest)
		if cost := bytes/pages + weight*more; cost < least {
			digit, growth, least = times, more, cost
			if pages == g.cells { // also in a group that has more
				digit = everyCell
			}
		}
	}
	return digit, growth
}
