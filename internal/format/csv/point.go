package csv

import (
	"bytes"
	"fmt"
	"math"

	"github.com/geoparq/geoparq/internal/celltext"
	"github.com/geoparq/geoparq/internal/decode"
	"github.com/geoparq/geoparq/internal/geomcolumn"
	"github.com/geoparq/geoparq/internal/infer"
	"github.com/geoparq/geoparq/internal/suggest"
)

// pointReading says how the coordinates are written.
type pointReading struct {
	// thousands holds, by axis, the mark that sets them off in a number such as 300,400, or 0.
	thousands [3]byte
}

// learn takes the marks from the first rows, because each point is needed before the last row has come.
func (r *pointReading) learn(axes []int, sample []sampled, given infer.Given) {
	cells := make([][][]byte, len(axes))
	for axis, column := range axes {
		for _, record := range sample {
			if column < len(record.values) {
				cells[axis] = append(cells[axis], record.values[column])
			}
		}
	}
	for axis, decimal := range infer.CoordinateDecimals(cells, given) {
		r.thousands[axis] = infer.Thousands(decimal)
	}
}

// readPoint leaves no WKB if X or Y is missing.
func (w *worker) readPoint(rows *decode.Rows) (column int, err error) {
	point := [3]float64{2: math.NaN()}
	hasUserNulls := len(w.feed.Nulls.Texts()) > 0
	for axis, i := range w.axes {
		s := w.span(i)
		v, ok := celltext.Number(w.text[s.start:s.end], w.numbers.thousands[axis])
		if !ok || hasUserNulls {
			if v, ok = w.readUnusualOrdinate(axis, rows); !ok {
				return i, fmt.Errorf("%s is not a number; if it stands for none, name it with Options.Input.Nulls",
					suggest.Quote(w.value(i)))
			}
		}
		point[axis] = v
	}
	w.wkb = geomcolumn.AppendPoint(w.wkb[:0], point)
	return geomcolumn.None, nil
}

// readUnusualOrdinate gives NaN for one that is missing.
func (w *worker) readUnusualOrdinate(axis int, rows *decode.Rows) (float64, bool) {
	// Blanks inside quotes go from the kept cell too, which is a double.
	s := w.span(w.axes[axis])
	value := bytes.TrimLeft(w.text[s.start:s.end], " \t")
	s.start = s.end - len(value)
	value = bytes.TrimRight(value, " \t")
	s.end = s.start + len(value)
	if s != w.span(w.axes[axis]) {
		w.setSpan(w.axes[axis], s)
	}
	switch {
	case len(value) == 0 || w.feed.Nulls.Has(value):
		return math.NaN(), true
	case celltext.IsNullMark(value):
		rows.Count(geomcolumn.NullMarkNote)
		return math.NaN(), true
	}
	return celltext.Number(value, w.numbers.thousands[axis])
}
