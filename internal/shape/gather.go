package shape

import (
	"iter"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/parquetio"
	"github.com/geoparq/geoparq/internal/vector"
)

// Gatherer turns rows into typed columns. Each worker has its own, and it reuses its memory.
type Gatherer struct {
	plan    *GatherPlan
	vectors []vector.Vector
	lists   []vector.List // by column
	listed  vector.Vector // of the list at hand
	corners [geo.Corners]vector.Vector

	rows     []geo.Row
	cursors  []geo.Cells // what is left of each row
	tileEnds []int
	pageEnds []int
	filled   []int // rows, of each padded column

	scratch []byte
}

// NewGatherer returns a gatherer that follows the plan.
func (p *GatherPlan) NewGatherer() *Gatherer {
	g := &Gatherer{plan: p, vectors: make([]vector.Vector, p.vectors)}
	if p.scatters {
		g.lists, g.filled = make([]vector.List, len(p.columns)), make([]int, len(p.columns))
	}
	return g
}

// Vectors yields the values that rows have in each leaf of each column, and then the corners of any boxes.
// Each lasts until the next. Pages end at the given rows, and between them where rows are heavy.
func (g *Gatherer) Vectors(rows []geo.Row, pageEnds []int) iter.Seq2[*vector.Vector, error] {
	return func(yield func(*vector.Vector, error) bool) {
		g.begin(rows, pageEnds)
		defer g.end()
		band := -1
		for i := range g.plan.columns {
			c := &g.plan.columns[i]
			if c.band > band {
				band = c.band
				if err := g.gatherBand(band); err != nil {
					yield(nil, err)
					return
				}
			}
			for leaf := range c.leaves {
				if !yield(g.vectorOf(i, leaf)) {
					return
				}
			}
		}
		if g.plan.table.Sources != nil && !yield(g.gatherSources()) {
			return
		}
		if g.plan.table.Schema.IsPlain() {
			return
		}
		for i := range g.corners {
			if !yield(&g.corners[i], nil) {
				return
			}
		}
	}
}

func (g *Gatherer) begin(rows []geo.Row, pageEnds []int) {
	g.rows, g.cursors = rows, g.cursors[:0]
	for _, row := range rows {
		g.cursors = append(g.cursors, row.Cells())
	}
	g.tileEnds, g.pageEnds = g.tileEnds[:0], g.pageEnds[:0]
	row := 0
	for _, end := range pageEnds {
		for size := 0; row < end; {
			for tileEnd := min(end, row+tileRows); row < tileEnd && size < parquetio.GeometryPageBytes; row++ {
				size += len(rows[row])
			}
			g.tileEnds = append(g.tileEnds, row)
			if row == end || size >= parquetio.GeometryPageBytes {
				g.pageEnds, size = append(g.pageEnds, row), 0
			}
		}
	}
	for i := range g.corners {
		const cornerSize, cornerDefined = 4, 2
		g.corners[i].Reset(cornerSize, cornerDefined)
	}
	clear(g.filled)
}

func (g *Gatherer) end() {
	g.rows = nil
	clear(g.cursors) // they would keep the rows' memory alive
	for i := range g.lists {
		g.lists[i].Clear()
	}
	if g.plan.leaves > bandLeaves { // each list would keep the most that it ever held
		clear(g.lists)
	}
}

func (g *Gatherer) vectorsOf(column int) []vector.Vector {
	c := &g.plan.columns[column]
	return g.vectors[c.vector:][:len(c.leaves)]
}

func (g *Gatherer) vectorOf(column, leaf int) (*vector.Vector, error) {
	c := &g.plan.columns[column]
	if c.vector >= 0 {
		return &g.vectors[c.vector+leaf], nil
	}
	g.listed.Reset(c.leaves[0].valueSize, c.leaves[0].defined)
	return &g.listed, columnError(c.name, g.lists[column].Fill(&g.listed, g.pageEnds))
}

// gatherSources fills the column that names each row's input.
func (g *Gatherer) gatherSources() (*vector.Vector, error) {
	g.listed.Reset(0, 1)
	row := 0
	for _, end := range g.pageEnds {
		for ; row < end; row++ {
			g.scratch = append(g.scratch[:0], g.plan.table.Sources[g.rows[row].Input()]...)
			if err := g.listed.Add(g.scratch); err != nil {
				return nil, err
			}
		}
		g.listed.EndPage(end)
	}
	return &g.listed, nil
}

