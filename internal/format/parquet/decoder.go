package parquet

import (
	"encoding/binary"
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

	srids        geotext.SRIDs
	point        [3]float64
	scratch, box []byte
	boxColumn    int
	winding      geo.Walker
	clockwise    bool
}

func newDecoder(f *file, findings *findings) *decoder {
	d := &parallel.Private[decoder](1, 1)[0]
	*d = decoder{file: f, findings: findings, scratch: decode.Scratch(), box: decode.Scratch(), boxColumn: -1}
	d.srids.First = f.srid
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
	for number := span.First; number < span.First+int64(span.Rows); number++ {
		fault := d.row(span, number, rows)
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
func (d *decoder) row(span *parquetio.Span, number int64, rows *decode.Rows) (fault error) {
	d.point = [3]float64{math.NaN(), math.NaN(), math.NaN()}
	for i := range d.columns {
		var err error
		switch c := &d.columns[i]; c.kind {
		case flat, coordinate:
			value := span.Leaves[c.field.FirstLeaf].Next()
			switch {
			case value == nil || c.kind == coordinate:
				rows.Null()
			case len(value) == 8: // a call to copy would cost more than the rest
				rows.Int64(int64(binary.LittleEndian.Uint64(value)))
			case len(value) == 4:
				rows.Int32(int32(binary.LittleEndian.Uint32(value)))
			default:
				rows.Bytes(value)
			}
			if c.axis > 0 {
				err = d.takeCoordinate(c, value, rows)
			}
		case nested:
			d.scratch = span.AppendNested(d.scratch[:0], c.field)
			rows.Bytes(d.scratch)
		case maybeCovering:
			d.box, d.boxColumn = span.AppendNested(d.box[:0], c.field), i
			rows.Bytes(d.box)
		case label:
			rows.Int64(c.index.Start + number*c.index.Step)
		case constant:
			rows.Cells(c.cell)
		default:
			err = d.geometry(i, span, rows)
		}
		if err != nil && fault == nil {
			fault = decode.InColumn(d.schema.Columns[i].Name, err)
		}
	}
	return fault
}

func (d *decoder) takeCoordinate(c *column, value []byte, rows *decode.Rows) (err error) {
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
