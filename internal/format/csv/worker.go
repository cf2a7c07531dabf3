package csv

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/geoparq/geoparq/internal/celltext"
	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/geomcolumn"
	"github.com/geoparq/geoparq/internal/geotext"
	"github.com/geoparq/geoparq/internal/parallel"
)

// ifText is the remedy for every fault that a stray quote can cause.
const ifText = "if the file's quotes are text, set Options.Input.NoQuotes"

var (
	errUnclosed  = errors.New("a cell starts with a quote that is never closed; " + ifText)
	errSwallowed = errors.New("a quote that opens here and closes on a later line " +
		"would join lines that are rows by themselves; " + ifText)
)

// worker turns chunks into rows.
type worker struct {
	*rowPlan
	srids geotext.SRIDs

	records
	wkb []byte
}

func newWorker(p *rowPlan) *worker {
	w := &parallel.Private[worker](1, 1)[0]
	*w = worker{
		rowPlan: p,
		srids:   geotext.SRIDs{First: p.srid},
		records: newRecords(p.dialect, p.width),
		wkb:     decode.Scratch(),
	}
	return w
}

func (w *worker) decode(c *chunk, rows *decode.Rows) error {
	w.start(c.Data)
	valid := w.charset.Valid(w.text)
	var r record
	line, counted := c.line, 0 // lines are counted only as far as a row that must be described
	place := func() decode.Place {
		at := r.start
		if r.unclosed { // earlier cells may have had line breaks
			at = r.end - 1
		}
		line, counted = line+w.lines(w.text[counted:at]), at
		return decode.Place{Unit: "line", Position: line}
	}
	raw := func() []byte { return bytes.TrimRight(w.text[r.start:r.end], "\r\n") }
	for r.end < len(w.text) {
		r = w.read(r.end)
		if r.empty {
			continue
		}
		// Before the last chunk, the splitter has seen that the next quote does not close it, so it is text.
		r.unclosed = r.unclosed && c.last
		column, fault := w.check(r, valid)
		if fault == nil {
			column, fault = w.add(rows)
		}
		if fault != nil && column != geomcolumn.None {
			fault = decode.InColumn(w.names[column], fault)
		}
		if err := rows.End(fault, place, raw); err != nil {
			return err
		}
	}
	return nil
}

// check returns what is wrong with a record, other than its geometry, and in which column.
func (w *worker) check(r record, validText bool) (column int, err error) {
	switch {
	case r.unclosed:
		return geomcolumn.None, errUnclosed
	case !w.fitsWidth(r.cells) && r.quoted && (r.cells < w.width || w.lines(w.text[r.start:r.end]) > 1):
		return geomcolumn.None, fmt.Errorf("%w; %s", w.wrongWidth(r.cells), ifText)
	case !w.fitsWidth(r.cells):
		return geomcolumn.None, w.wrongWidth(r.cells)
	case r.quoted && w.swallowsRows(w.text[r.start:r.end-1]):
		return geomcolumn.None, errSwallowed
	}
	if !validText {
		for _, i := range slices.Concat(w.before, w.after) {
			if !w.charset.Valid(w.value(i)) {
				return i, w.charset.Invalid()
			}
		}
	}
	return geomcolumn.None, nil
}

// fitsWidth reports whether a record has a cell for each name. Where lines end with a delimiter,
// one that lacks it is fine, but a line that has it and is a cell short is not.
func (w *worker) fitsWidth(cells int) bool {
	named := len(w.names)
	if cells != w.width {
		return cells == named && len(w.value(named-1)) > 0
	}
	for column := named; column < cells; column++ {
		if len(w.value(column)) > 0 {
			return false
		}
	}
	return true
}

func (w *worker) wrongWidth(cells int) error {
	if cells < w.width {
		return fmt.Errorf("too few cells: %d, not %d", cells, w.width)
	}
	if cells == w.width {
		return fmt.Errorf("too many cells: it has a value after column %d, the last with a name", len(w.names))
	}
	if !w.quotes {
		return fmt.Errorf("too many cells: %d, not %d", cells, w.width)
	}
	return fmt.Errorf("too many cells: %d, not %d; a cell that holds %q needs quotes around it",
		cells, w.width, string(w.delimiter))
}

// swallowsRows reports whether a record has several lines, of which the first and the last would each be
// a row if quotes meant nothing. That is what two stray quotes in one column of an unquoted file look like.
func (w *worker) swallowsRows(lines []byte) bool {
	first := bytes.IndexByte(lines, w.newline)
	return first >= 0 && w.isPlainRow(lines[:first]) && w.isPlainRow(lines[bytes.LastIndexByte(lines, w.newline)+1:])
}

func (w *worker) isPlainRow(line []byte) bool {
	delimiter := []byte{w.delimiter}
	if bytes.Count(line, delimiter) != w.width-1 {
		return false
	}
	if w.plain { // only its width tells a row, which a line of prose with commas may have too
		return w.delimiter == '\t' && w.width > 1
	}
	cells := bytes.Split(line, delimiter)
	// A line of prose can end with a comma, so only between tabs does a missing geometry look like a row.
	isNull := func(i int) bool { return w.delimiter == '\t' && len(bytes.TrimSpace(cells[i])) == 0 }
	if i := w.place.Column; i != geomcolumn.None {
		return isNull(i) || geotext.IsGeometry(cells[i])
	}
	if pairs := w.place.Pairs; pairs != nil {
		return isNull(pairs.Column) || geomcolumn.EndsWithPair(cells[pairs.Column])
	}
	return !slices.ContainsFunc(w.axes[:2], func(i int) bool {
		_, ok := celltext.Float(bytes.TrimSpace(cells[i]))
		return !ok && !isNull(i)
	})
}

// add adds the cells of the record at hand, or says why it cannot and in which column.
func (w *worker) add(rows *decode.Rows) (column int, err error) {
	if w.plain {
		w.addCells(rows, w.runsBefore)
		return geomcolumn.None, nil
	}
	if column = w.place.Column; column != geomcolumn.None {
		err = w.readGeometry()
	} else if pairs := w.place.Pairs; pairs != nil {
		column, err = pairs.Column, w.readPair(rows)
	} else {
		column, err = w.readPoint(rows)
	}
	if err != nil {
		return column, err
	}
	w.addCells(rows, w.runsBefore)
	if err := rows.Geometry(0, w.wkb); err != nil {
		return column, err
	}
	w.addCells(rows, w.runsAfter)
	return geomcolumn.None, nil
}

func (w *worker) addCells(rows *decode.Rows, runs []columnRun) {
	for _, run := range runs {
		rows.Wrote(w.encode(rows.Room(w.room(run)), run))
	}
}

func (w *worker) readPair(rows *decode.Rows) error {
	point, unplaced, err := w.place.Pairs.Point(w.value(w.place.Pairs.Column))
	if unplaced {
		rows.Count(geomcolumn.NoPairNote)
	}
	w.wkb = geomcolumn.AppendPoint(w.wkb[:0], point)
	return err
}

func (w *worker) readGeometry() (err error) {
	if s := w.span(w.place.Column); s.end-s.start > decode.ChunkSize {
		// Growing step by step would leave several copies behind.
		cell := w.text[s.start:s.end]
		estimate := min(16*bytes.Count(cell, []byte{','}), 2*len(cell))
		w.wkb = slices.Grow(w.wkb[:0], estimate+decode.ChunkSize)
	}
	var srid int
	if w.wkb, srid, err = geotext.Append(w.wkb[:0], w.value(w.place.Column)); err != nil {
		return err
	}
	return w.srids.Check(srid, w.feed)
}
