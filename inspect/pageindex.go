package inspect

import (
	"cmp"
	"slices"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/parquetio"
)

// IndexedGroup is what the page index tells of a row group.
type IndexedGroup struct {
	// Group is its place in [Layout.Groups].
	Group int
	// IndexBytes is what a reader fetches to choose pages, and DictionaryBytes what it needs beside any of them.
	IndexBytes, DictionaryBytes int64
	// Cells are the stretches of rows that have boxes of their own. A group without a page index has none.
	Cells []Cell
}

// Cell is a stretch of a row group's rows. A page of another column than the covering may span several.
type Cell struct {
	Box geo.Box
	// Bytes is the size of the pages that hold any of its rows, and NewBytes that of those which begin in it.
	Bytes, NewBytes int64
	// Reach is the last cell with which it shares a page.
	Reach int
}

// fetched returns what a window costs in a group that has cells. As hyparquet does, it takes the dictionaries
// once for each run of cells, and makes one run of two that share a page.
func (g *IndexedGroup) fetched(window geo.Box) int64 {
	bytes, last := g.IndexBytes, -1
	for i, cell := range g.Cells {
		if !cell.Box.Meets(window) {
			continue
		}
		if last < 0 || i > max(last+1, g.Cells[last].Reach) {
			bytes += g.DictionaryBytes + cell.Bytes
		} else {
			for _, joined := range g.Cells[last+1 : i+1] {
				bytes += joined.NewBytes
			}
		}
		last = i
	}
	return bytes
}

func indexedGroup(m parquetio.PageMap, groupBytes int64) IndexedGroup {
	g := IndexedGroup{Group: m.Group}
	if len(m.Cells) == 0 {
		return g
	}
	g.IndexBytes, g.DictionaryBytes, g.Cells = m.IndexBytes, groupBytes, make([]Cell, len(m.Cells))
	cellOf := func(row int64) int {
		i, _ := slices.BinarySearchFunc(m.Cells, row+1, func(c parquetio.PageCell, end int64) int {
			return cmp.Compare(c.EndRow, end)
		})
		return i
	}
	ending := make([]int64, len(m.Cells)) // the size of the pages that end in each
	for _, page := range m.Pages {
		first, last := &g.Cells[cellOf(page.FirstRow)], cellOf(page.EndRow-1)
		first.NewBytes += page.Bytes
		first.Reach = max(first.Reach, last)
		ending[last] += page.Bytes
		g.DictionaryBytes -= page.Bytes
	}
	open, reach := int64(0), 0
	for i := range g.Cells {
		cell := &g.Cells[i]
		open, reach = open+cell.NewBytes, max(reach, cell.Reach)
		cell.Box, cell.Bytes, cell.Reach = m.Cells[i].Box, open, reach
		open -= ending[i]
	}
	return g
}

// These bound the time and the memory that page indexes take. Beyond them, a sample of the groups stands for all.
const (
	mostIndexedGroups = 256
	mostIndexedChunks = 1 << 13
	mostCells         = 1 << 16
	// sampledRuns is how many runs of neighbouring groups make up a sample. Each takes two requests.
	sampledRuns = 32
)

// withPageIndex returns the file's layout with the page index of the groups that meet a window.
// The file is that part of all the data, from 0 to 1.
func (f *file) withPageIndex(window geo.Box, part float64) (_ Layout, err error) {
	layout := f.layout
	var groups []int
	for i, g := range layout.Groups {
		if g.Box.Meets(window) {
			groups = append(groups, i)
		}
	}
	most := min(mostIndexedGroups, mostIndexedChunks/max(len(f.footer.Leaves), 1))
	groups = inRuns(groups, max(int(part*float64(most)), 1))
	layout.PageIndex, err = parquetio.PageMaps(f.footer, f.geometryName(), f.covering.Covering, groups,
		func(m parquetio.PageMap) IndexedGroup { return indexedGroup(m, layout.Groups[m.Group].Bytes) })
	return layout, err
}