// gatherBand fills the vectors of one band, and with the only one the lists too.
func (g *Gatherer) gatherBand(band int) error {
	p := g.plan
	for i, c := range p.columns {
		if c.band != band || c.vector < 0 {
			continue
		}
		for leaf, l := range c.leaves {
			g.vectorsOf(i)[leaf].Reset(l.valueSize, l.defined)
		}
	}
	first, end := 0, p.bandEnds[band]
	if band > 0 {
		first = p.bandEnds[band-1]
	}
	hasPrimary := !p.table.Schema.IsPlain() && p.columns[p.table.Schema.Primary].band == band
	start, page := 0, 0
	for tile, stop := range g.tileEnds {
		var ahead []geo.Row
		if band == 0 && tile+1 < len(g.tileEnds) {
			ahead = g.rows[stop:g.tileEnds[tile+1]]
		}
		if err := g.takeShared(g.cursors[start:stop], first, end, ahead); err != nil {
			return err
		}
		if p.scatters {
			if err := g.scatter(start, stop, end); err != nil {
				return err
			}
		}
		if hasPrimary {
			g.takeCorners(g.rows[start:stop])
		}
		if tile == tilesBeforeExpecting {
			g.expectRest()
		}
		if stop == g.pageEnds[page] {
			g.endPage(stop, hasPrimary)
			page++
		}
		start = stop
	}
	return nil
}

// takeShared moves a range of the shared cells of some rows into their vectors.
// Meanwhile the rows ahead are fetched from their shuffled places, a few before each column.
func (g *Gatherer) takeShared(cursors []geo.Cells, first, end int, ahead []geo.Row) (err error) {
	for cell := first; cell < end; cell++ {
		share := (len(ahead) + end - cell) / (end - cell + 1)
		vector.Prefetch(ahead[:share])
		ahead = ahead[share:]
		column, convert := g.plan.table.Layouts[0].Cells[cell].Column, g.plan.conversions[0][cell]
		switch {
		case column == Nowhere:
			for i, cells := range cursors {
				_, cursors[i] = cells.Next()
			}
		case g.plan.columns[column].nested:
			err = vector.TakeNested(cursors, g.vectorsOf(column), convert, &g.scratch)
		default:
			err = g.vectorsOf(column)[0].TakeNumerals(cursors, convert, g.plan.numerals[cell])
		}
		if err != nil {
			return columnError(g.plan.columns[column].name, err)
		}
	}
	vector.Prefetch(ahead)
	return nil
}

// scatter moves what is left of a range of rows, from a cell on, into the columns.
func (g *Gatherer) scatter(start, stop, firstCell int) error {
	p := g.plan
	for row := start; row < stop; row++ {
		number := p.table.LayoutOf[g.rows[row].Input()]
		layout, conversions := &p.table.Layouts[number], p.conversions[number]
		for cell, value := range g.cursors[row].Values(firstCell, layout.SparseFrom) {
			column := layout.Cells[cell].Column
			if column == Nowhere {
				continue
			}
			var err error
			if c := &p.columns[column]; c.vector < 0 {
				err = g.lists[column].Add(row, value, c.leaves[0].valueSize, conversions[cell])
			} else {
				err = g.addPadded(column, row, value, conversions[cell])
			}
			if err != nil {
				return columnError(p.columns[column].name, err)
			}
		}
	}
	for _, column := range p.padded {
		g.pad(column, stop)
	}
	return nil
}

func (g *Gatherer) addPadded(column, row int, value []byte, convert geo.Conversion) (err error) {
	g.pad(column, row)
	g.filled[column]++
	if !g.plan.columns[column].nested {
		return g.vectorsOf(column)[0].Add(value)
	}
	if convert != nil {
		if g.scratch, err = convert(g.scratch[:0], value); err != nil {
			return err
		}
		value = g.scratch
	}
	vector.AddNested(g.vectorsOf(column), value)
	return nil
}

// pad gives a column nulls up to a row.
func (g *Gatherer) pad(column, row int) {
	for ; g.filled[column] < row; g.filled[column]++ {
		vector.AddNested(g.vectorsOf(column), nil)
	}
}

func (g *Gatherer) takeCorners(rows []geo.Row) {
	geometry := g.vectorsOf(g.plan.table.Schema.Primary)[0].Definitions
	for corner := range g.corners {
		g.corners[corner].TakeCorner(rows, corner, geometry[len(geometry)-len(rows):])
	}
}

func (g *Gatherer) expectRest() {
	for i := range g.vectors {
		g.vectors[i].Expect(len(g.rows))
	}
}

func (g *Gatherer) endPage(rows int, withCorners bool) {
	for i := range g.vectors {
		g.vectors[i].EndPage(rows)
	}
	for i := 0; withCorners && i < len(g.corners); i++ {
		g.corners[i].EndPage(rows)
	}
}
