package sort

import "github.com/geoparq/geoparq/geo"

// usualPageRows caps a page that has no other cap.
const usualPageRows = 2000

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
	// MaxRows and MaxBytes cap a page as those of a [Plan] do a group. With neither, it has at most 2,000 rows.
	MaxRows  int
	MaxBytes int64

	// Rows last until the group is released, and must not be changed or appended to.
	Rows []geo.Row
	// Ends holds the index in Rows at which each page ends.
	Ends []int

	grid grid
}

// Order finishes the sort within the group. Groups can be ordered side by side.
func (g Group) Order(p *Pages) {
	p.Rows, p.Ends = p.Rows[:0], p.Ends[:0]
	p.cutToFit(g.cell, 0)
	p.Rows = g.arena.appendRows(p.Rows, g.cell.entries)
}

// cutToFit makes pages of a cell whose first row has this place in the group.
func (p *Pages) cutToFit(c cell, start int) {
	caps := Plan{MaxRows: p.MaxRows, MaxBytes: p.MaxBytes}
	if caps.MaxRows == 0 && caps.MaxBytes == 0 {
		caps.MaxRows = usualPageRows
	}
	if pages, m := caps.count(len(c.entries), byBytes.of(c.entries)); pages > 1 {
		p.cut(c, pages, m, start)
		return
	}
	for _, run := range c.allRuns() {
		if len(run.entries) > 1 {
			p.grid.sort(run.located(), run.orientation)
		}
	}
	p.Ends = append(p.Ends, start+len(c.entries))
}

func (p *Pages) cut(c cell, pages int, m measure, start int) {
	if pages == 1 || len(c.entries) == 1 {
		p.cutToFit(c, start) // a part may still be too heavy or too long
		return
	}
	first, second, _ := c.split(pages/2, pages, m)
	p.cut(first, pages/2, m, start)
	p.cut(second, pages-pages/2, m, start+len(first.entries))
}