// readPageIndex adds to a report what the file's page index tells, or a note if that cannot be read.
func (f *file) readPageIndex(options Options, part float64, report *Report) {
	if options.Sampling == SampleNever {
		return
	}
	layout, err := f.withPageIndex(geo.Everywhere(), part)
	report.Layout.PageIndex = layout.PageIndex
	if window := options.BBox; window != nil && err == nil {
		if layout.hasPages() && len(layout.PageIndex) < len(layout.Groups) { // the sample may miss the window
			layout, err = f.withPageIndex(*window, 1)
		}
		if cost := layout.Query(*window); cost.PagedBytes > 0 {
			report.sparedByPages, report.windowHasPages = cost.Bytes-cost.PagedBytes, true
		}
	}
	if err != nil {
		report.note("its page index cannot be read: %v", err)
	}
}

func (l Layout) hasPages() bool {
	return slices.ContainsFunc(l.PageIndex, func(g IndexedGroup) bool { return len(g.Cells) > 1 })
}

// PageRows returns the mean number of rows in a page of the covering, or 0 if no group is known to have several.
func (l Layout) PageRows() int64 {
	if !l.hasPages() {
		return 0
	}
	var rows, cells int64
	for _, g := range l.PageIndex {
		if len(g.Cells) > 0 {
			rows, cells = rows+l.Groups[g.Group].Rows, cells+int64(len(g.Cells))
		}
	}
	return rows / max(cells, 1)
}

// inRuns returns at most so many of the groups, in evenly spaced runs.
func inRuns(groups []int, most int) (chosen []int) {
	if len(groups) <= most {
		return groups
	}
	runs := min(most, sampledRuns)
	length := most / runs
	for run := range runs {
		middle := (2*run + 1) * len(groups) / (2 * runs)
		chosen = append(chosen, groups[middle-length/2:][:length]...)
	}
	return chosen
}

// addPageIndex takes in that of a file whose groups are about to be added. If the cells become too many,
// it keeps those of the groups whose places are multiples of ever higher powers of two.
func (l *Layout) addPageIndex(file []IndexedGroup) {
	for _, g := range file {
		if g.Group += len(l.Groups); g.Group%(1<<l.thinning) == 0 {
			l.PageIndex = append(l.PageIndex, g)
			l.cells += len(g.Cells)
		}
	}
	for l.cells > mostCells && len(l.PageIndex) > 1 {
		l.thinning++
		l.PageIndex = slices.DeleteFunc(l.PageIndex, func(g IndexedGroup) bool {
			isDropped := g.Group%(1<<l.thinning) != 0
			if isDropped {
				l.cells -= len(g.Cells)
			}
			return isDropped
		})
	}
}

// pagedShare returns what some windows fetch with the page index, over what they fetch of the same groups without.
// It is 0 if there are no pages to choose from, or the windows meet no group whose index was read.
func (l Layout) pagedShare(windows ...geo.Box) float64 {
	var paged, whole int64
	if !l.hasPages() {
		return 0
	}
	for i := range l.PageIndex {
		indexed := &l.PageIndex[i]
		group := &l.Groups[indexed.Group]
		for _, window := range windows {
			if !group.Box.Meets(window) {
				continue
			}
			whole += group.Bytes
			if len(indexed.Cells) == 0 {
				paged += group.Bytes
			} else {
				paged += indexed.fetched(window)
			}
		}
	}
	return float64(paged) / float64(max(whole, 1))
}

// withPages returns the mean cost of some windows to a reader that uses the page index, from that to one that
// does not. It is 0 if there is no page index.
func (l Layout) withPages(bytes int64, windows ...geo.Box) int64 {
	share := l.pagedShare(windows...)
	if share == 0 {
		return 0
	}
	return l.FooterBytes + int64(share*float64(bytes-l.FooterBytes)+0.5)
}
