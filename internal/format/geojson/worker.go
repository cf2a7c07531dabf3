package geojson

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/geoparq/geoparq/convert/source"
	"github.com/geoparq/geoparq/geo"
	"github.com/geoparq/geoparq/geo/crs"
	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/parallel"
)

// worker turns chunks into rows.
type worker struct {
	*table
	found     findings
	known     map[string]*column
	lastOrder []*column
	chunk     int

	cursor
	feature
	foreign [][]byte // the names of the feature's foreign members
	cell    []byte

	// The last CRS that a feature named and that proved right, so that it is not looked up for every row.
	goodSRID   int
	goodMember []byte
}

func newWorker(t *table) *worker {
	w := &parallel.Private[worker](1, 1)[0]
	*w = worker{
		table: t, known: map[string]*column{}, cell: decode.Scratch(), cursor: cursor{decoded: decode.Scratch()},
		feature: feature{values: parallel.Private[value](0, 64), wkb: decode.Scratch()},
		found:   findings{columns: parallel.Private[evidence](0, 64)},
	}
	return w
}

func (w *worker) decode(c *chunk, rows *decode.Rows) error {
	w.chunk = c.number
	valid := w.charset.Valid(c.text)
	line, counted := c.line, 0 // lines are counted only as far as a bad row
	for i, s := range c.features {
		text := c.text[s.start:s.end]
		property, err := w.add(text, valid, rows)
		if err == nil {
			continue
		}
		if errors.Is(err, errTooManyColumns) {
			return err
		}
		w.found.rejected = true
		bad := source.BadRow{Unit: "feature", Position: c.before + int64(i) + 1, Column: property, Reason: err, Raw: text}
		if s.alone {
			line, counted = line+countLines(c.text[counted:s.start]), s.start
			bad.Unit, bad.Position = "line", line
		}
		if err := rows.Reject(bad); err != nil {
			return err
		}
	}
	if cap(c.text) > 8*decode.ChunkSize { // one huge row must not pin its memory in every worker
		clear(w.values)
		w.cursor, w.feature, w.foreign, w.cell = cursor{}, feature{values: w.values}, nil, nil
	}
	return nil
}

// add makes a row of a feature, or says why it cannot and in which property.
func (w *worker) add(text []byte, validText bool, rows *decode.Rows) (property string, err error) {
	if !validText && !w.charset.Valid(text) {
		return "", w.charset.Invalid()
	}
	if property, err = w.parse(text); err != nil {
		return property, err
	}
	if err := w.checkCRS(); err != nil {
		return "", err
	}
	rows.Cells(w.encode(0, w.geometryCell))
	if err := rows.Geometry(0, w.wkb); err != nil {
		return "", err
	}
	rows.Cells(w.encode(w.geometryCell+1, len(w.values)))
	kept, err := rows.End()
	if err != nil {
		return "", err
	}
	w.found.reach(len(w.values) - 1)
	for i, v := range w.values {
		if e := &w.found.columns[i]; v.kind != 0 {
			if e.present = true; kept {
				e.add(v)
			}
		}
	}
	for _, name := range w.foreign {
		w.found.addForeign(name)
	}
	return "", nil
}

// encode returns a range of the feature's cells.
func (w *worker) encode(from, to int) geo.Cells {
	out := w.cell[:0]
	for i := from; i < to; i++ {
		if i >= len(w.values) || w.values[i].kind <= null {
			out = geo.AppendNull(out)
		} else if v := &w.values[i]; v.kind == str {
			out = geo.AppendCell(out, v.text)
		} else {
			out = append(append(binary.AppendUvarint(out, uint64(len(v.text)+2)), geo.LiteralTag), v.text...)
		}
	}
	w.cell = out
	return out
}

// ownCRS returns the CRS that the feature's geometry names, or else the feature.
func (w *worker) ownCRS() (c crs.CRS, found bool, err error) {
	switch {
	case w.srid != 0:
		c, err = crs.FromCode("EPSG", w.srid)
	case w.crsMember != nil && string(w.crsMember) != "null":
		c, err = parseCRS(w.crsMember)
	default:
		return c, false, nil
	}
	return c, true, err
}

func (w *worker) checkCRS() error {
	if w.srid == w.goodSRID && bytes.Equal(w.crsMember, w.goodMember) {
		return nil
	}
	c, found, err := w.ownCRS()
	switch {
	case !found:
		return nil
	case w.feed.CRS != nil:
		w.feed.Override(c)
	case err != nil:
		return fmt.Errorf("%w; name the CRS with --crs", err)
	case !c.Equal(w.crs):
		return errTwoCRSs(w.crs, c)
	}
	w.found.namedCRS, w.goodSRID, w.goodMember = true, w.srid, append(w.goodMember[:0], w.crsMember...)
	return nil
}
