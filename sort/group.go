package sort

import "github.com/geoparq/geoparq/geo"

// A page holds at least pageRows rows, and a group has at most maxPages of them,
// which keeps the page index a small part of any file.
const (
	pageRows = 2000
	maxPages = 16
)

// Group is the rows of one row group, not yet ordered among themselves.
type Group struct {
	// StartsFile says that a new file begins with this group, and Partition is the key of its rows.
	StartsFile bool
	Partition  string
	// Unchanged says that its file very likely has the same rows as one of the cells that [Sorter.Survey] was given.
	Unchanged bool
	// Bytes is the size of its rows.
	Bytes int64

	cell  cell
	arena *arena
}

// Release says that the group's rows are needed no more, so that their memory can take later ones.
func (g Group) Release() { g.arena.release() }

// Len returns the number of rows.
func (g Group) Len() int { return len(g.cell.entries) }

// Pages holds a group's rows in their final order. It can be reused from group to group.
type Pages struct {
	// Rows last until the group is released, and must not be changed or appended to.
	Rows []geo.Row
	// Ends holds the index in Rows at which each page ends.
	Ends []int

	grid grid
}

// Order finishes the sort within the group. Groups can be ordered side by side.
func (g Group) Order(p *Pages) {
	p.Rows, p.Ends = p.Rows[:0], p.Ends[:0]
	p.cut(g.cell, min(max(g.Len()/pageRows, 1), maxPages), 0)
	p.Rows = g.arena.appendRows(p.Rows, g.cell.entries)
}

func (p *Pages) cut(c cell, pages, start int) {
	if pages == 1 {
		for _, run := range c.allRuns() {
			if len(run.entries) > 1 {
				p.grid.sort(run.located(), run.orientation)
			}
		}
		p.Ends = append(p.Ends, start+len(c.entries))
		return
	}
	first, second, _ := c.split(pages/2, pages, byRows)
	p.cut(first, pages/2, start)
	p.cut(second, pages-pages/2, start+len(first.entries))
}
