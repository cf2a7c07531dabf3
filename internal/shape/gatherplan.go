package shape

import (
	"reflect"
	"slices"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/celltext"
	"github.com/geoparq/geoparq/internal/parquetio"
)

const (
	// bandLeaves is the most leaves that are gathered at once. Each has buffers of its own.
	bandLeaves = 256
	// tileRows is how many rows are taken apart at a time. They stay in the cache from
	// column to column, so each is fetched from its shuffled place once.
	tileRows = 64
	// tilesBeforeExpecting is how many tiles must show that a column has no nulls before it gets room for the rest.
	tilesBeforeExpecting = 4
)

// GatherPlan is how a table's rows are turned into columns. Its gatherers share it.
//
// The first cells, which mean the same in every layout, are taken a column at a time, in tight loops.
// The rest are scattered to their columns a row at a time, so that a column costs nothing in the rows that lack it.
type GatherPlan struct {
	table   *Table
	columns []plannedColumn
	leaves  int
	// conversions holds that of each cell of each layout.
	conversions [][]geo.Conversion
	// numerals holds the reader of each cell of the first layout, or nil.
	numerals []celltext.NumeralReader
	// bandEnds cuts the shared cells into bands. There are several only if nothing is scattered.
	bandEnds []int
	scatters bool
	// padded lists the scattered columns that have vectors of their own, and not lists.
	padded []int
	// vectors is how many a gatherer needs.
	vectors int
}

type plannedColumn struct {
	name   string
	leaves []plannedLeaf
	nested bool
	band   int
	// vector is the index of that of its first leaf, or -1 if it is scattered into a list.
	vector int
}

type plannedLeaf struct {
	valueSize int
	defined   uint8
}

// PlanGathering works out how the rows become the table's columns as they now are.
func (t *Table) PlanGathering() (*GatherPlan, error) {
	p := &GatherPlan{table: t}
	for _, c := range t.cellColumns() {
		nodes := parquetio.NodesOf(c)
		leaves, _, err := parquetio.Leaves(nodes)
		if err != nil {
			return nil, err
		}
		planned := plannedColumn{name: c.Name, nested: parquetio.IsNested(nodes), vector: -1}
		for _, leaf := range leaves {
			planned.leaves = append(planned.leaves, plannedLeaf{leaf.Width(), leaf.MaxDefinition})
		}
		p.columns = append(p.columns, planned)
		p.leaves += len(leaves)
	}
	p.conversions = t.conversions()
	for _, d := range t.Layouts[0].Cells {
		p.numerals = append(p.numerals, d.Cast.numeralReader())
	}
	p.planBands(t.sharedCells())
	for i, c := range t.cellColumns() {
		// A geometry may be too large to copy, and a nested column has levels.
		if planned := &p.columns[i]; planned.vector < 0 && (c.Geometry != nil || planned.nested) {
			planned.vector = p.vectors
			p.vectors += len(planned.leaves)
			p.padded = append(p.padded, i)
		}
	}
	return p, nil
}

// sharedCells returns the first cells that are dense, and mean the same, in every layout.
func (t *Table) sharedCells() []Destination {
	shared := t.Layouts[0].Cells
	for _, layout := range t.Layouts {
		n := 0
		for n < min(len(shared), len(layout.Cells)) && (n < layout.SparseFrom || layout.SparseFrom == 0) &&
			reflect.DeepEqual(shared[n], layout.Cells[n]) {
			n++
		}
		shared = shared[:n]
	}
	return shared
}

// planBands gives vectors to the columns of the shared cells. One band's vectors serve the next, if
// the columns come in order: a band must be complete, and be written out, before the next starts.
func (p *GatherPlan) planBands(shared []Destination) {
	inOrder := 0
	for _, d := range shared {
		if d.Column == inOrder {
			inOrder++
		}
	}
	canBand := inOrder == len(p.columns)
	end, used := 0, 0
	for ; end < len(shared) && (canBand || used < bandLeaves); end++ {
		if shared[end].Column == Nowhere {
			continue
		}
		if used >= bandLeaves {
			p.bandEnds, used = append(p.bandEnds, end), 0
		}
		c := &p.columns[shared[end].Column]
		c.band, c.vector = len(p.bandEnds), used
		used += len(c.leaves)
		p.vectors = max(p.vectors, used)
	}
	p.bandEnds = append(p.bandEnds, end)
	p.scatters = slices.ContainsFunc(p.columns, func(c plannedColumn) bool { return c.vector < 0 })
}

// IsBanded reports whether a gatherer holds only a small part of the columns at a time.
func (p *GatherPlan) IsBanded() bool { return len(p.bandEnds) > 4 }

// ListsMostCells reports whether rows of a mean size have many values that are each kept with their place.
func (p *GatherPlan) ListsMostCells(rowBytes int64) bool {
	return p.scatters && p.leaves > bandLeaves && rowBytes > int64(p.leaves)
}
