package parquet

import (
	"math"
	"sync"

	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/internal/celltext"
	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/geomcolumn"
	"github.com/geoparq/geoparq/internal/geoscan"
	"github.com/geoparq/geoparq/internal/geotext"
	"github.com/geoparq/geoparq/internal/parallel"
	"github.com/geoparq/geoparq/internal/parquetio"
)

// findings holds the columns that a row has shown not to be what they seemed: a box struct
// that holds something else, or a geometry whose rings do not run as declared.
type findings struct{ refuted sync.Map }

func (r *findings) apply(f *file) {
	for i, c := range f.columns {
		_, refuted := r.refuted.Load(i)
		switch described := &f.schema.Columns[i]; {
		case c.kind == maybeCovering:
			described.Dropped = !refuted
		case refuted:
			described.Geometry.CounterClockwise = false
			f.feed.Note("the rings of %q are declared counter-clockwise and are not, so that declaration is dropped",
				described.Name)
		}
	}
}

// decoder turns the spans of one worker into rows.
type decoder struct {
	*file
	findings *findings
	trusted  []bool // by column, until refuted
	band     parquetio.Band
	steps    []step

	srids        geotext.SRIDs
	point        [3]float64
	scratch, box []byte
	boxColumn    int
	winding      geo.Walker
	clockwise    bool
}

// step adds the cell of one column or, if that is merely copied, those of all such up to the next step.
type step struct {
	column int
	strip  int // of the band, if that holds the cells
}

func (c *column) isCopied() bool { return c.kind == flat && c.axis == 0 }

func (d *decoder) planSteps() {
	for i := 0; i < len(d.columns); {
		s, c := step{column: i}, &d.columns[i]
		var leaves []int
		for ; i < len(d.columns) && d.columns[i].isCopied(); i++ {
			leaves = append(leaves, d.columns[i].field.FirstLeaf)
		}
		i = max(i, s.column+1)
		if c.isCopied() {
			s.strip = d.band.AddCells(leaves)
		} else if c.kind == nested || c.kind == maybeCovering {
			s.strip = d.band.AddNested(c.field)
		}
		d.steps = append(d.steps, s)
	}
}

func newDecoder(f *file, findings *findings) *decoder {
	d := &parallel.Private[decoder](1, 1)[0]
	*d = decoder{file: f, findings: findings, scratch: decode.Scratch(), boxColumn: -1}
	d.srids.First = f.srid
	d.planSteps()
	for i, c := range f.columns {
		g := f.schema.Columns[i].Geometry
		d.trusted = append(d.trusted, c.kind == maybeCovering || g != nil && g.CounterClockwise && g.Edges == "")
	}
	d.winding = geo.Walker{Unmeasured: true, Visit: func(p geo.Path) {
		if p.Role >= geo.RoleShell {
			area := p.SignedArea()
			d.clockwise = d.clockwise || p.Role == geo.RoleShell && area < 0 || p.Role == geo.RoleHole && area > 0
		}
	}}
	return d
}

func (d *decoder) refute(column int) {
	d.trusted[column] = false
	d.findings.refuted.Store(column, true)
}

func (d *decoder) decode(c *chunk, rows *decode.Rows) error {
	span := c.span
	defer span.Release()
	inBand, bandRows := 0, 0
	for number, end := span.First, span.First+int64(span.Rows); number < end; number++ {
		if inBand++; inBand >= bandRows {
			inBand, bandRows = 0, d.band.Fill(span, int(end-number))
		}
		fault := d.row(span, number, inBand, rows)
		if fault == nil {
			d.checkBox(rows.Box())
		}
		place := func() decode.Place { return decode.Place{Unit: "row", Position: number + 1} }
		raw := func() []byte { return celltext.Describe(d.schema.Columns, rows.Pending()) }
		if err := rows.End(fault, place, raw); err != nil {
			return err
		}
	}
	return nil
}

// checkBox sees whether a column that looks like a covering holds the box of the row at hand.
func (d *decoder) checkBox(box geo.Box) {
	if d.boxColumn < 0 || !d.trusted[d.boxColumn] {
		return
	}
	field := d.columns[d.boxColumn].field
	if !geoscan.HoldsBox(d.footer.LeavesOf(field), d.box, box) {
		d.refute(d.boxColumn)
	}
}

// row adds every cell of the next row, even of a bad one, so that the cursors stay in step.
func (d *decoder) row(span *parquetio.Span, number int64, inBand int, rows *decode.Rows) (fault error) {
	d.point = [3]float64{math.NaN(), math.NaN(), math.NaN()}
	for _, s := range d.steps {
		var err error
		switch c := &d.columns[s.column]; c.kind {
		case flat, coordinate:
			if c.isCopied() {
				rows.Cells(d.band.At(s.strip, inBand))
			} else {
				err = d.addCoordinate(c, span.Leaves[c.field.FirstLeaf].Next(), rows)
			}
		case nested:
			rows.Bytes(d.band.At(s.strip, inBand))
		case maybeCovering:
			d.box, d.boxColumn = d.band.At(s.strip, inBand), s.column
			rows.Bytes(d.box)
		case label:
			rows.Int64(c.index.Start + number*c.index.Step)
		case constant:
			rows.Cells(c.cell)
		default:
			err = d.geometry(s.column, span, rows)
		}
		if err != nil && fault == nil {
			fault = decode.InColumn(d.schema.Columns[s.column].Name, err)
		}
	}
	return fault
}

func (d *decoder) addCoordinate(c *column, value []byte, rows *decode.Rows) (err error) {
	if value == nil || c.kind == coordinate {
		rows.Null()
	} else {
		rows.Bytes(value)
	}
	if c.axis != bothAxes {
		d.point[c.axis-1], err = c.source.Ordinate(c.axis-1, value)
		if math.IsNaN(d.point[c.axis-1]) && celltext.IsNullMark(value) {
			rows.Count(geomcolumn.NullMarkNote)
		}
		if d.feed.Nulls.HasValue(d.point[c.axis-1]) {
			d.point[c.axis-1] = math.NaN()
		}
		return err
	}
	var unplaced bool
	if d.point, unplaced, err = c.source.Pairs.Point(value); unplaced {
		rows.Count(geomcolumn.NoPairNote)
	}
	return err
}

func (d *decoder) geometry(column int, span *parquetio.Span, rows *decode.Rows) (err error) {
	var stored, wkb []byte
	if c := &d.columns[column]; c.kind == shape {
		var value geoscan.Value
		value, err = c.source.Next(span, &d.scratch)
		stored, wkb = value.Stored, value.WKB
		if err == nil && c.source.Parsed {
			err = d.srids.Check(value.SRID, d.feed)
		}
	} else { // the coordinates have been read as columns
		d.scratch = geomcolumn.AppendPoint(d.scratch[:0], d.point)
		stored, wkb = d.scratch, d.scratch
	}
	if err == nil {
		err = rows.Geometry(d.columns[column].geometry, wkb)
	}
	if err != nil {
		rows.Bytes(stored) // for the list of bad rows
		return err
	}
	if d.trusted[column] {
		if d.clockwise = false; len(wkb) > 0 && d.winding.Walk(rows.LastGeometry()) == nil && d.clockwise {
			d.refute(column)
		}
	}
	return nil
}
